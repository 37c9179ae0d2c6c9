"""Ranking a corpus's own labels by doubt."""

import numpy as np
lazy import pandas as pd

from ..base import HateLensError, Progress, ordered_labels, quoted, silent
from ..corpora.splits import duplicate_keys, related
from ..corpora.writing import check_output, write_table
from ..models import quick
from ..models.encoder import Encoder
from ..specs import AuditSpec
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import load_rows, usable

_CONFLICT_WEIGHT = 1.0
_POWER = 4
_TRUST = 0.25  # A split's own model gets four times the usual penalty, so that it does not learn the wrong labels.
_REASONS = {
    "own_split": "A model of the other rows in its split disagrees.",
    "other_splits": "A model of the other splits disagrees.",
}


def audited_rows(store: Store, spec: AuditSpec) -> pd.DataFrame:
    if spec.out:
        check_output(spec.out)
    rows = usable(load_rows(store, get_corpus(store, spec.corpus))).reset_index(drop=True)
    if not quick.can_fit(rows, ordered_labels(rows["label"].unique()), least=5):
        raise HateLensError(
            f"An audit needs at least 5 rows of each of two or more labels, and {quoted([spec.corpus])} has fewer."
        )
    return rows


def audit(store: Store, spec: AuditSpec, progress: Progress = silent) -> pd.DataFrame:
    """The labelled rows, the most doubtful first, with `risk` from 0 to 1 and `reasons`."""
    rows = audited_rows(store, spec)
    ranked = rows.join(doubts(rows, Encoder(spec.encoder, store.cache_folder, progress), progress))
    ranked = ranked.sort_values("risk", ascending=False, kind="stable", ignore_index=True)
    if spec.out:
        write_table(ranked[["id", "risk", "reasons", "label", "split", "text"]], spec.out)
    return ranked[["row", "id", "risk", "reasons", "label", "split", "text"]]


def doubts(rows: pd.DataFrame, encoder: Encoder, progress: Progress = silent) -> pd.DataFrame:
    """Two opinions on each label, from models that saw nothing of its family or its duplicates.

    A split can be labelled wrongly in a consistent way, which a model of that split learns and cannot doubt. So the
    other splits are asked too, and each opinion counts by the fourth power of the rows behind it: two of like size
    both count, and a small split cannot outvote a large one.
    """
    encoder.prepare(quick.cleaned(rows))
    labels, keys = ordered_labels(rows["label"].unique()), duplicate_keys(rows["text"])
    groups, given = related(keys, rows["family"]), pd.Index(labels).get_indexer(pd.Index(rows["label"]))
    belief = pd.DataFrame(np.nan, index=rows.index, columns=list(_REASONS))
    weight = belief.fillna(0.0)
    splits = rows["split"].unique()
    for done, split in enumerate(splits):
        progress("Asking classifiers", done / len(splits))
        inside = (rows["split"] == split).to_numpy()
        outside, at = ~np.isin(groups, groups[inside]), (np.arange(inside.sum()), given[inside])
        if quick.can_fit(rows[inside], labels):
            held_out = quick.fit(encoder, rows[inside], labels, groups[inside], _TRUST).held_out
            belief.loc[inside, "own_split"], weight.loc[inside, "own_split"] = (
                np.asarray(held_out)[at],
                float(inside.sum()) ** _POWER,
            )
        if quick.can_fit(rows[outside], labels):
            chances = quick.predict(quick.fit(encoder, rows[outside], labels, groups[outside]), rows[inside])
            belief.loc[inside, "other_splits"], weight.loc[inside, "other_splits"] = (
                chances[at],
                float(outside.sum()) ** _POWER,
            )

    belief = belief.clip(1e-4, 1 - 1e-4)
    against = (((1 - belief) / belief).apply(np.log) * weight).sum(axis=1) / weight.sum(axis=1).clip(lower=1)
    copies, agreeing = keys.groupby(keys).transform("size"), keys.groupby([keys, rows["label"]]).transform("size")
    conflict = (copies - agreeing) / (copies - 1).clip(lower=1)
    reasons = pd.Series("", index=rows.index).mask(conflict > 0, "The same text has another label elsewhere. ")
    for opinion, reason in _REASONS.items():
        reasons += (belief[opinion] < 0.5).map({True: f"{reason} ", False: ""})
    return pd.DataFrame(
        {"risk": (1 / (1 + np.exp(-against - _CONFLICT_WEIGHT * conflict))).round(4), "reasons": reasons.str.strip()}
    )
