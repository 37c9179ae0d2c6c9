"""A cell is a run that keeps its answers and no model. Equal cells are done once, whichever experiment asks."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..base import HateLensError, Progress, counted
from ..models.saved import FORMAT
from ..registry import MODELS
from ..specs import ModelSpec, RunSpec
from ..spread import spread
from ..store.cells import cell_answers, get_cell, save_cell
from ..store.corpora import get_corpus, parent_corpus
from ..store.database import Store
from . import scoring
from .fitting import fit_cell
from .metrics import Bootstrap
from .rows import Shelf
from .training import check_run
from .trials import trials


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
        if step.startswith(("Training", "Making")):
            within = share if step.startswith("Training") else 0
            step, share = (
                f"Working through {counted(len(waiting), 'run')}",
                (done + len(refused) + within) / len(waiting),
            )
        progress(step, share)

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
        report("Training", 0)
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
