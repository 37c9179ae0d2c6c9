"""Methods that need nothing but the text."""

import regex

from ..text.tokens import is_address
from .base import Request, WordEditor

_LOOK_ALIKES = dict(zip("aeiostAEIOSTаеорсхاةيکحعه", "431057431057aeopcxأهىك73ة", strict=True))


class Dropout(WordEditor):
    """Rodriguez & Saynova (2020), section 3.5.2. A word takes one space with it."""

    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        for at in chosen:
            parts[at] = ""
            before = at - 1
            while before and not parts[before]:
                before -= 1
            spaced = parts[before].endswith(" ")
            if parts[at + 1].startswith(" ") and (spaced or not parts[before]):
                parts[at + 1] = parts[at + 1][1:]
            elif spaced and (at + 2 == len(parts) or " " in parts[at + 1]):
                parts[before] = parts[before][:-1]


class Swap(WordEditor):
    """Each chosen word changes places with the next, as in Wei & Zou's (2019) random swap but locally."""

    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        words, moved = parts[1::2], 0
        for at in chosen:
            if at > moved and at + 2 < len(parts) and self.is_open(words, at // 2 + 1):
                parts[at], parts[at + 2], moved = parts[at + 2], parts[at], at + 2


class Spelling(WordEditor):
    """One trick for each chosen word: a look-alike letter, spaces between its letters, or two letters swapped."""

    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        rolls = self.dice(request, len(parts), "trick")
        for at in chosen:
            letters = regex.findall(r"\X", parts[at])
            if len(letters) < 2 or parts[at].startswith("#") or is_address(parts[at]):
                continue
            place, trick = divmod(rolls[at], 3)
            alike = [i for i, letter in enumerate(letters) if letter in _LOOK_ALIKES]
            if trick == 0 and alike:
                i = alike[place % len(alike)]
                letters[i] = _LOOK_ALIKES[letters[i]]
            elif trick == 1 or len(letters) < 4:
                letters = [" ".join(letters)]
            else:
                i = 1 + place % (len(letters) - 3)
                letters[i], letters[i + 1] = letters[i + 1], letters[i]
            parts[at] = "".join(letters)
