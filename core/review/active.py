"""Choosing which unlabelled rows to label next."""

import numpy as np
lazy import pandas as pd

from ..base import ordered_labels
from ..models import quick
from ..models.encoder import Encoder

_CANDIDATES_PER_PICK = 10


def choose(encoder: Encoder, labelled: pd.DataFrame, pool: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Rows that the model is unsure of and that differ from each other (Zhdanov 2019).

    The least certain rows are clustered, and each cluster gives the row nearest its centre. Until there are labels to
    learn from, all rows are clustered.
    """
    from sklearn.cluster import KMeans

    labels, doubt = ordered_labels(labelled["label"].unique()), np.ones(len(pool))
    if quick.can_fit(labelled, labels):
        top = np.sort(quick.predict(quick.fit(encoder, labelled, labels), pool), axis=1)
        doubt = 1 - (top[:, -1] - top[:, -2])
        best = np.argsort(-doubt, kind="stable")[: count * _CANDIDATES_PER_PICK]
        pool, doubt = pool.iloc[best], doubt[best]
    vectors = encoder.sentence_vectors(quick.cleaned(pool))
    clusters = KMeans(min(count, len(np.unique(vectors, axis=0))), n_init=1, random_state=seed).fit(
        vectors, sample_weight=doubt
    )
    distance = np.linalg.norm(vectors - clusters.cluster_centers_[clusters.labels_], axis=1)
    picked = pd.Series(distance).groupby(clusters.labels_).idxmin().to_numpy()
    return pool.iloc[picked[np.argsort(-doubt[picked], kind="stable")]]
