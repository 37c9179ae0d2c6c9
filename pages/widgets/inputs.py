"""Choices that several pages ask for."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from core import HateLensError
from core.base import free_name
from core.corpora.phrases import AXEL_PHRASES, parse_phrases
from core.corpora.scratch import as_bytes, file_name, scratch_file
from core.registry import TRANSLATORS
from core.review.decisions import default_annotator
from core.specs import TranslatorSpec
from core.store.corpora import Corpus
from core.text.cleaning import PRESETS, default_abbreviations

from .people import signed_in_name
from .shell import workspace
from .text import literal

_NO_CORPUS = "There is no corpus for this yet; bring one in under Corpora > Import or Catalogue."
FILE_KINDS = "CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain lines"
KEPT: dict[str, Any] = {"persist_state": "session"}
"""For a widget whose value should outlast a visit to another page."""


def pick(title: str, options: list[str], key: str, **more: Any) -> str:
    """A choice that is kept in the address, and so across pages and reloads."""
    if st.session_state.get(key, options[0]) not in options:
        st.session_state[key] = options[0]
    return str(st.selectbox(title, options, key=key, bind="query-params", **more))


def own_first() -> list[Corpus]:
    """The corpora in the order in which pages offer them: the user's own before the sample."""
    if not (corpora := workspace().corpora()):
        raise HateLensError(_NO_CORPUS)
    return sorted(corpora, key=lambda corpus: corpus.synthetic)


def pick_corpus(
    title: str = "Corpus", key: str = "corpus", kinds: Iterable[str] = ("corpus", "translation", "variants")
) -> Corpus:
    corpora = {corpus.name: corpus for corpus in own_first() if corpus.kind in kinds}
    if not corpora:
        raise HateLensError(_NO_CORPUS)
    return corpora[pick(title, list(corpora), key, width=420)]


def new_name(title: str, suggestion: str, taken: Iterable[str] | None = None) -> str:
    """A name, which until it is typed over follows the other settings."""
    free = free_name(suggestion, [corpus.name for corpus in workspace().corpora()] if taken is None else taken)
    return (st.text_input(title, placeholder=free, key=f"name {title}") or "").strip() or free


def annotator() -> str:
    if name := signed_in_name():
        return name
    default = default_annotator()
    return (
        st.text_input("Your name", placeholder=default, key="annotator", bind="query-params", width=220) or ""
    ).strip() or default


def pick_translator() -> TranslatorSpec:
    name = st.selectbox(
        "Translator", list(TRANSLATORS), format_func=lambda name: TRANSLATORS[name].title, key="translator", **KEPT
    )
    model = (
        st.text_input("Translation model", placeholder="OPUS-MT, or a name or folder", key="mt model", **KEPT)
        if name == "neural"
        else None
    )
    address = st.text_input("LibreTranslate server", key="mt server", **KEPT) if name == "libre" else None
    return TranslatorSpec(translator=name, translation_model=model or None, translator_url=address or None)


def staged(name: str, content: bytes | memoryview, key: str) -> Path:
    """An upload as a file, which a job can read."""
    path = scratch_file(workspace().folder, name, key.encode())
    if not path.exists() or path.stat().st_size != len(content):
        path.write_bytes(content)
    return path


def download(title: str, name: str, write: Callable[[Path], object]) -> None:
    """The file is made only when the button is pressed."""
    made = partial(as_bytes, workspace().folder, f"file.{name.rpartition('.')[2]}", write)
    st.download_button(title, made, file_name(name), icon=":material/download:", on_click="ignore")


def report_downloads(name: str, result: Any) -> None:
    opened = workspace()
    for title, ending in (("CSV", "csv"), ("LaTeX", "tex"), ("HTML report", "html")):
        download(title, f"{name}.{ending}", partial(opened.write_report, result))


def pager(key: str, size: int) -> int:
    """The offset of the page that `page_buttons` last chose."""
    return int(st.session_state.get(f"page {key}", 0)) * size


def page_buttons(key: str, size: int, total: int) -> None:
    at = pager(key, size) // size
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, step, possible in (("Previous", -1, at > 0), ("Next", 1, (at + 1) * size < total)):
            st.button(title, disabled=not possible, on_click=st.session_state.update, args=[{f"page {key}": at + step}])
        literal(f"{min(total, at * size + 1):,} to {min(total, (at + 1) * size):,} of {total:,}", "small")


def pick_cleaning(language: str) -> tuple[str, dict[str, str] | None]:
    """The preset, and the abbreviations if the user has changed them."""
    preset = st.selectbox("Cleaning", list(PRESETS), key="cleaning", persist_state="session", width=420)
    st.caption(PRESETS[preset])
    if preset != "axel":
        return preset, None
    bundled = "\n".join(f"{short} = {full}" for short, full in default_abbreviations(language).items())
    lines = st.text_area(
        "Abbreviations, as short = full", bundled, key=f"abbreviations {language}", persist_state="session"
    )
    pairs = (line.partition("=") for line in lines.splitlines() if "=" in line)
    return preset, None if lines == bundled else {short.strip(): full.strip() for short, _, full in pairs}


def pick_phrases() -> dict[str, tuple[str, ...]]:
    bundled = "\n".join(f"{group} = {', '.join(phrases)}" for group, phrases in AXEL_PHRASES.items())
    title = "One group on each line, as name = phrase, phrase. A star stands for one word."
    return parse_phrases(st.text_area(title, bundled, key="phrases", persist_state="session").splitlines())
