import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import HateLensError
from core.corpora.splits import deal, draw, related
from core.specs import DeriveSpec
from tests.support import add, planted

SEEDS = st.integers(0, 1000)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30), st.sampled_from("ab")), min_size=1), SEEDS)
def test_rows_that_share_any_key_share_a_split(rows, seed):
    frame = pd.DataFrame(rows, columns=["text", "family", "label"])
    frame["split"] = deal(related(frame["text"], frame["family"]), frame["label"], seed)
    assert all(frame.groupby(key)["split"].nunique().max() == 1 for key in ("text", "family"))


@given(st.integers(1, 50), SEEDS, st.booleans())
def test_a_smaller_sample_is_part_of_a_larger_one(size, seed, balanced):
    rows = pd.DataFrame({"label": ["a"] * 30 + ["b"] * 90})
    small, large = (draw(rows, count, seed, balanced=balanced) for count in (size, 60))
    assert len(small) == size and set(small.index) <= set(large.index)
    assert (large["label"] == "a").sum() == (30 if balanced else 15)


def test_rows_are_dealt_by_seed_and_stratified(workspace):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        add(workspace, planted(200), name=name, seed=seed)
    a, b, c = (workspace.rows(name)["split"].tolist() for name in "abc")
    assert a == b != c
    assert {split: labels["hate"] for split, labels in workspace.corpus("a").counts.items()} == {
        "train": 70,
        "dev": 10,
        "test": 20,
    }


def test_a_column_keeps_rows_together(workspace):
    add(workspace, "text,label,template\n" + "\n".join(f"t {i},{i % 2},{i % 20}" for i in range(200)), split="test")
    workspace.derive(DeriveSpec(name="new", sources="c", resplit=(1, 0, 1), group="template"))
    table = workspace.table("new")
    assert table.groupby("template")["split"].nunique().max() == 1 and set(table["split"]) == {"train", "test"}


def test_key_phrases_get_the_same_share_of_hate_in_every_split(workspace):
    lines = [
        f"{'#BuildTheWall' if i < 80 else 'other'} {i},{int(i < 40 or i > 160)},{'train' if i < 40 else 'test'}"
        for i in range(200)
    ]
    add(workspace, "\n".join(["text,label,split", *lines]), hate="1")
    workspace.derive(DeriveSpec(name="even", sources="c", resplit=(3, 0, 1), phrases={"wall": ("build * wall",)}))
    rows = workspace.rows("even")
    found = rows[rows["text"].str.contains("Wall")]
    assert found["label"].eq("hate").groupby(found["split"]).mean().tolist() == [0.5, 0.5]


def test_a_merge_keeps_the_source_and_the_official_splits(workspace):
    made = workspace.derive(DeriveSpec(name="both", sources=["sample-pt", "sample-ar"], size=20, balanced=True))
    table = workspace.table("both")
    assert made.counts["train"] == {"hate": 10, "not_hate": 10} and made.language == "mul"
    for source, part in table.groupby("source_corpus"):
        assert part["split"].tolist() == workspace.table(source).set_index("id").loc[part["id"], "split"].tolist()


def test_impossible_requests_say_what_is_missing(workspace):
    add(workspace, "text,label\na,1\nb,0")
    with pytest.raises(HateLensError, match="labels mapped alike"):
        workspace.derive(DeriveSpec(name="x", sources=["sample-en", "c"]))
    with pytest.raises(HateLensError, match="needs 500 rows labelled"):
        workspace.derive(DeriveSpec(name="x", sources="sample-en", size=1000, balanced=True))
