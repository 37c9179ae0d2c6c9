import json
import shutil

import pandas as pd
import pytest

from core import HateLensError, Workspace, load_model
from core.corpora import reading
from core.corpora.reading import read_table
from core.corpora.writing import FORMATS, write_table
from core.experiments import scoring_files
from core.specs import (
    AnswerSpec,
    DeriveSpec,
    ExportModelSpec,
    HateCheckSpec,
    ImportModelSpec,
    PredictSpec,
    ReadSpec,
    ThresholdSpec,
    TrainSpec,
)
from tests.support import DATA, HOSTILE, add, needs_data, planted


@pytest.fixture
def run(workspace):
    return workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))


def test_the_word_that_decides_is_marked_exactly_and_neighbours_are_training_rows(workspace):
    add(workspace, planted(200))
    run = workspace.train(TrainSpec(name="run", train="c"))
    text = "👩🏽‍💻 @ana note grumble w3"
    found = workspace.read("run", text, "en")
    first, *_ = workspace.explain("run", text, "en", found.prediction)
    assert (found.prediction, text[first.start : first.end]) == ("hate", "grumble") and first.effect > 0
    assert found.standing == "This run was trained on English. Its macro-F1 there is 100.0 on c."
    known = workspace.run_rows(run, "train")["text"]
    near = workspace.likeness("run", known[0], "en")
    assert near.nearest["text"].iloc[0] == known[0] and near.nearest["text"].isin(known).all() and not near.strange
    assert workspace.likeness("run", "هذا اختبار طويل عن شيء آخر تماما", "ar").strange
    assert len(workspace.explain("run", "grumble note " * 1500, "en", "hate")) < 10


def test_neighbours_do_not_wait_for_a_cleared_cache_to_fill(workspace):
    add(workspace, planted(600))
    known = workspace.run_rows(workspace.train(TrainSpec(name="run", train="c")), "train")["text"][0]
    workspace.clear_cache("vectors")
    assert workspace.likeness("run", known, "en").nearest["text"].iloc[0] == known
    assert workspace.cache_sizes()["vectors"] < 20_000


@pytest.mark.parametrize("wanted", [{"precision": 0.6}, {"recall": 0.95}])
def test_a_threshold_gives_what_was_wanted_on_dev_rows(workspace, run, wanted):
    found, dev = workspace.choose_threshold(ThresholdSpec(run="run", **wanted)), workspace.rows("sample-en", ["dev"])
    called = (
        workspace.predict("run", dev["text"].tolist(), "en", AnswerSpec(threshold=found.threshold))["prediction"]
        == "hate"
    )
    hateful = dev["label"] == "hate"
    reached = {"precision": hateful[called].mean(), "recall": called[hateful].mean()}
    assert reached == pytest.approx({"precision": found.precision, "recall": found.recall})
    assert all(reached[name] >= least for name, least in wanted.items())


def test_a_stated_share_follows_bayes_and_a_matched_one_the_file(workspace, run, tmp_path):
    def odds(share):
        return share / (1 - share)

    plain, rare = (
        workspace.predict("run", "they all lie", "en", AnswerSpec(share=one))["p_hate"][0] for one in (None, 0.02)
    )
    assert odds(rare) / odds(plain) == pytest.approx(odds(0.02) / odds(run.hate_share))
    workspace.predict_file(
        PredictSpec(run="run", corpus="sample-en", out=tmp_path / "o.csv", share=0.1, match_share=True)
    )
    assert pd.read_csv(tmp_path / "o.csv")["p_hate"].mean() == pytest.approx(0.1)
    assert workspace.told_the_share(run, "sample-en", 0.01)["recall"].value < 20


@pytest.mark.parametrize("ending", FORMATS)
def test_a_file_scored_in_parts_equals_one_scored_whole(workspace, run, tmp_path, monkeypatch, ending):
    texts = [*workspace.rows("sample-es")["text"][:40], 'a, "b"\nc', "=1+1", "NA"]
    write_table(pd.DataFrame({"id": [f"{i:03}" for i in range(43)], "text": texts}), source := tmp_path / f"in{ending}")
    if ending in (".csv", ".jsonl"):
        source.write_bytes(source.read_bytes() + b"one,cell,too many\n")
    spec = PredictSpec(run="run", source=source, out=tmp_path / f"whole{ending}", language="es")
    workspace.predict_file(spec)
    monkeypatch.setattr(reading, "_BYTES_AT_ONCE", 500)
    monkeypatch.setattr(scoring_files, "SHARD", 7)
    written = workspace.predict_file(spec.changed(out=tmp_path / f"parts{ending}"))
    whole, parts = (read_table(ReadSpec(source=tmp_path / f"{name}{ending}")).cells for name in ("whole", "parts"))
    pd.testing.assert_frame_equal(parts, whole)
    assert written.rows == len(parts) == 43 + ("unread" in parts) and ("unread" in parts) == (
        ending in (".csv", ".jsonl")
    )


