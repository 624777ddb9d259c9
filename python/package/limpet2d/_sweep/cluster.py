"""Workers on a Ray cluster."""

import contextlib
import logging
import pickle
import socket
import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from .. import _native
from .fingerprint import Fingerprint
from .job import Job, Outcome, Task
from .workers import Workers

try:
    import ray
except ImportError as error:
    raise ImportError("a sweep with an `address` needs Ray: install limpet2d[ray]") from error


class RayWorkers(Workers):
    """Each run is a Ray task that takes one core."""

    lost = (ray.exceptions.RayError,)

    def __init__(self, job: Job, count: int | None) -> None:
        self._job, self._count = job, count
        self._pickled = _dumps(job)
        self._shared = ray.put(self._pickled)
        # Ray's own retries never end for a task that runs out of memory.
        self._remote = ray.remote(num_cpus=1, max_retries=0)(_runner())
        self._running: dict[Future[Outcome], Any] = {}
        self._cores, self._counted = 0, -float("inf")

    def room(self) -> int:
        if time.monotonic() > self._counted + 5:
            resources: dict[str, float] = ray.cluster_resources()
            self._cores, self._counted = int(resources.get("CPU", 0)), time.monotonic()
        # Tasks that wait keep cores busy between rows, and tell an autoscaler that more are wanted.
        return self._count or 2 * self._cores + 8

    def submit(self, task: Task) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        try:
            if self._job.source.reads_files(task.values, task.seed):
                # A copy, as a worker would have, so that no variant can affect the next.
                task = pickle.loads(self._pickled).made(pickle.loads(cloudpickle.dumps(task)))
        except Exception as error:
            future.set_result(Outcome.failed(error))
            return future
        reference = self._remote.remote(_native.BUILD, self._shared, _dumps(task))
        reference.future().add_done_callback(lambda done: _settle(future, done))
        self._running[future] = reference
        return future

    def release(self, future: Future[Outcome]) -> None:
        self._running.pop(future, None)

    def close(self) -> None:
        """Stops the runs that have not finished."""
        for reference in self._running.values():
            ray.cancel(reference)


@contextlib.contextmanager
def ray_workers(job: Job, count: int | None, address: str) -> Iterator[Workers]:
    """Gives the workers of the cluster at `address`, and leaves Ray as it was found."""
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            _knock(address)
            ray.init(address, logging_level=logging.ERROR)
            stack.callback(ray.shutdown)
        elif address not in ("auto", joined := ray.get_runtime_context().gcs_address):
            raise ValueError(
                f"Ray is already connected to {joined}, not {address}; "
                'pass address="auto" to use that cluster'
            )
        yield stack.enter_context(contextlib.closing(RayWorkers(job, count)))


def _knock(address: str) -> None:
    """Ray would try an address where nothing listens for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.hostname and parts.port:
        try:
            socket.create_connection((parts.hostname, parts.port), timeout=10).close()
        except OSError as error:
            raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from None


def _dumps(value: object) -> bytes:
    """Pickles a value with the user's own modules in it, since other machines lack those."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [each for each in Fingerprint(value).modules if each.__name__ not in registered]
    pickled: bytes
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        pickled = cloudpickle.dumps(value)
        return pickled
    except (TypeError, pickle.PicklingError):
        pass  # They hold a lock or the like, so the nodes must have them.
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    pickled = cloudpickle.dumps(value)
    return pickled


def _runner() -> Any:
    # Being nested, this is sent whole, so it can speak for a node that lacks the package.
    def limpet2d_run(build: str, job: bytes, task: bytes) -> object:
        try:
            from limpet2d._native import BUILD
            from limpet2d._sweep.job import work
        except ImportError as error:
            return f"a node of the cluster needs limpet2d {build}: {error}"
        if build != BUILD:
            return f"a node of the cluster has limpet2d {BUILD}, not {build}"
        return work(job, task)

    return limpet2d_run


def _settle(future: Future[Outcome], done: Future[Outcome | str]) -> None:
    error = done.exception()
    result = error or done.result()
    if isinstance(result, Outcome):
        future.set_result(result)
    else:
        future.set_exception(RuntimeError(result) if isinstance(result, str) else result)
