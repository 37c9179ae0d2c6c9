"""Reading a Hugging Face data set by name. Only its data files are fetched; its code is never run."""

import os
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

lazy import pandas as pd

from ..base import HateLensError, quoted
from .splits import SPLIT_NAMES
from .table import MAX_FILE_BYTES, Table, check_rows

_ENDINGS = (".parquet", ".jsonl", ".csv", ".tsv", ".json")
_CONVERTED = "refs/convert/parquet"


def read_data_set(name: str, read_file: Callable[[Path], Table]) -> Table:
    """`name` is OWNER/NAME, or OWNER/NAME/FOLDER for one configuration. File names give the splits."""
    owner, _, rest = name.strip().partition("/")
    repository, _, folder = rest.partition("/")
    tables = {file: read_file(path) for file, path in _download(f"{owner}/{repository}".strip("/"), folder).items()}
    parts = []
    for file, table in tables.items():
        split = _split_of(file)
        parts.append(table.cells.assign(split=split) if split and "split" not in table.cells else table.cells)
    check_rows(sum(map(len, parts)))
    set_aside = [
        row._replace(reason=f"{row.reason} (in {file})") for file, table in tables.items() for row in table.set_aside
    ]
    return Table(pd.concat(parts).fillna(""), set_aside, notes=(f"Read {quoted(tables)}.",))


def _split_of(file: str) -> str | None:
    return next(
        (SPLIT_NAMES[word] for word in reversed(re.findall("[a-z]+", file.lower())) if word in SPLIT_NAMES), None
    )


def _download(repository: str, folder: str) -> dict[str, Path]:
    from huggingface_hub import HfApi

    api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
    try:
        for revision in ("main", _CONVERTED):
            listing = api.list_repo_tree(repository, repo_type="dataset", revision=revision, recursive=True)
            if files := _data_files({entry.path: getattr(entry, "size", 0) for entry in listing}, repository, folder):
                return {
                    file: Path(api.hf_hub_download(repository, file, repo_type="dataset", revision=revision))
                    for file in files
                }
    except HateLensError:
        raise
    except Exception as error:  # The hub's client raises errors of its own, of httpx and of the OS.
        raise HateLensError(
            f"The data set {quoted([repository])} could not be downloaded ({type(error).__name__}): "
            "check its name and your "
            "connection, and for a gated one accept its terms on huggingface.co and run `hf auth login`."
        ) from error
    raise HateLensError(
        f"The data set {quoted([repository])} has no data files{f' in {quoted([folder])}' if folder else ''}."
    )


def _data_files(sizes: dict[str, int], repository: str, folder: str) -> list[str]:
    inside = [
        file for file in sizes if PurePosixPath(file).is_relative_to(folder) and not file.endswith("dataset_infos.json")
    ]
    files = next((found for ending in _ENDINGS if (found := [file for file in inside if file.endswith(ending)])), [])
    configurations = {
        "/".join(part for part in PurePosixPath(file).parent.parts if not _split_of(part)) for file in files
    }
    if len(configurations) > 1:
        choices = quoted(f"{repository}/{name}" for name in sorted(configurations))
        raise HateLensError(f"The data set has several configurations; name one of {choices}.")
    if sum(sizes[file] for file in files) > MAX_FILE_BYTES:
        raise HateLensError(f"The data set is over {MAX_FILE_BYTES // 1024**3} GB, the most that can be read.")
    return sorted(files)
