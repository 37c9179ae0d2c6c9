"""HateLens: hate-speech detection in languages with few labels.

`Workspace` is the door; what to do is said with the classes in `specs`.
"""

from typing import TYPE_CHECKING, Any

from .base import HateLensError

if TYPE_CHECKING:
    from .workspace import Decision, RowFilter, Workspace, load_model

__all__ = ["Decision", "HateLensError", "RowFilter", "Workspace", "load_model"]


def __getattr__(name: str) -> Any:
    """The workspace brings pandas with it, which `hatelens --help` should not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    from . import workspace

    return getattr(workspace, name)
