"""Texts whose prediction somebody doubts, on their way to annotation."""

import json
from collections.abc import Sequence

lazy import pandas as pd

from ..store.corpora import create_corpus, find_corpus
from ..store.database import Store
from ..store.rows import add_rows, count_rows
from ..store.runs import get_run
from .queues import Queue, add_to_queue

NAME = "Reported predictions"


def report_texts(store: Store, run: str, texts: Sequence[str], languages: Sequence[str]) -> Queue:
    """Keep them as unlabelled training rows of a corpus of their own, and add them to a queue of the same name."""
    with store.write():
        corpus = find_corpus(store, NAME)
        corpus_id = corpus.id if corpus else create_corpus(store, NAME, "mul", {"reported": {}})
        query = "SELECT text, id FROM rows WHERE corpus_id = ? AND text IN (SELECT value FROM json_each(?))"
        known = dict(map(tuple, store.execute(query, [corpus_id, json.dumps(list(texts))])))
        rows = pd.DataFrame({"text": texts, "language": languages, "split": "train", "label": None})
        rows = rows[~rows["text"].isin(known)].drop_duplicates("text")
        first = (corpus.size() if corpus else 0) + 1
        added = add_rows(store, corpus_id, rows.assign(source_id=[str(first + at) for at in range(len(rows))]))
        for label in get_run(store, run).labels:  # So that the card offers the run's labels.
            count_rows(store, corpus_id, "train", label, 0)
        return add_to_queue(store, NAME, [*known.values(), *added], "Somebody doubted a prediction for this text.")
