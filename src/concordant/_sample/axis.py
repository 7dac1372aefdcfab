"""Between the user's kind of number and the core's."""

import math
from typing import NamedTuple

import numpy as np

from .._input import on_one_axis, show_time, sortable
from .._input.numbers import exceeds_floats
from .._input.times import rounded_to
from .._types import Array

_INT64 = np.iinfo(np.int64)
_FLOAT64 = np.dtype(np.float64)


class Axis(NamedTuple):
    """The core takes floats or signed integers, and gives them back 64 bits wide."""

    dtype: "np.dtype[np.generic]"
    levels: Array | None = None
    """Integers that int64 does not hold go to the core as their places among these."""

    @classmethod
    def shared_by(cls, *columns: Array) -> tuple["Axis", list[Array]]:
        """For ordered columns of one type: their axis, and the columns as the core takes them."""
        dtype = columns[0].dtype
        if dtype.kind not in "uO":
            return cls(dtype), [sortable(column, "time") for column in columns]
        if dtype.kind == "u" and all(each.max(initial=0) <= _INT64.max for each in columns):
            return cls(dtype), [each.view(np.int64) for each in columns]
        levels = np.unique(np.concatenate(columns))
        return cls(dtype, levels), [levels.searchsorted(each).astype(np.int64) for each in columns]

    def restore(self, numbers: Array) -> Array:
        """The core's numbers in the user's type."""
        if self.levels is not None:
            return np.asarray(self.levels[numbers])
        if self.dtype.kind in "mu":
            return np.asarray(numbers.view(self.dtype))
        return numbers.astype(self.dtype, copy=False) if self.dtype.kind == "f" else numbers

    def show(self, number: float) -> str:
        return show_time(self.restore(np.array([number]))[0])

    def locate(self, at: Array, name: str) -> tuple[Array, Array]:
        """For each of these times, the least of the core's numbers that is not before it, and the
        greatest that is not after it. Times compare as `on_one_axis` has it."""
        if self.dtype == at.dtype == _FLOAT64:
            return at, at
        if self.dtype.kind == "f" and at.dtype.kind == "i":
            return _among_floats(at)
        if self.levels is not None:
            levels, points = on_one_axis(self.levels, at, name)
            first, after = levels.searchsorted(points), levels.searchsorted(points, "right")
            return first.astype(np.int64), after.astype(np.int64) - 1
        unit, points = on_one_axis(np.ones(1, self.dtype), at, name)
        if self.dtype.kind == "m":
            ticks, count = unit.view(np.int64)[0], points.view(np.int64)
            return -(-count // ticks), count // ticks
        if self.dtype.kind != "f":
            return _among_integers(at)
        if at.dtype.kind == "f" and at.itemsize < self.dtype.itemsize:
            return _last_to_round_to(at, -1, self.dtype), _last_to_round_to(at, 1, self.dtype)
        return _among_floats(points)


def next_number(numbers: Array, direction: int) -> Array:
    """The neighbours of the core's numbers: above them for 1, and below them for -1."""
    if numbers.dtype.kind == "f":
        return np.asarray(np.nextafter(numbers, direction * np.inf))
    is_at_end = numbers == (_INT64.max if direction > 0 else _INT64.min)
    return np.asarray(numbers + direction * ~is_at_end)


def _among_integers(at: Array) -> tuple[Array, Array]:
    if at.dtype.kind == "i":
        return at.astype(np.int64), at.astype(np.int64)
    if at.dtype.kind == "f" and np.abs(at).max() < np.float64(_INT64.max):
        return np.ceil(at).astype(np.int64), np.floor(at).astype(np.int64)
    in_range = [min(max(each, _INT64.min), _INT64.max) for each in at.tolist()]
    first, last = (
        np.array(list(map(rule, in_range)), np.int64) for rule in (math.ceil, math.floor)
    )
    return first, last


def _among_floats(at: Array) -> tuple[Array, Array]:
    nearest = at.astype(np.float64)
    if not exceeds_floats(at):
        return nearest, nearest
    exact, rounded = at.astype(object), nearest.astype(object)
    first = np.where(rounded < exact, next_number(nearest, 1), nearest)
    return first, np.where(rounded > exact, next_number(nearest, -1), nearest)


def _last_to_round_to(at: Array, direction: int, wide: "np.dtype[np.generic]") -> Array:
    """In this direction from each of these narrow floats, the last wide one that equals it."""
    with np.errstate(over="ignore"):
        neighbour = np.nextafter(at, np.array(direction * np.inf, at.dtype))
    halfway = (at.astype(wide) + neighbour) / 2
    back = np.nextafter(halfway, np.array(-direction * np.inf, wide))
    return np.asarray(np.where(rounded_to(halfway, at.dtype) == at, halfway, back), np.float64)
