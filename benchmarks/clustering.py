"""Clustering 10,000 HatEval rows by cached embeddings, against BERTopic with k-means on the same embeddings."""

from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sklearn.cluster import KMeans

from benchmarks.common import open_workspace, report, seconds
from core import Workspace
from core.models import quick
from core.models.encoder import Encoder
from core.specs import ClusterSpec, default_encoder

K = 8


def ours(workspace: Workspace, spec: ClusterSpec) -> None:
    workspace.map_points(workspace.cluster(spec))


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


if __name__ == "__main__":
    main()
