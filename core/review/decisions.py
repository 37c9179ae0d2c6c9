"""Checking a person's decisions and recording them."""

import getpass
import uuid
from collections.abc import Sequence
from typing import get_args

from ..base import HATE, NOT_HATE, HateLensError, ordered_labels, quoted
from ..corpora.table import MAX_TEXT_LENGTH
from ..store import decisions as log
from ..store.corpora import Corpus, get_corpus, parent_corpus
from ..store.database import Store
from ..store.decisions import Action, Decision


def default_annotator() -> str:
    return getpass.getuser()


def label_choices(store: Store, corpus: Corpus) -> list[str]:
    """The labels that a row of this corpus can be given, also where no row has them at present."""
    parent = parent_corpus(store, corpus)
    ever = [
        row[0]
        for row in store.execute(
            "SELECT label FROM counts WHERE corpus_id IN (?, ?) AND label != ''", [corpus.id, parent.id]
        )
    ]
    return ordered_labels([*ever, HATE, NOT_HATE] if HATE in ever or set(ever) <= {NOT_HATE} else ever)


def decide(
    store: Store,
    decisions: Sequence[Decision],
    annotator: str,
    *,
    final: bool = False,
    batch: str | None = None,
    queue_id: int | None = None,
) -> str:
    """Store decisions as one batch, and give the name that undoes it. Sending a batch again changes nothing."""
    if not annotator.strip():
        raise HateLensError("A decision needs the name of its annotator.")
    batch = batch or uuid.uuid4().hex
    choices: dict[str, list[str]] = {}
    with store.write():
        if store.value("SELECT 1 FROM decisions WHERE batch = ?", [batch]):
            return batch
        for decision in decisions:
            query = "SELECT name, label FROM rows JOIN corpora ON corpora.id = corpus_id WHERE rows.id = ?"
            row = store.execute(query, [int(decision.row)]).fetchone()
            if row is None:
                raise HateLensError("That row is no longer in the workspace.")
            if row["name"] not in choices:
                choices[row["name"]] = label_choices(store, get_corpus(store, row["name"]))
            _check(decision, row["label"], choices[row["name"]])
        log.append(store, decisions, annotator.strip(), batch, final=final, queue_id=queue_id)
    return batch


def _check(decision: Decision, current: str | None, labels: list[str]) -> None:
    if decision.action not in get_args(Action):
        raise HateLensError(f"There is no action {quoted([decision.action])}; choose from {quoted(get_args(Action))}.")
    if decision.action == "keep" and not (decision.label or current):
        raise HateLensError("This row has no label to keep; give it one.")
    if (decision.action == "relabel" or decision.label) and decision.label not in labels:
        raise HateLensError(
            f"{quoted([decision.label])} is not a label of this corpus; its labels are {quoted(labels)}."
        )
    if decision.action in ("edit", "note") and not 0 < len((decision.text or "").strip()) <= MAX_TEXT_LENGTH:
        raise HateLensError(f"An edited text or a note needs between 1 and {MAX_TEXT_LENGTH:,} characters.")
