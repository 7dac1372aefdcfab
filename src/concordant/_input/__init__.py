"""The one door for users' data: columns as they come go in, checked arrays come out."""

from .call import Call, Caller
from .numbers import finite_numbers, sortable
from .rows import Rows, read_numbers
from .tables import listing
from .threads import thread_count
from .times import on_one_axis, show_time, time_point, time_points, with_unit
from .values import choice, real_number, whole_number

__all__ = [
    "Call",
    "Caller",
    "Rows",
    "choice",
    "finite_numbers",
    "listing",
    "on_one_axis",
    "read_numbers",
    "real_number",
    "show_time",
    "sortable",
    "thread_count",
    "time_point",
    "time_points",
    "whole_number",
    "with_unit",
]
