"""The presets on the official test sets. Finished runs are kept, so it goes on after an interruption.

`--without-best` leaves out the two slow runs.
"""

import sys

from benchmarks.common import open_workspace, report, with_all_corpora
from core import Workspace
from core.experiments.tables import estimate_text
from core.papers.sources import Sources
from core.specs import TrainSpec
from core.store.runs import Run

EN, ES = "hateval-en", "hateval-es"


def finished(workspace: Workspace, model: str, train: str, test: str) -> Run:
    spec = TrainSpec(name=f"{model}, {train} to {test}", train=train, test=test, model=model)
    return workspace.run(spec.name) if spec.name in workspace.run_names() else workspace.train(spec)


def main() -> None:
    workspace, lines = with_all_corpora(open_workspace()), []
    reshuffled = Sources(workspace.store, {}).corpus("hateval-en-s").name
    runs = [("default", *pair) for pair in ((EN, ES), (ES, EN), (ES, ES), (EN, EN), (reshuffled, reshuffled))]
    runs += [("default", ES, "hatecheck_es"), ("fast", EN, ES), ("fast", ES, ES)]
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


if __name__ == "__main__":
    main()
