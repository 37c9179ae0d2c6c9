"""The package as users install it: from a wheel and from a git URL, far from this checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from core.base import ROOT
from tests.browser.driving import open_page
from tests.support import needs, needs_browser, running_app


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@needs_browser
@needs(shutil.which("git"), "git is not installed")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_commands_and_the_app(tmp_path, browser, source):
    copy, environment = tmp_path / "copy", tmp_path / "environment"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", "build", "*.egg-info", "__pycache__", ".*_cache")
    )
    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, copy, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        for step in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=ci", "-c", "user.email=ci@localhost", "commit", "-m", "."],
        ):
            call("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"

    # The dependencies are borrowed from this environment, whose editable copy of HateLens stays out of sight.
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    call(sys.executable, "-m", "pip", "--python", scripts / "python", "install", "--no-deps", package, cwd=tmp_path)
    assert {path.name for path in packages.iterdir() if path.suffix != ".dist-info"} == {"hatelens"}
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(copy)

    command = ["train", "--name", "run", "--train", "sample-en", "--model", "svm", "--json"]
    assert json.loads(call(scripts / "hatelens", *command, cwd=tmp_path))["evaluations"][0]["corpus"] == "sample-en"
    code = "import hatelens.core as core; print(core.Workspace().run_names(), core.__file__)"
    assert call(scripts / "python", "-c", code, cwd=tmp_path).startswith(f"['run'] {packages}")
    with running_app(tmp_path / "workspace", [scripts / "hatelens"]) as (address, _):
        open_page(browser, f"{address}/results").get_by_text("Hate-class F1").first.wait_for()
