"""Predicted probabilities of the event, or of being free of it."""

import numpy as np

from .._types import Array, Columns, Floats, Value
from .containers import one_or_several
from .libraries import library_of
from .numbers import finite_numbers, first_faulty, for_core, ordered, refuse_text
from .rows import Rows

# A sum of probabilities can pass 1 by this many units in its last place.
_ROUNDING = 8
_OVERSHOOT = 0.25
_FEW_ROWS = 0.01
_BITS_OF_ONE = np.float64(1).view(np.uint64)


def checked_probabilities(rows: Rows, name: str) -> Floats:
    given = rows.columns[name]
    if given.dtype == np.float64 and given.size and _are_within_one(given):
        return for_core(given, np.float64)
    if name in rows.categories:
        labels = refuse_text(np.array(rows.categories[name], object), None, name)
        given = labels[given.astype(int)]
    values = for_core(finite_numbers(given, name, rows.kept), np.float64)
    if values.size and not _are_within_one(values):
        precision = np.finfo(given.dtype if given.dtype.kind == "f" else float)
        _refuse_outside(values, _ROUNDING * float(precision.eps), name, rows)
        values = values.clip(0, 1)
    return values


def _refuse_outside(values: Floats, slack: float, name: str, rows: Rows) -> None:
    outside = (values < -slack) | (values > 1 + slack)
    if not outside.any():
        return
    advice = "pass each row's predicted probability by the horizon, not a score"
    if values.min() > -_OVERSHOOT and values.max() < 1 + _OVERSHOOT:
        advice = "clip them if the model overshoots, or correct those rows"
    elif values.min() >= 0 and values.max() <= 100 and outside.mean() > _FEW_ROWS:
        advice = f"divide percentages by 100, or {advice}"
    cell = first_faulty(values, outside, rows.kept)
    raise ValueError(f"{name} must be probabilities from 0 to 1, but {cell}: {advice}")


def is_clean_matrix(given: Columns, horizons: int) -> bool:
    """Whether it has a column of probabilities for each horizon, and can be read where it lies."""
    if type(given) is not np.ndarray or given.dtype != np.float64 or not given.flags.aligned:
        return False
    return (
        horizons > 1
        and given.shape[1:] == (horizons,)
        and given.size > 0
        and _are_within_one(given)
    )


def _are_within_one(values: Floats) -> bool:
    # As unsigned integers, floats from 0 to 1 come before all others, NaN and negatives included.
    return bool(np.maximum.reduce(values.view(np.uint64), None) <= _BITS_OF_ONE)


def read_thresholds(given: Value) -> Array:
    values, missing = one_or_several(given, "thresholds")
    values = np.array(ordered(refuse_text(values, missing, "thresholds"), "thresholds"))
    if missing is not None or not values.size:
        raise ValueError("thresholds must hold at least one risk, and no missing value")
    if values.dtype.kind != "f":
        values = finite_numbers(values, "thresholds")
    if (outside := (values < 0) | (values > 1)).any():
        raise ValueError(
            "thresholds must be risks from 0 to 1, such as 0.2 for 20%, but "
            + first_faulty(values, outside)
        )
    return values


def read_shares(given: Value, name: str) -> Floats:
    """One share or a list of them, each between 0 and 1."""
    values, missing = one_or_several(given, name)
    values = ordered(refuse_text(values, missing, name), name)
    # By its shortest digits, a float32's 0.1 is the 0.1 at which a curve may rest.
    shares = np.array(values.astype(str) if values.dtype.kind == "f" else values, float)
    if missing is not None or not shares.size or not ((shares > 0) & (shares < 1)).all():
        raise ValueError(
            f"{name} must hold shares between 0 and 1, such as 0.25 for a quarter; got {given!r}"
        )
    return shares if library_of(given).shape(given) else shares.reshape(())
