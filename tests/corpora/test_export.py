import csv
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Decision, HateLensError
from core.corpora.reading import read_table
from core.corpora.writing import FORMATS, write_table
from core.specs import AugmentSpec, ExportSpec, ImportSpec, ReadSpec
from tests.support import HOSTILE, add

TEXTS = ['a, "b"\nc', "=1+1", "'=2", "@maria hola", "-not good", "NA", HOSTILE, "مرحبا 👩🏽‍💻", "007"]


@pytest.fixture
def reviewed(workspace):
    frame = pd.DataFrame({"id": [f"100951331018925628{i}" for i in range(9)], "text": TEXTS, "topic": "=A1"})
    add(workspace, frame.assign(label=["1", "0", ""] * 3).to_csv(index=False), hate="1")
    rows = workspace.rows("c")["row"]
    for annotator in ("ann", "bo"):
        workspace.decide([Decision(rows[0], "relabel", "not_hate")], annotator)
    workspace.decide([Decision(rows[1], "discard"), Decision(rows[3], "edit", text="@maria adiós")], "ann")
    return workspace


def test_an_export_has_the_original_label_each_vote_and_the_final_label(reviewed):
    table = reviewed.table("c")
    assert table.loc[0, ["original_label", "vote:ann", "vote:bo", "label"]].tolist() == ["hate", *["not_hate"] * 3]
    assert table["topic"].eq("=A1").all() and table["text"][:3].tolist() == TEXTS[:3]


@pytest.mark.parametrize("ending", FORMATS)
def test_export_then_import_gives_the_same_corpus(reviewed, tmp_path, ending):
    reviewed.export(ExportSpec(corpus="c", out=(path := tmp_path / f"out{ending}")))
    reviewed.import_corpus(ImportSpec(source=path, name="again", language="en"))
    pd.testing.assert_frame_equal(reviewed.table("again"), reviewed.table("c"))


def test_a_spreadsheet_finds_no_formula(reviewed, tmp_path):
    for ending in (".csv", ".xlsx"):
        reviewed.export(ExportSpec(corpus="c", out=tmp_path / f"out{ending}"))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "-", "+"))]
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet and "<f>" not in sheet and "hyperlink" not in sheet


@given(st.text(st.sampled_from("'=+-@ (a1.\n"), min_size=1, max_size=6))
def test_any_text_survives_its_escaping(tmp_path, text):
    frame = pd.DataFrame({"id": ["1"], "text": text, "label": "x", "original_label": "x", "split": "train"})
    write_table(frame, tmp_path / "t.csv")
    assert read_table(ReadSpec(source=tmp_path / "t.csv")).cells["text"].tolist() == [text]


def test_variants_are_exported_with_their_lineage(workspace):
    workspace.augment(AugmentSpec(corpus="sample-pt", name="more", copies=1))
    table, parents = workspace.table("more"), workspace.table("sample-pt").set_index("id")
    assert table["parent_text"].tolist() == parents.loc[table["parent_id"], "text"].tolist()
    assert table["risk"].between(0, 1).all() and "reasons" in table


@pytest.mark.parametrize(("out", "message"), [("out.doc", "names no format"), ("nowhere/out.csv", "does not exist")])
def test_a_file_that_cannot_be_written_is_refused(workspace, tmp_path, out, message):
    with pytest.raises(HateLensError, match=message):
        workspace.export(ExportSpec(corpus="sample-en", out=tmp_path / out))
