"""Time, peak memory and growth of the features as commands, in Python and on their pages, the worst first.

The rows are HatEval's, repeated. Encoding has a benchmark of its own, so the cache holds made-up vectors for them,
and networks train for one epoch on a tiny encoder with random weights.
A command's time includes starting it. Growth is the time at the largest size over that at the one before, divided by
the growth in rows, so 1 is linear. It goes on after an interruption; delete `corners` in the benchmarks' workspace
to begin anew. A star marks a click that handed its work over to a job or a thread.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import (
    DATA,
    cache_made_up_vectors,
    command,
    open_workspace,
    report,
    tweets,
    watched,
    with_all_corpora,
)
from benchmarks.corners.clicks import time_pages
from benchmarks.corners.features import FEATURES
from core import Workspace
from core.base import MIRROR_VARIABLE
from core.models import quick
from core.models.encoder import Encoder
from core.specs import AugmentSpec, ImportSpec, default_encoder
from tests.support import save_tiny_model

WAYS = ("command", "Python", "page")


def prepare(source: Workspace, folder: Path, size: int) -> None:
    workspace = Workspace(folder)
    for corpus in workspace.corpora():
        workspace.delete_corpus(corpus.name)
    tweets(source, size).to_csv(file := folder / "rows.csv", index=False)
    workspace.import_corpus(ImportSpec(source=file, name="rows", language="en"))
    workspace.augment(AugmentSpec(corpus="rows", name="variants", copies=1, flags=False))
    cache_made_up_vectors(source, workspace, "rows", "variants")
    add_inputs(source, workspace)
    (folder / "ready").touch()


def add_inputs(source: Workspace, workspace: Workspace) -> None:
    pairs = workspace.rows("variants").rename(columns={"parent_text": "original", "text": "variant"})
    pairs[["original", "variant", "label"]].to_csv(workspace.folder / "pairs.csv", index=False)
    cases = quick.cleaned(with_all_corpora(source).rows("hatecheck_es"))
    Encoder(default_encoder(), workspace.store.cache_folder).prepare(cases)
    save_tiny_model(workspace.folder / "tiny")


def copy(original: Path, folder: Path) -> Path:
    """A workspace with the same contents and the very same cache."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns("cache"))
    (folder / "cache").symlink_to(original / "cache")
    return folder


def measure(home: Path, way: str, done: list[str]) -> Iterator[tuple[Any, ...]]:
    if way == "page":
        yield from time_pages(copy(home / "command", home / way))
        return
    folder = home / way if done else copy(home / "rows", home / way)
    for name in (name for name in FEATURES if name not in done):
        if way == "command":
            yield name, *command(folder, *shlex.split(FEATURES[name].command))
        else:
            _, peak, printed = watched([sys.executable, "-m", "benchmarks.corners.features", name], folder)
            yield name, float(printed), peak


def _time(taken: float, peak: float, handed_over: bool = False) -> str:
    return f"{taken:.2f}{'*' * handed_over}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 10_000, 100_000])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS, help="The page needs the command's work.")
    options, source = parser.parse_args(), open_workspace()
    os.environ |= {MIRROR_VARIABLE: str(DATA), "NLTK_DATA": str(DATA / "nltk_data")}
    lines: dict[tuple[str, str], dict[int, list[Any]]] = {}
    for size in options.sizes:
        if not ((home := source.folder / "corners" / str(size)) / "rows" / "ready").exists():
            shutil.rmtree(home, ignore_errors=True)
            prepare(source, home / "rows", size)
        for way in options.ways:
            found = json.loads(file.read_text()) if (file := home / f"{way}.json").exists() else {}
            for name, *figures in measure(home, way, list(found)):
                found[name] = figures
                file.write_text(json.dumps(found))
                print(size, way, name, *(f"{figure:.2f}" for figure in figures), file=sys.stderr, flush=True)
            for name, figures in found.items():
                lines.setdefault((way, name), {})[size] = figures
    before, last = [options.sizes[0], *options.sizes][-2:]
    for way in options.ways:
        own = [(name, by_size) for (kind, name), by_size in lines.items() if kind == way]
        report(
            [
                {way: name, **{f"{size:,} rows, s": _time(*figures) for size, figures in by_size.items()}}
                | {"peak GB": by_size[last][1], "growth": by_size[last][0] / by_size[before][0] * before / last}
                for name, by_size in sorted(own, key=lambda line: -line[1][last][0])
            ]
        )


if __name__ == "__main__":
    main()
