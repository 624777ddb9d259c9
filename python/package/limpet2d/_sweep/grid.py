"""The variants of a sweep: every combination of its parameters' values, with every seed."""

import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._checks import whole
from .fingerprint import Fingerprint
from .job import OWN_COLUMNS, Task

MAX_RUNS = 1_000_000
MAX_SEED = 2**32 - 1


class Grid:
    """Checks a sweep's parameters and seeds, and lists its runs."""

    def __init__(self, parameters: Mapping[str, Iterable[Any]], seeds: int | Iterable[int]) -> None:
        if not isinstance(parameters, Mapping):
            raise TypeError("`parameters` must be a dict that gives each a list of values")
        for name in parameters:
            if not isinstance(name, str) or name in OWN_COLUMNS:
                raise ValueError(f"{name!r} cannot be the name of a parameter")
        self.axes = {name: _axis(f"parameter `{name}`", it) for name, it in parameters.items()}
        if isinstance(seeds, numbers.Real):
            seeds = range(whole("seeds", seeds, 1, MAX_RUNS))
        self.seeds = [whole("a seed", seed, 0, MAX_SEED) for seed in _axis("`seeds`", seeds)]
        size = math.prod(map(len, self.axes.values())) * len(self.seeds)
        if size > MAX_RUNS:
            raise ValueError(f"the grid has {size:,} runs, past the limit of {MAX_RUNS:,}")

    def __iter__(self) -> Iterator[tuple[str, Task]]:
        """Gives each run, with a key that does not depend on the rest of the grid."""
        axes = [
            [(name, value, Fingerprint(value).digest) for value in values]
            for name, values in self.axes.items()
        ]
        for chosen in itertools.product(*axes):
            values = {name: value for name, value, _ in chosen}
            key = Fingerprint(sorted(f"{name} {digest}" for name, _, digest in chosen)).digest
            for seed in self.seeds:
                yield f"{key}/{seed}", Task(values, seed)


def _axis(what: str, values: object) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise TypeError(f"{what} must be a list of values, not a {type(values).__name__}")
    listed = list(itertools.islice(values, MAX_RUNS + 1))
    if not listed:
        raise ValueError(f"{what} has no values")
    if len(listed) > MAX_RUNS:
        raise ValueError(f"{what} has more values than the limit of {MAX_RUNS:,} runs")
    return [value.item() if isinstance(value, np.generic) else value for value in listed]
