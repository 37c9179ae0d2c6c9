"""Commands for jobs, caches and backups."""

from pathlib import Path
from typing import Annotated

import typer

from .. import specs
from .common import Json, progress_bar, settings, show, table, workspace

commands = typer.Typer()


@commands.command()
def jobs(cancel: int | None = None, resume: int | None = None, as_json: Json = False) -> None:
    """List the jobs, or cancel or resume one by its number."""
    opened = workspace()
    if cancel is not None:
        opened.cancel(cancel)
    if resume is not None:
        opened.resume(resume)
    found = opened.jobs()
    lines = [
        {
            "Job": job.id,
            "What": job.title,
            "Status": job.status,
            "Detail": job.error or (job.step if job.active else ""),
        }
        for job in found
    ]
    show(found, as_json, *(table(lines) if lines else ["No jobs."]))


@commands.command()
def cache(
    clear: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Empty this cache.")] = None,
    cap: Annotated[float | None, typer.Option(metavar="GB", help="Set the most that each cache holds.")] = None,
    as_json: Json = False,
) -> None:
    """Show the caches' sizes. They hold only what can be computed or fetched again."""
    opened = workspace()
    for name in clear or ():
        opened.clear_cache(name)
    if cap is not None:
        opened.change_settings(cache_gb=cap)
    sizes, most = opened.cache_sizes(), opened.settings().cache_gb
    lines = [{"Cache": name, "MB": f"{size / 1e6:,.1f}"} for name, size in sizes.items()]
    show({"bytes": sizes, "cap_gb": most}, as_json, *table(lines), f"The cap is {most:g} GB each.")


@commands.command()
def backup(out: Annotated[Path, typer.Argument(help="A .zip file.")], as_json: Json = False) -> None:
    """Write the whole workspace to one file, also while it is in use."""
    with progress_bar() as progress:
        path = workspace().backup(specs.BackupSpec(out=out), progress)
    show({"path": path}, as_json, f"Wrote {path}.")


@commands.command()
def restore(
    file: Path,
    into: Annotated[Path | None, typer.Argument(help="A new folder. By default, that of --workspace.")] = None,
    as_json: Json = False,
) -> None:
    """Make a new workspace from a backup."""
    from ..workspace import Workspace

    folder = Workspace.restore(file, into or settings.folder).folder
    show({"path": folder}, as_json, f"Restored the workspace in {folder}.")
