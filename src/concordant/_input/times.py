"""Times given as arguments, and times from different sources on one axis."""

import numpy as np
from numpy.typing import DTypeLike

from .._types import Array, Value
from .containers import to_numpy
from .libraries import library_of
from .numbers import exceeds_floats, ordered


def time_points(value: Value, name: str) -> Array:
    """One time or several, in the shape given."""
    if type(value) is float and value == value:
        return np.array(value)
    if type(value) is int and abs(value) < 2**63:
        return np.array(value, np.int64)
    if isinstance(value, str):
        raise TypeError(f"{name} must be a number or a duration; got the text {value!r}")
    library = library_of(value)
    library.refuse_if_lazy(name)
    value = library.plain(value, name)
    shape = library.shape(value)
    flat = value if len(shape) == 1 else np.ravel(value) if shape else [value]
    values, missing = to_numpy(flat, name)
    if missing is not None:
        raise ValueError(f"{name} must not be missing")
    return ordered(values, name).reshape(shape)


def time_point(value: Value, name: str) -> Array:
    point = time_points(value, name)
    if point.ndim:
        raise TypeError(f"{name} must be a single time; got {value!r}")
    return point


def horizons(value: Value, name: str) -> Array:
    """One time or a list of them, as a list that is not the caller's own."""
    points = np.array(time_points(value, name), ndmin=1)
    if points.ndim != 1 or not points.size:
        raise ValueError(f"{name} must be one horizon or a list of them; got shape {points.shape}")
    return points


def on_one_axis(time: Array, other: Array, name: str) -> tuple[Array, Array]:
    """Both in one type, for comparing them.

    Floats meet in the narrower of their types, as a float32 column and a typed 0.2 do in NumPy.
    Widened instead, the column's 0.2 would lie above the typed one.
    """
    if time.dtype.kind == other.dtype.kind == "f" and time.dtype != other.dtype:
        narrow = min(time.dtype, other.dtype, key=lambda dtype: dtype.itemsize)
        return rounded_to(time, narrow), rounded_to(other, narrow)
    return _widened(time, other, name)


def rounded_to(values: Array, dtype: DTypeLike) -> Array:
    if values.dtype == dtype:
        return values
    largest = float(np.finfo(dtype).max)
    in_range = np.where(np.isinf(values), values, np.clip(values, -largest, largest))
    return np.asarray(in_range, dtype)


def entries_on_axis(time: Array, entry: Array) -> tuple[Array, Array]:
    """As `on_one_axis`, except that times are never rounded, which could make them tie."""
    if not (time.dtype.kind == entry.dtype.kind == "f" and entry.itemsize < time.itemsize):
        return on_one_axis(time, entry, "entry")
    # An entry moves up past every time that would round to it, but stays before its own row's.
    wide = entry.astype(time.dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        halfway = (wide + np.nextafter(entry, np.array(np.inf, entry.dtype))) / 2
    return time, np.where((rounded_to(time, entry.dtype) > entry) & (halfway < time), halfway, wide)


def _widened(time: Array, other: Array, name: str) -> tuple[Array, Array]:
    durations = [values.dtype.kind == "m" for values in (time, other)]
    if durations[0] != durations[1] and time.size and other.size:
        wanted = "a duration, as time is" if durations[0] else "a plain number, as time is"
        raise TypeError(f"{name} must be {wanted}: otherwise its unit is unknown")
    if time.dtype == other.dtype or not (time.size and other.size):
        return time, other
    common = np.result_type(time.dtype, other.dtype)
    if common.kind == "f" and (exceeds_floats(time) or exceeds_floats(other)):
        common = np.dtype(object)
    if common.kind == "m" and not (_by_measure(time, common) and _by_measure(other, common)):
        raise ValueError(f"{name} and time do not both fit in {common}: use a coarser unit")
    return time.astype(common, copy=False), other.astype(common, copy=False)


def _by_measure(durations: Array, finer: DTypeLike) -> bool:
    ticks = int(np.ones(1, durations.dtype).astype(finer).view(np.int64)[0])
    return int(np.abs(durations.view(np.int64)).max()) * ticks < 2**63


def with_unit(times: Value) -> tuple[Value, str]:
    """Times as floats, and their unit if they are durations. Months have no length in days."""
    if times.dtype.kind != "m":
        return times.astype(float), ""
    if np.datetime_data(times.dtype)[0] in ("M", "Y"):
        return times / np.timedelta64(1, "M"), "months"
    return times / np.timedelta64(1, "D"), "days"


def show_time(value: Value) -> str:
    if isinstance(value, np.timedelta64):
        return "{:.10g} {}".format(*with_unit(value))
    if isinstance(value, np.floating):
        value = float(str(value))  # The shortest digits, so that a float32's 0.2 shows as 0.2.
    return f"{value:.10g}" if isinstance(value, float) else str(value)
