"""Predicted probabilities of the event, or of being free of it."""

from typing import Any, NamedTuple

import numpy as np

from .._types import Array, Floats
from .arrow import is_arrow
from .containers import to_numpy
from .horizon_columns import HorizonColumns, horizon_columns
from .numbers import finite_numbers, first_cell, for_core, ordered, refuse_text
from .rows import Rows
from .times import on_one_axis

# A sum of probabilities can pass 1 by this many units in its last place.
_ROUNDING = 8
_OVERSHOOT = 0.25
_FEW_ROWS = 0.01


class Probabilities(NamedTuple):
    """By row, as they were given: of the event if `sign` is 1, and of survival if it is -1."""

    values: Floats
    sign: int
    given_as: Any

    @classmethod
    def of(cls, rows: Rows, name: str, sign: int) -> "Probabilities":
        given = rows.columns[name]
        if name in rows.categories:
            labels = refuse_text(np.array(rows.categories[name], object), None, name)
            given = labels[given.astype(int)]
        dtype: Any = given.dtype if given.dtype.kind == "f" else np.dtype(float)
        values = for_core(finite_numbers(given, name, rows.kept), np.float64)
        if values.size and (values.min() < 0 or values.max() > 1):
            _refuse_outside(values, _ROUNDING * float(np.finfo(dtype).eps), name, rows)
            values = values.clip(0, 1)
        return cls(values, sign, dtype)

    @property
    def risk(self) -> Floats:
        return self.values if self.sign > 0 else 1 - self.values

    @property
    def score(self) -> Floats:
        """In the order of risk, without the rounding of a subtraction."""
        return self.values if self.sign > 0 else -self.values

    def cuts(self, thresholds: Array) -> Floats:
        """Thresholds of risk on the scale of `score`. A survival of 0.7 is a risk of just 0.3."""
        typed = thresholds if self.sign > 0 else np.round(1 - thresholds, 15)
        _, cuts = on_one_axis(np.zeros(1, self.given_as), typed, "thresholds")
        return np.asarray(self.sign * cuts, float)


def _refuse_outside(values: Floats, slack: float, name: str, rows: Rows) -> None:
    outside = (values < -slack) | (values > 1 + slack)
    if not outside.any():
        return
    advice = "pass each row's predicted probability by the horizon, not a score"
    if values.min() > -_OVERSHOOT and values.max() < 1 + _OVERSHOOT:
        advice = "clip them if the model overshoots, or correct those rows"
    elif values.min() >= 0 and values.max() <= 100 and outside.mean() > _FEW_ROWS:
        advice = f"divide percentages by 100, or {advice}"
    cell = first_cell(values, outside, rows.kept)
    raise ValueError(f"{name} must be probabilities from 0 to 1, but {cell}: {advice}")


def probability_columns(given: Any, name: str, at: Array, for_models: str | None) -> HorizonColumns:
    """A column for each horizon."""
    found = horizon_columns(given, name, at, for_models)
    if len(found.columns) != len(at):
        raise ValueError(
            f"{name} has one column for {len(at):,} horizons, but a probability holds at one "
            "horizon only: pass subjects by horizons"
        )
    return found


class ProbabilityMatrix:
    """A model's probabilities at several horizons: `columns` are read as rows, and then `model`
    gives them. A matrix on which no rule for input has anything to say stays where it is."""

    def __init__(self, given: Any, name: str, at: Array, for_models: str | None = None) -> None:
        self.name = name
        self._clean = given if _is_clean(given, len(at)) else None
        if self._clean is None:
            self.columns, self.notes = probability_columns(given, name, at, for_models)
        else:
            self.columns, self.notes = {name: given[:, 0]}, ()

    def model(self, rows: Rows, sign: int) -> list[Probabilities]:
        if self._clean is None:
            return [Probabilities.of(rows, name, sign) for name in self.columns]
        return [Probabilities(each, sign, each.dtype) for each in rows.keep(self._clean).T]


def _is_clean(given: Any, horizons: int) -> bool:
    if type(given) is not np.ndarray or given.dtype != np.float64 or not given.flags.aligned:
        return False
    # As unsigned integers, floats from 0 to 1 come before all others, NaN and negatives included.
    is_filled = given.shape[1:] == (horizons,) and given.size > 0
    return is_filled and given.view(np.uint64).max() <= np.float64(1).view(np.uint64)


def read_thresholds(given: Any) -> Array:
    listed = given if is_arrow(given) or np.ndim(given) else [given]
    values, missing = to_numpy(listed, "thresholds")
    values = np.array(ordered(refuse_text(values, missing, "thresholds"), "thresholds"))
    if missing is not None or not values.size:
        raise ValueError("thresholds must hold at least one risk, and no missing value")
    if values.dtype.kind != "f":
        values = finite_numbers(values, "thresholds")
    if (outside := (values < 0) | (values >= 1)).any():
        raise ValueError(
            "thresholds must be risks from 0 up to but not including 1, such as 0.2 for 20%, but "
            + first_cell(values, outside)
        )
    return values
