import os

import pytest
from hypothesis import HealthCheck, settings

from core import Workspace
from core.registry import DEFAULT_ENCODER
from tests.support import DATA, STRICT, save_tiny_model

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
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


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
