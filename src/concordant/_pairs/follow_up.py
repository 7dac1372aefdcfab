"""Applies timefix and tau to an outcome."""

import dataclasses

import numpy as np

from .._input import Subjects, on_one_axis, show_time, time_point, with_unit
from .._input.rows import describe_rows
from .._types import Array
from .options import Options

_TIMEFIX_TOLERANCE = 2.0**-26


def adjusted(subjects: Subjects, options: Options) -> Subjects:
    """An event after tau becomes a censoring, which still serves as a partner for earlier ones."""
    if options.timefix:
        subjects = _with_near_times_merged(subjects)
    if options.tau is None or subjects.rows.n == 0:
        return subjects
    time, tau = on_one_axis(subjects.time, time_point(options.tau, "tau"), "tau")
    return dataclasses.replace(subjects, event=subjects.event & (time <= tau))


def _with_near_times_merged(subjects: Subjects) -> Subjects:
    if subjects.entry is None:
        return dataclasses.replace(subjects, time=_merged(subjects.time))
    time, entry = np.split(_merged(np.concatenate([subjects.time, subjects.entry])), 2)
    if (collapsed := entry == time).any():
        raise ValueError(
            f"timefix merges entry with time, at {show_time(time[collapsed][0])}, in "
            f"{describe_rows(collapsed, subjects.rows.kept)}: drop them or leave timefix off"
        )
    return dataclasses.replace(subjects, time=time, entry=entry)


def _merged(times: Array) -> Array:
    """R's rule: close neighbours merge, merges chain, and a run takes its smallest value."""
    levels, level_of_row = np.unique(times, return_inverse=True)
    sizes = with_unit(levels)[0]
    finite = sizes[np.isfinite(sizes)]
    if not finite.size:
        return times
    tolerance = _TIMEFIX_TOLERANCE * max(1, np.abs(finite).mean())
    opens_run = np.append(True, np.diff(sizes) > tolerance)
    return np.asarray(levels[opens_run][np.cumsum(opens_run) - 1][level_of_row])
