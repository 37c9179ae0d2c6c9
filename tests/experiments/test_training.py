import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from core import Decision, HateLensError
from core.experiments.metrics import Bootstrap
from core.models import ridge
from core.models.ngrams import word_hashes
from core.models.saved import Predictor
from core.specs import AugmentSpec, DeriveSpec, PredictSpec, TrainSpec
from tests.support import add, dump, planted


def train(workspace, name="run", train="sample-en", **settings):
    return workspace.train(TrainSpec(name=name, train=train, **settings))


def chances(workspace, run):
    return workspace.run_predictions(run)["p_hate"].to_numpy()


@pytest.mark.parametrize("exact_rows", [ridge.EXACT_ROWS, 50])
def test_the_default_model_learns_and_stands_beside_the_baselines(workspace, monkeypatch, exact_rows):
    monkeypatch.setattr(ridge, "EXACT_ROWS", exact_rows)
    add(workspace, planted(200))
    (evaluation,) = train(workspace, train="c").evaluations
    scores = {model: round(found["macro_f1"].value) for model, found in evaluation.scores.items()}
    assert scores == {"default": 100, "svm": 100, "majority": 33, "always-hate": 33}
    assert evaluation.confusion == [[20, 0], [0, 20]] and evaluation.margins["majority"].low > 50


def test_the_real_encoder_transfers_across_languages(real_workspace):
    (evaluation,) = train(real_workspace, test="sample-es").evaluations
    assert evaluation.setting == "zero-shot"
    assert evaluation.scores["default"]["macro_f1"].value > 70 and evaluation.margins["svm"].low > 0


def test_scores_equal_scikit_learns():
    truth, answers = np.random.default_rng(0).integers(0, 2, (2, 300))
    found = Bootstrap(truth, {"model": answers[None]}, ["hate", "not_hate"]).scores("model")
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, answers, average=None)
    expected = {
        "macro_f1": f1.mean(),
        "accuracy": (truth == answers).mean(),
        "precision": precision[0],
        "recall": recall[0],
        "hate_f1": f1[0],
    }
    assert {name: score.value / 100 for name, score in found.items()} == pytest.approx(expected)
    assert found["accuracy"].high - found["accuracy"].low == pytest.approx(2 * 1.96 * 50 / 300**0.5, rel=0.15)


@pytest.mark.parametrize("model", ["default", "svm", "majority", "always-hate", "axel", "lstm2", "fast", "large"])
def test_a_saved_model_gives_the_runs_predictions_text_by_text(workspace, model):
    run = train(workspace, model=model, test=["sample-en", "sample-es"])
    tested = workspace.run_predictions(run).iloc[::10]
    alone = [workspace.predict("run", text, tag)["p_hate"][0] for text, tag in tested[["text", "language"]].to_numpy()]
    np.testing.assert_allclose(alone, tested["p_hate"], atol=1e-4)
    assert sorted(path.name for path in run.model_folder.iterdir()) == [
        "README.md",
        "model.json",
        "model.safetensors",
        "run.json",
    ]


def test_a_second_run_encodes_nothing(workspace):
    assert train(workspace, "first").texts_encoded > 0
    assert train(workspace, "second").texts_encoded == 0


def test_a_zero_shot_run_sees_no_target_label(workspace):
    before = train(workspace, "before", test="sample-es")
    workspace.decide([Decision(row, "relabel", "hate") for row in workspace.rows("sample-es")["row"]], "ann")
    np.testing.assert_array_equal(chances(workspace, before), chances(workspace, train(workspace, test="sample-es")))


def test_a_tested_text_leaves_the_training_side_with_its_variants(workspace):
    add(workspace, planted(40), split="train")
    add(workspace, "text,label\n@ana Grumble note 1 w1,hate\nfresh,not_hate", split="test")
    workspace.augment(AugmentSpec(corpus="c", name="more", copies=3, rate=0.3, flags=False))
    run, leaking = train(workspace, train="more", model="svm"), workspace.rows("c")["row"][1]
    assert leaking in set(workspace.rows("more")["family"])
    assert run.overlap == 1 and leaking not in set(workspace.run_rows(run, "train")["family"])
    kept = train(workspace, "paper", train="c", model="svm", keep_overlap=True)
    assert (kept.overlap, kept.train_rows) == (1, 40)


