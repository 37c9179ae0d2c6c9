import csv
import hashlib
from dataclasses import replace

import pytest

from core import HateLensError
from core.corpora.catalogue import catalogue
from core.specs import FetchSpec
from tests.support import DATA, dump, needs_data, stand_in_server

FILE = b"Tweet\tClass\none\thate\ntwo\tabusive\nthree\tnormal\n"


def publish(monkeypatch, address):
    file = {"name": "L-HSAB", "url": f"{address}/authors", "sha256": hashlib.sha256(FILE).hexdigest()}
    monkeypatch.setitem(catalogue(), "lhsab_ar", replace(catalogue()["lhsab_ar"], file=file))


@pytest.mark.parametrize("path", ["/authors", "/mirror/L-HSAB"])
def test_a_corpus_comes_from_its_authors_or_a_mirror(workspace, monkeypatch, path):
    with stand_in_server(lambda request: (200, FILE) if request.path == path else (404, b"")) as address:
        publish(monkeypatch, address)
        if "mirror" in path:
            monkeypatch.setenv("HATELENS_MIRROR", f"{address}/mirror/")
        workspace.fetch(FetchSpec(name="lhsab_ar", drop="abusive"))
    assert workspace.rows("lhsab_ar")["label"].tolist() == ["hate", "not_hate"]
    assert workspace.corpus("lhsab_ar").guideline == catalogue()["lhsab_ar"].definition


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, FILE + b"four\thate\n"), "SHA-256 differs"),
        ((200, FILE[:20], {"Content-Length": len(FILE)}), "the connection failed"),
        ((404, b""), "HTTP 404"),
    ],
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(workspace, monkeypatch, answer, message):
    before, answers = dump(workspace), iter([answer, (200, FILE)])
    with stand_in_server(lambda request: next(answers)) as address:
        publish(monkeypatch, address)
        with pytest.raises(HateLensError, match=message):
            workspace.fetch(FetchSpec(name="lhsab_ar"))
        assert dump(workspace) == before
        assert workspace.fetch(FetchSpec(name="lhsab_ar")).imports[0].rows_kept == 3


def test_a_corpus_on_request_says_where_to_ask(workspace):
    with pytest.raises(HateLensError, match=r"not public: .* the preset hateval"):
        workspace.fetch(FetchSpec(name="hateval"))


@needs_data
def test_the_catalogue_has_every_published_file():
    with (DATA / "downloads.tsv").open() as listing:
        published = {(line["url"], line["sha256"]) for line in csv.DictReader(listing, delimiter="\t")}
    files = [file for entry in catalogue().values() for file in (entry.file, entry.votes_file) if file]
    assert {(file["url"], file["sha256"]) for file in files} == published


@needs_data
@pytest.mark.parametrize(
    "name", ["lhsab_ar", "ibrohim_id", "davidson_en", *(f"hatecheck_{tag}" for tag in ("ar", "hi", "zh", "pt", "es"))]
)
def test_real_corpora_come_whole_from_a_folder(workspace, name):
    (report,) = workspace.fetch(FetchSpec(name=name, mirror=DATA)).imports
    assert sum(report.labels.values()) == catalogue()[name].rows and set(report.labels) == {"hate", "not_hate"}


@needs_data
@pytest.mark.parametrize(("name", "rows", "alpha"), [("fortuna_pt", 5670, 0.1752), ("hatecheck", 3728, 0.9390)])
def test_imported_votes_give_the_reference_alpha(workspace, name, rows, alpha):
    workspace.fetch(FetchSpec(name=name, mirror=DATA))
    assert workspace.corpus(name).size() == rows
    assert workspace.agreement(name).alpha == pytest.approx(alpha, abs=5e-5)
