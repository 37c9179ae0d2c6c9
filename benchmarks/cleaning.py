"""The cleaning presets by macro-F1 on HatEval's dev sets, from 2,250 training rows of each language."""

from statistics import mean

from benchmarks.common import open_workspace, report
from core.specs import DeriveSpec, TrainSpec
from core.text.cleaning import PRESETS


def main() -> None:
    workspace, lines = open_workspace(), []
    for preset in PRESETS:
        scores: dict[str, float] = {}
        for language in ("en", "es"):
            if (corpus := f"{language}-2250") not in [one.name for one in workspace.corpora()]:
                workspace.derive(DeriveSpec(name=corpus, sources=f"hateval-{language}", splits=["train"], size=2250))
            settings = {"test": ["hateval-en", "hateval-es"], "test_split": "dev", "cleaning": preset}
            run = workspace.train(TrainSpec(name="cleaning", train=corpus, **settings))
            workspace.delete_run(run.name)
            scores |= {
                f"{language} to {one.corpus[-2:]}": one.scores["default"]["macro_f1"].value for one in run.evaluations
            }
        lines.append({"preset": preset, **scores, "mean": mean(scores.values())})
    report(lines)


if __name__ == "__main__":
    main()
