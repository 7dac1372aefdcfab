"""End of follow-up and random dropout."""

import numpy as np

from .._input import Call, on_one_axis, read_numbers, show_time, time_point
from .._input.numbers import ordered
from .._input.options import Data
from .._types import Array, Column, Flags, Frame, Seed, Value
from .follow_up import check_dropout_rate, check_tmax, draw_dropout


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
        tmax: The end of follow-up: None, one time, or one for each row.
        dropout_rate: The constant hazard of dropping out, so 1 / the mean time to dropout.
        rng: A seed or a NumPy generator.

    Example:
        >>> time, event = cc.censor([3.0, 25.0], tmax=10)
        >>> time.tolist(), event.tolist()
        ([3.0, 10.0], [True, False])
    """
    check_dropout_rate(dropout_rate)
    columns, is_by_row = {"event_time": event_time}, isinstance(tmax, str) or np.ndim(tmax) > 0
    if is_by_row:
        columns["tmax"] = tmax
    rows = read_numbers(columns, Call(Data, {"data": data}, other_columns=columns))
    times = ordered(rows.columns["event_time"], "event_time")
    if dropout_rate and times.dtype.kind == "m":
        raise TypeError("dropout_rate has no unit: divide event_time by a duration first")
    if is_by_row:
        end = ordered(rows.columns["tmax"], "tmax")
    elif times.dtype.kind != "m":
        end = np.array(check_tmax(tmax))
    elif tmax is None:
        return observe(times, times)
    else:
        end = time_point(tmax, "tmax")
    if (is_early := end <= np.zeros_like(end)).any():
        raise ValueError(f"tmax must be above 0; got {show_time(end[is_early][0])}")
    if dropout_rate and end.dtype.kind != "m":
        end = np.minimum(draw_dropout(rows.n, dropout_rate, np.random.default_rng(rng)), end)
    return observe(*on_one_axis(times, end, "tmax"))
