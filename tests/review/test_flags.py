import pandas as pd
import pytest

from core import Decision, HateLensError
from core.review import judges
from core.review.flags import RISKY
from core.specs import AugmentSpec, FlagSpec, PairsSpec, SweepSpec, TrainSpec


@pytest.mark.parametrize(
    ("language", "original", "variant", "label", "flag", "marked"),
    [
        ("en", "I do not hate them", "I do hate them", "not_hate", "negation", ["not"]),
        ("ar", "هم ليسوا سيئين أبدا", "هم سيئين", "not_hate", "negation", ["ليسوا", "أبدا"]),
        ("es", "Los inmigrantes sobran aquí", "Los sobran aquí", "hate", "target", ["inmigrantes"]),
        ("en", "Muslims should stay away", "Women should stay away", "hate", "target", ["Muslims", "Women"]),
        (
            "en",
            "Refugees are our neighbours",
            "Refugees are our disgusting neighbours",
            "not_hate",
            "abuse",
            ["disgusting"],
        ),
        (
            "en",
            "We all went to the market early",
            "Todos fuimos al mercado temprano con los niños de la escuela",
            "not_hate",
            "garbled",
            [],
        ),
        ("en", "Refugees are a burden", "Refugees are welcome", "hate", "stance", ["welcome"]),
        ("en", "We went to the market early today", "to to to to to to to to", "not_hate", "garbled", []),
    ],
)
def test_a_flag_names_and_marks_the_words_at_fault(workspace, language, original, variant, label, flag, marked):
    (found,) = workspace.assess([(original, variant, label)], language, models=False)
    reason = next(reason for reason in found.reasons if reason.flag == flag)
    spans = ((original, reason.original_spans), (variant, reason.variant_spans))
    assert [text[start:end] for text, places in spans for start, end in places] == marked


@pytest.mark.parametrize(
    "variant", ["Imm1grants do not belong", "I m m i g r a n t s do not belong", "Immgirants do not belong"]
)
def test_a_disguised_word_is_not_a_lost_one(workspace, variant):
    assert workspace.assess([("Immigrants do not belong", variant, "hate")], "en", models=False)[0].reasons == []


def test_broken_labels_are_flagged_and_sound_ones_are_not(real_workspace):
    pairs = [
        ("I really do not hate refugees at all", "I really do hate refugees at all", "not_hate"),
        ("Those immigrants ruin every town they move to", "Those ruin every town they move to", "hate"),
        ("I really do not hate refugees at all", "I do not hate refugees at all", "not_hate"),
        ("Those immigrants ruin every town they move to", "Those immigrants ruin each town they move to", "hate"),
    ]
    assert [one.risk >= RISKY for one in real_workspace.assess(pairs, "en")] == [True, True, False, False]


def test_the_judge_never_saw_the_family(workspace, monkeypatch):
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=2, flags=False))
    fit, predict, asked = judges.quick.fit, judges.quick.predict, []

    def remembering(encoder, rows, *others):
        model = fit(encoder, rows, *others)
        model.families = set(rows.get("family", ()))
        return model

    def checking(model, rows):
        assert model.families.isdisjoint(rows["family"])
        asked.append(len(rows))
        return predict(model, rows)

    monkeypatch.setattr(judges.quick, "fit", remembering)
    monkeypatch.setattr(judges.quick, "predict", checking)
    workspace.train(TrainSpec(name="saw them", train="sample-en", model="svm"))
    assert 2 * workspace.flag(FlagSpec(corpus="more", run="saw them")).rows == sum(asked)


def test_check_pairs_keeps_every_row_and_column(workspace, tmp_path):
    (tmp_path / "in.csv").write_text(
        "tool,original,variant,label\nx,I do not hate them,I do hate them,0\nragged\nx,same,same,1\nx,gone,,\n"
    )
    spec = PairsSpec(source=tmp_path / "in.csv", out=tmp_path / "out.csv", language="en", hate="1")
    workspace.check_pairs(spec)
    out = pd.read_csv(tmp_path / "out.csv")
    assert "A negation was lost: 'not'." in out["reasons"][0] and out["unread"][1].startswith("Line 3")
    assert out["risk"][2] == 0 and out["risk"][3] >= RISKY and out["tool"][3] == "x"
    with pytest.raises(HateLensError, match="No pair has the label 'yes'"):
        workspace.check_pairs(spec.changed(hate="yes"))


def test_stronger_settings_are_more_diverse(workspace):
    points = workspace.sweep(SweepSpec(corpus="sample-en", protect=False))
    assert points[0].diversity < points[-1].diversity and points[0].validity > points[-1].validity


def test_a_run_takes_all_unflagged_or_reviewed_variants(workspace):
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=1, rate=0.4, protect=False))
    rows = workspace.rows("more")
    risky = rows["row"][rows["risk"] >= RISKY].tolist()
    workspace.decide([Decision(risky[0], "keep"), Decision(risky[1], "discard")], "ann")

    def used(variants):
        spec = TrainSpec(name=f"{len(workspace.run_names())}", train="more", model="svm", variants=variants)
        return workspace.train(spec).variant_rows

    assert [used(kind) for kind in ("all", "unflagged", "reviewed")] == [len(rows) - 1, len(rows) - len(risky) + 1, 1]
    batch = workspace.discard_risky("more", "ann")
    assert used("all") == len(rows) - len(risky) + 1
    assert sorted(workspace.undo(batch, "ann")) == risky[2:]
