"""Finding a pretrained model on disk, or downloading it with progress."""

import hashlib
import io
import json
import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

lazy from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..base import HateLensError, Progress, quoted, silent
from ..spread import local_path

TOKENIZING = threading.Lock()  # A tokenizer must not be used by two of the app's threads at once.

_SETTINGS = ["*.json", "*.txt", "*.model", "*.spm", "*.codes"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def local_folder(name: str, revision: str | None = None) -> Path | None:
    """The folder that holds the model, if it needs no download."""
    folder = _stored(name, revision, "config.json")
    return folder if folder and (local_path(name).is_dir() or _has_all_weights(folder)) else None


def _has_all_weights(folder: Path) -> bool:
    """A download may have been cut short between two files such as model-00001-of-00003."""
    for files in filter(None, (list(folder.glob(pattern)) for pattern in _WEIGHTS)):
        return len(files) >= int(files[0].stem.partition("-of-")[2] or 1)
    return False


def model_folder(name: str, progress: Progress = silent, revision: str | None = None) -> Path:
    """The folder of a model given by its Hugging Face name or its path, downloaded if need be."""
    folder = local_folder(name, revision) or _download(name, revision, progress)
    if not (folder / "config.json").is_file():
        raise HateLensError(f"The folder {quoted([name])} holds no transformers model: it has no config.json.")
    return folder


def tokenizer_file(name: str, progress: Progress = silent) -> Path:
    """A model's `tokenizer.json`, without its weights."""
    folder = _stored(name, None, "tokenizer.json") or _download(name, None, progress, weights=False)
    if not (folder / "tokenizer.json").is_file():
        raise HateLensError(f"The model {quoted([name])} has no tokenizer.json.")
    return folder / "tokenizer.json"


def whole_words(folder: Path) -> list[str]:
    """The entries of a model's vocabulary that start a word. Most vocabularies list the commonest first."""
    file = folder / "tokenizer.json"
    vocabulary = json.loads(file.read_text(encoding="utf-8"))["model"]["vocab"] if file.is_file() else []
    return (
        list(vocabulary) if isinstance(vocabulary, dict) else [piece[1:] for piece, _ in vocabulary if piece[0] == "▁"]
    )


def model_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in (*_SETTINGS, *_WEIGHTS) for file in folder.glob(pattern))


def fingerprint(folder: Path) -> str:
    """Changes when the model does, but not when it is copied: the hub's commit, or a digest of a folder's files."""
    if folder.parent.name == "snapshots":
        return folder.name
    digest = hashlib.sha256()
    for file in model_files(folder):
        digest.update(_file_digest(file, file.stat().st_mtime_ns))
    return digest.hexdigest()[:40]


@cache
def _file_digest(file: Path, modified: int) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def load(
    folder: Path, kind: str, to_train: dict[str, float] | None = None
) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    """The tokenizer, and the model on the best device in the fastest safe precision. `kind` names an Auto class.

    A model `to_train` has full precision, and those of the given settings that its kind knows.
    """
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device, dtype = hardware()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        config.update({name: value for name, value in (to_train or {}).items() if hasattr(config, name)})
        model = getattr(transformers, kind).from_pretrained(
            folder, config=config, dtype="float32" if to_train else dtype, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise HateLensError(f"The model in {folder} could not be loaded: {str(error).splitlines()[0]}") from error
    return tokenizer, model.to(device).eval()


def hardware() -> tuple[str, str]:
    """The device and the precision. Emulated bf16 is slower than fp32, so it is used only where it is native."""
    import torch

    if torch.cuda.is_available():
        return "cuda", "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if torch.backends.mps.is_available():
        return "mps", "float32"
    cpu = torch.cpu.get_capabilities()
    return "cpu", "bfloat16" if cpu.get("avx512_bf16") or cpu.get("amx_bf16") else "float32"


def _stored(name: str, revision: str | None, file: str) -> Path | None:
    if local_path(name).is_dir():
        return local_path(name)
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, file, revision=revision)
    except ValueError:
        return None
    return Path(found).parent if isinstance(found, str) else None


def _download(name: str, revision: str | None, progress: Progress, *, weights: bool = True) -> Path:
    from huggingface_hub import HfApi, snapshot_download
    from tqdm.auto import tqdm

    step = f"Downloading {name}"

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            kwargs.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **kwargs)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total:
                progress(step, self.n / self.total)

    progress(step, 0)
    try:
        has_safetensors = any(
            Path(file).match(_WEIGHTS[0]) for file in HfApi().list_repo_files(name, revision=revision)
        )
        # Weights come last, so a folder that has them is whole.
        for patterns in (_SETTINGS, [_WEIGHTS[0 if has_safetensors else 1]])[: 1 + weights]:
            folder = snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*", tqdm_class=Bar
            )
    except Exception as error:  # The hub's client raises errors of its own, of httpx and of the OS.
        raise HateLensError(
            f"The model {quoted([name])} could not be downloaded ({type(error).__name__}): check the name and your "
            "connection to huggingface.co, or copy the model to this machine and give its folder instead."
        ) from error
    return Path(str(folder))
