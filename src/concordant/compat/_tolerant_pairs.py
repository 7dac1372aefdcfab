"""Pair counts when scores within a tolerance tie. Such ties do not chain, as equal ranks would."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._pairs.result import PairTotals
from .._timeline import Timeline
from .._tolerance import neighbours
from .._types import Array, Floats


@dataclass(frozen=True)
class TolerantPairs:
    timeline: Timeline
    rank: Array
    lows: Array
    highs: Array
    """Rank r ties with the ranks from lows[r] up to before highs[r]."""
    threads: int

    @classmethod
    def of(
        cls, timeline: Timeline, scores: Array, tolerance: float, threads: int
    ) -> "TolerantPairs":
        levels, rank = Timeline.of_scores(scores, threads).levels_and_ranks(scores)
        return cls(timeline, rank.astype(np.int64), *neighbours(levels, tolerance), threads)

    def count(self, as_event: Floats | None = None) -> tuple[float, float, float]:
        """Concordant, discordant and tied: whole numbers, or else weighted by event position."""
        whole = as_event is None
        weights = self.timeline.is_event.astype(float) if as_event is None else as_event
        if (self.highs - self.lows == 1).all():
            totals = self._sweep(self.rank, self.timeline, weights, np.ones(len(weights)), whole)
            counts = totals.fields(None if whole else 0)
            return counts["concordant"], counts["discordant"], counts["tied_risk"]

        # Each row stands twice in its group: as a partner at its own rank, and as an event just
        # outside its band of ties.
        order, marks, bounds = self.timeline
        doubled = Timeline(
            _interleave(order, order + np.uint32(len(order))),
            _interleave(marks, np.full_like(marks, _core.EVENT)),
            2 * bounds,
        )
        nothing = np.zeros(len(order))
        roles = _interleave(nothing, weights), _interleave(nothing + 1, nothing)
        below, above = (
            self._sweep(np.append(2 * self.rank, 2 * edge[self.rank] - 1), doubled, *roles, whole)
            for edge in (self.lows, self.highs)
        )
        concordant = below.fields(None if whole else 0)["concordant"]
        discordant = above.fields(None if whole else 0)["discordant"]
        return concordant, discordant, below.comparable - concordant - discordant

    def _sweep(
        self, scores: Array, timeline: Timeline, as_event: Floats, as_partner: Floats, whole: bool
    ) -> PairTotals:
        sums = timeline.count_pairs(scores, (as_event, as_partner), self.threads, whole=whole)
        return PairTotals(*sums.totals[0].tolist())


def _interleave(first: Array, second: Array) -> Array:
    return np.column_stack([first, second]).ravel()
