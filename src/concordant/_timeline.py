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


class Timeline(NamedTuple):
    """Row `order[p]` stands at position p; stratum s takes positions bounds[s] to bounds[s + 1].

    Within a stratum times ascend, and at one time events come first.
    """

    order: Positions
    marks: Marks
    bounds: Positions

    @classmethod
    def of(cls, time: Array, event: Flags, threads: int) -> "Timeline":
        order, marks = _core.sort_rows(sortable(time, "time"), event, threads)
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

    def risk_sets(self, weights: Floats | None = None) -> RiskSets:
        """`weights` are by position."""
        return RiskSets(*_core.risk_sets(self.marks, self.bounds, weights))
