"""Times given as arguments, and times from different sources on one axis."""

from typing import Any

import numpy as np

from .._types import Array
from .containers import to_numpy
from .numbers import exceeds_floats, ordered


def time_points(value: Any, name: str) -> Array:
    """One time or several, in the shape given."""
    if isinstance(value, str):
        raise TypeError(f"{name} must be a number or a duration; got the text {value!r}")
    shape = np.shape(value)
    flat = value if len(shape) == 1 else np.ravel(value) if shape else [value]
    values, missing = to_numpy(flat, name, ())
    if missing is not None:
        raise ValueError(f"{name} must not be missing")
    return ordered(values, name).reshape(shape)


def time_point(value: Any, name: str) -> Array:
    point = time_points(value, name)
    if point.ndim:
        raise TypeError(f"{name} must be a single time; got {value!r}")
    return point


def on_one_axis(time: Array, other: Array, name: str) -> tuple[Array, Array]:
    """Both in a type in which they compare exactly."""
    durations = [values.dtype.kind == "m" for values in (time, other)]
    if durations[0] != durations[1] and time.size and other.size:
        wanted = "a duration, as time is" if durations[0] else "a plain number, as time is"
        raise TypeError(f"{name} must be {wanted}: otherwise its unit is unknown")
    if time.dtype == other.dtype or not (time.size and other.size):
        return time, other
    common = np.result_type(time.dtype, other.dtype)
    if common.kind == "f" and (exceeds_floats(time) or exceeds_floats(other)):
        common = np.dtype(object)
    if common.kind == "m" and not (_fits(time, common) and _fits(other, common)):
        raise ValueError(f"{name} and time do not both fit in {common}: use a coarser unit")
    return time.astype(common, copy=False), other.astype(common, copy=False)


def _fits(durations: Array, finer: Any) -> bool:
    ticks = int(np.ones(1, durations.dtype).astype(finer).view(np.int64)[0])
    return int(np.abs(durations.view(np.int64)).max()) * ticks < 2**63


def with_unit(times: Any) -> tuple[Any, str]:
    """Times as floats, and their unit if they are durations. Months have no length in days."""
    if times.dtype.kind != "m":
        return times.astype(float), ""
    if np.datetime_data(times.dtype)[0] in ("M", "Y"):
        return times / np.timedelta64(1, "M"), "months"
    return times / np.timedelta64(1, "D"), "days"


def show_time(value: Any) -> str:
    if isinstance(value, np.timedelta64):
        return "{:.10g} {}".format(*with_unit(value))
    return f"{value:.10g}" if isinstance(value, float | np.floating) else str(value)
