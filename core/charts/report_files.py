"""Results as a spreadsheet, LaTeX, Markdown or one HTML page."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

lazy import pandas as pd

from ..base import HateLensError
from ..corpora.writing import FORMATS, check_output, replacing, write_table
from ..experiments import tables
from ..experiments.grids import Grid
from ..papers.reproducing import Reproduction
from ..store.database import Store
from ..store.runs import Run
from .reports import Section, grid_section, reproduction_section, run_sections
from .theme import chart_html

Result = Run | Grid | list[Reproduction]

ENDINGS = (*FORMATS, ".tex", ".md", ".html")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_STYLE = (
    "body{font:15px/1.5 system-ui,sans-serif;max-width:70rem;margin:2rem auto;padding:0 1rem;color:#1d2a2e}"
    "table{border-collapse:collapse}th,td{text-align:start;padding:.25rem .7rem;border-bottom:1px solid #d8dede}"
    "small{color:#55616a}"
)


def write_report(store: Store, result: Result, out: str | Path) -> None:
    path = check_output(out, ENDINGS)
    if isinstance(result, Run):
        sections = list(run_sections(store, result))
    else:
        sections = [grid_section(result)] if isinstance(result, Grid) else list(map(reproduction_section, result))
    if not any(section.lines for section in sections):
        raise HateLensError("There are no scores to write yet.")
    if (ending := path.suffix.lower()) in FORMATS:
        write_table(pd.DataFrame([row for section in sections for row in section.numbers]), path)
        return
    with replacing(path) as draft:
        draft.write_text(
            "\n".join({".tex": _latex, ".md": _markdown, ".html": _html}[ending](sections)) + "\n", encoding="utf-8"
        )


def _latex(sections: list[Section]) -> Iterator[str]:
    def plain(text: str) -> str:
        return re.sub(r"[\\~^±<>|\[*&%$#_{}]", lambda sign: _LATEX.get(sign[0], "\\" + sign[0]), " ".join(text.split()))

    yield "% Needs the package booktabs."
    for section in sections:
        head, *rows = (
            " & ".join(map(plain, row)) + r" \\" for row in (section.lines[0], *map(dict.values, section.lines))
        )
        caption = plain(" ".join([f"{section.title}.", *section.notes]))
        yield from (r"\begin{table}", r"\centering\small", rf"\begin{{tabular}}{{{'l' * len(section.lines[0])}}}")
        yield from (
            r"\toprule",
            head,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table}",
        )


def _markdown(sections: list[Section]) -> Iterator[str]:
    for section in sections:
        yield from (f"## {tables.markdown_text(section.title)}", "", tables.markdown_table(section.lines), "")
        yield from (*(f"- {tables.markdown_text(note)}" for note in section.notes), "")


def _html(sections: list[Section]) -> Iterator[str]:
    yield f'<!doctype html><meta charset="utf-8"><title>HateLens report</title><style>{_STYLE}</style>'
    first = True
    for section in sections:
        yield f"<h2>{html.escape(section.title)}</h2>{pd.DataFrame(section.lines).to_html(index=False, border=0)}"
        yield f"<ul>{''.join(f'<li>{html.escape(note)}</li>' for note in section.notes)}</ul>"
        for chart, reading in (draw() for draw in section.charts):
            yield f"{chart_html(chart, with_library=first)}<small>{html.escape(reading)}</small>"
            first = False
