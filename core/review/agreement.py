"""How far annotators agree, and what their review showed about each augmentation method."""

import itertools
from dataclasses import dataclass

lazy import pandas as pd

from ..store import decisions
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import rows_by_id
from .flags import RISKY


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    rows: int
    agreement: float
    kappa: float | None
    """None if both gave every row the same one label, so that chance agreement is total."""


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    rows: int
    """Rows with two votes or more."""
    undefined: str | None
    """Why there is no alpha."""
    pairs: list[PairAgreement]

    @property
    def summary(self) -> str:
        if self.alpha is None:
            return f"Krippendorff's alpha is undefined (n = {self.rows:,}). {self.undefined}"
        return f"Krippendorff's alpha is {self.alpha:.4f}, over n = {self.rows:,} rows with two votes or more."

    @property
    def lines(self) -> list[dict[str, str]]:
        return [
            {
                "Annotator": pair.first,
                "With": pair.second,
                "n": f"{pair.rows:,}",
                "Agree": f"{pair.agreement:.0%}",
                "Cohen's kappa": "undefined: one label only" if pair.kappa is None else f"{pair.kappa:.3f}",
            }
            for pair in self.pairs
        ]


def agreement(store: Store, corpus: str) -> Agreement:
    """Nominal Krippendorff's alpha and pairwise Cohen's kappa, over each person's latest label and imported votes."""
    import krippendorff

    votes = decisions.votes(store, get_corpus(store, corpus).id).dropna(subset="label")
    votes = votes[votes.duplicated("row", keep=False)]
    if votes.empty:
        return Agreement(None, 0, "No row has labels from two people yet.", [])
    table = votes.pivot(index="row", columns="annotator", values="label")
    pairs = [
        _pair(both) for names in itertools.combinations(table.columns, 2) if len(both := table[list(names)].dropna())
    ]
    counts = votes.groupby(["row", "label"]).size().unstack(fill_value=0)
    if counts.shape[1] == 1:
        return Agreement(
            None, len(table), "Every vote is the same label, so agreement cannot be told from chance.", pairs
        )
    return Agreement(
        float(krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="nominal")),
        len(table),
        None,
        pairs,
    )


def method_report(store: Store) -> pd.DataFrame:
    """For each method: the share of reviewed variants that were relabelled or discarded, and how the risk did."""
    sizes = store.execute("SELECT method, count(*) FROM variants GROUP BY method").fetchall()
    judged = store.execute("SELECT DISTINCT row_id FROM decisions JOIN variants USING (row_id)")
    rows, lines = rows_by_id(store, (row[0] for row in judged)), []
    for method, size in sizes:
        seen = rows[(rows["method"] == method) & rows["status"].isin(["reviewed", "discarded"])]
        broken = (seen["status"] == "discarded") | (seen["label"] != seen["parent_label"])
        risk = seen["risk"].dropna()
        scored = broken[seen["risk"].notna()]
        lines.append(
            {
                "method": method,
                "variants": size,
                "reviewed": len(seen),
                "broken": broken.mean(),
                "broken if flagged": scored[risk >= RISKY].mean(),
                "broken if not flagged": scored[risk < RISKY].mean(),
                "AUROC of the risk": _auroc(scored, risk) if scored.nunique() == 2 else None,
            }
        )
    return pd.DataFrame(lines)


def _auroc(broken: pd.Series, risk: pd.Series) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(broken, risk))


def _pair(both: pd.DataFrame) -> PairAgreement:
    from sklearn.metrics import cohen_kappa_score

    first, second = both.columns
    kappa = float(cohen_kappa_score(both[first], both[second])) if both.stack().nunique() > 1 else None
    return PairAgreement(first, second, len(both), float((both[first] == both[second]).mean()), kappa)
