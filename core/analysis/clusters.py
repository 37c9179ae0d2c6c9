"""k-means over corpora (Rodriguez & Saynova 2020, section 3.8.1), kept so that clusters can be named and mapped."""

import hashlib
import json
import warnings
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from safetensors import numpy as tensors
lazy import pandas as pd

from ..base import HateLensError, Progress, quoted, silent
from ..models import hub, quick
from ..models.encoder import Encoder
from ..specs import ClusterSpec
from ..store.corpora import Corpus, get_corpus
from ..store.database import Store
from ..store.rows import rows_by_id
from ..store.runs import get_run, run_predictions
from . import features, maps
from .scores import Array, Scores, readings, score

_STARTS = 10
_ROWS_TO_START = 20_000  # Above this, the starts are tried on a sample and the best goes on with all rows.
_TYPICAL = 3
_MAX_GROUPS = 200
_QUICK_ROWS = 15_000
_PROBED_ROWS = 1_000


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int
    mix: dict[str, int]
    """Rows by the value that the clusters are scored against."""
    top_tokens: list[str]
    """The most distinctive."""
    centroid_tokens: list[str]
    """The heaviest, as in the thesis."""
    typical: list[str]


@dataclass(frozen=True, kw_only=True)
class Clustering(Scores):
    key: str
    map: str
    rows: int
    against: str
    clusters: list[Cluster]
    """The largest first."""
    readings: list[str]
    sweep: list[Scores]
    revisions: list[int]


def cluster(store: Store, spec: ClusterSpec, progress: Progress = silent) -> Clustering:
    corpora = check_clustering(store, spec)
    progress("Reading the texts", 0)
    rows = features.gather(store, corpora, spec.splits, spec.against)
    groups, values = pd.factorize(rows["group"])
    if len(values) > _MAX_GROUPS:
        raise HateLensError(
            f"{quoted([spec.against])} has over {_MAX_GROUPS} different values, too many to score clusters against."
        )
    words = features.count_words(rows)
    if not len(words.terms):
        raise HateLensError("These texts have no words to cluster by, apart from stop words.")
    counts = features.count_wordpieces(rows, spec.wordpieces, progress) if spec.features == "wordpiece" else words
    weights = counts.matrix if spec.features == "wordpiece" else features.tfidf(words)
    vectors = features.embeddings(rows, spec, store.cache_folder, progress) if spec.features == "embedding" else weights

    ks, found = list(dict.fromkeys([spec.k, *spec.sweep])), {}
    for done, k in enumerate(ks):
        progress("Clustering", done / len(ks))
        found[k] = _k_means(vectors, k, spec.seed)
    scores = {k: score(vectors, assigned, groups, k) for k, (assigned, _) in found.items()}
    assigned, distance = found[spec.k]
    clusters = []
    for number, members in enumerate((np.flatnonzero(assigned == number) for number in range(spec.k)), 1):
        nearest = rows["text"].iloc[members[np.argsort(distance[members], kind="stable")]]
        clusters.append(
            Cluster(
                name=f"Cluster {number}",
                size=len(members),
                mix={str(value): int(size) for value, size in rows["group"].iloc[members].value_counts().items()},
                top_tokens=features.distinctive_terms(words, members),
                centroid_tokens=features.top_terms(counts.terms, np.asarray(weights[members].sum(axis=0)).ravel()),
                typical=nearest.head(100).drop_duplicates().head(_TYPICAL).tolist(),
            )
        )

    map_key, layout = maps.prepare_map(store, rows, vectors, spec)
    result = Clustering(
        **asdict(scores[spec.k]),
        key=_key(spec, corpora),
        map=map_key,
        rows=len(rows),
        against=spec.against,
        clusters=clusters,
        readings=readings(scores[spec.k], clusters[0].size / len(rows), spec.against),
        sweep=[scores[k] for k in sorted(scores)] if spec.sweep else [],
        revisions=[corpus.revision for corpus in corpora],
    )
    with store.write():
        if layout:
            store.execute("INSERT OR IGNORE INTO maps VALUES (?, ?)", [map_key, layout])
        # Names are kept as long as the clusters are the same.
        store.execute(
            "INSERT INTO clusterings VALUES (?, ?, '{}', ?) ON CONFLICT DO UPDATE"
            " SET summary = excluded.summary, names = iif(arrays = excluded.arrays, names, '{}'), "
            "arrays = excluded.arrays",
            [
                result.key,
                json.dumps(asdict(result)),
                tensors.save({"rows": rows["row"].to_numpy(), "clusters": assigned}),
            ],
        )
    return _named(result, store.value("SELECT names FROM clusterings WHERE key = ?", [result.key]))


def check_clustering(store: Store, spec: ClusterSpec) -> list[Corpus]:
    corpora = features.with_originals(store, [get_corpus(store, name) for name in spec.corpora])
    columns = dict.fromkeys(
        ["label", "corpus", "language", "split", *(name for corpus in corpora for name in corpus.extra_columns)]
    )
    if spec.against not in columns:
        raise HateLensError(
            f"Clusters cannot be scored against {quoted([spec.against])}; choose from {quoted(columns)}."
        )
    if (rows := _size(corpora, spec)) < (k := max((spec.k, *spec.sweep))):
        raise HateLensError(f"{k} clusters need at least {k} rows, and there are only {rows}.")
    return corpora


