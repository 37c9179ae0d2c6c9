"""The presets on the official test sets. Finished runs are kept, so it goes on after an interruption.

`--without-best` leaves out the two slow runs.
"""

import sys

from benchmarks.common import open_workspace, report, with_all_corpora
from core import Workspace
from core.charts.reports import grid_section
from core.experiments.tables import estimate_text
from core.papers.sources import Sources
from core.specs import GridSpec, RunSpec, TrainSpec
from core.store.runs import Run

EN, ES = "hateval-en", "hateval-es"


def finished(workspace: Workspace, model: str, train: str | list[str], test: str) -> Run:
    spec = TrainSpec(name=f"{model}, {train} to {test}", train=train, test=test, model=model)
    return workspace.run(spec.name) if spec.name in workspace.run_names() else workspace.train(spec)


def main() -> None:
    workspace, lines = with_all_corpora(open_workspace()), []
    reshuffled = Sources(workspace.store, {}).corpus("hateval-en-s").name
    runs: list[tuple[str, str | list[str], str]]
    runs = [("default", *pair) for pair in ((EN, ES), (ES, EN), (ES, ES), (EN, EN), (reshuffled, reshuffled))]
    runs += [("default", ES, "hatecheck_es"), ("default", [ES, EN, "fortuna_pt"], "hatecheck_es")]
    runs += [("fast", EN, ES), ("fast", ES, ES)]
    runs += [("large", *pair) for pair in ((EN, ES), (ES, EN), (ES, ES), (EN, EN), (reshuffled, reshuffled))]
    runs += [("large", ES, "hatecheck_es")]
    runs += [("best", ES, ES), ("best", reshuffled, reshuffled)] * ("--without-best" not in sys.argv)
    for model, train, test in runs:
        run = finished(workspace, model, train, test)
        scores = run.evaluations[0].scores
        lines.append(
            {
                "run": run.name,
                "macro-F1": estimate_text(scores[model]["macro_f1"]),
                "hate F1": f"{scores[model]['hate_f1'].value:.1f}",
                "SVM macro-F1": f"{scores['svm']['macro_f1'].value:.1f}",
            }
        )
    report(lines)
    told = workspace.told_the_share(finished(workspace, "default", EN, EN), EN, 0.42)["macro_f1"]
    print(f"English, when told that 42% is hate: macro-F1 {estimate_text(told)}")
    shots = {"shots": [4, 8, 16, 32]}
    grid = workspace.run_grid(GridSpec(name="few shots", base=RunSpec(train=EN, test=ES), vary=shots))
    report(grid_section(grid).lines)


if __name__ == "__main__":
    main()
