import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Decision, HateLensError
from core.specs import AugmentSpec
from tests.support import add


@pytest.fixture
def rows(workspace):
    add(workspace, "text,label\n" + "\n".join(f"{word} one two three four,hate" for word in "abcd"), split="train")
    return workspace.rows("c")["row"].tolist()


def state(workspace, row):
    return tuple(workspace.rows_by_id([row])[["label", "status"]].fillna("").loc[0])


def test_the_majority_decides_and_a_tie_stays_open(workspace, rows):
    seen = []
    for name, label in (("ann", "not_hate"), ("bo", "hate"), ("cy", "not_hate"), ("cy", "hate")):
        workspace.decide([Decision(rows[0], "relabel", label)], name)
        seen.append(state(workspace, rows[0]))
    assert seen == [("not_hate", "reviewed"), ("", "tied"), ("not_hate", "reviewed"), ("hate", "reviewed")]


STEPS = st.tuples(
    st.integers(0, 3),
    st.sampled_from(["hate", "not_hate", "discard", "unsure", "edit"]),
    st.sampled_from("xy"),
    st.booleans(),
)


@given(st.lists(STEPS, max_size=8), st.randoms(use_true_random=False))
def test_undoing_everything_in_any_order_restores_the_corpus(workspace, rows, steps, random):
    before, batches = workspace.table("c"), []
    for at, what, who, final in steps:
        decision = Decision(rows[at], "relabel", what) if "hate" in what else Decision(rows[at], what, text="new")
        batches.append(workspace.decide([decision], who, final=final))
        assert workspace.corpus("c").counts["train"] == workspace.rows("c")["label"].fillna("").value_counts().to_dict()
    for batch in random.sample(batches, len(batches)):
        workspace.undo(batch, "x")
    assert workspace.table("c").equals(before)


def test_a_bulk_action_undoes_as_one_and_history_only_grows(workspace, rows):
    batch = workspace.decide([Decision(row, "discard") for row in rows], "ann")
    workspace.decide([Decision(row, "discard") for row in rows], "ann", batch=batch)
    assert workspace.undo(batch, "bo") == rows and workspace.rows("c")["status"].isna().all()
    assert workspace.history(rows[0])[["annotator", "action"]].to_numpy().tolist() == [
        ["ann", "discard"],
        ["bo", "undo"],
    ]


def test_a_relabelled_parent_sends_its_variants_back(workspace, rows):
    workspace.augment(AugmentSpec(corpus="c", name="more", copies=1, rate=0.5, flags=False))
    variant, parent = workspace.rows("more").loc[0, ["row", "parent"]]
    workspace.decide([Decision(variant, "keep")], "ann")
    batch = workspace.decide([Decision(parent, "relabel", "not_hate")], "ann")
    assert state(workspace, variant) == ("not_hate", "recheck")
    workspace.undo(batch, "ann")
    assert state(workspace, variant) == ("hate", "reviewed")


def test_one_bad_decision_stores_none(workspace, rows):
    with pytest.raises(HateLensError, match="'spam' is not a label"):
        workspace.decide([Decision(rows[0], "discard"), Decision(rows[1], "relabel", "spam")], "ann")
    assert workspace.history(rows[0]).empty


def test_agreement_comes_with_its_n_and_explains_undefined(workspace, rows):
    for name, chosen in (("ann", rows), ("bo", rows[:3]), ("cy", rows[2:3])):
        workspace.decide([Decision(row, "keep") for row in chosen], name)
    assert "undefined (n = 3). Every vote is the same label" in workspace.agreement("c").summary
    workspace.decide([Decision(row, "relabel", "not_hate") for row in rows[:2]], "ann")
    workspace.decide([Decision(rows[0], "relabel", "not_hate")], "bo")
    found = workspace.agreement("c")
    assert found.alpha == pytest.approx(1 - (2 / 7) / (2 * 3 * 4 / (7 * 6)))
    assert (found.pairs[0].rows, found.pairs[0].kappa) == (3, pytest.approx(0.4))


def test_the_report_gives_each_methods_share_of_broken_labels(workspace):
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=1, rate=0.4, protect=False))
    ranked, _ = workspace.riskiest("more")
    workspace.decide([Decision(ranked[0], "discard"), *(Decision(row, "keep") for row in ranked[-3:])], "ann")
    line = workspace.method_report().iloc[0]
    assert line[["method", "reviewed", "broken", "AUROC of the risk"]].tolist() == ["dropout", 4, 0.25, 1]
