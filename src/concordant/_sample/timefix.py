"""R's rule for times that differ only by rounding."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._input import Subjects, show_time, with_unit
from .._input.containers import check_row_limit
from .._input.rows import describe_rows
from .._types import Array
from .axis import Axis


def with_close_times_merged(subjects: Subjects, threads: int) -> Subjects:
    if subjects.entry is None:
        return replace(subjects, time=_merged(subjects.time, threads))
    check_row_limit(2 * subjects.rows.n, "time, with entry counting as further rows,")
    time, entry = np.split(_merged(np.concatenate([subjects.time, subjects.entry]), threads), 2)
    if (collapsed := entry == time).any():
        raise ValueError(
            f"timefix merges entry with time, at {show_time(time[collapsed][0])}, in "
            f"{describe_rows(collapsed, subjects.rows.kept)}: drop them or leave timefix off"
        )
    return replace(subjects, time=time, entry=entry)


def _merged(times: Array, threads: int) -> Array:
    if not times.size:
        return times
    axis, (numbers,) = Axis.shared_by(times.astype(float) if times.dtype.kind == "O" else times)
    one_tick = with_unit(np.ones(1, axis.dtype))[0][0]
    return axis.restore(_core.merge_close_times(time=numbers, unit=1 / one_tick, threads=threads))
