import os
import string
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from core import Workspace
from core.base import ASSETS
from core.registry import DEFAULT_ENCODER
from tests.support import DATA, STRICT

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A masked language model with random weights, which stands in for the encoder and for XLM-R."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    sample = " ".join(path.read_text(encoding="utf-8") for path in sorted((ASSETS / "sample").glob("*.tsv"))).lower()
    common = [word for word, _ in Counter(filter(str.isalpha, sample.split())).most_common(1500)]
    letters = sorted({*sample, *string.ascii_lowercase, *string.digits} - set(string.whitespace))
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    terms = dict.fromkeys([*special, "grumble", "sunshine", *common, *letters, *(f"##{one}" for one in letters)])
    BertTokenizer(vocab={term: i for i, term in enumerate(terms)}, strip_accents=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertForMaskedLM(BertConfig(vocab_size=len(terms), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture
def tiny_encoder(tiny_model, monkeypatch):
    monkeypatch.setenv("HATELENS_ENCODER", str(tiny_model))


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch, tmp_path):
    monkeypatch.setenv("HATELENS_WORKSPACE", str(tmp_path / "workspace"))
    for name in ("HATELENS_MIRROR", "HATELENS_ENCODER", "LIBRETRANSLATE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("SCHEDULER", "CACHE_GB", "TEAM", "API_TOKEN"):
        monkeypatch.delenv(f"HATELENS_{name}", raising=False)


@pytest.fixture
def workspace(tiny_encoder):
    opened = Workspace()
    yield opened
    for job in opened.jobs():
        opened.cancel(job.id)


@pytest.fixture(scope="session")
def real_workspace(tmp_path_factory):
    """For the few tests on the real default encoder. They share its cache."""
    from core import HateLensError
    from core.models import hub

    try:
        hub.model_folder(DEFAULT_ENCODER)
    except HateLensError as error:
        if STRICT:
            raise
        pytest.skip(str(error))
    return Workspace(tmp_path_factory.mktemp("real") / "workspace")


@pytest.fixture
def browser():
    from tests.browser.driving import chromium

    with chromium() as started:
        yield started
