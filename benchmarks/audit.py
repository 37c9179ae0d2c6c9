"""How well the audit ranks wrong labels, by average precision, against cleanlab on the same encoder's embeddings."""

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from benchmarks.common import DATA, open_workspace, report
from core.base import HATE, NOT_HATE
from core.models import quick
from core.models.encoder import Encoder
from core.review.audit import doubts
from core.specs import default_encoder


def cleanlab(encoder: Encoder, rows: pd.DataFrame) -> pd.Series:
    labels, vectors = (rows["label"] == HATE).to_numpy(int), encoder.sentence_vectors(quick.cleaned(rows))
    chances = cross_val_predict(LogisticRegression(max_iter=1000), vectors, labels, cv=5, method="predict_proba")
    return pd.Series(-get_label_quality_scores(labels, chances), index=rows.index)


def line(title: str, encoder: Encoder, rows: pd.DataFrame, wrong: pd.Series) -> dict[str, object]:
    """Only the rows in `wrong` are scored."""
    risks = {"audit": doubts(rows, encoder)["risk"], "cleanlab": cleanlab(encoder, rows)}
    scores = {name: float(average_precision_score(wrong, risk[wrong.index])) for name, risk in risks.items()}
    return {"errors": title, **scores, "chance": float(wrong.mean())}


def main() -> None:
    workspace, lines = open_workspace(), []
    encoder = Encoder(default_encoder(), workspace.store.cache_folder)
    for seed in range(3):
        rows = workspace.rows("hateval-es", ["train"])
        flipped = pd.Series(np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 10)
        rows.loc[flipped, "label"] = rows["label"].map({HATE: NOT_HATE, NOT_HATE: HATE})
        lines.append(line(f"10% of Spanish flipped, seed {seed}", encoder, rows, flipped))
    rows = workspace.rows("hateval-en")
    again = pd.read_csv(DATA / "hateval_relabelled" / "test_en_labels.csv", dtype=str).set_index("id")["HS"]
    test = rows[rows["split"] == "test"]
    lines.append(line("English test set", encoder, rows, (test["id"].map(again) == "1") != (test["label"] == HATE)))
    report(lines)


if __name__ == "__main__":
    main()
