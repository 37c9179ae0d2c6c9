"""Who may use a shared server, and what their settings may reach."""

import ipaddress
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from ..base import MIRROR_VARIABLE, HateLensError, quoted
from ..registry import MASKED_MODEL, MODELS, MULTILINGUAL_BERT
from ..specs import Spec, default_encoder, tagged_file

TEAM_VARIABLE = "HATELENS_TEAM"

Role = Literal["researcher", "annotator"]

FILES = {"source", "out"}
REACHING = FILES | {"encoder", "paper_encoder", "masked_model", "translation_model", "wordpieces", "model", "vectors"}
REACHING |= {"mirror", "translator_url", "scheduler", "model_folder"}
"""The fields of specs that name a file, a model or an address."""

_SIGN_IN = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


@dataclass(frozen=True)
class Team:
    auth: dict[str, Any]
    """Streamlit's settings for OIDC."""
    roles: dict[str, Role]
    """By e-mail address, in lower case."""
    allow: frozenset[str]

    @property
    def host(self) -> str:
        return urlsplit(self.auth["redirect_uri"]).hostname or ""

    def role_of(self, claims: Mapping[str, Any]) -> Role | None:
        if not claims.get("is_logged_in") or claims.get("email_verified") in (False, "false"):
            return None
        return self.roles.get(str(claims.get("email") or "").lower())

    def check(self, spec: Spec, workspace: Path) -> None:
        """A visitor may name only the product's own models, their uploads, and what the team's file allows."""
        own = {*(kind.encoder for kind in MODELS.values()), MASKED_MODEL, MULTILINGUAL_BERT, default_encoder(), ""}
        for field, value in _reached(spec.model_dump()):
            uploaded = field in FILES and Path(value).resolve().is_relative_to(workspace / "scratch")
            usual = value in own if field not in ("mirror", *FILES) else value in ("", os.environ.get(MIRROR_VARIABLE))
            if not (uploaded or usual or (field == "model" and value in MODELS) or value in self.allow):
                raise HateLensError(
                    f"This shared server does not allow {quoted([value])}; its keeper can add that to the team's file."
                )


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def current_team() -> Team | None:
    """None on a personal server. The file is read again when it changes, so taking a person off works at once."""
    if not (name := os.environ.get(TEAM_VARIABLE)):
        return None
    try:
        return _read(path := Path(name).expanduser(), path.stat().st_mtime_ns)
    except OSError as error:
        raise HateLensError(f"The team's file {name} cannot be read: {error.strerror}.") from error


def team_for(host: str | None) -> Team | None:
    """Refuses to listen beyond this machine without sign-in."""
    if not (team := current_team()) and not is_loopback(host):
        raise HateLensError(
            f"Listening on {quoted([host or 'every address'])} and not on loopback needs sign-in; "
            f"name a team's file with --team or {TEAM_VARIABLE}."
        )
    return team


@lru_cache(maxsize=1)
def _read(path: Path, modified: int) -> Team:
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise HateLensError(f"The team's file {path.name} is not valid TOML: {error}.") from None
    if lacking := [name for name in _SIGN_IN if not stored.get("auth", {}).get(name)]:
        raise HateLensError(f"The [auth] part of {path.name} lacks {quoted(lacking)}.")
    if len(str(stored["auth"]["cookie_secret"])) < 32:
        raise HateLensError(f"The cookie_secret in {path.name} needs at least 32 random characters.")
    annotators, researchers, allow = lists = [stored.get(name, []) for name in ("annotators", "researchers", "allow")]
    if not all(isinstance(one, list) for one in lists) or not (annotators or researchers):
        raise HateLensError(f"{path.name} needs a list of researchers or annotators, above its [auth] part.")
    people: list[tuple[list[str], Role]] = [(annotators, "annotator"), (researchers, "researcher")]
    roles = {str(person).strip().lower(): role for group, role in people for person in group if person}
    return Team(stored["auth"], roles, frozenset(allow))


def _reached(value: Any, field: str | None = None) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _reached(inner, field or (name if name in REACHING else None))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _reached(inner, field)
    elif field and value is not None:
        yield field, tagged_file(str(value))[1] if field == "vectors" else str(value)
