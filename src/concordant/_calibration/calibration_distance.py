"""The intervals of ICI, E50 and E90, as cpp/calibration/distance_intervals.hpp finds them."""

from typing import NamedTuple

from .. import _core
from .._results import Interval, Numbers
from .._results.intervals import Method, as_interval, normal_limit, tail_share
from .._types import Array, Floats

DISTANCES = {"ici": "ICI", "e50": "E50", "e90": "E90"}


class Distances:
    """It finds all three intervals at once, and remembers them."""

    def __init__(self, records: Array, strata: Array | None, threads: int) -> None:
        self._records, self._threads = records, threads
        self._strata = None if strata is None else Distances(strata, None, threads)
        self._ends: dict[float, Floats] = {}

    def ends(self, cells: Array, level: float) -> Floats:
        """Cells by distances by ends."""
        if level not in self._ends:
            confidence = 2 * tail_share(level), normal_limit(level)
            records = self._records.reshape(-1)
            found = _core.distance_intervals(records, cells, *confidence, self._threads)
            self._ends[level] = found.reshape(*cells.shape, len(DISTANCES), 2)
        return self._ends[level]

    def in_strata(self, strata: int | slice) -> "Distances":
        assert self._strata is not None
        if isinstance(strata, slice):
            return self._strata
        return Distances(self._strata._records[strata, ...], None, 1)


class DistanceInterval(NamedTuple):
    distances: Distances
    place: int

    def ends(self, cells: Array, level: float, method: Method) -> Interval[Numbers] | None:
        if method != "adjusted":
            return None
        found = self.distances.ends(cells, level)
        return as_interval(found[..., self.place, 0], found[..., self.place, 1])

    def in_strata(self, strata: int | slice) -> "DistanceInterval":
        return DistanceInterval(self.distances.in_strata(strata), self.place)