def test_no_family_crosses_a_new_split(workspace):
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=2, flags=False))
    workspace.derive(DeriveSpec(name="dealt", sources="sample-en", resplit=(1, 0, 1), seed=3))
    run = train(workspace, train=["dealt", "more"], model="svm")
    learnt, tested = (set(workspace.run_rows(run, role)["family"]) for role in ("train", "test"))
    assert run.variant_rows and learnt == set(workspace.rows("dealt", ["train"])["family"]) and not learnt & tested


def test_only_the_shots_variants_train_and_no_test_word_is_learnt(workspace):
    add(workspace, planted(20), language="es", split="train")
    add(workspace, "text,label\nunheardof,hate\nfresh,not_hate", language="es", split="test")
    workspace.augment(AugmentSpec(corpus="c", name="more", copies=3, rate=0.3, flags=False))
    run = train(workspace, train=["sample-en", "more"], test="c", shots=4, seeds=1, model="svm")
    shots = workspace.run_rows(run, "shot")
    assert shots["family"].nunique() == (shots["corpus"] == "c").sum() == 4 < len(shots) and not run.variant_rows
    terms = Predictor.load(run.model_folder, workspace.store.cache_folder).classifier.state()[1]["terms"]
    assert np.isin(word_hashes(["grumble", "unheardof"]), terms).tolist() == [True, False]


def test_ten_seeds_are_the_default_only_where_they_matter_and_are_cheap():
    def seeds(**settings):
        return TrainSpec(name="run", train="a", test="b", **settings).seed_count

    assert [seeds(), seeds(seeds=5), seeds(shots=4), seeds(size=9), seeds(model="axel", shots=4)] == [1, 1, 10, 10, 1]


def test_shots_teach_what_the_source_cannot_and_leave_other_languages_alone(workspace):
    add(workspace, planted(200), language="es")
    plain, taught = train(workspace, "plain", test="c"), train(workspace, test="c", shot_percent=50, seeds=1)
    assert len(workspace.run_rows(taught, "shot")) == 70
    assert taught.evaluations[0].scores["default"]["macro_f1"].value > 95
    assert plain.evaluations[0].scores["default"]["macro_f1"].value < 80
    for language in ("en", "pt"):
        assert workspace.predict("plain", "a note", language).equals(workspace.predict("run", "a note", language))


def test_each_seed_deals_its_own_rows_and_none_is_on_both_sides(workspace):
    run = train(workspace, model="svm", redeal=40, size=60, balanced=True, seeds=3, augment="dropout", final_size=120)
    tested, learnt = workspace.run_predictions(run), workspace.run_rows(run, "train")
    assert tested.groupby(["seed", "label"]).size().tolist() == [20] * 6 and tested["row"].nunique() > 60
    assert learnt.groupby(["seed", "label"]).size().tolist() == [60] * 6
    assert tested.merge(learnt, on=["seed", "family"]).empty
    right = (tested["prediction"] == tested["label"]).mean()
    assert run.evaluations[0].scores["svm"]["accuracy"].value == pytest.approx(100 * right)


