"""Scoring a file of any length, or a corpus, in constant memory.

The source is read three times: to check and count it, to score it into a checkpoint, and to write it out.
"""

import itertools
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
lazy import pandas as pd

from ..base import HateLensError, Progress, quoted, silent
from ..corpora.columns import text_column
from ..corpora.export import Written
from ..corpora.reading import read_in_parts
from ..corpora.table import MAX_TEXT_LENGTH, Table
from ..corpora.writing import EXCEL_ROWS, SHEET_LIMITS, check_output, is_ascii, with_results, write_parts
from ..specs import PredictSpec
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import RowFilter, find_rows, rows_by_id
from ..store.runs import get_run
from .answers import answers, matching_shift, require_hate
from .fitting import checkpoint_folder
from .predicting import SHARD, scored

_ROWS_TO_MATCH = 100_000


@dataclass(frozen=True)
class _Survey:
    text: str
    columns: list[str]
    rows: int
    unread: int
    ascii_only: bool


def predict_file(store: Store, spec: PredictSpec, progress: Progress = silent) -> Written:
    """Write every row, in order, with its prediction. One that cannot be read gets the reason.

    Asked again after an interruption, it goes on from the last thousand rows that it finished.
    """
    path, run = check_output(spec.out), get_run(store, spec.run)
    if spec.share is not None or spec.threshold is not None:
        require_hate(run)
    progress("Reading the texts", 0)
    survey = _survey(_parts(store, spec), spec)
    if path.suffix.lower() == ".xlsx" and survey.rows > EXCEL_ROWS:
        raise HateLensError(SHEET_LIMITS)

    def parts() -> Iterator[Table]:
        for part in _parts(store, spec):
            yield replace(part, cells=part.cells.reindex(columns=survey.columns, fill_value="").astype("str"))

    def shard(cells: pd.DataFrame) -> tuple[list[str], list[str | None]]:
        texts = [text if len(text) <= MAX_TEXT_LENGTH else "" for text in cells[survey.text].tolist()]
        return texts, cells["language"].tolist() if spec.corpus and not spec.language else [spec.language] * len(texts)

    folder = checkpoint_folder(
        store.cache_folder, f"{run.model_folder.name} {spec.model_dump_json()} {_state(store, spec)}"
    )
    folder.mkdir(parents=True, exist_ok=True)
    record = np.dtype([("language", "S8"), ("chances", "<f8", len(run.labels))])
    (file := folder / "scores").touch()
    sizes, finished = (len(part.cells) for part in parts()), file.stat().st_size // record.itemsize
    ends = list(itertools.takewhile(lambda end: end <= finished, itertools.accumulate(sizes)))
    with file.open("r+b") as scores:
        scores.seek((done := ends[-1] if ends else 0) * record.itemsize)
        progress("Predicting", done / survey.rows)
        left = (shard(part.cells) for part in itertools.islice(parts(), len(ends), None))
        for languages, chances in scored(store, run, left, progress):
            scores.write(np.array(list(zip(languages, chances, strict=True)), record).tobytes())
            scores.flush()
            progress("Predicting", (done := done + len(chances)) / survey.rows)

        scores.seek(0)
        shift, stride = None, survey.rows // _ROWS_TO_MATCH + 1
        if spec.match_share and spec.share:
            shift = matching_shift(np.memmap(scores, record, "r")["chances"][::stride], spec.share)
            scores.seek(0)

        def results() -> Iterator[pd.DataFrame]:
            for part in parts():
                progress("Writing the file", scores.tell() / record.itemsize / survey.rows)
                own = np.frombuffer(scores.read(len(part.cells) * record.itemsize), record)
                frame = with_results(
                    part, answers(run, own["chances"], own["language"].astype(str).tolist(), spec, shift)
                )
                yield (
                    frame.assign(unread=pd.Series(frame.get("unread"), frame.index, "str")) if survey.unread else frame
                )

        write_parts(results(), path, ascii_only=survey.ascii_only and "".join(run.labels).isascii())
    shutil.rmtree(folder, ignore_errors=True)
    return Written(str(path), survey.rows + survey.unread)


def _parts(store: Store, spec: PredictSpec) -> Iterator[Table]:
    if not spec.corpus:
        yield from read_in_parts(spec, SHARD)
        return
    ids, _ = find_rows(store, get_corpus(store, spec.corpus), RowFilter())
    for start in range(0, len(ids), SHARD):
        rows = rows_by_id(store, ids[start : start + SHARD])
        yield Table(rows[["id", "text", "label", "split", "language"]].fillna(""))


def _survey(parts: Iterator[Table], spec: PredictSpec) -> _Survey:
    text, columns, rows, unread, ascii_only = "text" if spec.corpus else "", dict[str, None](), 0, 0, True
    for part in parts:
        text = text or (text_column(part, spec.text) if len(part.cells) else "")
        columns |= dict.fromkeys(part.cells.columns)
        rows, unread = rows + len(part.cells), unread + len(part.set_aside)
        ascii_only = ascii_only and is_ascii(part.cells) and all(row.content.isascii() for row in part.set_aside)
    if not rows:
        raise HateLensError(f"{quoted([spec.corpus or Path(spec.source).name])} has no whole row to score.")
    return _Survey(text, list(columns), rows, unread, ascii_only)


def _state(store: Store, spec: PredictSpec) -> object:
    """Changes when the source does."""
    if spec.corpus:
        return (corpus := get_corpus(store, spec.corpus)).id, corpus.revision
    path = Path(spec.source).expanduser()
    return (path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
