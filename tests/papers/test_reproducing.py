import pytest

from core import HateLensError
from core.base import silent
from core.charts.reports import reproduction_section
from core.papers.protocols import Protocols
from core.papers.published import published_tables
from core.papers.sources import SOURCES
from core.specs import ReproduceSpec
from tests.support import add, planted


@pytest.fixture
def spec(workspace, tiny_model):
    for language in ("en", "es"):
        add(workspace, planted(400, start=400 * (language == "es")), name=f"hateval_{language}", language=language)
    return ReproduceSpec(tables="all", paper_encoder=tiny_model, seeds=1, epochs=1)


def test_every_published_line_makes_a_run(workspace, spec):
    corpora = dict.fromkeys(SOURCES, "hateval_en")
    protocols = Protocols(workspace.store, ReproduceSpec(tables="all", corpora=corpora), silent, make=False)
    lines = [(table, line) for table in published_tables().values() for line in table.lines if "train" in line.settings]
    assert {protocols.run(*place, "default")[0].model for place in lines} == {"default"}
    assert len({protocols.run(*place, "paper")[0].model for place in lines}) == 22
    assert all(len({line.title for line in table.lines}) == len(table.lines) for table in published_tables().values())


def test_a_table_names_what_it_lacks_and_what_it_changed(workspace, spec):
    (found,) = workspace.reproduce(spec.changed(tables="4.2"))
    assert [title for title, own in found.figures.items() if len(own) == 2] == [
        "EN to EN",
        "EN to ES",
        "ES to ES",
        "ES to EN",
    ]
    assert found.figures["ES to ES"]["default"].value == 100 and found.figures["ES to ES"]["default"].baseline == 50
    assert len(found.lacking) == 3 and "hatelens fetch lhsab_ar --drop abusive" in found.lacking[0]
    said = " ".join(found.substitutions)
    assert "stands in for google-bert" in said and "1 epoch and 1 seed, not 30 and 10" in said and "not 3,600" in said
    assert workspace.reproductions(spec.changed(tables="thesis-4.2")) == [found]
    assert workspace.plan_reproduction(spec.changed(tables="4.1")).fits == 0


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("axel-2", "Base_FT, EN-S"),
        ("axel-9", "EN to ES, 5%"),
        ("figure-4.1", "Hidden 0.1, attention 0.1"),
        ("4.11", "k = 2, WordPiece, purity"),
    ],
)
def test_each_kind_of_table_is_worked_out_and_drawn(workspace, spec, table, line):
    (found,) = workspace.reproduce(spec.changed(tables=table, lines=line))
    assert 0 <= found.figures[line]["paper"].value <= 100
    assert reproduction_section(found).charts[0]()[0].data
    assert any("derived from the default encoder" in one for one in found.substitutions) == (table == "axel-2")


def test_an_unknown_table_is_refused(workspace):
    with pytest.raises(HateLensError, match="no table '12'; choose from 'axel-2'"):
        workspace.reproduce(ReproduceSpec(tables="12"))
