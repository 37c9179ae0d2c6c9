"""What the benchmarks share: a workspace with the real corpora, a timer, and a way to print."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from core import Workspace
from core.base import ROOT, SPLITS
from core.cli.common import table
from core.specs import ImportSpec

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


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """How long a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def report(lines: Sequence[Mapping[str, object]]) -> None:
    rounded = [
        {name: f"{value:.3f}" if isinstance(value, float) else value for name, value in line.items()} for line in lines
    ]
    print("\n".join(table(rounded)), end="\n\n", flush=True)
