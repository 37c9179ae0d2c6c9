"""From probabilities to answers: by a threshold, or for a stated share of hate."""

import numpy as np
lazy import pandas as pd

from ..base import HATE, HateLensError, quoted
from ..models.protocol import Array
from ..specs import AnswerSpec
from ..store.database import Store
from ..store.runs import Estimate, Run, run_predictions
from ..text.languages import base_language
from .metrics import Bootstrap

_BALANCED_ABROAD = {"default": 1.0, "fast": 1.0, "large": 1.0, "best": 0.5}
"""How far each model takes the labels as equally common in a language that it was not trained on."""


def require_hate(run: Run) -> None:
    if HATE not in run.labels:
        raise HateLensError(f"This needs the label 'hate', and the run {quoted([run.name])} has {quoted(run.labels)}.")


def answers(
    run: Run, chances: Array, languages: list[str], spec: AnswerSpec, shift: float | None = None
) -> pd.DataFrame:
    """`prediction` and a `p_LABEL` column for each label. `shift` moves the log-odds of hate in place of the share."""
    if spec.share is not None or spec.threshold is not None:
        require_hate(run)
    if spec.share is not None:
        abroad = ~np.isin([base_language(tag) for tag in languages], run.languages) * _BALANCED_ABROAD.get(
            run.spec.model, 0
        )
        even = _log_odds(1 / len(run.labels))
        assumed = abroad * even + (1 - abroad) * (_log_odds(run.hate_share) if run.hate_share else even)
        chances = shifted(chances, _log_odds(spec.share) - assumed if shift is None else shift)
    best = np.nan_to_num(chances).argmax(axis=1)
    if spec.threshold is not None:  # Hate is always the first label.
        best = np.where(chances[:, 0] >= spec.threshold, 0, 1 + np.nan_to_num(chances[:, 1:]).argmax(axis=1))
    predictions = pd.Series(np.array(run.labels)[best], dtype="str").mask(np.isnan(chances[:, 0]))
    return pd.DataFrame(
        {"prediction": predictions, **{f"p_{label}": chances[:, i] for i, label in enumerate(run.labels)}}
    )


def shifted(chances: Array, shift: float | Array) -> Array:
    moved = np.array(chances, dtype=float).clip(1e-12)
    moved[:, 0] *= np.exp(shift)
    return np.asarray(moved / moved.sum(axis=1, keepdims=True))


def matching_shift(chances: Array, share: float) -> float:
    """The shift under which these texts' mean probability of hate is the share."""
    from scipy.optimize import brentq

    known = chances[~np.isnan(chances[:, 0])]
    return float(brentq(lambda shift: shifted(known, shift)[:, 0].mean() - share, -80, 80)) if len(known) else 0.0


def told_the_share(store: Store, run: Run, corpus: str, share: float) -> dict[str, Estimate]:
    """A run's scores on a test corpus, had it been told the share of hate there. This looks at the test texts."""
    require_hate(run)
    AnswerSpec(share=share)
    rows = run_predictions(store, run).query("corpus == @corpus")
    columns = [f"p_{label}" for label in run.labels]
    for _, own in rows.groupby("seed"):
        chances = own[columns].to_numpy()
        rows.loc[own.index, "told"] = shifted(chances, matching_shift(chances, share)).argmax(axis=1)
    given = rows.pivot(index=["row", "label"], columns="seed", values="told").fillna(-1).astype(int)
    truth = pd.Index(run.labels).get_indexer(given.index.get_level_values("label"))
    return Bootstrap(truth, {"told": given.to_numpy().T}, run.labels).scores("told")


def _log_odds(share: float) -> float:
    return float(np.log(share / (1 - share)))
