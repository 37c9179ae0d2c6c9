"""Working out our figures for the papers' tables, and reading them back beside the published ones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from ..analysis import clusters, shift
from ..base import HateLensError, Progress, quoted, silent
from ..experiments.cells import cell_key, run_cells
from ..experiments.estimates import Plan, plan_cells
from ..experiments.scoring import only_answer
from ..specs import ClusterSpec, ReproduceSpec, RunSpec, ShiftSpec
from ..store.cells import get_cell, save_figure, stored_figures
from ..store.database import Store
from .protocols import Protocols
from .published import PublishedLine, PublishedTable, find_tables
from .sources import Sources

COLUMNS = {"paper": "Ours, by the paper's method", "default": "Ours, default model"}


@dataclass(frozen=True)
class Figure:
    """Ours, in points. Without a value, its remark says why it could not be worked out."""

    value: float | None
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    seeds: int = 1
    baseline: float | None = None
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reproduction:
    table: PublishedTable
    scale: str
    figures: dict[str, dict[str, Figure]]
    """By the title of a line, then by column."""
    lacking: list[str]
    substitutions: list[str]


Place = tuple[PublishedTable, PublishedLine, str]


def plan_reproduction(store: Store, spec: ReproduceSpec) -> Plan:
    protocols = Protocols(store, spec, silent, make=False)
    runs = (protocols.run(*place)[0] for place in _places(spec, protocols.sources) if "train" in place[1].settings)
    return plan_cells(store, {cell_key(store, run): run for run in runs})


def reproduce(store: Store, spec: ReproduceSpec, progress: Progress = silent) -> list[Reproduction]:
    """Each figure is stored when it is there. Lines whose corpora are lacking are left out."""
    progress("Collecting the rows", 0)
    protocols, cells = Protocols(store, spec, progress, make=True), dict[str, RunSpec]()
    waiting: dict[str, list[tuple[Place, list[str]]]] = defaultdict(list)

    @cache
    def analysed(one: ClusterSpec | ShiftSpec) -> object:
        found = (
            shift.compare(store, one, progress)
            if isinstance(one, ShiftSpec)
            else clusters.cluster(store, one, progress)
        )
        store.keep()
        return found

    def keep(place: Place, figure: Figure, *remarks: str) -> None:
        table, line, column = place
        about = (remark for role in _roles(line) for remark in protocols.sources.remarks(role))
        figure = replace(figure, remarks=(*remarks, *figure.remarks, *about))
        save_figure(store, (table.name, spec.scale, line.title, column), asdict(figure))

    def keep_run(key: str, refusal: str | None = None) -> None:
        for place, remarks in waiting[key]:
            if cell := get_cell(store, key):
                keep(place, _figure(cell, protocols, place), *remarks)
            elif refusal:
                keep(place, Figure(None), f"{place[1].title} was not run. {refusal}")

    for place in _places(spec, protocols.sources):
        if "train" in place[1].settings:
            run, remarks = protocols.run(*place)
            cells[key := cell_key(store, run)] = run
            waiting[key].append((place, remarks))
        else:
            score = getattr(analysed(_analysis(spec, protocols, place)), place[1].settings.get("score", "accuracy"))
            keep(place, Figure(100 * score), "The balanced samples are ours.")
    for key in cells:
        keep_run(key)
    for key, refusal in run_cells(store, cells, progress):
        keep_run(key, refusal)
    return reproductions(store, spec)


def reproductions(store: Store, spec: ReproduceSpec) -> list[Reproduction]:
    """The tables as far as they have been worked out at this scale."""
    sources, found = Sources(store, spec.corpora), []
    for table in find_tables(spec.tables):
        stored = stored_figures(store, table.name, spec.scale)
        figures = {
            line.title: {
                column: Figure(**stored[line.title, column]) for column in COLUMNS if (line.title, column) in stored
            }
            for line in table.lines
        }
        lacking = (sources.lacking(role) for line in table.lines if not figures[line.title] for role in _roles(line))
        remarks = (remark for own in figures.values() for figure in own.values() for remark in figure.remarks)
        substitutions = list(dict.fromkeys([*table.notes, *remarks]))
        found.append(
            Reproduction(table, spec.scale, figures, list(dict.fromkeys(filter(None, lacking))), substitutions)
        )
    return found


def _places(spec: ReproduceSpec, sources: Sources) -> Iterator[Place]:
    tables = find_tables(spec.tables)
    if unknown := set(spec.lines) - {line.title for table in tables for line in table.lines}:
        raise HateLensError(f"There is no line {quoted(unknown)}; a line is named by its first cell.")
    for table in tables:
        for line in table.lines:
            if line.title in (spec.lines or [line.title]) and not any(map(sources.lacking, _roles(line))):
                only_paper = table.heat or "sides" in line.settings
                yield from ((table, line, column) for column in spec.columns if column == "paper" or not only_paper)


def _roles(line: PublishedLine) -> list[str]:
    given = line.settings
    return [given[name] for name in ("train", "test", "on") if name in given] or given.get("corpora") or given["sides"]


def _analysis(spec: ReproduceSpec, protocols: Protocols, place: Place) -> ClusterSpec | ShiftSpec:
    _, line, column = place
    names, given = list(map(protocols.name, _roles(line))), line.settings
    if "sides" in given:
        return ShiftSpec(sides=names)
    features = given["features"] if column == "paper" else "embedding"
    own = {"wordpieces": spec.paper_encoder} if spec.paper_encoder else {}
    return ClusterSpec(
        corpora=names, k=given["k"], against=given["against"], features=features, encoder=spec.encoder, **own
    )


def _figure(cell: dict[str, Any], protocols: Protocols, place: Place) -> Figure:
    (table, line, column), remarks = place, []
    corpus = protocols.name(_roles(line)[-1])
    evaluation = next(one for one in cell["evaluations"] if one["corpus"] == corpus)
    own, *others = (scores[table.metric] for scores in evaluation["scores"].values())
    if cell["train_rows"] < 0.98 * line.settings.get("final_size", 0):
        remarks.append(f"{line.title}: the method ran out of new variants at {cell['train_rows']:,} rows.")
    if only_answer(evaluation["confusion"]) is not None:
        remarks.append(f"{line.title}, {COLUMNS[column].lower()}: it nearly always gives one answer.")
    return Figure(**own, seeds=cell["seeds"], baseline=max(other["value"] for other in others), remarks=tuple(remarks))
