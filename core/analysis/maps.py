"""A map of the clustered rows: PCA at once, and UMAP when its job has run. One map serves every k."""

import hashlib
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from safetensors import numpy as tensors
lazy import pandas as pd

from ..base import HateLensError, Progress, silent
from ..specs import ClusterSpec, MapSpec
from ..store.database import Store
from . import features
from .scores import Array

MAX_POINTS = 10_000
MIN_UMAP_POINTS = 20
_NEIGHBOURS = 15


@dataclass(frozen=True)
class Layout:
    rows: Array
    points: Array
    method: str


def prepare_map(store: Store, rows: pd.DataFrame, vectors: Any, spec: ClusterSpec) -> tuple[str, bytes | None]:
    """The key of these rows' map, and what to store under it if that is new. Families are sampled whole."""
    families = rows["family"].drop_duplicates().sample(frac=1, random_state=0)
    turn = rows["family"].map(pd.Series(np.arange(len(families)), index=families)).to_numpy()
    drawn = np.sort(np.argsort(turn, kind="stable")[:MAX_POINTS])
    ids = rows["row"].to_numpy()[drawn]
    content = [spec.features, spec.encoder, spec.wordpieces, *rows["text"].iloc[drawn].tolist()]
    key = hashlib.sha256(ids.tobytes() + "\0".join(content).encode()).hexdigest()
    if store.value("SELECT 1 FROM maps WHERE key = ?", [key]):
        return key, None
    reduced = vectors[drawn] if isinstance(vectors, np.ndarray) else features.reduce(vectors[drawn])
    return key, tensors.save({"rows": ids, "reduced": np.ascontiguousarray(reduced, dtype=np.float32)})


def layout(store: Store, key: str) -> Layout:
    arrays = _arrays(store, key)
    if "umap" in arrays:
        return Layout(arrays["rows"], arrays["umap"], "UMAP")
    return Layout(arrays["rows"], np.pad(arrays["reduced"], ((0, 0), (0, 1)))[:, :2], "PCA")


def draw_umap(store: Store, spec: MapSpec, progress: Progress = silent) -> None:
    arrays = _arrays(store, spec.map)
    if len(arrays["rows"]) < MIN_UMAP_POINTS:
        raise HateLensError(
            f"A UMAP map needs at least {MIN_UMAP_POINTS} rows, and there are only {len(arrays['rows'])}."
        )
    progress("Laying out the map", 0)
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    # Exact neighbours are quick at this size, and save compiling UMAP's approximate search.
    reduced = arrays["reduced"]
    distances, neighbours = NearestNeighbors(n_neighbors=_NEIGHBOURS, metric="cosine").fit(reduced).kneighbors(reduced)
    with warnings.catch_warnings(action="ignore"):
        mapper = UMAP(
            _NEIGHBOURS,
            precomputed_knn=(neighbours, distances),
            force_approximation_algorithm=True,
            init="pca",
            random_state=0,
        )
        points = np.ascontiguousarray(mapper.fit_transform(reduced))
    with store.write():
        store.execute("UPDATE maps SET arrays = ? WHERE key = ?", [tensors.save(arrays | {"umap": points}), spec.map])


def _arrays(store: Store, key: str) -> dict[str, Array]:
    stored = store.value("SELECT arrays FROM maps WHERE key = ?", [key])
    if stored is None:
        raise HateLensError("That map is not in this workspace; cluster the rows first.")
    return tensors.load(stored)
