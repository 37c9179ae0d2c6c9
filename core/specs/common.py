"""What all specs share."""

import codecs
import os
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from ..base import HateLensError, quoted
from ..registry import (
    DEFAULT_ENCODER,
)
from ..text.languages import language_tag


def default_encoder() -> str:
    return os.environ.get("HATELENS_ENCODER") or DEFAULT_ENCODER


def checked_name(value: str) -> str:
    if not value.strip() or len(value) > 200:
        raise HateLensError("A name needs between 1 and 200 characters.")
    return value.strip()


def tagged_file(entry: str) -> tuple[str, str]:
    """`es=wiki.es.vec` as a language and a file. Without a language, the first is empty."""
    found = re.fullmatch(r"([A-Za-z]{2,3}(?:-\w+)?)=(.+)", entry)
    return (found[1], found[2]) if found else ("", entry)


def one_of(what: str, choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise HateLensError(f"There is no {what} {quoted([value])}; choose from {quoted(choices)}.")
        return value

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(checked_name)]
Language = Annotated[str, AfterValidator(language_tag)]
Location = Annotated[str, BeforeValidator(str)]
Several = Annotated[tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str | int) else value)]
Corpora = Annotated[Several, Field(min_length=1), AfterValidator(lambda names: tuple(dict.fromkeys(names)))]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            field, problem = first["loc"][0], first["msg"][0].lower() + first["msg"][1:].partition(", unable to")[0]
            given = "" if first["type"] == "missing" else f" {quoted([first['input']])}"
            raise HateLensError(f"The setting {field}{given} is not valid: {problem}.") from None

    def changed(self, **values: Any) -> Self:
        """A name may reach into a part, as `tuning.rate` does."""
        fields = self.model_dump()
        for name, value in values.items():
            part, _, inner = name.partition(".")
            fields |= (
                {part: fields[part] | {inner: value}} if inner and isinstance(fields.get(part), dict) else {name: value}
            )
        return type(self)(**fields)

    @classmethod
    def from_json(cls, content: bytes, what: str, **changes: Any) -> Self:
        try:
            return cls(**from_json(content.removeprefix(codecs.BOM_UTF8)) | changes)
        except (ValueError, TypeError) as error:
            raise HateLensError(f"{what} is not a JSON object in UTF-8.") from error

    @classmethod
    def from_file(cls, path: Path, **changes: Any) -> Self:
        try:
            return cls.from_json(path.read_bytes(), f"The file {path.name}", **changes)
        except OSError as error:
            raise HateLensError(f"The file {path} cannot be read: {error.strerror}.") from error
