"""From the values in a label column to a corpus's labels."""

import re
from collections.abc import Iterable

lazy import pandas as pd

from ..base import HATE, NOT_HATE, HateLensError, quoted
from ..specs import ImportSpec
from ..text.tokens import fold

MAX_LABELS = 100
PLAIN_LABELS = dict.fromkeys(("hate", "hateful", "hate speech", "hate_speech"), HATE) | dict.fromkeys(
    ("not_hate", "not hate", "non-hate", "non-hateful", "not hateful", "nothate", "none", "normal", "neither"), NOT_HATE
)
"""Values that say in words what they mean."""
# Not "none": Waseem & Hovy use it for harmless tweets.
_NO_LABEL = re.compile(r"|na|n/a|nan|null|\?|#(n/a|name\?|[a-z/0]+!)")
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+(?:e\+?0+)?|e\+?0+)", re.IGNORECASE)


def label_key(value: str) -> str:
    """Equal for the spellings of one value: `Hate` and ` hate `, `1` and `1.0`. Empty for no label."""
    key = fold(value)
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else "" if _NO_LABEL.fullmatch(key) else key


def label_values(cells: pd.DataFrame, known: Iterable[str] = ()) -> dict[str, int]:
    """Each value of these columns, in a known spelling or else its commonest, with its number of cells."""
    counts = pd.concat([cells[name] for name in cells]).value_counts() if len(cells.columns) else pd.Series()
    spelling = {label_key(label): label for label in (HATE, NOT_HATE, *known)}
    found: dict[str, int] = {}
    for value, count in counts.to_dict().items():
        if key := label_key(str(value)):
            name = spelling.setdefault(
                key, key if _WHOLE_NUMBER.fullmatch(str(value).strip()) else " ".join(str(value).split())
            )
            found[name] = found.get(name, 0) + count
            if len(found) > MAX_LABELS:
                raise HateLensError(
                    f"{quoted(cells.columns)} has over {MAX_LABELS} different values, so it cannot be the labels."
                )
    return found


def stated_meaning(value: str, spec: ImportSpec) -> str | None:
    """Hate or not hate, where the spec or the value itself says so. A number never does."""
    if spec.hate:
        return HATE if label_key(value) in map(label_key, spec.hate) else NOT_HATE
    return PLAIN_LABELS.get(label_key(value))


def label_mapping(values: Iterable[str], spec: ImportSpec, seen_before: Iterable[str]) -> dict[str, str | None]:
    """The label for the key of each value, or None to leave its rows out.

    A value that the user named and no file of the corpus has is a slip of the finger, unless a preset named it.
    """
    names = {label_key(value): value for value in values}
    present = {*names, *map(label_key, seen_before)}
    mapping: dict[str, str | None] = {
        key: NOT_HATE if spec.hate or spec.not_hate else name for key, name in names.items()
    }
    named: set[str] = set()
    for chosen, label in ((spec.hate, HATE), (spec.not_hate, NOT_HATE), (spec.own_class, ""), (spec.drop, None)):
        keys = {label_key(value) for value in chosen}
        if (absent := [value for value in chosen if label_key(value) not in present]) and not spec.preset:
            raise HateLensError(
                f"No row has the label {quoted(absent)}; the labels found are {quoted(names.values()) or 'none'}."
            )
        if keys & named:
            raise HateLensError(f"The label value {quoted(keys & named)} was given two meanings.")
        named |= keys
        mapping |= {key: names[key] if label == "" else label for key in keys & names.keys()}
    return mapping
