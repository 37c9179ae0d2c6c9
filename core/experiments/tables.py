"""A run's scores in words and as a table, for pages and commands alike."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ..base import HATE, counted
from ..registry import MODELS
from ..store.runs import Estimate, Evaluation, Run, Summary

SYNTHETIC_NOTICE = "The sample is synthetic and model-labelled, so scores on it mean nothing."


def metric_titles(run: Summary) -> dict[str, str]:
    return titles_for(HATE in run.labels)


def titles_for(has_hate: bool) -> dict[str, str]:
    if has_hate:
        rest = {"precision": "Hate precision", "recall": "Hate recall", "hate_f1": "Hate-class F1"}
    else:
        rest = {"precision": "Macro precision", "recall": "Macro recall"}
    return {"macro_f1": "Macro-F1", "accuracy": "Accuracy", **rest}


def score_lines(run: Summary, evaluation: Evaluation) -> list[dict[str, str]]:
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


def difference_text(difference: Estimate, unit: str = " points of macro-F1") -> str:
    return f"{_direction(difference)}: {estimate_text(difference, '+')}{unit}"


def differences_text(differences: Sequence[Estimate], metric: str) -> str:
    if len(differences) == 1:
        return f"{difference_text(differences[0], f' points of {metric[0].lower()}{metric[1:]}')}."
    counts = Counter(map(_direction, differences))
    found = ", ".join(f"{direction.lower()} in {count}" for direction, count in counts.most_common())
    return f"{metric} in {counted(len(differences), 'paired comparison')}: {found}."


def _direction(difference: Estimate) -> str:
    return "Clearly better" if difference.low > 0 else "Clearly worse" if difference.high < 0 else "No clear difference"


def verdict(evaluation: Evaluation) -> str:
    """The model against the strongest baseline."""
    strongest = min(evaluation.margins, key=lambda model: evaluation.margins[model].value)
    return f"{difference_text(evaluation.margins[strongest])} against the best baseline, {MODELS[strongest].title}."


def markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#$!&~])", r"\\\1", " ".join(str(text).split()))


def markdown_table(lines: Sequence[Mapping[str, object]]) -> str:
    rows = [list(lines[0]), ["---"] * len(lines[0]), *(line.values() for line in lines)]
    return "\n".join(f"| {' | '.join(map(markdown_text, row))} |" for row in rows)


def setting_title(field: str) -> str:
    named = {"train": "Trained on", "shot_percent": "Shots, %", "size": "Training rows", "augment": "Method"}
    return named.get(field) or field.rpartition(".")[2].replace("_", " ").capitalize()


def setting_text(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)


def trained_on(run: Run) -> str:
    rows = f"{counted(run.train_rows, 'row')} of {', '.join(run.spec.test if run.spec.shots_only else run.spec.train)}"
    variants = f", {run.variant_rows:,} of them variants" if run.variant_rows else ""
    imported = " It was imported with its scores, and without its rows." if run.imported else ""
    return f"{MODELS[run.spec.model].title}, trained on {rows}{variants}.{imported}"
