"""Checks on arguments, with messages that name the argument and what was received."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

HUGE = 1e30  # stands for no limit, and leaves room to square a number or hold it in a float32


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}; got {value!r}")
    return int(value)


def real_number(name: str, value: object, least: float, most: float = HUGE) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    if not least <= (value if isinstance(value, int) else float(value)) <= most:
        raise ValueError(f"{name} must be a finite number from {least} to {most}; got {value!r}")
    return float(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")
    return value


def truth_value(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def number_list(name: str, value: ArrayLike, least: float, most: float = HUGE) -> list[float]:
    """One number, or a sequence of one or more."""
    values = np.atleast_1d(value)
    if values.dtype.kind not in "uif":
        raise TypeError(f"{name} must be numbers; got {value!r}")
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"{name} must be a sequence of one or more numbers; got {value!r}")
    return [real_number(name, one, least, most) for one in values.tolist()]