def test_earlier_runs_do_not_change_later_ones(workspace):
    first, _, again = (
        train(workspace, name, test="sample-es", shots=shots, seeds=2)
        for name, shots in zip("abc", (8, 4, 8), strict=True)
    )
    np.testing.assert_array_equal(chances(workspace, first), chances(workspace, again))
    assert first.evaluations[0].scores["default"]["macro_f1"].sd is not None


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (
            "text,label\na,hate\nb,hate\nc,hate\nd,hate",
            {},
            "have one class, 'hate', and training needs at least 2 rows",
        ),
        ("text\na\nb", {}, "no labelled training rows"),
        (planted(8), {"test": "sample-pt", "shots": 500}, "500 shots were asked for, and there are only"),
        ("text,label\na,0\nb,0\nc,1\nd,1", {"test": "sample-pt"}, "labels mapped alike"),
        (planted(8), {"test": "nothing"}, "no corpus named 'nothing'"),
        (planted(8), {"model": "gpt"}, "no model 'gpt'; choose from"),
    ],
)
def test_a_run_that_cannot_be_done_says_why_and_leaves_nothing(workspace, content, settings, message):
    add(workspace, content, split="train")
    before = dump(workspace)
    with pytest.raises(HateLensError, match=message):
        workspace.submit(TrainSpec(name="run", train="c", **settings))
    assert dump(workspace) == before


def test_a_run_done_once_is_compared_with_every_seed_of_another(workspace):
    runs = train(workspace, "once", test="sample-es"), train(workspace, test="sample-es", shots=16, seeds=3)
    before, after = (run.evaluations[0].scores["default"]["macro_f1"].value for run in runs)
    assert workspace.compare_runs("once", "run").difference.value == pytest.approx(after - before)


def test_any_set_of_labels_can_be_learnt(workspace):
    add(
        workspace,
        "text,label\n" + "\n".join(f"{word} {i},{word}" for i in range(30) for word in ("red", "green", "blue")),
    )
    assert train(workspace, train="c").evaluations[0].scores["default"]["macro_f1"].value == 100
    assert workspace.predict("run", "green 99", "en")["prediction"][0] == "green"


def test_retraining_shows_what_the_fixes_did_on_the_same_test_labels(workspace):
    add(
        workspace,
        planted(120).replace(",hate", ",x").replace(",not_hate", ",hate").replace(",x", ",not_hate"),
        split="train",
    )
    add(workspace, planted(40, start=120), split="test")
    run = train(workspace, train="c", model="svm")
    rows = workspace.rows("c")[:121]
    workspace.decide(
        [
            Decision(row, "relabel", "hate" if label != "hate" else "not_hate")
            for row, label in rows[["row", "label"]].to_numpy()
        ],
        "ann",
    )
    assert workspace.run("run").changed_rows == 121 and workspace.run("run").evaluations == run.evaluations
    found = workspace.compare_runs("run", workspace.train(workspace.retraining("run")).name)
    assert (
        found.rows == 40 and 0 < found.before.value < 5 and 95 < found.after.value < 100 and found.difference.low > 80
    )


def test_predict_writes_every_row_in_order(workspace, tmp_path):
    add(workspace, planted(100))
    train(workspace, train="c")
    (tmp_path / "in.csv").write_text("id,text\n007,grumble note\n008,\n009,too,wide\n010,sunshine note\n")
    workspace.predict_file(PredictSpec(run="run", source=tmp_path / "in.csv", out=tmp_path / "out.csv", language="en"))
    out = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert out[["id", "prediction"]].fillna("").to_numpy().tolist() == [
        ["007", "hate"],
        ["008", ""],
        ["", ""],
        ["010", "not_hate"],
    ]
    assert (out["p_hate"] + out["p_not_hate"]).dropna().tolist() == pytest.approx([1, 1])


def test_a_run_is_out_of_date_only_while_its_rows_differ(workspace):
    add(workspace, planted(100), split="train")
    add(workspace, planted(20, start=100), split="test")
    assert train(workspace, train="c", model="svm").changed_rows == 0
    discard = [Decision(workspace.rows("c")["row"][0], "discard")]
    batch = workspace.decide(discard, "ann")
    assert workspace.run("run").changed_rows == 1
    workspace.undo(batch, "ann")
    assert workspace.run("run").changed_rows == 0
    workspace.decide(discard, "ann")
    assert workspace.run("run").changed_rows == 1
    workspace.delete_corpus("c")
    assert workspace.run("run").changed_rows == 0
