"""Arrays of any type and layout, to and from the plain ones that the library takes."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _json
from ._checks import whole

Table = dict[str, NDArray[Any]]
"""Flat columns of one length, which `pandas.DataFrame` takes."""

MAX_ID = 2**63 - 1
# The keys of the scene format that name a thing.
_NAMING_KEYS = frozenset({"a", "b", "owner", "body"})


def numbers(name: str, values: ArrayLike, dtype: type[np.floating] = np.float32) -> NDArray[Any]:
    """Returns `values` as floats. Text, complex numbers and masked items are refused."""
    if np.ma.is_masked(values):  # type: ignore[no-untyped-call, unused-ignore]
        raise ValueError(f"{name}: has masked items")
    try:
        array = np.asarray(values)
        # A column of points from pandas holds objects.
        array = np.array(array.tolist()) if array.dtype == object else array
    except ValueError:
        raise ValueError(f"{name}: has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name}: must be numbers, not {array.dtype.name}")
    # What overflows is refused later, as not finite.
    with np.errstate(over="ignore"):
        return array.astype(dtype, copy=False)


def points(name: str, values: ArrayLike) -> NDArray[np.float32]:
    """Returns one point or many, with the shape (n, 2)."""
    array = numbers(name, values)
    if array.shape not in ((0,), (2,), (*array.shape[:1], 2)):
        raise ValueError(f"{name}: has the shape {array.shape}, but needs (2,) or (n, 2)")
    return array.reshape(-1, 2)


def point(name: str, value: ArrayLike) -> tuple[float, float]:
    """Returns one point."""
    array = numbers(name, value)
    if array.shape != (2,) or not np.isfinite(array).all():
        raise ValueError(f"{name}: must be two finite numbers")
    return float(array[0]), float(array[1])


def rows(name: str, values: ArrayLike, count: int, width: int) -> bytes:
    """Returns `count` rows of `width` floats, from as many, from one row or from one number."""
    array, row = numbers(name, values), (width,) if width > 1 else ()
    if count == array.size == 0:
        return b""
    if array.shape not in ((), row, (count, *row)):
        one = f"{row} for all" if row else "one number for all"
        raise ValueError(
            f"{name}: has the shape {array.shape}, but needs {(count, *row)}, or {one}"
        )
    return np.broadcast_to(array, (count, *row)).tobytes()


def ids(things: Any, id_of: Callable[[str], int]) -> NDArray[np.int64]:
    """Returns the ids of ids and names: with no axis for one, and with one axis for many."""

    def one(thing: object) -> int:
        return id_of(thing) if isinstance(thing, str) else whole("an id", thing, 0, MAX_ID)

    if hasattr(things, "__array__"):
        things = np.asarray(things)
        if things.ndim > 1:
            raise ValueError(f"ids have the shape {things.shape}, but need (n,)")
        if things.dtype.kind in "iu" and (things.size == 0 or 0 <= things.min() <= MAX_ID):
            whole_numbers: NDArray[np.int64] = things.astype(np.int64, copy=False)
            return whole_numbers
        if things.dtype.kind == "f" and things.dtype.itemsize < 8 and things.size:
            raise TypeError(f"ids do not fit in {things.dtype.name}; keep them as int64")
        things = things.tolist()
    if isinstance(things, str | bytes) or not isinstance(things, Iterable):
        return np.array(one(things), np.int64)
    return np.fromiter(map(one, things), np.int64)


def column(place: str, values: Any, id_of: Callable[[str], int]) -> tuple[int, str, bytes]:
    """Returns the length, the form and the bytes of the values of one key of many tables."""
    array: NDArray[Any]
    if not isinstance(place, str):
        raise TypeError(f"the key of a column must be a string, not {place!r}")
    if place.rpartition(".")[2] in _NAMING_KEYS and "capsule" not in place:
        form, array = "ids", ids(values, id_of)
    elif _are_words_or_flags(values):
        return len(values), "values", _json.encode(values).encode()
    else:
        array = numbers(place, values, np.float64)
        form = "points" if array.ndim == 2 else "numbers"
    if array.ndim == 0 or array.shape[1:] not in ((), (2,)):
        raise ValueError(
            f"{place}: has the shape {array.shape}, but needs (n,) or (n, 2); "
            "what all rows share goes in the table"
        )
    return len(array), form, array.tobytes()


def _are_words_or_flags(values: Any) -> bool:
    if (
        isinstance(values, str)
        or not isinstance(values, Collection)
        or getattr(values, "ndim", 1) != 1
    ):
        return False
    return isinstance(next(iter(values), None), str | bool | np.bool_)


def table(columns: list[tuple[str, str, bytearray | list[str]]]) -> Table:
    """Returns the arrays of the library's columns."""
    return {
        key: np.array(data, str) if isinstance(data, list) else np.frombuffer(data, dtype)
        for key, dtype, data in columns
    }
