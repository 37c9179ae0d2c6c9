"""HateLens: hate-speech detection in languages with few labels.

`Workspace` is the door; what to do is said with the classes in `specs`.
"""

from .base import HateLensError

# The workspace brings most of the package with it, which `hatelens --help` should not wait for.
lazy from .workspace import Decision, RowFilter, Workspace, load_model

__all__ = ["Decision", "HateLensError", "RowFilter", "Workspace", "load_model"]
