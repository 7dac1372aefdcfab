"""Rows that each stand for several identical ones."""

import numpy as np

from .._types import Array, Flags, Floats
from .numbers import finite_numbers, first_faulty

MOST_COUNTED = 10**15
_OR_WEIGHTS = "for sampling weights, use weights="


def read_counts(given: Array, missing: Flags | None) -> tuple[Floats, bool]:
    """A copy, in which a missing count is 1, and whether any is 0."""
    present = given if missing is None else np.where(missing, 1, given)
    counts = np.array(
        present if given.dtype.kind in "iub" else finite_numbers(present, "counts"), float
    )
    if (least := counts.min(initial=1)) < 0:
        raise ValueError(
            f"counts must not be negative, but {first_faulty(counts, counts < 0)}; {_OR_WEIGHTS}"
        )
    if given.dtype.kind not in "iub" and (is_broken := counts != np.floor(counts)).any():
        raise ValueError(
            f"counts must be whole, but {first_faulty(counts, is_broken)}; {_OR_WEIGHTS}"
        )
    if (total := counts.sum()) > MOST_COUNTED:
        raise ValueError(f"counts may add up to at most 1e15; got {total:.3g}")
    return counts, least == 0
