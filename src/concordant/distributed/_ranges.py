"""Cuts a column into ranges of about equal size, and moves each to a partition of its own."""

from dataclasses import dataclass

import numpy as np

from .._types import Array, Flags, Floats, Frame

# The table of totals has the square of this many cells.
MAX_RANGES = 1024


@dataclass(frozen=True)
class Ranges:
    """Range r holds the values from cuts[r - 1] up to before cuts[r].

    A value so common that it is several cuts would leave the ranges between them empty. It takes
    the first of those as a range of its own, and its rows are dealt over all their partitions:
    equal values need not meet to be compared.
    """

    cuts: Array

    @classmethod
    def of(cls, sample: Array, weights: Floats, count: int) -> "Ranges":
        order = np.argsort(sample)
        running = np.cumsum(weights[order])
        return cls(sample[order[running.searchsorted(running[-1] * np.arange(1, count) / count)]])

    def __len__(self) -> int:
        return len(self.cuts) + 1

    @property
    def single_valued(self) -> Flags:
        flags = np.zeros(len(self), bool)
        flags[1:-1] = self.cuts[1:] == self.cuts[:-1]
        return flags

    def locate(self, values: Array) -> tuple[Array, Array]:
        """Each value's range, and the partition that it goes to."""
        values = values.astype(self.cuts.dtype, copy=False)
        number = self.cuts.searchsorted(values, "right").astype(np.int16)
        target = number.copy()
        if self.single_valued.any():
            below = np.maximum(number - 1, 0)
            rows = np.flatnonzero(self.single_valued[below] & (values == self.cuts[below]))
            first = (self.cuts.searchsorted(self.cuts) + 1)[below[rows]]
            target[rows] = first + np.arange(len(rows)) % (number[rows] - first)
            number[rows] = first
        return number, target

    def shuffle(self, frame: Frame) -> Frame:
        """By the column "target". Unlike a hash, divisions give each target its own partition."""
        return frame.set_index("target", divisions=list(range(len(self) + 1)))