def is_quick(store: Store, spec: ClusterSpec) -> bool:
    """Whether it takes a moment rather than a job."""
    corpora = check_clustering(store, spec)
    if _size(corpora, spec) * (1 + len(spec.sweep)) > _QUICK_ROWS or spec.features == "wordpiece":
        return False
    if spec.features == "tfidf":
        return True
    if hub.local_folder(spec.encoder) is None:
        return False
    rows = features.gather(store, corpora, spec.splits)
    probed = rows.iloc[:: len(rows) // _PROBED_ROWS + 1]
    return not Encoder(spec.encoder, store.cache_folder).missing(quick.cleaned(probed))


def stored_clustering(store: Store, spec: ClusterSpec) -> Clustering | None:
    """The result of this spec, unless its corpora have changed since."""
    corpora = check_clustering(store, spec)
    row = store.execute("SELECT summary, names FROM clusterings WHERE key = ?", [_key(spec, corpora)]).fetchone()
    summary = json.loads(row["summary"]) if row else None
    if not summary or summary["revisions"] != [corpus.revision for corpus in corpora]:
        return None
    parts = {
        "clusters": [Cluster(**one) for one in summary["clusters"]],
        "sweep": [Scores(**one) for one in summary["sweep"]],
    }
    return _named(Clustering(**summary | parts), row["names"])


def name_cluster(store: Store, clustering: Clustering, position: int, name: str) -> None:
    if name.strip() in [other.name for at, other in enumerate(clustering.clusters) if at != position]:
        raise HateLensError(f"Another cluster is named {quoted([name])}.")
    store.execute(
        "UPDATE clusterings SET names = json_set(names, ?, ?) WHERE key = ?",
        [f'$."{position:d}"', name.strip(), clustering.key],
    )


def membership(store: Store, clustering: Clustering) -> pd.Series:
    """The name of each row's cluster, by row."""
    arrays = tensors.load(store.value("SELECT arrays FROM clusterings WHERE key = ?", [clustering.key]))
    return pd.Series(
        np.array([one.name for one in clustering.clusters], dtype=object)[arrays["clusters"]],
        index=arrays["rows"],
        dtype="str",
    )


def assignments(store: Store, clustering: Clustering, rows: Array | None = None) -> pd.DataFrame:
    """The clustered rows, or some of them, with their `cluster` and `corpus`."""
    clusters = membership(store, clustering)
    found = rows_by_id(store, clusters.index if rows is None else rows)
    names = {row["id"]: row["name"] for row in store.execute("SELECT id, name FROM corpora")}
    found = found.assign(cluster=found["row"].map(clusters), corpus=found["corpus_id"].map(names))
    return found[["row", "parent", "corpus", "id", "cluster", "label", "split", "language", "text"]]


def map_points(store: Store, clustering: Clustering, run: str | None = None) -> tuple[pd.DataFrame, str]:
    """The rows on the map with their `x` and `y`, and the method that placed them. A run adds its `answer` to each."""
    layout = maps.layout(store, clustering.map)
    places = pd.DataFrame(layout.points, index=layout.rows, columns=["x", "y"])
    points = assignments(store, clustering, layout.rows).join(places, on="row")
    if run:
        tested = run_predictions(store, get_run(store, run)).drop_duplicates("row").set_index("row")
        right = (tested["prediction"] == tested["label"]).map({True: "right", False: "wrong"})
        points["answer"] = points["row"].map(right).fillna("not tested")
    return points, layout.method


def _k_means(vectors: Any, k: int, seed: int) -> tuple[Array, Array]:
    """Each row's cluster, numbered by size, and its distance from that cluster's centre."""
    from sklearn.cluster import KMeans

    if vectors.shape[0] < k:
        raise HateLensError(f"{k} clusters need at least {k} rows, and there are only {vectors.shape[0]}.")
    with warnings.catch_warnings(action="ignore"):
        some = vectors
        if (rows := vectors.shape[0]) > _ROWS_TO_START:
            some = vectors[np.random.default_rng(seed).choice(rows, _ROWS_TO_START, replace=False)]
        model = KMeans(k, n_init=_STARTS, random_state=seed).fit(some)
        if some is not vectors:
            model = KMeans(k, init=model.cluster_centers_, random_state=seed).fit(vectors)
    sizes = np.bincount(model.labels_, minlength=k)
    if not sizes.all():
        raise HateLensError(
            f"{k} clusters need at least {k} different texts, and there are only {np.count_nonzero(sizes)}."
        )
    distance = model.transform(vectors).min(axis=1)
    if not isinstance(vectors, np.ndarray):
        # A text of a word or two lies near every centre, and is typical of none.
        distance[vectors.getnnz(axis=1) < 3] = np.inf
    return np.argsort(np.argsort(-sizes, kind="stable"))[model.labels_], distance


def _size(corpora: list[Corpus], spec: ClusterSpec) -> int:
    return sum(corpus.size(split) for corpus in corpora for split in spec.splits or [None])


def _key(spec: ClusterSpec, corpora: list[Corpus]) -> str:
    return hashlib.sha256(
        f"{spec.model_dump_json(exclude={'sweep'})} {[corpus.id for corpus in corpora]}".encode()
    ).hexdigest()


def _named(clustering: Clustering, names: str) -> Clustering:
    given = json.loads(names)
    return replace(
        clustering,
        clusters=[replace(one, name=given.get(str(at)) or one.name) for at, one in enumerate(clustering.clusters)],
    )
