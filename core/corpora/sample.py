"""The bundled sample, with which a new workspace starts."""

from collections.abc import Iterator

from ..base import ASSETS
from ..specs import ImportSpec
from ..store.database import Store
from .importing import import_table
from .reading import read_table
from .table import Table

_GUIDELINE = (
    "Hate: the post puts down, stereotypes or would shut out people because they belong to a group. "
    "Not hate: everything else, including swearing with no target, anger at someone's conduct, "
    "and posts that quote hate in order to reject it."
)


def sample_tables() -> Iterator[tuple[Table, ImportSpec]]:
    for language in ("en", "es", "pt", "ar", "id"):
        source = ASSETS / "sample" / f"{language}.tsv"
        spec = ImportSpec(source=source, name=f"sample-{language}", language=language, encoding="utf-8")
        yield read_table(spec), spec


def add_samples(store: Store) -> None:
    for table, spec in sample_tables():
        import_table(store, table, spec, synthetic=True, guideline=_GUIDELINE)
