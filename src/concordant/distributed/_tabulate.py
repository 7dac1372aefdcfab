"""A Dask frame as a table of counts, without a shuffle."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import _core
from .._concordance.concordance import concordance
from .._errors import NoComparablePairsError
from .._input import Call, sortable
from .._input.call import CountedRows
from .._results import Table
from .._results.strata import key_columns
from .._types import Array, Floats, Frame, NanPolicy, Value
from ._bins import lower_edges, typical_scores
from ._concordance import Options
from ._reader import Reader, refuse_options
from ._summary import MOST_TIMES
from ._survey import SAMPLED, Rereader, Survey
from ._tasks import compute, in_batches, on_partitions, summed

_MOST_ROWS = 20_000_000
_COARSER = "round time and entry more coarsely, or take fewer strata at a time"


class CountTable(Table, CountedRows):
    """A `Table` whose column "count" says how many of a frame's rows each one stands for.
    Passed as `data=`, the table supplies its counts. A frame made of it needs `counts=`.

    Attributes:
        n_dropped: The frame's rows that had a missing value.
    """

    n_dropped: int
    _arguments: Mapping[str, Value]
    """Of `concordance`."""
    _mixed_scores: Array
    """The scores that stand for several distinct ones."""

    @cached_property
    def max_error(self) -> float:
        """The most by which Harrell's C of the table can differ from the frame's: half the share
        of the comparable pairs that binning may have tied. It is NaN if none is comparable."""
        name = self._arguments["risk"]
        is_mixed = np.isin(self[name], self._mixed_scores)
        try:
            every = concordance(**self._arguments, data=self)
        except NoComparablePairsError:
            return math.nan
        try:
            tied = concordance(**self._arguments, weights=is_mixed, data=self).tied_risk
        except NoComparablePairsError:
            return 0.0
        return tied / (every.concordant + every.discordant + every.tied_risk) / 2

    def __repr__(self) -> str:
        rows = f"{len(self['count']):,} rows for {self['count'].sum():,}"
        return f"{rows}; binning moves C by at most {self.max_error:.2g}\n{super().__repr__()}"


def tabulate(
    time: str,
    event: str | None = None,
    *,
    risk: str | None = None,
    survival: str | None = None,
    strata: str | list[str] | None = None,
    entry: str | None = None,
    cause: Value = None,
    data: Frame,
    censor_codes: Value = None,
    event_codes: Value = None,
    nan_policy: NanPolicy = "raise",
    **unsupported: object,
) -> CountTable:
    """Shrinks these columns of a Dask frame to a table of counts, which any function takes as
    `data=`. It reads the frame twice, and needs no shuffle.

    Times, event codes and labels stay as they are, so pass the same options for them again. Scores
    are binned, finely enough to move C and the Brier score by under 1e-5.

    Example:
        >>> import dask.dataframe as dd
        >>> frame = dd.from_dict({"time": [1, 1, 2, 2], "score": [4, 4, 3, 5]}, npartitions=2)
        >>> table = cc.distributed.tabulate("time", risk="score", data=frame)
        >>> cc.concordance("time", risk="score", data=table).concordant
        2
    """
    refuse_options(unsupported, " in tabulate")
    codes = Options(cause=cause, censor_codes=censor_codes, event_codes=event_codes)
    call = Call(Options, codes, time, event, risk, survival)
    name, score, _ = call.prediction()
    reader = Reader.of(call, strata, time=time, event=event, **{name: score}, entry=entry)
    frame, names = reader.select(data), list(reader.columns.values())
    if len({*names, "count"}) <= len(names):
        raise ValueError('the columns must differ, and none be called "count": copy or rename one')
    # Each stratum may have its own range of scores, which then needs its own cuts.
    survey = Survey.of(frame, reader, nan_policy, 4 * SAMPLED if reader.strata else SAMPLED)
    if not survey.info.n:
        raise ValueError("data has no complete row")
    keys = _Keys.of(survey, name)
    (counted,) = compute(summed(in_batches(on_partitions(frame, keys.of_rows), _tally), _merge))

    scores, columns = typical_scores(keys.levels[name], counted.by_bin), keys.columns(counted.keys)
    levels = keys.levels | {name: scores}
    sizes = survey.info.strata
    labels = [] if sizes is None else list(key_columns(sizes, set()).values())
    table = CountTable()
    for argument, column in reader.columns.items():
        if argument in reader.strata:
            table[column] = labels[reader.strata.index(argument)].take(columns["strata"])
        else:
            table[column] = levels[argument].take(columns[argument])
    table["count"], table.n_dropped = counted.counts, survey.info.n_dropped
    table._mixed_scores = scores[counted.by_bin[:, 1] != 0]
    outcome = {"time": time, "event": event, "entry": entry, "strata": strata, **codes}
    table._arguments = outcome | {"risk": score, "std_error": False}
    return table


class _Counted(NamedTuple):
    keys: Array
    counts: Array
    by_bin: Floats
    """How many scores each bin has, and their total distance from its edge."""


class _Keys(NamedTuple):
    """A row's key is a number whose digits are the places of its values among the levels."""

    levels: dict[str, Array]
    score_name: str
    rereader: Rereader

    @classmethod
    def of(cls, survey: Survey, score_name: str) -> "_Keys":
        found = {"time": survey.times(survey.statuses)}
        if "entry" in survey.rereader.types:
            found["entry"] = survey.entries()
        levels = {"strata": np.arange(survey.stratum_count)}
        for name, values in found.items():
            if values is None:
                raise ValueError(
                    f"{name} has over {MOST_TIMES:,} distinct values, too many to tabulate: round "
                    "it, to whole days or months, say, or use cc.distributed.concordance"
                )
            levels[name] = values
        is_text = any(isinstance(each, str) for each in survey.statuses)
        levels["event"] = np.array(sorted(survey.statuses, key=str), object if is_text else None)
        outcomes = math.prod(map(len, levels.values()))
        levels[score_name] = lower_edges(survey, score_name, outcomes)
        if outcomes * len(levels[score_name]) >= 2**63:
            raise ValueError(f"there are too many strata and times to tabulate: {_COARSER}")
        return cls(levels, score_name, survey.rereader)

    def of_rows(self, frame: Frame, number: int) -> tuple[Array, Floats]:
        """With the sums by bin of scores."""
        partition = self.rereader.read(frame, number)
        strata = self.rereader.strata(partition)
        digits = {} if strata is None else {"strata": strata}
        for name, values in partition.numbers.items():
            later_levels = sortable(self.levels[name], name)[1:]
            digits[name] = _core.find_ranges(later_levels, sortable(values, name))
        places = {status: place for place, status in enumerate(self.levels["event"].tolist())}
        by_status = np.array([places.get(each, 0) for each in partition.statuses], np.uint16)
        digits["event"] = partition.by_row(by_status)

        keys: Array = np.zeros(len(partition.status_of_row), self._type)
        for name, levels in self.levels.items():
            if len(levels) > 1:
                keys *= len(levels)
                keys += digits[name]
        scores = sortable(partition.numbers[self.score_name], self.score_name)
        by_bin = _core.sum_by_bin(self.levels[self.score_name], digits[self.score_name], scores)
        return keys, by_bin

    def columns(self, keys: Array) -> dict[str, Array]:
        digits, keys = {}, keys.astype(self._type)
        for name, levels in reversed(self.levels.items()):
            higher = keys // len(levels)
            digits[name], keys = keys - higher * len(levels), higher
        return digits

    @property
    def _type(self) -> type:
        return np.uint32 if math.prod(map(len, self.levels.values())) < 2**32 else np.int64


def _tally(parts: list[tuple[Array, Floats]]) -> _Counted:
    keys, by_bin = zip(*parts, strict=True)
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    return _within_limit(
        distinct.astype(np.int64), counts.astype(np.int64, copy=False), np.sum(by_bin, axis=0)
    )


def _within_limit(keys: Array, counts: Array, by_bin: Floats) -> _Counted:
    if len(keys) > _MOST_ROWS:
        raise ValueError(f"the table would have over {_MOST_ROWS:,} rows: {_COARSER}")
    return _Counted(keys, counts, by_bin)


def _merge(parts: list[_Counted]) -> _Counted:
    if len(parts) == 1:
        return parts[0]
    one, other = _merge(parts[: len(parts) // 2]), _merge(parts[len(parts) // 2 :])
    keys, counts = _core.merge_tallies((one.keys, one.counts), (other.keys, other.counts))
    return _within_limit(keys, counts, one.by_bin + other.by_bin)
