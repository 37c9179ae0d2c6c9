"""How well clusters match a grouping, beside what chance would give."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SHUFFLES = 200
_SILHOUETTE_ROWS = 1_500


@dataclass(frozen=True)
class Scores:
    """All but the silhouette are None where no row has a value to be scored against."""

    k: int
    silhouette: float | None
    purity: float | None = None
    inverse_purity: float | None = None
    random_purity: float | None = None
    random_inverse_purity: float | None = None
    nmi: float | None = None
    adjusted_rand: float | None = None
    beats_chance: bool | None = None

    @property
    def line(self) -> dict[str, str]:
        def number(value: float | None) -> str:
            return "none" if value is None else f"{value:.2f}"

        return {
            "k": str(self.k),
            "Purity (random)": f"{number(self.purity)} ({number(self.random_purity)})",
            "Inverse purity (random)": f"{number(self.inverse_purity)} ({number(self.random_inverse_purity)})",
            "NMI": number(self.nmi),
            "Adjusted Rand": number(self.adjusted_rand),
            "Silhouette": number(self.silhouette),
        }


def purities(table: Array) -> tuple[Array, Array]:
    """Purity and inverse purity of count tables in the last two axes, clusters by groups.

    Purity sums each cluster's largest group, and inverse purity each group's largest cluster.
    """
    total = table.sum(axis=(-2, -1))
    return table.max(axis=-1).sum(axis=-1) / total, table.max(axis=-2).sum(axis=-1) / total


def score(features: Any, clusters: Array, groups: Array, k: int) -> Scores:
    """`groups` is -1 for a row without a value."""
    from scipy.stats import random_table
    from sklearn import metrics

    random = np.random.default_rng(0)
    some = random.permutation(len(clusters))[:_SILHOUETTE_ROWS]
    silhouette = (
        float(metrics.silhouette_score(features[some], clusters[some]))
        if 1 < len(set(clusters[some])) < len(some)
        else None
    )
    clusters, groups = clusters[groups >= 0], groups[groups >= 0]
    if not len(groups):
        return Scores(k, silhouette)
    table = metrics.cluster.contingency_matrix(clusters, groups)
    purity, inverse = purities(table)
    dealt = random.multinomial(table.sum(axis=0), np.full(k, 1 / k), (_SHUFFLES, table.shape[1])).swapaxes(1, 2)
    random_purity, random_inverse = purities(dealt)
    shuffled = random_table(table.sum(axis=1), table.sum(axis=0)).rvs(_SHUFFLES, random_state=random)
    return Scores(
        k,
        silhouette,
        float(purity),
        float(inverse),
        float(random_purity.mean()),
        float(random_inverse.mean()),
        float(metrics.normalized_mutual_info_score(groups, clusters)),
        float(metrics.adjusted_rand_score(groups, clusters)),
        beats_chance=bool(purity > np.percentile(purities(shuffled)[0], 95) + 0.005),
    )


def readings(scores: Scores, largest_share: float, against: str) -> list[str]:
    """What the scores mean, in words."""
    if scores.purity is None or scores.random_purity is None:
        return [f"No row has a {against}, so there is no purity."]
    gain = scores.purity - scores.random_purity
    how = "no" if not scores.beats_chance else "a little" if gain < 0.1 else "clearly"
    said = [f"The clusters separate the rows by {against} {how} better than chance."]
    if largest_share >= 0.75:
        said.append(f"Inverse purity is high only because one cluster holds {largest_share:.0%} of the rows.")
    return said
