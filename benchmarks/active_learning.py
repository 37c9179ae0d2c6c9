"""How many labels active learning needs to match 1,000 random ones, with the gold labels as the annotator.

The pool is a HatEval training set. Curves are means over seeds, scored on its test set or, with `--develop`, on dev.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.common import open_workspace, report
from core.base import HATE, NOT_HATE
from core.models import quick
from core.models.encoder import Encoder
from core.review.active import choose
from core.specs import default_encoder

BATCH, BUDGET, SEEDS = 100, 1000, 5


def main() -> None:
    workspace = open_workspace()
    encoder = Encoder(default_encoder(), workspace.store.cache_folder)
    pool, tested = (
        workspace.rows("hateval-es", [split]) for split in ("train", "dev" if "--develop" in sys.argv else "test")
    )

    def score(labelled: pd.DataFrame) -> float:
        chances = quick.predict(quick.fit(encoder, labelled, [HATE, NOT_HATE]), tested)
        return 100 * float(f1_score(tested["label"] == HATE, chances[:, 0] > 0.5, average="macro"))

    results = []
    for seed in range(SEEDS):
        labelled, shuffled = pool.iloc[:0], pool.sample(frac=1, random_state=np.random.default_rng(seed))
        while len(labelled) < BUDGET:
            labelled = pd.concat([labelled, choose(encoder, labelled, pool.drop(labelled.index), BATCH, seed)])
            results.append(
                {"labels": len(labelled), "active": score(labelled), "random": score(shuffled[: len(labelled)])}
            )
    curves = pd.DataFrame(results).groupby("labels").mean()
    report(curves.reset_index().to_dict("records"))
    enough = curves.index[curves["active"] >= curves["random"][BUDGET]]
    print(f"Labels needed to match {BUDGET:,} random ones: {min(enough, default='more')}")


if __name__ == "__main__":
    main()
