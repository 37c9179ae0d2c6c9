"""A saved model as one folder with its model card, on its way out of a workspace and into another."""

import json
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, replace
from pathlib import Path

from ..base import HateLensError, Progress, counted, silent
from ..corpora.catalogue import catalogue
from ..corpora.writing import check_output, replacing
from ..models import hub
from ..models.saved import BUNDLED_ENCODER, read_model, write_model
from ..registry import (
    DEFAULT_ENCODER,
    FAST_ENCODER,
    INSTRUCTED_ENCODER,
    LARGE_ENCODER,
    MASKED_MODEL,
    MODELS,
    MULTILINGUAL_BERT,
)
from ..specs import ExportModelSpec, ImportModelSpec, TrainSpec
from ..store.corpora import Corpus, find_corpus, parent_corpus
from ..store.database import Store
from ..store.runs import Run, Summary, get_run, require_free_run_name, save_run, summary_from
from ..text.languages import language_name
from .tables import markdown_table, markdown_text, score_lines

_ENCODER_LICENCES = dict.fromkeys((MASKED_MODEL, LARGE_ENCODER, INSTRUCTED_ENCODER), "MIT") | dict.fromkeys(
    (DEFAULT_ENCODER, FAST_ENCODER, MULTILINGUAL_BERT), "Apache 2.0"
)
_HOLDS = {
    "text": "It holds no training text. It may hold hashes of the training words, against which a word can be checked.",
    "means": "It holds no training text as such. It holds a vector of each training text and hashes of their words and "
    "n-grams, from which parts of the texts can be guessed; share it as you would the corpus.",
    "tokens": "It holds no training text, only weights that were learnt from it.",
    "word vectors": "It holds no whole training text, but it lists words that occur in them.",
}
_USE = """```python
from hatelens.core import load_model
model = load_model("path/to/this/folder")
print(model.predict("A text"))
```"""
_MOST_BYTES = 20 * 1024**3


def describe(folder: Path, spec: TrainSpec, summary: Summary) -> None:
    stored = asdict(summary)
    (folder / "run.json").write_text(json.dumps({"spec": spec.model_dump(), "summary": stored}), encoding="utf-8")
    (folder / "README.md").write_text(model_card(spec, summary), encoding="utf-8")


def holds(spec: TrainSpec) -> str:
    return _HOLDS[MODELS[spec.model].reads]


def model_card(spec: TrainSpec, summary: Summary) -> str:
    return "\n\n".join(_card(spec, summary)) + "\n"


def corpus_terms(store: Store, corpora: Iterable[Corpus]) -> dict[str, str]:
    """The catalogue's licence and citation for each of these corpora, or for those that it was made from."""
    terms = {}
    for corpus in (parent_corpus(store, corpus) for corpus in corpora):
        for origin in corpus.origins:
            given = origin.get("import", {})
            if entry := catalogue().get(given.get("preset") or given.get("name")):
                terms[corpus.name] = f"{entry.title}. Licence: {entry.licence} Cite: {entry.citation}"
            sources = (find_corpus(store, name) for name in origin.get("derive", {}).get("sources", ()))
            terms |= corpus_terms(store, [source for source in sources if source and source.id < corpus.id])
    return terms


def export_model(store: Store, spec: ExportModelSpec, progress: Progress = silent) -> str:
    """An encoder that is a folder on this machine goes along. One with a Hugging Face name is fetched on first use."""
    run, out = get_run(store, spec.run), Path(spec.out).expanduser()
    check_output(out, (out.suffix.lower(),))
    if out.suffix.lower() != ".zip" and out.exists():
        raise HateLensError(f"{out} exists already; name a new folder, or a .zip file.")
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as draft:
        _copy(run.model_folder, folder := Path(draft) / "model", with_encoder=True)
        describe(folder, run.spec, Summary(**{field.name: getattr(run, field.name) for field in fields(Summary)}))
        if out.suffix.lower() != ".zip":
            folder.rename(out)
        else:
            with replacing(out) as packed, zipfile.ZipFile(packed, "w") as archive:
                for file in sorted(folder.rglob("*")):
                    archive.write(file, file.relative_to(folder))
    return str(out)


