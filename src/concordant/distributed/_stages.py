"""What happens to each partition on the way to Harrell's C. Each stage uses one thread.

A row's *turn* stands in for its time between time ranges: twice the range's number, plus one for
whichever of events and censored rows must come second. In an ordinary range that is the events,
so that no pair within it counts again; in a range of one time it is the censored rows, who
outlive its events. A row's *band* is its range of scores.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input import on_one_axis, sortable
from .._pairs.result import Moments, PairTotals
from .._timeline import Timeline
from .._types import Array, Flags
from ._ranges import Ranges
from ._survey import Reader, dask_module


class Share(NamedTuple):
    """What one partition adds to the answer."""

    totals: list[Any]
    moments: Moments
    n_events: int
    cells: Array
    """Each occupied turn * bands + band."""
    cell_sums: Array
    """Over each cell's rows: weight, weight^2, weight * net and weight * comparable."""


@dataclass(frozen=True)
class Stages:
    reader: Reader
    labels: list[Any]
    score_name: str
    times: Ranges
    scores: Ranges
    tau: Array | None
    weight_scale: float | None

    @property
    def turn_has_events(self) -> Flags:
        return np.column_stack([self.times.single_valued, ~self.times.single_valued]).ravel()

    def route(self, partition: Any) -> Any:
        """Checked rows, addressed to their range of time."""
        columns = self.reader.columns(partition)
        time = columns["time"].astype(self.times.cuts.dtype, copy=False)
        score = columns[self.score_name].astype(self.scores.cuts.dtype, copy=False)
        observed = event = np.ones(len(time), bool)
        if "event" in columns and len(time):
            observed = event = self.reader.coding.flags(columns["event"], self.labels)[0]
        if self.tau is not None and len(time):
            event = observed & np.less_equal(*on_one_axis(time, self.tau, "tau"))
        number, target = self.times.locate(time)
        turn = 2 * number + (event ^ self.times.single_valued[number])
        rows = {"time": time, "score": score, "turn": turn, "observed": observed, "target": target}
        if self.weight_scale is not None:
            rows["weight"] = columns["weights"] * self.weight_scale
        return dask_module("pandas").DataFrame(rows, copy=False)

    def within_time_range(self, rows: Any) -> Any:
        """Counts this range's own pairs, and addresses the rows to their band.

        The range's totals travel on as five extra rows, marked by negative turns.
        """
        turn = rows["turn"].to_numpy()
        has_pairs = len(rows) > 0 and not self.times.single_valued[turn[0] // 2]
        totals, comparable, net = self._count(rows, "time" if has_pairs else None)
        band, target = self.scores.locate(rows["score"].to_numpy())
        kept = {name: rows[name].to_numpy() for name in rows.columns if name != "time"}
        columns = kept | {"band": band, "target": target, "comparable": comparable, "net": net}
        extra = {name: np.zeros(len(totals), values.dtype) for name, values in columns.items()}
        extra |= {"turn": ~np.arange(len(totals), dtype=turn.dtype), "net": totals}
        merged = {name: np.concatenate([columns[name], extra[name]]) for name in columns}
        return dask_module("pandas").DataFrame(merged, copy=False)

    def within_band(self, rows: Any) -> Share:
        """Counts this band's pairs across time ranges, and sums up its rows."""
        carried = np.zeros(len(PairTotals._fields), object)
        if (is_extra := rows["turn"].to_numpy() < 0).any():
            extra, rows = rows[is_extra], rows[~is_extra]
            np.add.at(carried, ~extra["turn"].to_numpy(), extra["net"].to_numpy().astype(object))
        turn, band = rows["turn"].to_numpy(), rows["band"].to_numpy()
        has_pairs = len(rows) > 0 and not self.scores.single_valued[band[0]]
        totals, _, net = self._count(rows, "turn" if has_pairs else None)
        here = PairTotals(*totals.tolist())
        # A turn's events tie in time only if their range holds a single time.
        tied = self._count(rows[self.times.single_valued[turn // 2]], "turn" if has_pairs else None)
        own = PairTotals(0, here.net, here.tied_risk, 0, PairTotals(*tied[0].tolist()).tied_both)

        net += rows["net"].to_numpy()
        comparable = rows["comparable"].to_numpy()
        weight = rows["weight"].to_numpy() if "weight" in rows else np.ones(len(rows), np.int64)
        by_turn = np.zeros((4, 2 * len(self.times)), net.dtype)
        for sums, values in zip(by_turn, (1, weight, net, comparable), strict=True):
            np.add.at(sums, turn, weight * values)
        turns = np.flatnonzero(by_turn[0])
        return Share(
            (carried + np.array(own, object)).tolist(),
            _moments(comparable, net),
            int(rows["observed"].sum()),
            turns * len(self.scores) + (int(band[0]) if len(rows) else 0),
            by_turn[:, turns],
        )

    def _count(self, rows: Any, time: str | None) -> tuple[Array, Array, Array]:
        """The totals, and each row's comparable and net; zeros if there is no time to go by."""
        dtype = np.int64 if self.weight_scale is None else np.float64
        comparable, net = np.zeros((2, len(rows)), dtype)
        if time is None:
            return np.zeros(len(PairTotals._fields), dtype), comparable, net
        event = self.turn_has_events[rows["turn"].to_numpy()]
        timeline = Timeline.of(rows[time].to_numpy(), event, 1)
        weights = None
        if self.weight_scale is not None:
            as_partner = timeline.arrange(rows["weight"].to_numpy())
            weights = as_partner * timeline.is_event, as_partner
        scores = sortable(rows["score"].to_numpy(), self.score_name)
        sums = timeline.count_pairs(scores, weights, 1, by_row=True)
        comparable[timeline.order], net[timeline.order] = sums.comparable, sums.net
        return sums.totals[0], comparable, net


def _moments(comparable: Array, net: Array) -> Moments:
    if net.dtype.kind == "f":
        return (net * net).sum(), (net * comparable).sum(), (comparable * comparable).sum()
    if np.abs(net).max(initial=0) > _core.MAX_ROWS:
        raise ValueError("a range of the data has over a billion rows: use more partitions")
    return _core.row_moments(comparable.astype(np.int32), net.astype(np.int32), 1)
