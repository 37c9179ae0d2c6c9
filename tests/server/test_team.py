import subprocess
import sys

import pytest
import requests

from core import HateLensError, specs
from core.base import ROOT
from core.cli import main
from core.server import api
from core.server.team import REACHING, current_team
from tests.support import running_app, team_file


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("HATELENS_TEAM", str(team_file(tmp_path, "http://127.0.0.1:1", "http://127.0.0.1:2")))
    return current_team()


def test_no_way_of_starting_listens_beyond_loopback_without_sign_in(capsys):
    assert main(["--host", "0.0.0.0"]) == 2 and "needs sign-in" in capsys.readouterr().err
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        ROOT / "app.py",
        "--server.address=0.0.0.0",
        "--server.headless=true",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode and "needs sign-in" in done.stderr and "Traceback" not in done.stderr


def test_only_listed_and_verified_people_have_a_role(team):
    def role(email, **claims):
        return team.role_of({"is_logged_in": True, "email": email} | claims)

    assert [role("Researcher@example.org"), role("annotator@example.org")] == ["researcher", "annotator"]
    assert not any([role("other@example.org"), role(None), role("researcher@example.org", email_verified=False)])
    assert not role("researcher@example.org", is_logged_in=False)


def test_a_visitor_names_only_uploads_and_allowed_models(team, tmp_path):
    run, reading = specs.RunSpec(train="a"), specs.ReadSpec(source=tmp_path / "scratch" / "k" / "posts.csv")
    for spec in (run, reading, run.changed(encoder="lab/allowed"), specs.Settings(cache_gb=1), specs.DownloadSpec()):
        team.check(spec, tmp_path)
    for spec in (
        reading.changed(source=tmp_path / "scratch" / ".." / "team.toml"),
        reading.changed(source="hf:lab/data"),
        run.changed(encoder="lab/other"),
        run.changed(vectors=f"es={tmp_path / 'team.toml'}"),
        specs.GridSpec(name="g", base=run, vary={"encoder": [str(tmp_path)]}),
        specs.ReproduceSpec(tables="all", vectors={"glove": str(tmp_path)}),
        specs.FetchSpec(name="hatecheck", mirror=tmp_path),
        specs.TranslatorSpec(translator="libre", translator_url="http://127.0.0.1:3"),
        specs.ImportModelSpec(model_folder=reading.source, name="m"),
        specs.Settings(scheduler="tcp://127.0.0.1:4"),
    ):
        with pytest.raises(HateLensError, match="does not allow"):
            team.check(spec, tmp_path)


def test_every_field_that_holds_a_location_is_checked():
    located = {
        name
        for spec in map(vars(specs).get, specs.__all__)
        if isinstance(spec, type)
        for name, field in spec.model_fields.items()
        if "func=<class 'str'>" in f"{field.annotation} {field.metadata}"
    }
    assert {"encoder", "mirror"} <= located <= REACHING


def test_the_api_is_off_without_a_token(workspace):
    with running_app(workspace.folder) as (address, _):
        answer = requests.post(f"{address}/api/predict", json={}, headers={"Authorization": "Bearer "})
    assert answer.status_code == 404 and "is off" in answer.json()["error"]


def test_the_api_answers_as_the_page_does_and_keeps_its_limits(workspace, monkeypatch):
    monkeypatch.setenv(api.TOKEN_VARIABLE, "a-token")
    workspace.train(specs.TrainSpec(name="run", train="sample-en", model="svm"))
    question = {"run": "run", "texts": ["they all lie", " "], "language": "en"}
    with running_app(workspace.folder) as (address, _):

        def ask(token="a-token", **request):
            return requests.post(f"{address}/api/predict", headers={"Authorization": f"Bearer {token}"}, **request)

        first, blank = ask(json=question).json()["predictions"]
        assert first == workspace.predict("run", "they all lie", "en").iloc[0].to_dict() and blank["p_hate"] is None
        for status, message, answer in (
            (401, "Send the token", ask("another", json=question)),
            (400, "no run named 'x'", ask(json=question | {"run": "x"})),
            (400, "at most 100 items", ask(json=question | {"texts": ["a"] * 101})),
            (400, "not a JSON object", ask(data=b"[1")),
            (400, "not a JSON object", ask(json=question | {"texts": ["\ud83d"]})),
            (413, "at most 1 MB", ask(data=b" " * (api.MAX_BYTES + 1))),
        ):
            assert answer.status_code == status and message in answer.json()["error"]
        assert any(ask(data=b"").status_code == 429 for _ in range(3 * api.REQUESTS_A_MINUTE))
