"""The sorted outcome that every statistic starts from."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input import Call, Rows, Subjects, on_one_axis, thread_count
from .._input.containers import check_row_limit
from .._input.labels import python_labels
from .._types import Array, Flags, Floats, Marks, Positions
from .axis import Axis
from .timefix import with_close_times_merged


class MarkerOrder(NamedTuple):
    """Positions from low risk to high, with the marker at each and a mark where it changes."""

    positions: Positions
    marks: Marks
    values: Array


@dataclass(frozen=True, eq=False)
class Sample:
    """Arrays are by position, as cpp/sample/sample.hpp describes, and none is the caller's."""

    order: Positions
    marks: Marks
    bounds: Positions
    sorted_time: Array
    axis: Axis
    weights: Floats | None
    weight_exponent: int
    """The true weights are 2**this times `weights`."""
    units: Positions | None
    unit_count: int
    rows: Rows
    threads: int
    has_competing: bool = False
    cause: Any = None
    stratum_labels: Array | None = None
    dropped_by_stratum: Array | None = None
    n_clusters: int | None = None
    notes: tuple[str, ...] = ()
    enclosed: Flags | None = None
    """Whether each position's stratum lies wholly in one cluster; None if none does."""
    draws: Floats | None = None
    """In a resample, how often each position's unit was drawn."""
    _lazy: dict[str, Array] = field(default_factory=dict)
    """Shared with resamples. An entry is never replaced, as the core may be reading it."""

    @classmethod
    def of(cls, subjects: Subjects, call: Call) -> "Sample":
        n, threads = subjects.rows.n, thread_count(call["workers"], subjects.rows.n)
        if call["timefix"]:
            subjects = with_close_times_merged(subjects, threads)
        ends = [subjects.time]
        if subjects.entry is not None and n and subjects.entry.max() >= subjects.time.min():
            # Otherwise everyone is there from the start, and entry changes nothing.
            check_row_limit(2 * n, "time, with entry counting as further rows,")
            ends.append(subjects.entry)
        axis, (time, *entry) = Axis.shared_by(*ends)
        strata, cluster = subjects.strata, subjects.cluster
        arranged = _core.sort_outcome(
            time=time,
            event=subjects.event,
            competing=subjects.competing,
            entry=entry[0] if entry else None,
            strata=None if strata is None else strata.of_row,
            stratum_count=1 if strata is None else max(len(strata.labels), 1),
            threads=threads,
        )

        weights = None
        if subjects.weights is not None:
            weights = _core.gather_weights(
                weights=subjects.weights,
                order=arranged.order,
                scale=2.0**-subjects.weight_exponent,
                threads=threads,
            )
        units, unit_count, n_clusters = arranged.order if entry else None, n, None
        if cluster is not None:
            units = _core.gather_codes(codes=cluster.of_row, order=arranged.order, threads=threads)
            n_clusters = unit_count = len(cluster.labels)
            if subjects.rows.n_dropped:
                n_clusters = int(np.count_nonzero(np.bincount(cluster.of_row)))
        sample = cls(
            order=arranged.order,
            marks=arranged.marks,
            bounds=arranged.bounds,
            sorted_time=arranged.time,
            axis=axis,
            weights=weights,
            weight_exponent=subjects.weight_exponent,
            units=units,
            unit_count=unit_count,
            rows=subjects.rows.without_columns(),
            threads=threads,
            has_competing=subjects.competing is not None,
            cause=subjects.cause,
            stratum_labels=None if strata is None else strata.labels,
            dropped_by_stratum=None if strata is None else strata.n_dropped,
            n_clusters=n_clusters,
            notes=subjects.notes,
        )
        if strata is None or cluster is None:
            return sample
        return replace(sample, enclosed=sample.enclosed_groups(None, 0))

    def enclosed_groups(self, groups: Positions | None, count: int) -> Flags | None:
        """As `enclosed`, for each group's part of a stratum. `groups` are by position."""
        if self.n_clusters is None:
            return None
        return _core.find_enclosed(sample=self, groups=groups, group_count=count)

    @property
    def n(self) -> int:
        return self.rows.n

    @property
    def has_entry(self) -> bool:
        return len(self.order) > self.n

    @property
    def starts(self) -> Positions:
        """Each stratum's first position."""
        return self.bounds[:-1]

    @property
    def ends(self) -> Positions:
        return self.bounds[1:]

    @property
    def time(self) -> Array:
        """In the user's type."""
        if "time" not in self._lazy:
            self._lazy.setdefault("time", self.axis.restore(self.sorted_time))
        return self._lazy["time"]

    @property
    def other_end(self) -> Positions:
        """With entry: for each position, the other one of its row."""
        if "ends" not in self._lazy:
            self._lazy.setdefault("ends", _core.find_other_ends(sample=self, threads=self.threads))
        return self._lazy["ends"]

    @property
    def successions(self) -> Array:
        """With start-stop rows, each row that follows another of its subject, and that other."""
        if "successions" not in self._lazy:
            self._lazy.setdefault("successions", _core.find_successions(sample=self))
        return self._lazy["successions"]

    def count_negative_times(self) -> int:
        if not self.n:
            return 0
        zero = np.zeros(1, self.time.dtype)
        (first_others,) = self.positions_after(zero, "time", before=True)
        if np.array_equal(first_others, self.starts):
            return 0
        return int(np.count_nonzero((self.time < zero) & (self.marks & _core.ENTRY == 0)))

    def positions_after(self, at: Array, name: str, *, before: bool = False) -> Positions:
        """Times by strata: the first position later than each time, or if `before`, not earlier."""
        time, points = on_one_axis(self.time, at, name)
        if not time.size:
            return np.zeros((len(at), len(self.starts)), np.uint32)
        _, (time, points) = Axis.shared_by(time, points)
        return _core.positions_after(sample=self, time=time, at=points, before=before)

    def by_marker(self, marker: Array, sign: int, *, within_strata: bool = True) -> MarkerOrder:
        """`marker` is by row, in a type that the core sorts."""
        found = _core.sort_by_marker(
            sample=self,
            marker=marker,
            high_is_risk=sign > 0,
            within_strata=within_strata,
            threads=self.threads,
        )
        return MarkerOrder(found.positions, found.marks, found.values)

    def reweighted(self, counts: Floats) -> "Sample":
        """With each cluster, or each row if there are none, taken this many times."""
        units = self.order if self.units is None else self.units
        draws = _core.gather_weights(weights=counts, order=units, scale=1, threads=self.threads)
        weights = draws if self.weights is None else draws * self.weights
        return replace(self, weights=weights, draws=draws)

    def with_pairs_drawn_once(self, enclosed: Flags | None) -> "Sample":
        """A cluster drawn c times stands for c clusters. Where its rows meet no other's, it then
        has c times its pairs, and not c squared."""
        if enclosed is None or self.draws is None or self.weights is None:
            return self
        roots = np.sqrt(np.maximum(self.draws, 1))
        return replace(self, weights=np.where(enclosed, self.weights / roots, self.weights))

    def among(self, rows: Flags) -> "Sample":
        """With no weight on the other rows."""
        weights = rows[self.order] * (1.0 if self.weights is None else self.weights)
        return replace(self, weights=np.asarray(weights, float))

    def rows_by_stratum(self) -> tuple[Array, Array]:
        """How many each has, and how many it lost to missing values."""
        used = np.diff(self.bounds).astype(np.int64) // (2 if self.has_entry else 1)
        dropped = self.dropped_by_stratum
        return used, np.zeros_like(used) if dropped is None else dropped

    def rows_of(self, stratum: int | None) -> tuple[int, int]:
        """Used and dropped, in one stratum or in all."""
        if stratum is None:
            return self.n, self.rows.n_dropped
        start, end = self.bounds[stratum : stratum + 2]
        dropped = self.dropped_by_stratum
        used = int(end - start) // (2 if self.has_entry else 1)
        return used, 0 if dropped is None else int(dropped[stratum])

    def in_stratum(self, stratum: int) -> str:
        """For messages: where something happened, if there are strata."""
        if self.stratum_labels is None:
            return ""
        return f" in stratum {python_labels(self.stratum_labels[stratum : stratum + 1])[0]!r}"
