"""What several test modules need."""

import os
import shutil
import socket
import string
import subprocess
import sys
import threading
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.base import ASSETS, ROOT
from core.specs import ImportSpec

DATA = ROOT.parent / "shared" / "data"
HOSTILE = "# pay $5 or $10, f**k th**s <b>x</b> ![](http://127.0.0.1:9/a.png)"
STRICT = bool(os.environ.get("HATELENS_NO_SKIPS"))


def save_tiny_model(folder):
    """A masked language model with random weights, which stands in for the encoder and for XLM-R."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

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


def needs(found, reason):
    """Skips where something is missing, except under .ci/run, where the test then fails."""
    return pytest.mark.skipif(not found and not STRICT, reason=reason)


CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_data = needs(DATA.is_dir(), "the real corpora are not in ../shared/data")
needs_apertium = needs(shutil.which("apertium"), "Apertium is not installed")
needs_browser = needs(CHROMIUM, "Chromium is not on PATH")


def add(workspace, content, name="c", file="table.csv", language="en", **settings):
    """Import a file with this content."""
    path = workspace.folder.parent / file
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return workspace.import_corpus(ImportSpec(source=path, name=name, language=language, **settings))


def planted(rows, start=0):
    """A CSV in which one word gives the label away."""
    lines = (
        f"{'grumble' if i % 2 else 'sunshine'} note {i} w{i % 7},{'hate' if i % 2 else 'not_hate'}"
        for i in range(start, start + rows)
    )
    return "\n".join(["text,label", *lines])


def nltk_wordnet():
    """NLTK's own reader, as a reference."""
    from nltk.corpus.reader import CorpusReader, WordNetCorpusReader
    from nltk.corpus.util import LazyCorpusLoader

    languages = LazyCorpusLoader("omw-1.4", CorpusReader, r".*/wn-data-.*\.tab", encoding="utf8")
    return WordNetCorpusReader(LazyCorpusLoader("wordnet", CorpusReader, r".*").root, languages)


def dump(workspace):
    return list(workspace.store.connection.iterdump())


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def stand_in_server(respond):
    """A server on loopback. `respond(request)` gives the status, the body and perhaps headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *headers = respond(self)
            with suppress(OSError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | dict(*headers)).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_POST = do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(address):
    with suppress(OSError), urllib.request.urlopen(address):
        return True
    return False


def team_file(folder, app, provider):
    (path := folder / "team.toml").write_text(f"""
        researchers = ["researcher@example.org"]
        annotators = ["annotator@example.org"]
        allow = ["lab/allowed"]
        [auth]
        redirect_uri = "{app}/oauth2callback"
        cookie_secret = "{"for the tests only " * 3}"
        client_id = "hatelens"
        client_secret = "for the tests only"
        server_metadata_url = "{provider}/.well-known/openid-configuration"
    """)
    return path


@contextmanager
def dask_cluster(folder):
    """A scheduler and two worker processes on loopback. Gives a client, the workers' folders and their processes."""
    from distributed import Client

    address, folders = f"tcp://127.0.0.1:{free_port()}", [folder / name for name in "ab"]
    lines = [["scheduler", "--port", address.rpartition(":")[2]]]
    lines += [["worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", own] for own in folders]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    settings = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *line, *local], cwd=folder, env=settings, stderr=subprocess.DEVNULL
        )
        for line in lines
    ]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, 90)
            yield client, folders, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@contextmanager
def running_app(folder, command=(sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")), port=None):
    """The app on a free port. Gives its address and its process."""
    port = port or free_port()
    settings = {
        "HATELENS_WORKSPACE": str(folder),
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    address = f"http://127.0.0.1:{port}"

    def ready():
        assert server.poll() is None, "the app stopped"
        return answers(f"{address}/_stcore/health")

    with subprocess.Popen(command, env=os.environ | settings, cwd=folder.parent, stdout=subprocess.DEVNULL) as server:
        try:
            until(ready)
            yield address, server
        finally:
            server.kill()
