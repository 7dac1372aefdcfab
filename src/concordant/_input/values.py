"""Checks on arguments that are single values."""

import math
import numbers
from collections.abc import Collection

from .libraries import library_of


def choice(value: object, name: str, allowed: Collection[str]) -> None:
    if not (isinstance(value, str) and value in allowed):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}")


def real_number(value: object, name: str, *, above: float | None = None) -> float:
    value = library_of(value).plain(value, name)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    if not math.isfinite(value) or (above is not None and float(value) <= above):
        bound = "" if above is None else f" and above {above:g}"
        raise ValueError(f"{name} must be finite{bound}; got {value!r}")
    return float(value)


def whole_number(value: object, name: str, least: int = 1) -> int:
    """Floats such as 1e6 count as whole numbers."""
    value = library_of(value).plain(value, name)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number; got {value!r}")
    if not float(value).is_integer() or float(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}")
    return int(float(value))
