"""A cell is a run that keeps its answers and no model. Equal cells are done once, whichever experiment asks."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..base import HateLensError, Progress
from ..models import hub
from ..models.encoder import Encoder
from ..models.saved import FORMAT
from ..registry import METHODS, MODELS
from ..specs import ModelSpec, RunSpec
from ..spread import spread
from ..store.cells import cell_answers, get_cell, save_cell
from ..store.corpora import get_corpus, parent_corpus
from ..store.database import Store
from ..store.rows import RowFilter, find_rows, rows_by_id
from ..text.cleaning import clean
from . import scoring
from .fitting import fit_cell
from .metrics import Bootstrap
from .rows import Shelf
from .training import check_run
from .trials import trials

_TEXTS_A_SECOND = {"means": 180, "tokens": 90}
_USUAL_EPOCHS = 10
_PROBED_ROWS = 20


def cell_key(store: Store, spec: RunSpec) -> str:
    corpora = [get_corpus(store, name) for name in (*spec.train, *spec.test)]
    state = [(one.id, one.revision, parent_corpus(store, one).revision) for one in corpora]
    paths = [Path(file).expanduser() for file in spec.files]
    changed = [max(one.stat().st_mtime for one in (path, *path.glob("*"))) for path in paths if path.exists()]
    settings = spec.changed(seeds=spec.seed_count).model_dump(mode="json")
    return hashlib.sha256(json.dumps([FORMAT, settings, state, changed]).encode()).hexdigest()[:32]


def run_cells(store: Store, cells: Mapping[str, RunSpec], progress: Progress) -> Iterator[tuple[str, str | None]]:
    """Do the cells that are not finished. Gives each one's key, with the reason if it could not be done."""
    waiting = {key: spec for key, spec in cells.items() if not get_cell(store, key)}
    shelf, sent, refused, done = Shelf(store), deque[Any](), list[tuple[str, str]](), 0

    def report(step: str, share: float) -> None:
        progress(f"Working through {len(waiting):,} runs", (done + len(refused)) / len(waiting))

    def payloads() -> Iterator[dict[str, Any]]:
        for key, spec in waiting.items():
            try:
                check_run(shelf, spec)
                own = list(trials(shelf, spec, report))
                if own[0].test.empty:
                    raise HateLensError(f"The training corpora have no labelled {spec.test_split} rows to score.")
            except HateLensError as error:
                refused.append((key, str(error)))
                continue
            sent.append((key, spec, own))
            yield {
                "key": key,
                "spec": spec.model_dump(include=set(ModelSpec.model_fields)),
                "models": scoring.beside_baselines(spec.model, own[0], ("majority", "always-hate")),
                "trials": [trial.payload() for trial in own],
            }

    files = [file for spec in waiting.values() if MODELS[spec.model].reads != "text" for file in spec.files]
    for result in spread(fit_cell, payloads(), store.cache_folder, report, files) if waiting else ():
        key, spec, own = sent.popleft()
        found = list(scoring.evaluations(spec, own, result["answers"]))
        summary = {
            "labels": own[0].rows.labels,
            "train_rows": len(own[0].train) + len(own[0].shots),
            "seeds": len(own),
            "seconds": result["seconds"],
            "evaluations": [asdict(evaluation) for evaluation, _ in found],
            "notes": list(scoring.notes(spec, own[0], [evaluation for evaluation, _ in found])),
        }
        save_cell(store, key, summary, {evaluation.corpus: answers for evaluation, answers in found})
        done += 1
        report("", 0)
        yield key, None
    yield from refused


def differences(store: Store, key: str, reference: str) -> dict[str, Any]:
    """By corpus and metric: one finished cell less another, in pairs, where they have the same test rows."""
    if (found := get_cell(store, key + reference)) is not None:
        return found
    found, summaries = {}, [get_cell(store, one) for one in (key, reference)]
    if not (summaries[0] and summaries[1]) or summaries[0]["labels"] != summaries[1]["labels"]:
        return found
    theirs = cell_answers(store, reference)
    for corpus, ours in cell_answers(store, key).items():
        answers = {"ours": np.array(ours["answers"]), "theirs": np.array(theirs.get(corpus, ours)["answers"])}
        lengths = {len(seeds) for seeds in answers.values()} - {1}
        if theirs.get(corpus, {}).get("rows") == ours["rows"] and len(lengths) < 2:
            bootstrap = Bootstrap(np.array(ours["truth"]), answers, summaries[0]["labels"])
            found[corpus] = {one: asdict(bootstrap.margin("ours", "theirs", one)) for one in bootstrap.scores("ours")}
    save_cell(store, key + reference, found)
    return found


def estimate_seconds(store: Store, cells: Mapping[str, RunSpec]) -> float:
    """A rough time on two cores for the cells that are not finished, with what they have yet to encode."""
    seconds, to_encode = 0.0, dict[tuple[str, ...], float]()
    for spec in (spec for key, spec in cells.items() if not get_cell(store, key)):
        kind, seeds = MODELS[spec.model], spec.seed_count
        sources, targets = (
            [get_corpus(store, name) for name in names] for names in (spec.train, spec.test or spec.train)
        )
        originals = spec.size or sum(corpus.size("train") for corpus in sources)
        variants = (spec.final_size or 2 * originals) - originals if spec.augment else 0
        shots = sum(spec.shots or corpus.size("train") * spec.shot_percent / 100 for corpus in targets)
        epochs = {"head": min(spec.head.epochs, _USUAL_EPOCHS), None: 1}.get(kind.settings) or min(
            spec.tuning.epochs, _USUAL_EPOCHS if spec.tuning.patience else spec.tuning.epochs
        )
        fits = 1 if spec.few_shot and not (kind.random or spec.size or spec.redeal) else seeds
        seconds += 0.3 * seeds + kind.cost * epochs * (
            seeds * shots + fits * (originals + variants) * (not spec.shots_only)
        )
        if spec.translate or (spec.augment and not METHODS[spec.augment].instant):
            seconds += 0.005 * (variants or originals)
        if kind.uses_encoder and spec.model != "finetune":
            pace = _TEXTS_A_SECOND[kind.reads]
            seconds += (variants * seeds / 2 + originals * bool(spec.translate)) / pace
            for corpus, wanted in [
                *(
                    (corpus, min(corpus.size(None if spec.redeal else "train"), originals * seeds))
                    for corpus in sources
                ),
                *((corpus, (spec.redeal or 0) * seeds or corpus.size(spec.test_split)) for corpus in targets),
            ]:
                place = (corpus.name, str(corpus in sources), spec.encoder_name, spec.cleaning, kind.reads)
                if place not in to_encode or to_encode[place]:
                    to_encode[place] = max(to_encode.get(place, 0), _uncached(store, corpus.name, spec) * wanted / pace)
    return seconds + sum(to_encode.values())


def _uncached(store: Store, corpus: str, spec: RunSpec) -> float:
    """The share of a corpus's first rows that has no vector yet."""
    if MODELS[spec.model].reads != "means" or not hub.local_folder(spec.encoder_name):
        return 1.0
    rows = rows_by_id(store, find_rows(store, get_corpus(store, corpus), RowFilter(), _PROBED_ROWS)[0])
    texts = clean(rows["text"], rows["language"], spec.cleaning, spec.abbreviations)
    return len(Encoder(spec.encoder_name, store.cache_folder).missing(texts)) / max(1, len(texts))
