"""Where event times are many, rows first go to ranges of time, and meet the others of their range.

The bands of scores then see each range as two times. Its censored rows leave at the first and its
events at the second, so that they are not paired again. In a range of a single time nothing is
counted first, and all leave at the second.
"""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import on_one_axis, sortable
from .._sample import Axis
from .._types import Array, Frame
from ._bands import Bands
from ._cells import Cells
from ._ranges import Ranges
from ._survey import Rereader
from ._tasks import exchange, pack, unpack


class TimeRanges(NamedTuple):
    times: Ranges
    bands: Bands
    rereader: Rereader
    score_name: str
    tau: Array | None

    @classmethod
    def bands_for(cls, times: Ranges, scores: Ranges, weight_exponent: int | None) -> Bands:
        cells = Cells(np.arange(2 * len(times)), weight_exponent=weight_exponent)
        has_one_time = np.zeros(cells.size, bool)
        for number in np.flatnonzero(times.single_valued).tolist():
            has_one_time[_cells_of(times, cells, number)[1]] = True
        return Bands(scores, cells, ("harrell", None), has_one_time=has_one_time)

    def send_to_bands(self, frame: Frame) -> Frame:
        by_time = exchange(frame, self._pack_by_time, len(self.times))
        return exchange(by_time, self._count_and_pack_by_score, len(self.bands.scores))

    def _pack_by_time(self, frame: Frame, number: int) -> Frame:
        partition = self.rereader.read(frame, number)
        time = partition.numbers["time"]
        event = self.rereader.flags(partition, self.rereader.events)
        if self.tau is not None and len(time):
            event = event & np.less_equal(*on_one_axis(time, self.tau, "tau"))
        score = sortable(partition.numbers[self.score_name], self.score_name)
        columns = {"time": sortable(time, "time"), "score": score, "event": event}
        columns |= self.bands.cells.weights(partition)
        return pack(self.times.locate(columns["time"]), len(self.times), columns)

    def _count_and_pack_by_score(self, blocks: Frame, number: int) -> Frame:
        onward, scores = self.bands.types, self.bands.scores
        types = {"time": self.times.cuts.dtype, "score": onward["score"], "event": np.dtype(bool)}
        rows = unpack(blocks, types | ({"weight": onward["weight"]} if "weight" in onward else {}))
        rows["exit"] = _cells_of(self.times, self.bands.cells, number).take(rows["event"])
        rows["comparable"] = rows["net"] = np.zeros(len(rows["time"]), onward["net"])
        note = b""
        if len(rows["time"]) and not self.times.single_valued[number]:
            _, (time,) = Axis.shared_by(rows["time"])
            sample = _core.Sample(time=time, event=rows["event"], weights=rows.get("weight"))
            totals, rows["comparable"], rows["net"] = _core.pair_sums(sample, rows["score"])
            note = totals.tobytes()
        columns = {name: rows[name] for name in onward}
        return pack(scores.locate(rows["score"]), len(scores), columns, note)


def _cells_of(times: Ranges, cells: Cells, number: int) -> Array:
    """Of a range's censored rows, and of its events."""
    second = 2 * next(run for run in times.runs() if number in run)[0] + 1
    time = np.array(
        [second if times.single_valued[number] else second - 1, second], cells.cuts.dtype
    )
    return _core.find_cells(_core.Sample(time=time, event=np.array([False, True])), cells.cuts)[0]
