"""What happens to each partition on the way to Harrell's C. Each step uses one thread.

Every pair is counted in exactly one of three places:

1. Rows in one range of time meet in that range's partition.
2. Rows from different time slots that share a range of scores meet in that range's partition.
3. All other pairs follow from a table of time slots by score ranges (`_combine.py`).

A range of time has two *time slots*, one for its events and one for its censored rows, and an event
is paired with the rows of all later slots. In an ordinary range the events take the second slot, as
step 1 has counted their pairs within the range. In a range of a single time they take the first,
because the rows censored then outlive them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import on_one_axis, sortable
from .._sample import Axis
from .._types import Array, Flags, Frame, Value
from ._ranges import Ranges
from ._reader import FINGERPRINTS, Reader, dask_module, row_fingerprints
from ._sums import Moments, PairTotals, RowSums

# Step 1's sums reach step 2 as extra rows: five totals, then two fingerprints. The k-th has the
# time slot -1 - k, and its value in "net".
_TOTALS = len(PairTotals._fields)
_CARRIED = _TOTALS + 2


class SlotSums(NamedTuple):
    """Sums over the rows of each time slot, within one range of scores."""

    weight: Array
    squared_weight: Array
    weight_by_net: Array
    weight_by_comparable: Array


class PartitionSums(NamedTuple):
    """What one partition of step 2 adds to the answer."""

    totals: PairTotals
    moments: Moments
    n_events: int
    n_counted: int
    """Events up to tau."""
    fingerprints: tuple[int, int]
    score_range: int
    by_slot: SlotSums


@dataclass(frozen=True)
class PairCounter:
    reader: Reader
    event_statuses: list[Value]
    score_name: str
    times: Ranges
    scores: Ranges
    tau: Array | None
    weight_exponent: int | None

    @property
    def slot_has_events(self) -> Flags:
        single_time = self.times.single_valued
        return np.column_stack([single_time, ~single_time]).ravel()

    def address_to_time_ranges(self, frame: Frame) -> Frame:
        partition = self.reader.read(frame)
        time = partition.numbers["time"].astype(self.times.cuts.dtype, copy=False)
        score = partition.numbers[self.score_name].astype(self.scores.cuts.dtype, copy=False)
        is_event_status = [status in self.event_statuses for status in partition.statuses]
        counted = event = np.array(is_event_status, bool)[partition.status_of_row]
        if self.tau is not None and len(time):
            counted = event & np.less_equal(*on_one_axis(time, self.tau, "tau"))
        time_range, target = self.times.locate(time)
        takes_second_slot = counted != self.times.single_valued[time_range]
        slot = 2 * time_range + takes_second_slot
        rows = {"time": time, "score": score, "slot": slot, "event": event, "target": target}
        if self.weight_exponent is not None:
            rows["weight"] = partition.numbers["weights"]
        return dask_module("pandas").DataFrame(rows, copy=False)

    def count_within_time_range(self, rows: Frame) -> Frame:
        """Step 1. It also addresses the rows to their range of scores."""
        slot = rows["slot"].to_numpy()
        has_pairs = len(rows) > 0 and not self.times.single_valued[slot[0] // 2]
        totals, sums = self._count(rows, "time" if has_pairs else None)
        score_range, target = self.scores.locate(rows["score"].to_numpy())
        columns = {name: rows[name].to_numpy() for name in rows.columns if name != "time"}
        columns |= {"score_range": score_range, "target": target, **sums._asdict()}

        hashed = [rows[name].to_numpy() for name in ("time", "score", "weight") if name in rows]
        hashes = row_fingerprints(hashed)
        fingerprints = [
            int(each.sum()) % FINGERPRINTS for each in (hashes, hashes[columns["event"]])
        ]
        carried = {name: np.zeros(_CARRIED, values.dtype) for name, values in columns.items()}
        carried["slot"] = -1 - np.arange(_CARRIED, dtype=slot.dtype)
        carried["net"][:] = [*totals, *fingerprints]
        joined = {name: np.concatenate([columns[name], carried[name]]) for name in columns}
        return dask_module("pandas").DataFrame(joined, copy=False)

    def count_within_score_range(self, rows: Frame) -> PartitionSums:
        """Step 2. It also sums up the rows for step 3."""
        carried = [0] * _CARRIED
        if (is_carried := rows["slot"].to_numpy() < 0).any():
            extra, rows = rows[is_carried], rows[~is_carried]
            for slot, value in zip(extra["slot"].tolist(), extra["net"].tolist(), strict=True):
                carried[-1 - slot] += value
        earlier = PairTotals(*carried[:_TOTALS])

        slots = rows["slot"].to_numpy()
        score_range = int(rows["score_range"].iloc[0]) if len(rows) else 0
        clock = "slot" if len(rows) and not self.scores.single_valued[score_range] else None
        here, sums = self._count(rows, clock)
        # A slot's events tie in time only if their range holds a single time.
        at_single_times, _ = self._count(rows[self.times.single_valued[slots // 2]], clock)
        # How many pairs are comparable between slots does not depend on scores: step 3 counts it.
        totals = earlier._replace(
            net=earlier.net + here.net,
            tied_risk=earlier.tied_risk + here.tied_risk,
            tied_both=earlier.tied_both + at_single_times.tied_both,
        )
        sums = RowSums(rows["comparable"].to_numpy(), rows["net"].to_numpy() + sums.net)
        return PartitionSums(
            totals,
            _moments(sums),
            n_events=int(rows["event"].sum()),
            n_counted=int(self.slot_has_events[slots].sum()),
            fingerprints=(int(carried[_TOTALS]), int(carried[_TOTALS + 1])),
            score_range=score_range,
            by_slot=self._sum_by_slot(rows, sums),
        )

    def _sum_by_slot(self, rows: Frame, sums: RowSums) -> SlotSums:
        weight = np.ones(len(rows), np.int64)
        if self.weight_exponent is not None:
            weight = rows["weight"].to_numpy() * 2.0**-self.weight_exponent
        by_slot = np.zeros((len(SlotSums._fields), 2 * len(self.times)), sums.net.dtype)
        factors: list[Value] = [1, weight, sums.net, sums.comparable]
        for total, factor in zip(by_slot, factors, strict=True):
            np.add.at(total, rows["slot"].to_numpy(), weight * factor)
        return SlotSums(*by_slot)

    def _count(self, rows: Frame, clock: str | None) -> tuple[PairTotals, RowSums]:
        """The totals and each row's sums, with this column as the time; zeros without one."""
        if clock is None or not len(rows):
            dtype = np.int64 if self.weight_exponent is None else np.float64
            return PairTotals(0, 0, 0, 0, 0), RowSums(*np.zeros((2, len(rows)), dtype))
        _, (time,) = Axis.shared_by(np.ascontiguousarray(rows[clock].to_numpy()))
        sample = _core.Sample(
            time=time,
            event=self.slot_has_events[rows["slot"].to_numpy()],
            weights=np.ascontiguousarray(rows["weight"].to_numpy()) if "weight" in rows else None,
            weight_exponent=self.weight_exponent or 0,
        )
        score = sortable(rows["score"].to_numpy(), self.score_name)
        totals, comparable, net = _core.pair_sums(sample, score)
        return PairTotals(*totals), RowSums(comparable, net)


def _moments(sums: RowSums) -> Moments:
    comparable, net = sums
    if net.dtype.kind == "f":
        return Moments((net * net).sum(), (net * comparable).sum(), (comparable**2).sum())
    if np.abs(net).max(initial=0) > _core.MAX_ROWS:
        raise ValueError("a range of the data has over a billion rows: use more partitions")
    return Moments(*_core.row_moments(comparable.astype(np.int32), net.astype(np.int32)))
