"""What the benchmarks share: a workspace with the real corpora, a timer, and a way to print."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from core import Workspace
from core.base import ROOT, SPLITS
from core.cli.common import table
from core.specs import FetchSpec, ImportSpec

DATA = Path(os.environ.get("HATELENS_DATA", ROOT.parent / "shared" / "data"))


def open_workspace() -> Workspace:
    """A workspace with HatEval in it. It lasts, so an interrupted benchmark goes on from its cache."""
    workspace = Workspace(os.environ.get("HATELENS_BENCHMARKS", ROOT / "build" / "benchmarks"))
    for language in ("en", "es"):
        for split in SPLITS:
            name = f"hateval-{language}"
            if not any(corpus.name == name and corpus.size(split) for corpus in workspace.corpora()):
                source = next((DATA / "hateval").glob(f"{split}_{language}.*"))
                workspace.import_corpus(
                    ImportSpec(source=source, name=name, language=language, preset="hateval", split=split)
                )
    return workspace


def with_all_corpora(workspace: Workspace) -> Workspace:
    """Add the thesis's other corpora, without their abusive and spam rows, and Spanish HateCheck."""
    here = {corpus.name for corpus in workspace.corpora()}
    for name in {"lhsab_ar", "fortuna_pt", "ibrohim_id", "hatecheck_es"} - here:
        workspace.fetch(FetchSpec(name=name, mirror=DATA, drop=["abusive"] * (name == "lhsab_ar")))
    if "waseem" not in here:
        source = DATA / "waseem" / "twitter_parsed_dataset.csv"
        workspace.import_corpus(ImportSpec(source=source, name="waseem", language="en", preset="waseem"))
    for file, split in () if "founta" in here else (("test.csv", "train"), ("validate.csv", "dev")):
        settings = {"preset": "founta", "drop": ["abusive", "spam"], "split": split}
        workspace.import_corpus(ImportSpec(source=DATA / "founta" / file, name="founta", language="en", **settings))
    return workspace


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """How long a call takes, and its result."""
    gc.collect()
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def report(lines: Sequence[Mapping[str, object]]) -> None:
    rounded = [
        {name: f"{value:.3f}" if isinstance(value, float) else value for name, value in line.items()} for line in lines
    ]
    print("\n".join(table(rounded)), end="\n\n", flush=True)


def command(folder: Path, *arguments: object) -> tuple[float, float]:
    """Run a hatelens command. Gives its seconds, and the peak GB of it or its job, not counting mapped files."""
    program = [Path(sys.executable).with_name("hatelens"), "--workspace", folder, *arguments]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, program)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                memories = [one.memory_info() for one in (process, *process.children(recursive=True))]
                peak = max(peak, *(memory.rss - memory.shared for memory in memories))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e9


def tweets(workspace: Workspace, count: int) -> pd.DataFrame:
    """HatEval's English rows over and over, each with a number added so that no two are the same."""
    rows = workspace.rows("hateval-en")[["id", "text", "label"]].sample(count, replace=True, random_state=0)
    return rows.assign(text=[f"{text} {number}" for number, text in enumerate(rows["text"])])
