"""One run of a sweep, as a worker does it."""

import pickle
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from .. import _json
from .._scene import Scene, SceneWarning
from .fingerprint import file_digest
from .source import Source

OWN_COLUMNS = ("seed", "hash", "error")


@dataclass(frozen=True)
class Outcome:
    """What a run gave: its measures and hash, or its error."""

    measures: dict[str, Any] = field(default_factory=dict)
    hash: str | None = None
    files: dict[str, str | None] = field(default_factory=dict)
    """The digest of each file that its scene read."""
    error: str | None = None
    warning: str | None = None
    """Its last, since the first may be the loader's, which every run has."""

    @staticmethod
    def failed(error: BaseException) -> "Outcome":
        """Returns the outcome of a run that raised `error`."""
        return Outcome(error=f"{type(error).__name__}: {error}")


@dataclass(frozen=True)
class Task:
    """One variant to run."""

    values: Mapping[str, Any]
    seed: int
    scene: Scene | None = None
    """The variant ready made, for a worker that cannot read its files."""
    files: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """What all the runs of a sweep share."""

    source: Source
    steps: int | None
    measure: Callable[[Scene], object] | None

    def made(self, task: Task) -> Task:
        """Returns `task` with its variant made, and ready to be sent."""
        scene = self.source.build(task.values, task.seed)
        return Task(task.values, task.seed, scene, _files(scene))

    def run(self, task: Task) -> Outcome:
        """Makes a variant, steps it and measures it."""
        scene = task.scene or self.source.build(task.values, task.seed)
        files = task.files or _files(scene)
        # Runs are spread over the cores, which is quicker than sharing out each one.
        scene.threads = 1
        scene.step(scene.planned_steps if self.steps is None else self.steps)
        measures = _json.plain(_columns((self.measure or _tallies)(scene)))
        for name in measures:
            if name in OWN_COLUMNS or name in task.values:
                raise ValueError(f"`measure` returned `{name}`, which is already a column")
        return Outcome(measures, scene.hash(), files)


def work(job: bytes, task: bytes) -> Outcome:
    """Does a task of a job. Both are unpickled afresh, so that no run can affect the next."""
    try:
        with warnings.catch_warnings(record=True) as given:
            warnings.simplefilter("always", SceneWarning)
            outcome: Outcome = pickle.loads(job).run(pickle.loads(task))
        return replace(outcome, warning=str(given[-1].message) if given else None)
    except (Exception, SystemExit) as error:
        return Outcome.failed(error)


def _columns(result: Any) -> object:
    if result is None:
        raise TypeError("`measure` returned None; it must return a value, or a dict of them")
    if is_dataclass(result):
        return {each.name: getattr(result, each.name) for each in fields(result)}
    if hasattr(result, "_asdict"):
        return result._asdict()
    # A pandas Series has items, but is no Mapping.
    return dict(result.items()) if hasattr(result, "items") else {"value": result}


def _files(scene: Scene) -> dict[str, str | None]:
    return {str(file): file_digest(file) for file in scene.files}


def _tallies(scene: Scene) -> dict[str, int]:
    report = scene.report()
    return {**report["counts"], **report["events"]}
