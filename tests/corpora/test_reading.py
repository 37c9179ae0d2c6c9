import csv
import io
import json

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from core import HateLensError
from core.corpora import reading, table
from core.corpora.reading import read_in_parts, read_table
from core.specs import ImportSpec, ReadSpec
from tests.support import add, dump, stand_in_server

ROWS = [
    ["1009513310189256287", 'el niño dijo "hola, señor"', "hate"],
    ["1009513310189256288", "NA", "not_hate"],
    ["007", "una canción; más café", "hate"],
    ["4", "null", "not_hate"],
]
HEADER = ["id", "text", "label"]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def workbook():
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        for line, row in enumerate([["My corpus"], [], HEADER, *ROWS]):
            sheet.write_row(line, 0, row)
    return out.getvalue()


def stored(workspace):
    return workspace.rows("c")[HEADER].to_numpy().tolist()


FILES = {
    "plain.csv": delimited(),
    "excel.csv": delimited([["id", "Tweet ", "Label"], *ROWS], delimiter=";").encode("utf-8-sig"),
    "hint.csv": "sep=;\n" + delimited(delimiter=";"),
    "pipes.txt": delimited(delimiter="|"),
    "quoted.tsv": delimited(delimiter="\t"),
    "unquoted.csv": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "no ending": delimited(delimiter="\t"),
    "windows.csv": delimited().encode("cp1252"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "old mac.csv": delimited(lineterminator="\r"),
    "title.csv": delimited([["Tweets of May", "", ""], [], HEADER, ROWS[0], ["", "", ""], *ROWS[1:]]),
    "book.xlsx": workbook(),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)).replace('"1009513310189256287"', "1009513310189256287"),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("file", FILES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(workspace, file):
    report = add(workspace, FILES[file], file=file, language="es")
    assert stored(workspace) == ROWS
    assert (report.rows_read, report.set_aside) == (4, [])


@pytest.mark.parametrize("header", [None, False])
def test_a_file_without_a_header_loses_no_row(workspace, header):
    add(workspace, delimited(ROWS), header=header, id="1", text="2", label="3")
    assert stored(workspace) == ROWS


def test_in_one_column_an_empty_cell_is_a_row_and_an_empty_line_is_not(workspace):
    report = add(workspace, '\ntext\none\n""\n\ntwo\n\n')
    assert (report.rows_kept, [row[:2] for row in report.set_aside]) == (2, [(4, "has no text")])
    assert add(workspace, "one\n\n \ntwo\n", name="d", file="lines.txt").rows_read == 2


def test_plain_lines_are_not_split_at_their_commas(workspace):
    lines = ["well, that was fun", '"Quoted", she said', "one, two, three"]
    add(workspace, "\n".join(lines), file="lines.txt")
    assert workspace.rows("c")["text"].tolist() == lines


@pytest.mark.parametrize(
    ("language", "text", "code"), [("ar", "هذا اختبار جميل", "cp1256"), ("ru", "это наш дом", "cp1251")]
)
def test_a_legacy_encoding_goes_by_the_language(workspace, language, text, code):
    add(workspace, f"text,label\n{text},1\n".encode(code), language=language)
    assert workspace.rows("c")["text"].tolist() == [text]


def test_an_accent_late_in_a_long_file_is_seen(workspace):
    add(workspace, ("text\n" + "plain words here\n" * 20_000 + "el niño comió\n").encode("cp1252"), language="es")
    assert workspace.rows("c")["text"].iloc[-1] == "el niño comió"


@pytest.mark.parametrize("code", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
def test_an_accent_late_in_a_streamed_file_is_seen(tmp_path, monkeypatch, code):
    monkeypatch.setattr("core.corpora.reading._BYTES_AT_ONCE", 1024)
    texts = ["plain words here"] * 300 + ["el niño comió"]
    (path := tmp_path / "t.csv").write_bytes("\n".join(["text,label", *(f"{text},1" for text in texts)]).encode(code))
    parts = read_in_parts(ReadSpec(source=path, language="es"), 100)
    assert [text for part in parts for text in part.cells["text"]] == texts


def test_a_file_without_accents_is_not_called_legacy(tmp_path):
    (path := tmp_path / "t.csv").write_text("text,label\nplain words here,1\n")
    assert not read_table(ReadSpec(source=path)).legacy


def test_an_open_quote_swallows_nothing(workspace):
    report = add(
        workspace, 'id\ttext\tlabel\n1\t"never closed\t1\n2\tfine\t0\n3\ttoo\tmany\tcells\n4\t\t1\n5\tend"\t0\n'
    )
    assert workspace.rows("c")["text"].tolist() == ['"never closed', "fine", 'end"']
    assert [(row.line, row.reason) for row in report.set_aside] == [
        (4, "has 4 cells where the table has 3"),
        (5, "has no text"),
    ]
    assert report.rows_read == 5 and workspace.set_aside("c")["line"].tolist() == [4, 5]


def test_a_tsv_that_quotes_only_its_line_breaks(workspace):
    add(workspace, 'text\tlabel\nsay "hi"\t1\n"two\nlines"\t0\n5" tall\t1\n')
    assert workspace.rows("c")["text"].tolist() == ['say "hi"', "two\nlines", '5" tall']


CELLS = st.text(st.sampled_from('ab ñ,;|\t"\n😡'), min_size=1, max_size=12).filter(str.strip)


@given(st.lists(CELLS, min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path, texts, separator):
    rows = [[str(i), text, "1"] for i, text in enumerate(texts)]
    (path := tmp_path / "t.csv").write_bytes(delimited([HEADER, *rows], delimiter=separator).encode())
    assert read_table(ReadSpec(source=path, encoding="utf-8")).cells.to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "is empty"),
        ("text,label\n", {}, "is empty"),
        ("id,label\n1,hate\n2,none", {}, "not clear which column holds the text"),
        (delimited(), {"text": "body"}, "no column 'body'; the columns are 'id', 'text', 'label'"),
        (delimited(), {"hate": "1"}, "No row has the label '1'; the labels found are"),
        (delimited(), {"encoding": "ascii"}, "cannot be read with the encoding 'ascii'"),
        (b"PK\x03\x04 cut short", {}, "not a readable workbook"),
        (b"PAR1 cut short", {}, "not a readable Parquet file"),
        ('[{"text": "a"', {}, "not valid JSON"),
        (b"\x1f\x8b\x08\x00" + bytes(range(256)) * 4, {}, "unpack it first"),
        (delimited(), {"name": "sample-en"}, "exists already"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(workspace, content, settings, message):
    before = dump(workspace)
    with pytest.raises(HateLensError, match=message):
        add(workspace, content, **settings)
    assert dump(workspace) == before


def test_limits(workspace, monkeypatch):
    assert add(workspace, f"text\nshort\n{'long ' * 40_000}").set_aside[0].reason.endswith("20,000 characters")
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    with pytest.raises(HateLensError, match="more than 3 rows"):
        add(workspace, delimited(), name="many")
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    with pytest.raises(HateLensError, match="the most that can be read"):
        add(workspace, delimited(), name="big")


def test_a_hugging_face_data_set_keeps_its_splits(workspace, monkeypatch, tmp_path):
    files = {"data/train-00000.parquet": RECORDS[:3], "data/validation-00000.parquet": RECORDS[3:]}
    files = {name: pd.DataFrame(records).to_parquet() for name, records in files.items()}

    def hub(request):
        if request.path.startswith("/api/datasets/lab/posts/tree/main"):
            listing = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()]
            return 200, json.dumps(listing).encode()
        if data := files.get(request.path.removeprefix("/datasets/lab/posts/resolve/main/")):
            return 200, data, {"X-Repo-Commit": "a" * 40, "ETag": f'"{abs(hash(data))}"'}
        return 404, b""

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with stand_in_server(hub) as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        report = workspace.import_corpus(ImportSpec(source="hf:lab/posts", name="c", language="es"))
        with pytest.raises(HateLensError, match="'lab/other' could not be downloaded"):
            workspace.import_corpus(ImportSpec(source="hf:lab/other", name="d", language="es"))
    assert stored(workspace) == ROWS and report.splits == {"train": 3, "dev": 1}
