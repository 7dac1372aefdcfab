"""Numbers and durations, in types that keep their exact order."""

import contextlib
import datetime
import math
import numbers
from decimal import Decimal

import numpy as np
from numpy.typing import DTypeLike

from .._types import Array, Column, Flags, Floats, Value
from .containers import decoded, is_text_or_objects
from .libraries.base import EXACT_FLOAT_LIMIT

_CORE_TYPES = frozenset(map(np.dtype, ("f8", "f4", "i8", "i4", "u8")))
_FEW_ONES = 0.01
_NEAR_ONE = 0.98


def refuse_text(values: Array, missing: Flags | None, name: str) -> Array:
    """Names the cell that most likely turned a column of numbers into text."""
    if not is_text_or_objects(values):
        return values
    items = values.tolist()
    if not any(issubclass(kind, str | bytes) for kind in set(map(type, items))):
        return values
    present = range(len(items)) if missing is None else np.flatnonzero(~missing).tolist()
    text = [at for at in present if isinstance(items[at], str | bytes)]
    if not text:
        return values.astype(object)
    at = next((at for at in text if not _spells_a_number(items[at])), text[0])
    raise TypeError(
        f"{name} must hold numbers, but holds text such as {decoded(items[at])!r} at position "
        f"{at}: convert it to numbers"
    )


def _spells_a_number(text: str | bytes) -> bool:
    with contextlib.suppress(ValueError):
        float(text)
        return True
    return False


def refuse_overflow(scores: Array, name: str) -> None:
    """In float64, infinity is more often meant, as for a median that is never reached."""
    if scores.dtype.kind != "f" or scores.itemsize > 4:
        return
    if np.count_nonzero(scores == np.inf) > 1:
        raise ValueError(
            f"{name} is infinite in several rows, which would tie. If exp() overflowed in "
            f"{scores.dtype.name}, pass its argument instead (in XGBoost, output_margin=True); if "
            "infinity is meant, pass float64"
        )


def refuse_rounding_to_one(
    column: Column, values: Array, name: str, *, may_be_constant: bool = False
) -> None:
    """Half precision has no number between 0.9995 and 1, or in bfloat16 between 0.996 and 1, which
    is where the survival of rare events lies. `values` are the column's, perhaps widened."""
    if (
        values.dtype.kind != "f"
        or values.itemsize > 4
        or (precision := _half(column, values)) is None
    ):
        return
    ones = np.count_nonzero(values == 1)
    if ones < max(2, _FEW_ONES * len(values)) or ((values < 0) | (values > 1)).any():
        return
    below = values[values < 1]
    if below.max(initial=0) > _NEAR_ONE or not (below.size or may_be_constant):
        raise ValueError(
            f"{name} is in {precision}, and has rounded to exactly 1 in {ones:,} rows, which then "
            "tie: convert the model's output to float32 or float64 before it becomes a probability"
        )


def _half(column: Column, values: Array) -> str | None:
    if values.dtype == np.float16:
        return "float16"
    kind = getattr(column, "dtype", values.dtype)
    return "bfloat16" if kind is not values.dtype and str(kind).endswith("bfloat16") else None


def ordered(values: Array, name: str) -> Array:
    """Numbers or durations. Integers that no machine type holds stay Python objects."""
    if values.dtype in _CORE_TYPES and values.flags.c_contiguous and values.flags.aligned:
        return values
    if values.dtype.kind == "O":
        values = _from_objects(values, name)
    kind = values.dtype.kind
    if kind == "M":
        raise _dates_error(name)
    if kind not in "biufmO":
        if values.size:
            raise _not_numbers_error(name, values[0].item())
        return np.empty(0)
    if kind in "mO":
        return values.astype(values.dtype.newbyteorder("="), copy=False)
    dtype = values.dtype.newbyteorder("=")
    if dtype not in _CORE_TYPES and dtype != np.float16:
        dtype = np.dtype(float if kind == "f" else np.int32 if dtype.itemsize < 4 else np.int64)
    return for_core(values, dtype)


def for_core(values: Array, dtype: DTypeLike) -> Array:
    if values.dtype == dtype and values.flags.c_contiguous and values.flags.aligned:
        return values
    return np.array(values, dtype, order="C")


