"""Dealing rows into splits and drawing samples, by seed, with related rows kept together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from ..base import SPLITS, HateLensError, counted, quoted
from ..text.cleaning import duplicate_key

PROPORTIONS = (0.7, 0.1, 0.2)
SPLIT_NAMES = {
    "train": "train", "training": "train",
    "dev": "dev", "development": "dev", "val": "dev", "valid": "dev", "validate": "dev", "validation": "dev",
    "test": "test", "testing": "test",
}  # fmt: skip


def duplicate_keys(texts: pd.Series) -> pd.Series:
    return pd.Series(map(duplicate_key, texts.tolist()), index=texts.index, dtype="str")


def related(*keys: pd.Series) -> NDArray[np.intp]:
    """A group number for each row. Rows that agree in any key, directly or through others, share one.

    A missing key links a row to nothing.
    """
    codes = [pd.factorize(key)[0] for key in keys]
    if len(codes) == 1 and codes[0].min(initial=0) >= 0:
        return np.asarray(codes[0])
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(codes[0])
    rows = np.concatenate([np.flatnonzero(code >= 0) for code in codes])
    values = np.concatenate([code[code >= 0] + size * position for position, code in enumerate(codes, 1)])
    nodes = size * (len(codes) + 1)
    links = coo_array((np.ones(len(rows)), (rows, values)), (nodes, nodes))
    _, components = connected_components(links, directed=False)
    return np.asarray(pd.factorize(components[:size])[0])


def deal(
    groups: NDArray[Any], strata: pd.Series, seed: int, proportions: Sequence[float] = PROPORTIONS
) -> NDArray[Any]:
    """A split for each row. A group stays whole, and each stratum is shared out in the given proportions."""
    rows = pd.DataFrame({"group": groups, "stratum": pd.factorize(strata)[0]})
    # A stream of its own: with the plain seed, any later sample by that seed would be the training rows.
    random = np.random.default_rng([seed, 1])
    units = rows.groupby("group")["stratum"].agg(["first", "size"]).sample(frac=1, random_state=random)
    sizes = units.groupby("first")["size"]
    position = (sizes.cumsum() - units["size"] / 2) / sizes.transform("sum")
    split = np.searchsorted(np.cumsum(proportions)[:-1] / sum(proportions), position, side="right")
    return np.asarray(np.take(np.array(SPLITS, dtype=object), pd.Series(split, index=units.index).loc[groups]))


def draw(
    rows: pd.DataFrame, size: int | None, seed: int, *, balanced: bool = False, what: str = "rows"
) -> pd.DataFrame:
    """A sample with the labels' shares kept, or made equal. With one seed, a smaller sample is part of a larger one.

    Without a size, it is the largest that can be had.
    """
    labels = rows["label"].fillna("").reset_index(drop=True).sample(frac=1, random_state=seed)
    rank = labels.groupby(labels).cumcount()
    counts = labels.value_counts()
    if balanced:
        counts, rank = counts.drop("", errors="ignore"), rank[labels != ""]
        if counts.empty:
            raise HateLensError("A balanced sample needs labelled rows, and there are none.")
        size = int(counts.min()) * len(counts) if size is None else size
        if (needed := -(-size // len(counts))) > counts.min():
            raise HateLensError(
                f"A balanced sample of {size:,} needs {counted(needed, 'row')} labelled {quoted([counts.idxmin()])}, "
                f"and there are only {counts.min():,}."
            )
    elif size is not None and size > len(rows):
        raise HateLensError(f"{size:,} {what} were asked for, and there are only {len(rows):,} to draw from.")
    turn = rank if balanced else (rank + 0.5) / labels.map(counts)
    return rows.iloc[np.sort(turn.sort_values(kind="stable").index[:size])]
