"""R's rule for times that differ only by rounding."""

import numpy as np

from .. import _core
from .._input import Subjects, show_time, sortable, with_unit
from .._input.containers import check_row_limit
from .._input.rows import describe_rows
from .._types import Array
from .axis import Axis


def with_close_times_merged(subjects: Subjects, threads: int) -> Subjects:
    if subjects.entry is None:
        return subjects._replace(time=_merged(subjects.time, threads))
    check_row_limit(2 * subjects.rows.n, "time, with entry counting as further rows,")
    time, entry = np.split(_merged(np.concatenate([subjects.time, subjects.entry]), threads), 2)
    if (collapsed := entry == time).any():
        raise ValueError(
            f"timefix merges entry with time, at {show_time(time[collapsed][0])}, in "
            f"{describe_rows(collapsed, subjects.rows.kept)}: drop them or leave timefix off"
        )
    return subjects._replace(time=time, entry=entry)


def _merged(times: Array, threads: int) -> Array:
    if not times.size:
        return times
    if times.dtype.kind == "O":
        times = times.astype(float)
    one_tick = with_unit(np.ones(1, times.dtype))[0][0]
    merged = _core.merge_close_times(sortable(times, "time"), 1 / one_tick, threads)
    return Axis(times.dtype).restore(merged)
