"""Offline translation through transformers: OPUS-MT, M2M100, NLLB and T5 models."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...base import HateLensError, Progress
from ...models import hub
from ...models.batches import batches_by_length
from ...specs import TranslatorSpec
from ...text.languages import language_name

_PIVOTS = ["ar", "de", "en", "es", "fr", "id", "it", "nl", "ru", "zh"]
_OPUS_NAMES = {("en", "pt"): "en-ROMANCE", ("pt", "en"): "ROMANCE-en"}
_MAX_TOKENS = 400
_TOKENS_PER_BATCH = 800

_one_at_a_time = threading.Lock()


class Neural:
    def __init__(self, spec: TranslatorSpec, progress: Progress) -> None:
        self._model, self._progress = spec.translation_model, progress

    def pivots(self, language: str) -> list[str]:
        """OPUS-MT has one model for each direction, and for most languages only to and from English."""
        return [pivot for pivot in _PIVOTS if pivot != language] if self._model or language == "en" else ["en"]

    def scope(self, source: str, target: str) -> str:
        return f"{hub.fingerprint(self._folder(source, target))} {source} {target}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str | None]]:
        import torch

        folder = self._folder(source, target)
        with _one_at_a_time:
            tokenizer, network = _load(folder)
            prefix, options = _direction(tokenizer, network, source, target)
            tokens = tokenizer([prefix + text for text in texts])["input_ids"]
        start = 1 + ("forced_bos_token_id" in options)  # M2M100's tokenizer would leave its language token in.
        for batch in batches_by_length([len(ids) for ids in tokens], _TOKENS_PER_BATCH):
            results: dict[str, str | None] = {texts[i]: None for i in batch}
            if fitting := [i for i in batch if len(tokens[i]) <= _MAX_TOKENS]:
                with _one_at_a_time, torch.inference_mode():
                    inputs = tokenizer.pad({"input_ids": [tokens[i] for i in fitting]}, return_tensors="pt").to(
                        network.device
                    )
                    most = min(2 * len(tokens[fitting[0]]) + 16, _MAX_TOKENS)
                    outputs = network.generate(
                        **inputs, **options, max_new_tokens=most, num_beams=1, do_sample=False, forced_eos_token_id=None
                    )
                    for i, ids in zip(fitting, outputs.tolist(), strict=True):
                        if tokenizer.eos_token_id in ids[1:]:  # Otherwise it ran on, and is not a translation.
                            results[texts[i]] = tokenizer.decode(ids[start:], skip_special_tokens=True)
            yield results

    def _folder(self, source: str, target: str) -> Path:
        name = self._model or f"Helsinki-NLP/opus-mt-{_OPUS_NAMES.get((source, target), f'{source}-{target}')}"
        try:
            return hub.model_folder(name, self._progress)
        except HateLensError as error:
            raise HateLensError(f"{str(error).rstrip('.')}, or choose another translator, such as apertium.") from error


def _direction(tokenizer: Any, network: Any, source: str, target: str) -> tuple[str, dict[str, int]]:
    """How each family of models is told the languages: a prefix for the text, or options for `generate`."""
    if network.config.model_type == "m2m_100":
        tokenizer.src_lang = _language_token(tokenizer, source).strip("_")
        return "", {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(_language_token(tokenizer, target))}
    if network.config.model_type == "marian":
        return f">>{target}<< " if f">>{target}<<" in tokenizer.get_vocab() else "", {}
    return f"translate {language_name(source)} to {language_name(target)}: ", {}


def _language_token(tokenizer: Any, language: str) -> str:
    """`__es__` for M2M100, `spa_Latn` for NLLB."""
    import langcodes

    full = langcodes.Language.get(language).maximize()
    for token in (f"__{language}__", f"{'arb' if language == 'ar' else full.to_alpha3()}_{full.script}"):
        if tokenizer.convert_tokens_to_ids(token) != tokenizer.unk_token_id:
            return token
    raise HateLensError(f"This translation model does not know {language_name(language)}.")


@lru_cache(maxsize=2)
def _load(folder: Path) -> tuple[Any, Any]:
    return hub.load(folder, "AutoModelForSeq2SeqLM")
