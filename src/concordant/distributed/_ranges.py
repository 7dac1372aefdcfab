"""Cuts a column into ranges of about equal size."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._types import Array, Codes, Flags, Floats

MAX_RANGES = 1024  # Every partition sends a block to each.


@dataclass(frozen=True)
class Ranges:
    """Range r holds the values from cuts[r - 1] up to before cuts[r].

    A value so common that it is several cuts would leave the ranges between them empty, so its rows
    are dealt over those: equal values need not meet to be compared.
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

    def locate(self, values: Array) -> Codes:
        return _core.find_ranges(self.cuts, values)

    def runs(self) -> list[list[int]]:
        """The ranges in order, with those of one value together."""
        runs: list[list[int]] = []
        flags = self.single_valued
        for number in range(len(self)):
            if flags[number] and flags[number - 1]:
                runs[-1].append(number)
            else:
                runs.append([number])
        return runs
