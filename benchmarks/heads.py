"""The heads on Spanish HatEval's official test set at one seed, beside Stappen, Brunn & Schuller (2020).

The paper's XLM is replaced by `FacebookAI/xlm-roberta-base`, and early stopping is on a tenth of the training rows.
"As published" is its last layer, cleaning and presets, with F for the set M that table 6 lacks. Finished runs are kept.
"""

from benchmarks.common import open_workspace, report, seconds
from core.registry import MASKED_MODEL
from core.specs import HeadSpec, TrainSpec

# The preset and the hate-class F1 in tables 3, 4 and 11.
PUBLISHED = {
    "axel": ("F", 69.70),
    "dense": ("G", 64.75),
    "lstm2": ("H", 62.37),
    "attention": ("G", 62.33),
    "rcab": ("K", 60.28),
    "cbam": ("F", 54.25),
    "csar": ("F", 50.17),
    "ram": ("F", 55.21),
    "axel-no-max": ("F", 65.75),
    "axel-no-avg": ("F", 62.12),
    "axel-unshared": ("F", 67.62),
    "axel-sum": ("F", 66.23),
    "axel-tanh": ("F", 65.98),
    "axel-variance": ("F", 61.79),
}


def main() -> None:
    workspace, lines = open_workspace(), []

    def hate_f1(spec: TrainSpec) -> str:
        run = workspace.run(spec.name) if spec.name in workspace.run_names() else workspace.train(spec)
        return f"{run.evaluations[0].scores[spec.model]['hate_f1'].value:.1f}"

    for model, (preset, published) in PUBLISHED.items():
        ours = TrainSpec(name=f"{model} by default", train="hateval-es", model=model)
        paper = {
            "encoder": MASKED_MODEL,
            "cleaning": "axel",
            "keep_overlap": True,
            "head": HeadSpec(layers="last", preset=preset),
        }
        theirs = ours.changed(name=f"{model} as published", **paper)
        lines.append(
            {"head": model, "published": published, "as published": hate_f1(theirs), "by default": hate_f1(ours)}
        )
    report(lines)
    took, run = seconds(workspace.train, TrainSpec(name="timed", train="hateval-es", model="axel"))
    workspace.delete_run(run.name)
    print(f"A whole run of AXEL with its token states cached: {took:.1f} s")


if __name__ == "__main__":
    main()
