"""Clustering with the embeddings cached, against BERTopic with k-means on the same embeddings.

The 10,000 rows are HatEval's. The 100,000 repeat them, and their cached vectors are the real ones with noise added.
"""

import tempfile
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sklearn.cluster import KMeans

from benchmarks.common import command, open_workspace, report, seconds, tweets
from core import Workspace
from core.models import quick
from core.models.encoder import Encoder
from core.specs import ClusterSpec, ImportSpec, default_encoder

K = 8


def ours(workspace: Workspace, spec: ClusterSpec) -> None:
    workspace.map_points(workspace.cluster(spec))


def large(source: Workspace, folder: Path) -> None:
    workspace, rows = Workspace(folder), tweets(source, 100_000)
    rows.to_parquet(file := folder / "rows.parquet")
    workspace.import_corpus(ImportSpec(source=file, name="big", language="en"))
    real = Encoder(default_encoder(), source.store.cache_folder).encode(quick.cleaned(source.rows("hateval-en")))
    random = np.random.default_rng(0)
    spread = 0.3 * real.std(axis=0)
    noisy = ((real[at] + spread * random.normal(size=len(spread))).astype(np.float16).tobytes() for at in rows.index)
    cache = Encoder(default_encoder(), workspace.store.cache_folder).cache
    cache.put(dict(zip(quick.cleaned(workspace.rows("big")), noisy, strict=True)))


def main() -> None:
    workspace, lines = open_workspace(), []
    spec = ClusterSpec(corpora="hateval-en", splits=["train", "dev"], k=K, features="embedding")
    texts = quick.cleaned(workspace.rows("hateval-en", spec.splits))
    vectors = Encoder(default_encoder(), workspace.store.cache_folder).sentence_vectors(texts)
    peers = {
        "with UMAP, as installed": None,
        "with UMAP, compiled": None,
        "without UMAP": BaseDimensionalityReduction(),
    }
    for title, reducer in peers.items():
        workspace.store.execute("DELETE FROM maps")
        own, _ = seconds(ours, workspace, spec)
        other, _ = seconds(BERTopic(umap_model=reducer, hdbscan_model=KMeans(K, n_init=10)).fit, texts, vectors)
        lines.append({"BERTopic": title, "its seconds": other, "ours": own, "ratio": other / own})
    report(lines)
    with tempfile.TemporaryDirectory() as folder:
        large(workspace, Path(folder))
        for features in ("embedding", "tfidf"):
            took, peak = command(Path(folder), "cluster", "big", "-k", K, "--features", features)
            print(f"100,000 rows by {features}, whole command: {took:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    main()
