"""The default model on HatEval's official test sets, each run as a job whose peak memory is sampled."""

import time
from contextlib import suppress

import psutil

from benchmarks.common import open_workspace, report
from core.experiments.tables import estimate_text
from core.specs import TrainSpec


def main() -> None:
    workspace, lines = open_workspace(), []
    for source, target in (("en", "es"), ("es", "en"), ("es", "es"), ("en", "en")):
        name, peak, start = f"{source} to {target}", 0, time.perf_counter()
        if name in workspace.run_names():
            workspace.delete_run(name)
        job = workspace.submit(TrainSpec(name=name, train=f"hateval-{source}", test=f"hateval-{target}"))
        while workspace.job(job.id).active:
            with suppress(psutil.Error):
                peak = max([peak, *(child.memory_info().rss for child in psutil.Process().children())])
            time.sleep(0.02)
        workspace.wait(job.id)
        run = workspace.run(name)
        scores = run.evaluations[0].scores
        lines.append(
            {
                "run": name,
                "macro-F1": estimate_text(scores["default"]["macro_f1"]),
                "hate F1": round(scores["default"]["hate_f1"].value, 1),
                "SVM macro-F1": round(scores["svm"]["macro_f1"].value, 1),
                "overlap removed": run.overlap,
                "texts encoded": run.texts_encoded,
                "seconds": round(time.perf_counter() - start),
                "peak GB": peak / 1e9,
            }
        )
    report(lines)


if __name__ == "__main__":
    main()