def sortable(values: Array, name: str) -> Array:
    """An array that the core can read, in which only the order has meaning."""
    if values.dtype in _CORE_TYPES and values.flags.c_contiguous and values.flags.aligned:
        return values
    values = ordered(values, name)
    if values.dtype.kind == "m":
        return for_core(values.view(np.int64), np.int64)
    if values.dtype.kind == "O":
        return np.unique(values, return_inverse=True)[1].astype(np.int64)
    return values.astype(np.float32) if values.dtype == np.float16 else values


def finite_numbers(values: Array, name: str, kept: Flags | None = None) -> Floats:
    return _finite_with_range(values, name, kept)[0]


def sampling_weights(values: Array, name: str, kept: Flags | None = None) -> tuple[Floats, float]:
    """The weights, and the largest of them."""
    weights, low, high = _finite_with_range(values, name, kept)
    if low < 0:
        raise ValueError(
            f"{name} must not be negative, but {first_faulty(weights, weights < 0, kept)}"
        )
    return weights, high


def _finite_with_range(values: Array, name: str, kept: Flags | None) -> tuple[Floats, float, float]:
    values = ordered(values, name)
    if values.dtype.kind == "m":
        raise _durations_error(name)
    try:
        floats = values.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} must be finite, but holds a number past 1e308") from None
    low = float(np.minimum.reduce(floats, initial=0))
    high = float(np.maximum.reduce(floats, initial=0))
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(
            f"{name} must be finite, but {first_faulty(floats, ~np.isfinite(floats), kept)}"
        )
    return floats, low, high


def first_faulty(values: Array, faulty: Flags, kept: Flags | None = None) -> str:
    at = int(faulty.argmax())
    position = at if kept is None else np.flatnonzero(kept)[at]
    return f"holds {exactly(values[at])} at position {position}"


def exactly(number: Value) -> str:
    """With all the digits that tell it from its neighbours, for an error to name it."""
    return str(number).removesuffix(".0")


def exceeds_floats(values: Array) -> bool:
    """Whether conversion to float64 could merge different values."""
    if values.dtype.kind not in "iuO" or not values.size:
        return False
    if values.size == 1:
        return bool(abs(values.item()) > EXACT_FLOAT_LIMIT)
    return bool(values.max() > EXACT_FLOAT_LIMIT or values.min() < -EXACT_FLOAT_LIMIT)


def _from_objects(values: Array, name: str) -> Array:
    items = values.tolist()
    kinds = set(map(type, items))
    if kinds <= {float}:
        return values.astype(np.float64)
    if all(issubclass(kind, datetime.timedelta | np.timedelta64) for kind in kinds):
        # np.timedelta64 would drop the nanoseconds of a pandas Timedelta.
        return np.array([np.timedelta64(getattr(item, "asm8", item)) for item in items])
    for kind in kinds:
        if issubclass(kind, datetime.date | np.datetime64):
            raise _dates_error(name)
        if kind is np.timedelta64 or not issubclass(kind, numbers.Real | Decimal | np.bool_):
            raise _not_numbers_error(name, next(item for item in items if type(item) is kind))

    exact = [_exact_number(item) for item in items]
    integers = [item for item in exact if isinstance(item, int)]
    largest = max(map(abs, integers), default=0)
    if largest <= EXACT_FLOAT_LIMIT:
        return np.array(exact, np.float64)
    if len(integers) == len(exact) and largest < 2**63:
        return np.array(exact, np.int64)
    return np.array(exact, object)


def _exact_number(item: Value) -> int | float:
    if isinstance(item, Decimal) and item.is_finite() and item == item.to_integral_value():
        return int(item)
    return int(item) if isinstance(item, numbers.Integral) else float(item)


def _durations_error(name: str) -> TypeError:
    return TypeError(f"{name} must be plain numbers, not durations: divide by a unit of time")


def _dates_error(name: str) -> TypeError:
    return TypeError(f"{name} holds dates: pass a duration, the end date minus the start date")


def _not_numbers_error(name: str, example: object) -> TypeError:
    kind = "text" if isinstance(example, str) else type(example).__name__
    return TypeError(
        f"{name} must hold numbers, but holds {kind} such as {example!r}: convert it to numbers"
    )


def scale_exponent(largest_weight: float) -> int:
    """Weights are used divided by 2**this, so that their products neither overflow nor vanish."""
    return min(max(math.frexp(largest_weight)[1], -1000), 1000)
