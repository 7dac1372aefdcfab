"""An outcome in time order, and its life table."""

from typing import NamedTuple

import numpy as np

from . import _core
from ._input import sortable
from ._types import Array, Flags, Floats, Marks, Positions


def reciprocal(values: Floats) -> Floats:
    """0 for 0: an empty risk set or an ended curve weighs only rows that do not count."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


class RiskSets(NamedTuple):
    """One entry for each distinct time of each stratum. Both curves are left limits."""

    first_position: Positions
    events: Floats
    censored: Floats
    survivors: Floats
    survival_before: Floats
    censoring_before: Floats

    @property
    def at_risk(self) -> Floats:
        return self.survivors + self.events


class PairSums(NamedTuple):
    totals: Array
    """For each stratum: comparable, net, tied_risk, tied_events and tied_both."""
    comparable: Array
    net: Array
    """Both by position, and empty unless they were asked for."""


class Timeline(NamedTuple):
    """Row `order[p]` stands at position p; stratum s takes positions bounds[s] to bounds[s + 1].

    Within a stratum times ascend, and at one time events come first.
    """

    order: Positions
    marks: Marks
    bounds: Positions

    @classmethod
    def of(cls, time: Array, event: Flags, threads: int) -> "Timeline":
        return cls.unstratified(*_core.sort_rows(sortable(time, "time"), event, threads))

    @classmethod
    def unstratified(cls, order: Positions, marks: Marks) -> "Timeline":
        return cls(order, marks, np.array([0, len(order)], np.uint32))

    @classmethod
    def of_scores(cls, scores: Array, threads: int) -> "Timeline":
        """Rows by ascending score, for statistics that walk along a marker."""
        return cls.of(scores, np.ones(len(scores), bool), threads)

    def by_stratum(self, stratum_of_row: Positions, strata: int) -> "Timeline":
        return Timeline(*_core.group_by_stratum(self.order, self.marks, stratum_of_row, strata))

    def with_events(self, is_event: Flags) -> "Timeline":
        """Other rows marked as the events. They need not come first, so this is for risk sets."""
        return self._replace(marks=(self.marks & np.uint8(_core.NEW_VALUE)) | is_event)

    def with_runs(self, is_new_value: Flags) -> "Timeline":
        """Other rows marked as the first of their value."""
        return self._replace(marks=is_new_value * np.uint8(_core.NEW_VALUE) | self.is_event)

    def per_position(self, by_time: Array) -> Array:
        """Spreads one value for each distinct time over that time's rows."""
        if len(by_time) == len(self.order):
            return by_time
        return by_time.take(np.cumsum(self.is_new_value) - 1)

    def per_stratum(self, by_stratum: Array) -> Array:
        """Spreads one value for each stratum over that stratum's rows."""
        return np.repeat(by_stratum, np.diff(self.bounds).astype(np.intp))

    @property
    def is_event(self) -> Flags:
        return (self.marks & _core.EVENT).view(np.bool_)

    @property
    def is_new_value(self) -> Flags:
        return self.marks >= _core.NEW_VALUE

    def arrange(self, by_row: Array) -> Array:
        return by_row.take(self.order)

    def levels_and_ranks(self, by_row: Array) -> tuple[Array, Positions]:
        """The distinct values that the rows were sorted by, and each row's number among them."""
        ranks = np.empty(len(self.order), np.uint32)
        ranks[self.order] = np.cumsum(self.is_new_value) - 1
        return by_row[self.order[self.is_new_value]], ranks

    def count_pairs(
        self,
        scores: Array,
        weights: tuple[Floats, Floats] | None,
        threads: int,
        *,
        by_row: bool = False,
        whole: bool = False,
    ) -> PairSums:
        """`weights` are each position's as an event and as a partner; `whole` if integers."""
        totals, comparable, net = _core.count_pairs(scores, *self, weights, by_row, threads)
        if weights is not None:
            # Each sum comes with its rounding error, which makes whole numbers exact.
            totals = (
                totals.reshape(len(totals), -1, 2).astype(np.int64 if whole else float).sum(axis=2)
            )
        return PairSums(totals, comparable, net)

    def is_outlived(self, weights: Floats) -> Flags:
        """Whether a row with weight outlives an event at each position's time.

        Rows are counted, because weights that cancel at an entry could leave a trace.
        """
        return self.per_position(self.risk_sets(np.sign(weights)).survivors > 0)

    def risk_sets(self, weights: Floats | None = None) -> RiskSets:
        """`weights` are by position."""
        return RiskSets(*_core.risk_sets(self.marks, self.bounds, weights))
