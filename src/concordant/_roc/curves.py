"""Sensitivity and specificity at a cut: cut k calls the k lowest distinct markers negative."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from .. import _core
from .._progress import tracked
from .._tolerance import neighbours
from .._types import Array, Flags, Floats, Positions
from .._workers import thread_count

Window = Literal["rank", "distance"]

_CELLS_PER_STEP = 2**30  # Rows times groups between updates of the progress bar.


class Curve(Protocol):
    def at(self, cuts: Array) -> tuple[Floats, Floats]: ...


def area(sensitivity: Floats, specificity: Floats) -> float:
    """By trapezoids in threshold order, from (1, 1) to (0, 0). A backward step subtracts."""
    heights, across = np.r_[1, sensitivity, 0], np.r_[0, specificity, 1]
    return float((np.diff(across) * (heights[1:] + heights[:-1])).sum() / 2)


@dataclass(frozen=True)
class Tabulated:
    sensitivity: Floats
    specificity: Floats

    @classmethod
    def of(cls, cases: Floats, controls: Floats) -> "Tabulated":
        """From the weight of each at every distinct marker."""
        above = np.append(np.cumsum(cases[::-1])[::-1], 0)
        below = np.append(0, np.cumsum(controls))
        return cls(above / above[0], below / below[-1])

    def at(self, cuts: Array) -> tuple[Floats, Floats]:
        return self.sensitivity[cuts], self.specificity[cuts]


@dataclass(frozen=True)
class Sample:
    """Rows in time order, for Heagerty's estimators. As a curve it is the one by Bayes' rule."""

    levels: Array
    rank: Positions
    event: Flags
    ended: int
    workers: int | None
    progress: bool

    def resampled(self, rng: np.random.Generator) -> "Sample | None":
        """None if the resample has no case or no control."""
        n = len(self.rank)
        rows = np.sort(rng.integers(n, size=n))
        ended, event = int(rows.searchsorted(self.ended)), self.event[rows]
        if ended == n or not event[:ended].any():
            return None
        present = np.bincount(self.rank[rows], minlength=len(self.levels)) > 0
        rank = (np.cumsum(present) - 1).astype(np.uint32)[self.rank[rows]]
        levels = self.levels[present]
        return replace(self, levels=levels, rank=rank, event=event, ended=ended, progress=False)

    def rows_below(self) -> Array:
        return np.append(0, np.cumsum(np.bincount(self.rank)))

    def survival_within(self, lows: Array, highs: Array) -> Floats:
        below = self.rows_below()
        ended = self.rank[: self.ended], self.event[: self.ended]
        groups = lows.astype(np.uint32), highs.astype(np.uint32)
        sizes = (below[highs] - below[lows]).astype(float)
        threads = thread_count(self.workers, len(lows) * self.ended // 32)
        step = max(_CELLS_PER_STEP // self.ended, 4096)
        survival = np.empty(len(lows))
        for start in tracked(range(0, len(lows), step), "ROC curve", self.progress):
            part = slice(start, start + step)
            survival[part] = _core.group_survival(
                *ended, groups[0][part], groups[1][part], sizes[part], threads
            )
        return survival

    def at(self, cuts: Array) -> tuple[Floats, Floats]:
        lows = np.append(0, cuts)
        survival = self.survival_within(lows, np.full_like(lows, len(self.levels)))
        everyone, positives = survival[0], survival[1:]
        share = 1 - self.rows_below()[cuts] / len(self.rank)
        return share * (1 - positives) / (1 - everyone), 1 - share * positives / everyone

    def smoothed(self, span: float, window: Window) -> Tabulated:
        """The nearest-neighbour curve."""
        below, n = self.rows_below(), len(self.rank)
        if window == "rank":
            ranks, radius = below[1:], math.ceil(n * span) - 1
            bounds = ranks.searchsorted(ranks - radius), ranks.searchsorted(ranks + radius, "right")
        else:
            reached = np.minimum(below[:-1] + math.floor(n * span + 0.5), n - 1)
            upper = self.levels[below.searchsorted(reached, "right") - 1]
            bounds = neighbours(self.levels, upper - self.levels)
        survival, counts = self.survival_within(*bounds), np.diff(below)
        return Tabulated.of(counts * (1 - survival), counts * survival)
