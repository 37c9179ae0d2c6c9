import pytest

from core import HateLensError
from core.specs import AugmentSpec, MethodSpec
from tests.support import add, dump


def grow(workspace, corpus="sample-en", **settings):
    return workspace.augment(AugmentSpec(corpus=corpus, name="more", flags=False, **settings))


def test_the_preview_is_what_gets_saved(workspace):
    method = MethodSpec(method="spelling", rate=0.4, seed=5)
    grow(workspace, copies=1, **method.model_dump())
    rows = workspace.rows("more")
    for text, original, label in rows[["text", "parent_text", "label"]].to_numpy():
        assert workspace.preview("sample-en", method, original, label, "en").text == text
    assert set(rows["split"]) == {"train"} and rows["label"].equals(rows["parent_label"])


def test_unchanged_empty_and_duplicate_results_are_counted(workspace):
    add(workspace, "text,label\nok thanks,not_hate\ngo away,hate", split="train")
    report = grow(workspace, "c", copies=30, rate=0.5)
    assert set(report.left_out) == {"unchanged", "empty", "duplicate"}
    assert report.rows + sum(report.left_out.values()) == 60
    made = dict(workspace.rows("more")[["text", "label"]].to_numpy())
    assert made == {"ok": "not_hate", "thanks": "not_hate", "go": "hate", "away": "hate"}


def test_growing_to_a_size_keeps_the_balance(workspace):
    before = workspace.corpus("sample-en").counts["train"]
    grow(workspace, size=4 * sum(before.values()))
    assert workspace.corpus("more").counts == {"train": {label: 3 * rows for label, rows in before.items()}}


def test_a_method_that_runs_out_says_so(workspace):
    add(workspace, "text,label\nok thanks,not_hate\ngo far far away now,hate", split="train")
    assert "ran out of new variants at 6 rows" in grow(workspace, "c", size=40, rate=0.4).notes[0]
    assert workspace.corpus("more").counts == {"train": {"hate": 2, "not_hate": 2}}


def test_edited_word_lists_are_protected(workspace):
    workspace.set_word_lists("en", workspace.word_lists("en") | {"negations": ["nope"]})
    assert workspace.preview("sample-en", MethodSpec(rate=1), "nope not today", None, "en").text == "nope"


@pytest.mark.parametrize(
    ("settings", "message"),
    [({}, "either the copies"), ({"size": 10}, "must be above"), ({"copies": 1, "rate": 0}, "No variant differs")],
)
def test_a_set_that_cannot_be_made_leaves_nothing(workspace, settings, message):
    before = dump(workspace)
    with pytest.raises(HateLensError, match=message):
        grow(workspace, **settings)
    assert dump(workspace) == before
