"""Checks on arguments, with messages that name the argument and what was received."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

NO_LIMIT = 1e30  # stands for no limit, and leaves room to square a number or hold it in a float32


def check_int(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low} to {high}; got {value!r}")
    return int(value)


def check_float(name: str, value: object, low: float, high: float = NO_LIMIT) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    if not low <= (value if isinstance(value, int) else float(value)) <= high:
        raise ValueError(f"{name} must be a finite number from {low} to {high}; got {value!r}")
    return float(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")
    return value


def check_bool(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def check_floats(name: str, value: ArrayLike, low: float, high: float = NO_LIMIT) -> list[float]:
    """One number, or a sequence of one or more."""
    values = np.atleast_1d(value)
    if values.dtype.kind not in "uif":
        raise TypeError(f"{name} must be numbers; got {value!r}")
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"{name} must be a sequence of one or more numbers; got {value!r}")
    return [check_float(name, one, low, high) for one in values.tolist()]
