"""The one door for users' data: columns as they come go in, checked arrays come out."""

from .numbers import finite_numbers, sortable
from .options import choice, real_number, whole_number
from .rows import Rows, read_rows
from .subjects import Subjects, pick_score, read_subjects
from .times import on_one_axis, show_time, time_point, time_points, with_unit

__all__ = [
    "Rows",
    "Subjects",
    "choice",
    "finite_numbers",
    "on_one_axis",
    "pick_score",
    "read_rows",
    "read_subjects",
    "real_number",
    "show_time",
    "sortable",
    "time_point",
    "time_points",
    "whole_number",
    "with_unit",
]
