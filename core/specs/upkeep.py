"""The workspace itself."""

from typing import Annotated

from pydantic import Field

from .common import Location, Spec, default_encoder


class Settings(Spec):
    """Of a workspace."""

    scheduler: str | None = None
    """The address of a Dask scheduler."""
    cache_gb: Annotated[float, Field(gt=0)] = 4
    """The most that each cache holds."""


class BackupSpec(Spec):
    out: Location


class DownloadSpec(Spec):
    model: Location = Field(default_factory=default_encoder)
