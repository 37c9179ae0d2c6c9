"""The examples in the README and the manual run as written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from core.base import ROOT
from core.cli import main
from tests.support import planted

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tweets.csv").write_text(planted(60).replace(",not_hate", ",0").replace(",hate", ",1"))
    text = page.read_text(encoding="utf-8")
    for line in re.findall(r"^hatelens (.*)", text, re.MULTILINE):
        assert main(shlex.split(line, comments=True)) == 0, line
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        subprocess.run([sys.executable, "-c", code], check=True)
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []
