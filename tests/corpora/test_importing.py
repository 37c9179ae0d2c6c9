import pytest

from core import HateLensError
from core.corpora import importing
from core.specs import AugmentSpec, ImportSpec, ProfileSpec, TrainSpec
from tests.support import DATA, add, dump, needs_data, planted


def labels(workspace):
    return workspace.rows("c")["label"].fillna("").tolist()


def test_spellings_of_a_label_are_one_label(workspace):
    add(workspace, "text,label\na,Hate\nb, hate \nc,1.0\nd,1\ne,0\nf,\ng,spam", hate=["HATE", "1"], drop="spam")
    assert labels(workspace) == ["hate"] * 4 + ["not_hate", ""]


def test_a_spreadsheets_numbers_and_errors(workspace):
    report = add(workspace, "text,label\na,1.00E+00\nb,１\nc,#REF!\nd,0\ne,2", hate="1")
    assert labels(workspace) == ["hate", "hate", "", "not_hate", "not_hate"]
    assert "Read as not hate: '0', '2'." in report.notes


def test_which_number_means_hate_is_never_guessed(workspace):
    report = add(workspace, "text,label\na,1\nb,0")
    assert labels(workspace) == ["1", "0"]
    assert "No label value was marked as hate" in report.notes[-1]


def test_a_value_can_be_a_class_of_its_own(workspace):
    add(workspace, "text,label\na,0\nb,1\nc,2", hate="0", own_class="1")
    assert labels(workspace) == ["hate", "1", "not_hate"]


def test_ids_stay_strings_and_damage_is_pointed_out(workspace):
    report = add(workspace, "id,text\n1009513310189256287,a\n,b\n9.06e+17,c")
    assert workspace.rows("c")["id"].tolist() == ["1009513310189256287", "", "9.06e+17"]
    assert "rounded: 1, such as 9.06e+17" in report.notes[0]


def test_votes_give_the_majority_and_leave_a_tie_open(workspace):
    add(workspace, "text,ann,bo,cy\na,1,1,0\nb,1,0,NA\nc,0,,", votes=["ann", "bo", "cy"], hate="1")
    assert labels(workspace) == ["hate", "", "not_hate"]


def test_splits_are_added_one_by_one_and_never_twice(workspace):
    add(workspace, planted(6), split="train")
    add(workspace, planted(4, start=6), split="test")
    with pytest.raises(HateLensError, match="already has a test split"):
        add(workspace, planted(4), split="test")
    assert workspace.rows("c")["split"].tolist() == ["train"] * 6 + ["test"] * 4
    assert workspace.rows("c")["id"].is_unique


def test_an_import_that_fails_half_way_leaves_nothing(workspace, monkeypatch):
    before, add_rows = dump(workspace), importing.add_rows
    monkeypatch.setattr(importing, "add_rows", lambda *arguments: add_rows(*arguments)[99])
    with pytest.raises(IndexError):
        add(workspace, planted(9))
    assert dump(workspace) == before


def test_the_profile_counts_duplicates_conflicts_and_overlap(workspace):
    add(
        workspace,
        "text,label,split\nGO HOME!,hate,train\nGO HOME!,not_hate,test\n@a go home!,hate,test\nhi,not_hate,train",
    )
    found = workspace.profile(ProfileSpec(corpus="c", phrases={"go": ("go *",)}))
    assert (found.duplicates, found.conflicts, found.overlap_exact, found.overlap) == (2, 1, 1, 2)
    assert found.phrases[0] == {
        "phrase": "go *",
        "train+dev rows": 1,
        "train+dev hate": 1,
        "test rows": 2,
        "test hate": 0.5,
    }
    assert {"label": "hate", "per text": "words in capitals", "mean": 1.0, "sd": 1.0} in found.style


def test_renaming_keeps_links_and_deleting_says_what_goes(workspace):
    workspace.augment(AugmentSpec(corpus="sample-pt", name="more", copies=1, flags=False))
    workspace.train(TrainSpec(name="run", train="more", model="svm"))
    workspace.rename_corpus("sample-pt", "new")
    assert (workspace.dependants("new").sets, workspace.dependants("new").runs) == (["more"], ["run"])
    workspace.delete_corpus("new")
    assert not {"new", "more"} & {corpus.name for corpus in workspace.corpora()}
    assert len(workspace.run_predictions(workspace.run("run"))) > 0


@needs_data
@pytest.mark.parametrize(
    ("file", "preset", "rows"),
    [
        ("hateval/train_es.tsv", "hateval", 4500),
        ("hateval/dev_es.tsv", "hateval", 500),
        ("hateval/test_es.csv", "hateval", 1600),
        ("waseem/twitter_parsed_dataset.csv", "waseem", 16851),
        ("lhsab/L-HSAB", None, 5846),
        ("ibrohim/re_dataset.csv", None, 13169),
        ("davidson/labeled_data.csv", None, 24783),
        ("fortuna/2019-05-28_portuguese_hate_speech_binary_classification.csv", None, 5670),
    ],
)
def test_real_corpora_keep_every_row(workspace, file, preset, rows):
    report = workspace.import_corpus(ImportSpec(source=DATA / file, name="c", language="en", preset=preset))
    assert report.rows_read == rows
    assert [row.reason for row in report.set_aside] == ["has no text"] * (preset == "waseem")
    assert 2 <= len(report.labels) <= 3


@needs_data
def test_the_profile_of_english_hateval(workspace):
    for split, file in {"train": "train_en.tsv", "dev": "dev_en.tsv", "test": "test_en.csv"}.items():
        source = DATA / "hateval" / file
        workspace.import_corpus(ImportSpec(source=source, name="c", language="en", preset="hateval", split=split))
    assert [workspace.corpus("c").size(split) for split in ("train", "dev", "test")] == [9000, 1000, 3000]
    found = workspace.profile(ProfileSpec(corpus="c"))
    assert found.overlap_exact == 225
    assert all(line["train+dev hate"] > 0.75 and line["test hate"] < 0.55 for line in found.phrases)
