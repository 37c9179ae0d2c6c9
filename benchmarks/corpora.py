"""Importing and searching large corpora. The peer is pandas copying the same file into SQLite, with no checks."""

import sqlite3
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import command, open_workspace, report, seconds, tweets
from core import RowFilter, Workspace

SEARCHES = [RowFilter(), RowFilter("the"), RowFilter("no such words"), RowFilter("wall", ("test",), ("hate",))]


def copy(file: Path) -> None:
    pd.read_csv(file, dtype=str).to_sql("rows", sqlite3.connect(file.with_suffix(".db")))


def main() -> None:
    lines = []
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            tweets(open_workspace(), count).to_csv(file := Path(folder) / "rows.csv", index=False)
            workspace = Workspace(folder)
            took, peak = command(workspace.folder, "import", file, "--name", "big", "--language", "en")
            searches = [seconds(workspace.browse, "big", wanted)[0] for wanted in SEARCHES]
            searches.append(seconds(workspace.browse, "big", RowFilter(), 50, count - 50)[0])
            lines.append(
                {
                    "rows": count,
                    "import, s": took,
                    "peak GB": peak,
                    "times pandas": took / seconds(copy, file)[0],
                    "slowest search or page, s": max(searches),
                }
            )
    report(lines)


if __name__ == "__main__":
    main()
