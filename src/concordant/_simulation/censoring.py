"""End of follow-up and random dropout."""

import math

import numpy as np

from .._input import Call, on_one_axis, read_numbers, real_number, time_point
from .._input.numbers import ordered
from .._input.options import Data
from .._types import Array, Column, Flags, Floats, Frame, Seed, Value


def check_tmax(tmax: float | None) -> float:
    """Infinite for no end of follow-up."""
    return math.inf if tmax is None or tmax == math.inf else real_number(tmax, "tmax", above=0)


def check_dropout_rate(rate: float) -> None:
    if real_number(rate, "dropout_rate") < 0:
        raise ValueError(f"dropout_rate must not be negative; got {rate!r}")


def draw_dropout(n: int, rate: float, rng: np.random.Generator) -> Floats:
    return rng.exponential(1 / rate, n) if rate else np.broadcast_to(np.inf, n)


def observe(event_time: Array, end: Array) -> tuple[Array, Flags]:
    """An event at the very end is seen; one at infinity never is."""
    seen = event_time <= end
    if event_time.dtype.kind == "f":
        seen &= event_time < np.inf
    return np.minimum(event_time, end), seen


def censor(
    event_time: Column,
    *,
    tmax: Value = None,
    dropout_rate: float = 0.0,
    rng: Seed = None,
    data: Frame = None,
) -> tuple[Array, Flags]:
    """Applies a scenario's kind of censoring to your own event times; returns (time, event).

    Args:
        event_time: Uncensored times; infinite for a subject who never has the event.
        tmax: The end of follow-up, or None.
        dropout_rate: The constant hazard of dropping out, so 1 / the mean time to dropout.
        rng: A seed or a NumPy generator.

    Example:
        >>> time, event = cc.censor([3.0, 25.0], tmax=10)
        >>> time.tolist(), event.tolist()
        ([3.0, 10.0], [True, False])
    """
    check_dropout_rate(dropout_rate)
    columns = {"event_time": event_time}
    rows = read_numbers(columns, Call(Data, {"data": data}, other_columns=columns))
    times = ordered(rows.columns["event_time"], "event_time")
    if times.dtype.kind != "m":
        dropout = draw_dropout(rows.n, dropout_rate, np.random.default_rng(rng))
        return observe(*on_one_axis(times, np.minimum(dropout, check_tmax(tmax)), "tmax"))
    if dropout_rate:
        raise TypeError("dropout_rate has no unit: divide event_time by a duration first")
    if tmax is None:
        return observe(times, times)
    times, end = on_one_axis(times, time_point(tmax, "tmax"), "tmax")
    if end <= np.timedelta64(0, "s"):
        raise ValueError(f"tmax must be above 0; got {tmax!r}")
    return observe(times, end)
