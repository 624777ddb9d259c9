"""Runs a grid of variants of a scene, and gives a table."""

import contextlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from .. import _native
from .._checks import whole
from .._scene import MAX_STEPS, Scene, SceneWarning
from .fingerprint import Fingerprint
from .grid import MAX_SEED, Grid
from .job import Job, Outcome
from .source import SceneLike, source_of
from .store import Header, open_store
from .workers import Workers

# These are imported where they are used, so that workers start quickly.
if TYPE_CHECKING:
    import pandas as pd
    from tqdm import tqdm


def sweep(
    scene: SceneLike,
    parameters: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = 1,
    steps: int | None = None,
    measure: Callable[[Scene], object] | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    address: str | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """Runs every combination of the parameters' values with every seed.

    Args:
        scene: A file, a built-in name, a dict or a `Scene`. Or a function that returns a dict or
            a `Scene`, and takes `seed` and the parameters as keywords.
        parameters: The values of each parameter. Unless `scene` is a function, a parameter is a
            path such as `"world.gravity"`, `"ball.spin"` or `"mines[*].fuse"`.
        seeds: The seeds, or how many, from 0. Unless `scene` is a function, a seed changes what
            emitters fire and nothing else, and seed 0 is the scene as it is.
        steps: How many steps each run takes. By default, the scene's own `steps`.
        measure: Given the scene after those steps, returns a dict of columns, or one `value`.
            By default, the report's counts of things and events.
        store: A file that keeps the rows for good. Without it they are kept until the sweep
            ends, so either way one that is interrupted resumes.
        workers: How many runs go on at once. By default, one for each core.
        address: A Ray cluster to run on, such as `"auto"` or `"head:6379"`.
        progress: Whether to show a progress bar.

    Returns:
        A row for each run, in the grid's order: the parameters, `seed`, the measures, `hash`,
        and `error`, which is missing unless that run failed.
    """
    grid = Grid({} if parameters is None else parameters, seeds)
    steps = None if steps is None else whole("steps", steps, 0, MAX_STEPS)
    workers = None if workers is None else whole("workers", workers, 1, 100_000)
    if address is not None and not isinstance(address, str):
        raise TypeError(f"`address` must be a string, not a {type(address).__name__}")
    if measure is not None:
        _check_measure(measure)
    job = Job(source_of(scene, list(grid.axes), many_seeds=len(grid.seeds) > 1), steps, measure)

    with open_store(store, _header(job)) as kept:
        tasks = dict(grid)
        outcomes = {key: kept.rows[key] for key in tasks if key in kept.rows}
        due = [(key, task) for key, task in tasks.items() if key not in outcomes]
        with (
            _workers(job, workers, address) if due else contextlib.nullcontext() as crew,
            _bar(len(outcomes), len(tasks), shown=progress) as bar,
        ):
            for key, outcome in crew.run(iter(due)) if crew else ():
                kept.add(key, outcome)
                outcomes[key] = outcome
                if outcome.error is not None:
                    bar.set_postfix_str(f"last error: {outcome.error!r:.60}", refresh=False)
                bar.update()

    if errors := [error for key in tasks if (error := outcomes[key].error) is not None]:
        message = f"{len(errors)} of {len(tasks)} runs failed; the first error is {errors[0]}"
        warnings.warn(message, stacklevel=2)
    if notes := [note for key in tasks if (note := outcomes[key].warning) is not None]:
        message = f"{len(notes)} of {len(tasks)} runs gave warnings, such as: {notes[0]}"
        warnings.warn(message, SceneWarning, stacklevel=2)
    return _table(grid, outcomes)


def variant(scene: SceneLike, values: Mapping[str, Any] | None = None, seed: int = 0) -> Scene:
    """Returns the scene that a sweep starts from, for one value of each parameter and one seed.

    Use it to draw the run of a row, or to get the traceback of its error.
    """
    values = {} if values is None else values
    source = source_of(scene, list(values), many_seeds=False)
    return source.build(values, whole("seed", seed, 0, MAX_SEED))


def _check_measure(measure: Callable[[Scene], object]) -> None:
    try:
        inspect.signature(measure).bind(None)
    except TypeError as error:
        raise TypeError(f"`measure` must be a function of the scene alone: {error}") from None
    except ValueError:
        pass  # Some built-in functions do not tell their signature.


def _bar(done: int, total: int, *, shown: bool) -> "tqdm[NoReturn]":
    # It warns in a notebook with no widgets, where a bar of text does as well.
    with warnings.catch_warnings(action="ignore"):
        from tqdm.auto import tqdm

    return tqdm(total=total, initial=done, unit="run", disable=not shown)


def _header(job: Job) -> Header:
    return {
        "scene": Fingerprint(job.source.identity()).digest,
        "steps": job.steps,
        "measure": Fingerprint(job.measure).digest,
        # A function's fingerprint is that of its bytecode.
        "version of Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "build of limpet2d": _native.BUILD,
    }


def _workers(
    job: Job, count: int | None, address: str | None
) -> contextlib.AbstractContextManager[Workers]:
    if address is None:
        from .local import local_workers

        return local_workers(job, count)
    from .cluster import ray_workers

    return ray_workers(job, count, address)


def _table(grid: Grid, outcomes: Mapping[str, Outcome]) -> "pd.DataFrame":
    import pandas as pd

    runs = [(task, outcomes[key]) for key, task in grid]
    table = pd.DataFrame([{**task.values, "seed": task.seed, **it.measures} for task, it in runs])
    table["hash"] = pd.array([outcome.hash for _, outcome in runs], dtype="string")
    table["error"] = pd.array([outcome.error for _, outcome in runs], dtype="string")
    return table
