"""The one door for users' data: columns as they come go in, checked arrays come out."""

from .call import Call
from .numbers import finite_numbers, sortable
from .options import choice, real_number, whole_number
from .rows import Rows, read_numbers
from .subjects import Groups, Subjects, pick_score, read_subjects
from .tables import listing
from .threads import thread_count
from .times import on_one_axis, show_time, time_point, time_points, with_unit

__all__ = [
    "Call",
    "Groups",
    "Rows",
    "Subjects",
    "choice",
    "finite_numbers",
    "listing",
    "on_one_axis",
    "pick_score",
    "read_numbers",
    "read_subjects",
    "real_number",
    "show_time",
    "sortable",
    "thread_count",
    "time_point",
    "time_points",
    "whole_number",
    "with_unit",
]
