"""Workers on this machine."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future

import cloudpickle
import loky
import psutil

from .job import Job, Outcome, Task, work
from .workers import Workers

_job = b""


class LocalWorkers(Workers):
    """Each is a pool of one process, so that a death is blamed on the task that it had."""

    lost = (BrokenExecutor,)

    def __init__(self, job: Job, count: int | None) -> None:
        self._job: bytes = cloudpickle.dumps(job)
        self._count: int = count or loky.cpu_count()
        self._all: set[loky.ProcessPoolExecutor] = set()
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._busy: dict[Future[Outcome], loky.ProcessPoolExecutor] = {}

    def room(self) -> int:
        return self._count

    def submit(self, task: Task) -> Future[Outcome]:
        pool = self._idle.pop() if self._idle else self._start()
        try:
            future: Future[Outcome] = pool.submit(_work, cloudpickle.dumps(task))
        except BrokenExecutor as error:  # It died while it was idle.
            future = Future()
            future.set_exception(error)
        self._busy[future] = pool
        return future

    def release(self, future: Future[Outcome]) -> None:
        pool = self._busy.pop(future)
        if future.exception() is None:
            self._idle.append(pool)
        else:
            pool.shutdown(kill_workers=True)
            self._all.remove(pool)

    def close(self) -> None:
        """Ends every process, and waits until it has gone."""
        for pool in self._all:
            pool.shutdown(kill_workers=True)

    def _start(self) -> loky.ProcessPoolExecutor:
        pool = loky.ProcessPoolExecutor(1, initializer=_begin, initargs=(self._job, os.getpid()))
        self._all.add(pool)
        return pool


@contextlib.contextmanager
def local_workers(job: Job, count: int | None) -> Iterator[Workers]:
    """Gives `count` workers, or one for each core, and ends them afterwards."""
    with contextlib.closing(LocalWorkers(job, count)) as workers:
        yield workers


def _begin(job: bytes, parent: int) -> None:
    global _job
    _job = job
    # A terminal sends Ctrl-C to workers too, but it is the sweep that decides.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """Ends this worker if the sweep is killed outright."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _work(task: bytes) -> Outcome:
    try:
        return work(_job, task)
    finally:
        # Workers are ended without warning, which would lose what `measure` has printed.
        print(end="", flush=True)
