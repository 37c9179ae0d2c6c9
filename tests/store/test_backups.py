import json
import threading
from pathlib import Path

import numpy as np
import pytest

from core import Decision, HateLensError, Workspace
from core.models import saved
from core.specs import BackupSpec, TrainSpec
from core.store import schema

FIXTURES = Path(__file__).parent.parent / "fixtures"


FORMATS = [(1, 1), (2, 2), (2, 3), (2, 4), (2, 5)]
"""The workspace schema and the saved-model format of each fixture."""


def test_the_current_formats_have_a_fixture():
    assert FORMATS[-1] == (len(schema.MIGRATIONS), saved.FORMAT)


@pytest.mark.parametrize("version", range(1, len(FORMATS) + 1))
def test_a_workspace_of_each_released_format_opens_whole(version, tmp_path, monkeypatch):
    """Each was saved by its release, with a tiny encoder and that release's own answers in `expected.json`."""
    workspace = Workspace.restore(FIXTURES / f"workspace-{version}.zip", tmp_path / "old")
    monkeypatch.chdir(workspace.folder)
    expected = json.loads(Path("expected.json").read_text())
    assert {name: workspace.table(name).to_csv() for name in expected["tables"]} == expected["tables"]
    assert workspace.queue("check").finished == 2 and workspace.word_lists("en")["negations"] == ["nope"]
    assert workspace.run_names() == list(expected["runs"])
    for name, own in expected["runs"].items():
        run = workspace.run(name)
        assert run.evaluations[0].scores[run.spec.model]["macro_f1"].value == own["macro_f1"]
        assert (
            run.evaluations[0].languages == ["en"]
            and 0.3 < run.hate_share < 0.7
            and len(workspace.run_predictions(run))
        )
        for language, chances in own["p_hate"].items():
            np.testing.assert_allclose(
                workspace.predict(name, expected["texts"], language)["p_hate"], chances, atol=0.02
            )
    assert [len(workspace.grid(name).lines) for name in workspace.grid_names()] == [2] * (version > 1)


def test_a_live_workspace_is_backed_up_whole_and_never_overwritten(workspace, tmp_path):
    workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))
    job, rows = workspace.submit(TrainSpec(name="later", train="sample-en")), workspace.rows("sample-es")["row"]
    writer = threading.Thread(target=lambda: [workspace.decide([Decision(row, "discard")], "ann") for row in rows])
    writer.start()
    workspace.backup(BackupSpec(out=tmp_path / "all.zip"))
    writer.join()
    copy = Workspace.restore(tmp_path / "all.zip", tmp_path / "copy")
    assert (copy.rows("sample-es")["status"] == "discarded").sum() == copy.store.value("SELECT count(*) FROM decisions")
    assert copy.predict("run", "hello", "en").equals(workspace.predict("run", "hello", "en"))
    assert copy.cancel(job.id).status == "interrupted" and workspace.job(job.id).status in ("queued", "running", "done")
    with pytest.raises(HateLensError, match="is not empty"):
        Workspace.restore(tmp_path / "all.zip", copy.folder)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:5000])
    with pytest.raises(HateLensError, match="not a whole HateLens backup"):
        Workspace.restore(tmp_path / "cut.zip", tmp_path / "none")
    assert not (tmp_path / "none").exists()
