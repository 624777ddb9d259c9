"""Python values as the JSON that the library reads."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._native import SceneError

# The format nests six deep, so anything past this holds itself.
_MAX_DEPTH = 32
# JSON has no infinity, but this overflows to it in single precision.
_INFINITY = 1e39


def plain(value: Any, depth: int = 0) -> Any:
    """Returns a copy of `value` that is made only of JSON's types."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if depth > _MAX_DEPTH:
        raise ValueError(f"tables and lists nest over {_MAX_DEPTH} deep, or hold themselves")
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise TypeError(f"a key must be a string, not {key!r}")
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, depth + 1) for item in value]
    simpler = _simpler(value)
    return plain(simpler, depth + 1)


def encode(value: Any) -> str:
    """Returns the JSON text of a table or a list of them."""
    try:
        return json.dumps(value, allow_nan=False, default=_simpler, separators=(",", ":"))
    except ValueError:
        return json.dumps(_finite(plain(value), ""), separators=(",", ":"))


def _simpler(value: Any) -> Any:
    """One step towards JSON's types."""
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is not a number, a string, a list or a dict")


def _finite(value: Any, place: str) -> Any:
    if isinstance(value, dict):
        dot = "." if place else ""
        return {key: _finite(item, f"{place}{dot}{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item, f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, float) and math.isnan(value):
        raise SceneError(f"{place}: is NaN, but must be a number")
    if isinstance(value, float) and math.isinf(value):
        return math.copysign(_INFINITY, value)
    return value
