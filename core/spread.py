"""Running a task on many payloads: in this process, or on the Dask cluster that the workspace names.

Dask only computes. Payloads and results are plain values, the files that a task needs travel with it, and each
worker has a cache of its own. So workers share no disk, and only the coordinator writes the workspace.
"""

import hashlib
import io
import itertools
import tarfile
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any

from .base import HateLensError, Progress, quoted, silent
from .store.settings import load_settings

Task = Callable[[Any, Path, Progress], Any]
"""A function at the top of a module in `core`. It takes a payload, a cache folder and a progress callback."""

CONNECT_SECONDS = 10.0

_copies: ContextVar[dict[str, Path] | None] = ContextVar("copies", default=None)
_one_task = threading.Lock()  # torch has one random generator for all threads, and uses every core itself.


def scheduler(cache_folder: Path) -> str | None:
    """The cluster's address, unless this is one of its workers."""
    return load_settings(cache_folder.parent).scheduler if _copies.get() is None else None


def local_path(name: str | Path) -> Path:
    """Where a file or folder of the coordinator's is on this machine."""
    return (_copies.get() or {}).get(str(name)) or Path(name).expanduser()


def spread(
    task: Task, payloads: Iterable[Any], cache_folder: Path, progress: Progress = silent, files: Sequence[str] = ()
) -> Iterator[Any]:
    """Results in the order of the payloads, of which only a few are taken ahead."""
    if not (address := scheduler(cache_folder)):
        yield from (task(payload, cache_folder, progress) for payload in payloads)
        return
    name = f"{task.__module__.removeprefix(str(__package__))}:{task.__name__}"

    def remotely(*arguments: Any) -> Any:  # Pickled by value, since `core` may be known here under another name.
        return import_module("hatelens.core.spread").work(*arguments)

    with _connect(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        paths = [file for file in dict.fromkeys(files) if Path(file).expanduser().exists()]
        packs = [client.submit(bytes, _pack(Path(file).expanduser()), pure=False) for file in paths]
        waiting, running = iter(payloads), deque[Any]()
        while True:
            workers = len(client.nthreads())
            for payload in itertools.islice(waiting, max(0, 2 * workers + 1 - len(running))):
                running.append(client.submit(remotely, name, [payload], paths, *packs, pure=False))
            if not running:
                return
            if not workers:
                progress("Waiting for a Dask worker", 0)
            error, result = _outcome(running.popleft(), address)
            if error:
                raise HateLensError(error)
            yield result


def work(name: str, wrapped: list[Any], paths: list[str], *packs: bytes) -> tuple[str | None, Any]:
    """On a worker: the user's error if there was one, and the result."""
    from distributed import get_worker

    worker, (module, function) = get_worker(), name.split(":")
    folder, key = Path(worker.local_directory) / "hatelens", worker.get_current_task()

    def watch(step: str, share: float) -> None:
        """Dask does not stop a running task when it is cancelled, or when its coordinator is gone."""
        if key not in worker.state.tasks or worker.state.tasks[key].state == "cancelled":
            raise HateLensError("The work was cancelled.")

    with _one_task:
        before = _copies.set({path: _unpack(pack, folder) for path, pack in zip(paths, packs, strict=True)})
        try:
            watch("", 0)
            return None, getattr(import_module(module, __package__), function)(wrapped[0], folder / "cache", watch)
        except HateLensError as error:
            return str(error), None
        finally:
            _copies.reset(before)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise HateLensError("A scheduler needs Dask; install it with `pip install 'hatelens[dask]'`.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HateLensError(f"No Dask scheduler answers at {quoted([address])}.") from error


def _outcome(future: Any, address: str) -> Any:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker as error:
        raise HateLensError("One task stopped several Dask workers in a row; give them more memory.") from error
    except CancelledError as error:
        raise HateLensError(f"The Dask scheduler at {quoted([address])} went away; start the work again.") from error


def _pack(path: Path) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", dereference=True) as archive:
        archive.add(path, path.name or "files")
    return packed.getvalue()


def _unpack(pack: bytes, folder: Path) -> Path:
    place = folder / hashlib.sha1(pack, usedforsecurity=False).hexdigest()
    if not place.exists():
        with tarfile.open(fileobj=io.BytesIO(pack)) as archive:
            archive.extractall(draft := place.with_suffix(".draft"), filter="data")
        draft.rename(place)
    return next(place.iterdir())
