"""Checks of arguments."""

import numbers
from typing import Any


def whole(name: str, value: Any, least: int, most: int) -> int:
    """Returns `value` as an int. As in a scene file, 2.0 is the same as 2."""
    if type(value) is int and least <= value <= most:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, not a {type(value).__name__}")
    number: Any = value
    if not least <= number <= most or number != int(number):
        raise ValueError(f"{name} is {value}, but must be a whole number from {least} to {most}")
    return int(number)
