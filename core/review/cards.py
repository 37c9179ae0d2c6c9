"""What an annotator sees of a row, and the help that they can ask for. A card holds no guess and nobody's vote."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..augment.sets import translate_text
from ..base import HateLensError
from ..models.saved import load_predictor
from ..specs import TranslatorSpec
from ..store import decisions as log
from ..store.corpora import get_corpus, list_corpora
from ..store.database import Store
from ..store.rows import load_rows, records, rows_by_id, usable
from ..store.runs import get_run
from ..text.diff import Span, changed_spans
from .decisions import label_choices
from .queues import Queue, claim, shown_labels

_NEIGHBOURS = 3
_ROWS_SEARCHED = 20_000


@dataclass(frozen=True)
class Card:
    row: int
    corpus: str
    text: str
    label: str | None
    labels: list[str]
    status: str | None
    original: str | None
    removed: list[Span]
    added: list[Span]
    faults: tuple[list[Span], list[Span]]
    """The words that the reasons name, in the original and in the variant."""
    risk: float | None
    reasons: list[str]


def next_cards(store: Store, queue: Queue, annotator: str, count: int) -> list[Card]:
    whys = claim(store, queue, annotator, count)
    return cards(store, list(whys), whys, blind=queue.overlap > 1)


def cards(store: Store, ids: Sequence[int], whys: dict[int, str] | None = None, *, blind: bool = False) -> list[Card]:
    rows, corpora = rows_by_id(store, ids), {corpus.id: corpus for corpus in list_corpora(store)}
    choices = {corpus_id: label_choices(store, corpora[corpus_id]) for corpus_id in rows["corpus_id"].unique()}
    rows, made = rows.assign(label=shown_labels(rows, blind=blind)), []
    for row in (dict(zip(rows.columns, values, strict=True)) for values in records(rows)):
        corpus, original = corpora[row["corpus_id"]], row.get("parent_text")
        stored = json.loads(row.get("reasons") or "[]")
        marked = stored if row["original_text"] is None else []  # An edit moves the words.
        rechecked = "Its original has been relabelled." if row["status"] == "recheck" else None
        removed, added = changed_spans(original, row["text"]) if corpus.kind == "variants" and original else ([], [])
        made.append(
            Card(
                row=row["row"],
                corpus=corpus.name,
                text=row["text"],
                label=row["label"],
                labels=choices[corpus.id],
                status=None if blind else row["status"],
                original=original,
                removed=removed,
                added=added,
                faults=(_faults(marked, "original_spans"), _faults(marked, "variant_spans")),
                risk=row.get("risk"),
                reasons=[
                    reason
                    for reason in (rechecked, (whys or {}).get(row["row"]), *(one["message"] for one in stored))
                    if reason
                ],
            )
        )
    return made


def votes_on(store: Store, row: int) -> list[tuple[str, str]]:
    """Who said what of a row, notes included."""
    imported = json.loads(store.value("SELECT votes FROM rows WHERE id = ?", [int(row)]) or "{}")
    past = log.history(store, row).query("stands == 1 and annotator != '' and action not in ('skip', 'edit')")
    said = [
        (name, f"note: {text}" if action == "note" else label or action)
        for name, action, label, text in records(past[["annotator", "action", "label", "text"]])
    ]
    return [*imported.items(), *said]


def guess(store: Store, row: int) -> list[tuple[str, str]]:
    """The prediction of the newest run that did not train on this row's family."""
    found = rows_by_id(store, [row]).iloc[0]
    query = (
        "SELECT name FROM runs WHERE NOT EXISTS (SELECT 1 FROM run_rows WHERE run_id = runs.id AND role != 'test' "
        "AND family = ?)"
    )
    name = store.value(f"{query} ORDER BY id DESC", [int(found["family"])])
    if name is None:
        raise HateLensError("There is no run yet that has not trained on this row.")
    result = (
        load_predictor(get_run(store, name).model_folder, store.cache_folder)
        .predict([found["text"]], found["language"])
        .iloc[0]
    )
    return [(name, f"{result['prediction']} ({result['p_' + result['prediction']]:.0%})")]


def translation(store: Store, row: int, spec: TranslatorSpec, target: str) -> list[tuple[str, str]]:
    found = rows_by_id(store, [row]).iloc[0]
    return [(target, translate_text(store, found["text"], found["language"], target, spec))]


def neighbours(store: Store, row: int) -> list[tuple[str, str]]:
    """The labels and texts of the labelled originals that share the most telling words with a row."""
    found = rows_by_id(store, [row]).iloc[0]
    corpora = {corpus.id: corpus for corpus in list_corpora(store)}
    corpus = corpora[found["corpus_id"]]
    corpus = corpora[corpus.parent_id] if corpus.kind == "variants" and corpus.parent_id else corpus
    ids, words, matrix = _index(
        store, corpus.name, corpus.id, corpus.size() - sum(split.get("", 0) for split in corpus.counts.values())
    )
    likeness = (matrix @ words.transform([found["text"]]).T).toarray().ravel()
    near = usable(rows_by_id(store, [ids[i] for i in likeness.argsort()[::-1][: 4 * _NEIGHBOURS] if likeness[i] > 0]))
    return list(records(near.loc[near["family"] != found["family"], ["label", "text"]].head(_NEIGHBOURS)))


def _faults(reasons: list[dict[str, Any]], side: str) -> list[Span]:
    return [(start, end) for reason in reasons[:1] for start, end in reason[side]]


@lru_cache(maxsize=2)
def _index(store: Store, name: str, corpus_id: int, labelled: int) -> tuple[list[int], Any, Any]:
    """Built again when more rows have labels."""
    from ..models.ngrams import Tfidf

    rows = usable(load_rows(store, get_corpus(store, name))).head(_ROWS_SEARCHED)
    if rows.empty:
        raise HateLensError("No row of this corpus has a label yet.")
    words = Tfidf("words")
    return rows["row"].tolist(), words, words.fit_transform(rows["text"].tolist())