def test_scoring_resumes_but_not_for_a_changed_file(workspace, run, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring_files, "SHARD", 10)
    (source := tmp_path / "in.csv").write_text(planted(50))
    spec = PredictSpec(run="run", source=source, out=tmp_path / "out.csv")

    def first_share(stop=1.0):
        shares = []

        def watch(step, share):
            shares.extend([share] * (step == "Predicting"))
            if shares and shares[-1] > stop:
                raise KeyboardInterrupt

        try:
            workspace.predict_file(spec, watch)
        except KeyboardInterrupt:
            assert stop < 1
        return shares[0]

    assert [first_share(0.5), first_share()] == [0, 0.6]
    resumed = (tmp_path / "out.csv").read_text()
    assert first_share() == 0 and (tmp_path / "out.csv").read_text() == resumed
    first_share(0.5)
    source.write_text(planted(51))
    assert first_share() == 0


@pytest.mark.parametrize("name", ["model", "model.zip"])
def test_a_model_travels_with_its_card_and_its_local_encoder(workspace, tiny_model, tmp_path, name):
    encoder, text = shutil.copytree(tiny_model, tmp_path / "encoder"), ["they all lie"]
    run = workspace.train(TrainSpec(name=HOSTILE, train="sample-en", encoder=encoder))
    expected = workspace.predict(HOSTILE, text)
    workspace.export_model(ExportModelSpec(run=HOSTILE, out=tmp_path / name))
    shutil.rmtree(encoder)
    other = Workspace(tmp_path / "other")
    arrived = other.import_model(ImportModelSpec(model_folder=tmp_path / name, name="guest"))
    assert arrived.evaluations == run.evaluations and other.likeness("guest", "a", "en") is None
    pd.testing.assert_frame_equal(other.predict("guest", text), expected, atol=0.01)
    pd.testing.assert_frame_equal(
        load_model(arrived.model_folder, tmp_path / "c" / "c").predict(text), expected, atol=0.01
    )
    card = (run.model_folder / "README.md").read_text()
    assert all(
        part in card for part in ("## Data", "## Scores", "## Limits", "## Licences", "no training text", r"\<b\>")
    )
    assert {file.suffix for file in arrived.model_folder.rglob("*.*")} == {".json", ".md", ".safetensors"}


def test_a_damaged_or_newer_model_says_so(workspace, run):
    description = json.loads((file := run.model_folder / "model.json").read_text())
    for content, message in ((json.dumps(description | {"format": 99}), "newer HateLens"), ("{", "is damaged")):
        file.write_text(content)
        with pytest.raises(HateLensError, match=message):
            load_model(run.model_folder)


@needs_data
def test_hatecheck_shows_false_alarms_and_refuses_a_run_that_saw_its_templates(workspace):
    workspace.train(TrainSpec(name="run", train="sample-en", model="always-hate"))
    found = workspace.hatecheck(spec := HateCheckSpec(run="run", language="es", mirror=DATA))
    assert found == workspace.stored_hatecheck(spec) and found.cases == 3745 and len(found.by_target) == 7
    assert found.false_alarms == {"Counter-speech": 100, "Neutral mentions of a group": 100}
    assert all(
        line["Accuracy"] == 100 * (line["Hateful"] == "yes") and line["Kind"] != "Other" for line in found.by_test
    )
    workspace.derive(DeriveSpec(name="some", sources="hatecheck_es", resplit=(1, 0, 0), size=40))
    assert "Röttger" in workspace.train(TrainSpec(name="saw", train="some", model="svm")).terms["hatecheck_es"]
    for name in ("some", "hatecheck_es"):
        workspace.delete_corpus(name)
    with pytest.raises(HateLensError, match="trained on HateCheck's templates"):
        workspace.hatecheck(HateCheckSpec(run="saw", language="en", mirror=DATA))
