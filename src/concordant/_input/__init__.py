"""The one door for users' data: columns as they come go in, checked arrays come out."""

from .numbers import finite_numbers, sortable
from .options import choice, whole_number
from .rows import Rows, read_rows
from .subjects import Subjects, pick_score, read_subjects

__all__ = [
    "Rows",
    "Subjects",
    "choice",
    "finite_numbers",
    "pick_score",
    "read_rows",
    "read_subjects",
    "sortable",
    "whole_number",
]
