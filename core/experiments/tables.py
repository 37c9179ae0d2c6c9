"""A run's scores in words and as a table, for pages and commands alike."""

from ..base import HATE
from ..registry import MODELS
from ..store.runs import Estimate, Evaluation, Run

SYNTHETIC_NOTICE = "The sample is synthetic and model-labelled, so scores on it mean nothing."


def metric_titles(run: Run) -> dict[str, str]:
    if HATE in run.labels:
        rest = {"precision": "Hate precision", "recall": "Hate recall", "hate_f1": "Hate-class F1"}
    else:
        rest = {"precision": "Macro precision", "recall": "Macro recall"}
    return {"macro_f1": "Macro-F1", "accuracy": "Accuracy", **rest}


def score_lines(run: Run, evaluation: Evaluation) -> list[dict[str, str]]:
    """A line for the model and each baseline."""
    return [
        {
            "Model": MODELS[model].title,
            **{title: estimate_text(scores[metric]) for metric, title in metric_titles(run).items()},
        }
        for model, scores in evaluation.scores.items()
    ]


def estimate_text(estimate: Estimate, sign: str = "") -> str:
    spread = "" if estimate.sd is None else f" ± {estimate.sd:.1f}"
    return f"{estimate.value:{sign}.1f}{spread} ({estimate.low:{sign}.1f} to {estimate.high:{sign}.1f})"


def difference_text(difference: Estimate) -> str:
    verdict = (
        "Clearly better" if difference.low > 0 else "Clearly worse" if difference.high < 0 else "No clear difference"
    )
    return f"{verdict}: {estimate_text(difference, '+')} points of macro-F1"


def verdict(evaluation: Evaluation) -> str:
    """The model against the strongest baseline."""
    strongest = min(evaluation.margins, key=lambda model: evaluation.margins[model].value)
    return f"{difference_text(evaluation.margins[strongest])} against the best baseline, {MODELS[strongest].title}."
