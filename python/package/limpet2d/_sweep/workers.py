"""Hands tasks to workers as they come free, and tries a task again if its worker dies."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from .job import Outcome, Task

ATTEMPTS = 3


class Workers(ABC):
    """Processes that do the tasks of one job."""

    lost: tuple[type[BaseException], ...]
    """What a future raises if its worker has died."""

    @abstractmethod
    def room(self) -> int:
        """Returns how many tasks they should have in hand."""

    @abstractmethod
    def submit(self, task: Task) -> Future[Outcome]:
        """Starts a task."""

    @abstractmethod
    def release(self, future: Future[Outcome]) -> None:
        """Forgets a task that is done."""

    def run(self, tasks: Iterator[tuple[str, Task]]) -> Iterator[tuple[str, Outcome]]:
        """Gives each task's key with its outcome, in the order that they finish."""
        running: dict[Future[Outcome], tuple[str, Task, int]] = {}
        while True:
            while len(running) < self.room() and (fresh := next(tasks, None)):
                running[self.submit(fresh[1])] = (*fresh, 1)
            if not running:
                return
            # The timeout lets Windows deliver Ctrl-C, and a cluster that has grown get more.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                key, task, attempt = running.pop(future)
                self.release(future)
                if not isinstance(future.exception(), self.lost):
                    yield key, future.result()
                elif attempt < ATTEMPTS:
                    running[self.submit(task)] = (key, task, attempt + 1)
                else:
                    yield key, Outcome(error=f"its worker died on each of {ATTEMPTS} attempts")
