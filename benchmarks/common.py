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

import numpy as np
import pandas as pd
import psutil

from core import Workspace
from core.base import ROOT, SPLITS
from core.cli.common import table
from core.models import quick
from core.models.encoder import Encoder
from core.models.kernel_fit import ordinary_texts
from core.specs import FetchSpec, ImportSpec, default_encoder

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
    """Run a hatelens command in a workspace's folder. Gives its seconds, and the peak GB of it or its job."""
    return watched([Path(sys.executable).with_name("hatelens"), "--workspace", folder, *arguments], folder)[:2]


def watched(program: list[object], folder: Path) -> tuple[float, float, str]:
    """A program's seconds, the peak GB of it or any child, and what it printed."""
    start, peak = time.perf_counter(), 0
    settings: dict[str, Any] = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(ROOT)}, "stderr": subprocess.PIPE}
    with psutil.Popen(list(map(str, program)), stdout=subprocess.PIPE, text=True, **settings) as process:
        while True:
            with suppress(psutil.Error):
                peak = max(peak, *map(own_memory, (process, *process.children(recursive=True))))
            with suppress(subprocess.TimeoutExpired):
                printed, errors = process.communicate(timeout=0.1)
                break
    assert process.returncode == 0, errors
    return time.perf_counter() - start, peak / 1e9, printed


def own_memory(process: psutil.Process) -> int:
    """In bytes, not counting mapped files."""
    memory = process.memory_info()
    return int(memory.rss - memory.shared)


def tweets(workspace: Workspace, count: int) -> pd.DataFrame:
    """HatEval's English rows over and over, each with a number added so that no two are the same."""
    rows = workspace.rows("hateval-en")[["id", "text", "label"]].sample(count, replace=True, random_state=0)
    return rows.assign(text=[f"{text} {number}" for number, text in enumerate(rows["text"])])


def cache_made_up_vectors(source: Workspace, workspace: Workspace, corpus: str, variants: str | None = None) -> None:
    """So that rows from `tweets` and their variants need no encoding: each gets its tweet's vector plus noise."""
    encoder, random = Encoder(default_encoder(), workspace.store.cache_folder), np.random.default_rng(0)
    real, rows = source.rows("hateval-en"), workspace.rows(corpus).set_index("row")
    vectors = Encoder(default_encoder(), source.store.cache_folder).encode(quick.cleaned(real))
    place = {text.strip(): at for at, text in enumerate(real["text"])}
    rows["tweet"] = [place[text.rpartition(" ")[0].strip()] for text in rows["text"]]
    if variants:
        rows = pd.concat([rows, workspace.rows(variants).join(rows["tweet"], on="parent")])
    for start in range(0, len(rows), 5_000):
        own = vectors[(part := rows[start : start + 5_000])["tweet"]]
        own += 0.3 * vectors[:500].std(axis=0) * random.standard_normal(own.shape, np.float32)
        encoder.cache.put(dict(zip(quick.cleaned(part), map(np.ndarray.tobytes, own.astype(np.float16)), strict=True)))
    encoder.prepare(ordinary_texts())