def import_model(store: Store, spec: ImportModelSpec, progress: Progress = silent) -> Run:
    """As a run with its scores, and without its rows."""
    require_free_run_name(store, spec.name)
    source, folder = Path(spec.model_folder).expanduser(), store.models_folder / uuid.uuid4().hex
    with tempfile.TemporaryDirectory(dir=store.folder, prefix=".") as unpacked:
        try:
            if source.is_file():
                with zipfile.ZipFile(source) as archive:
                    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                        raise HateLensError(f"{source.name} unpacks to more than any model takes.")
                    archive.extractall(unpacked)
                source = next(Path(unpacked).rglob("run.json"), Path(unpacked) / "run.json").parent
            stored = json.loads((source / "run.json").read_bytes())
            own, summary = TrainSpec(**stored["spec"] | {"name": spec.name}), summary_from(stored["summary"])
        except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            raise HateLensError(
                f"{Path(spec.model_folder).name} is not a whole model that HateLens exported."
            ) from error
        summary = replace(summary, imported=True)
        try:
            _copy(source, folder, with_encoder=False)
            describe(folder, own, summary)
            save_run(store, own, summary, folder, {}, None, {})
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return get_run(store, spec.name)


def _copy(source: Path, folder: Path, *, with_encoder: bool) -> None:
    recipe, state = read_model(source)
    write_model(folder, recipe, state)
    encoder = source / BUNDLED_ENCODER
    if with_encoder and recipe.encoder and not encoder.is_dir():
        encoder = Path(recipe.encoder)
    if encoder.is_dir() and encoder.parent.name != "snapshots":
        (folder / BUNDLED_ENCODER).mkdir()
        for file in hub.model_files(encoder):
            shutil.copyfile(file, folder / BUNDLED_ENCODER / file.name)


def _card(spec: TrainSpec, summary: Summary) -> Iterator[str]:
    kind, languages = MODELS[spec.model], ", ".join(map(language_name, summary.languages))
    yield f"# {markdown_text(spec.name)}"
    yield f"A HateLens model ({kind.title}) that labels a text as {markdown_text(' or '.join(summary.labels))}."
    yield _USE
    yield "## Data"
    shots = f", and shots from {markdown_text(', '.join(spec.test))}" if spec.few_shot else ""
    rows = f"{counted(summary.train_rows, 'row')} of {markdown_text(', '.join(spec.train))}"
    yield f"{rows}, in {languages}{shots}. {holds(spec)}"
    yield "## Scores"
    yield (
        "In points, with the SD over seeds and a 95% interval. This model is the first seed's."
        if summary.evaluations
        else "None."
    )
    for evaluation in summary.evaluations:
        rows = counted(evaluation.rows, f"{spec.test_split} row")
        yield f"{markdown_text(evaluation.corpus)}, {evaluation.setting}, {rows}:"
        yield markdown_table(score_lines(summary, evaluation))
    yield "## Limits"
    yield (
        "It learnt its corpora's idea of hate, with their quirks. It may mistake counter-speech, quotation, reclaimed "
        "slurs or the name of a group for hate, and errs more in other languages and on other topics. Use it to order "
        "a person's reading, not to judge people."
    )
    yield from map(markdown_text, summary.notes)
    yield "## Licences"
    yield from (f"- {markdown_text(name)}: {terms}" for name, terms in summary.terms.items())
    yield "- Any other training corpus keeps its own terms, which may bind this model too."
    more = [name for name in spec.more_encoders.values() if name in summary.versions]
    for name in [spec.encoder_name, *more] if kind.uses_encoder else ():
        licence = _ENCODER_LICENCES.get(name, "see its own model card")
        yield f"- The encoder, {markdown_text(Path(name).name)}: {licence}."
