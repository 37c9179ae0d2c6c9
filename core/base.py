"""What every layer shares: the error that users see, progress reports and a few names."""

import atexit
import errno
import gc
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal

lazy import pandas as pd

type Frame = pd.DataFrame
"""For a dataclass's fields, whose annotations are read at once and would load pandas."""

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"

MIRROR_VARIABLE = "HATELENS_MIRROR"

HATE = "hate"
NOT_HATE = "not_hate"

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")

Progress = Callable[[str, float], None]
"""Takes the step under way, and the share of that step that is done."""


class HateLensError(Exception):
    """Something that the user can put right. The message is one sentence that names the cause."""


def collect_rarely() -> None:
    """For our own processes. Python's usual pace of garbage collection takes a fifth of the time of a short command,
    and as much of a job that makes many small objects."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def silent(step: str, share: float) -> None:
    """The progress callback of a caller who is not watching."""


def quoted(values: Iterable[object], most: int = 12) -> str:
    """List values for a message, on one line."""
    names = [" ".join(str(value).split()) for value in values]
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def ordered_labels(labels: Iterable[str]) -> list[str]:
    """Distinct labels in the order used everywhere: hate first, then by name."""
    return sorted(set(labels), key=lambda label: (label != HATE, label))


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """The wanted name or, if that is taken, the same with a number."""
    wanted, used = wanted[:190], set(taken)
    return next(
        name
        for number in range(1, len(used) + 2)
        if (name := wanted if number == 1 else f"{wanted} {number}") not in used
    )


def listed_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name or 'unlabelled'}" for name, count in counts.items())


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.0f} hours"


def explained(error: BaseException) -> str | None:
    """One sentence for an error that the user can put right, and None for a fault of ours."""
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if full or getattr(error, "sqlite_errorname", "") == "SQLITE_FULL" or "No space left on device" in str(error):
        return "The disk is full; free some space, for one with `hatelens cache --clear vectors`, and try again."
    if isinstance(error, sqlite3.OperationalError):
        return f"The workspace could not be read or written: {error}."
    return str(error) if isinstance(error, HateLensError) else None
