"""The first read of a Dask frame. It applies the input rules, and finds what all partitions must
agree on: types, the meaning of event codes, strata, and where to cut."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._input import choice, sortable
from .._input.categories import read_coded
from .._input.labels import python_labels, read_strata
from .._input.numbers import exceeds_floats, refuse_overflow
from .._input.outcomes import refuse_own_sign, refuse_signed_times
from .._input.rows import describe_count, missing_error
from .._results import SampleInfo
from .._results.sample_info import Strata
from .._types import Array, Codes, Flags, Floats, Frame, Label, NanPolicy
from ._ranges import MAX_RANGES, Ranges
from ._reader import Partition, Reader
from ._summary import MOST_TIMES, StatusSummary, Summary, summarise
from ._tasks import compute, on_partitions

_MAX_ROWS_PER_RANGE = 4_000_000
SAMPLED = 100_000  # About so many rows of each status, over all partitions.


class Rereader(NamedTuple):
    """Reads a partition again, in the terms of the whole frame."""

    reader: Reader
    fingerprints: list[object]
    types: "dict[str, np.dtype[np.generic]]"
    events: list[Label]
    competing: list[Label]
    stratum_codes: dict[Label, int]

    def read(self, frame: Frame, number: int) -> Partition:
        partition = self.reader.read(frame)
        if partition.fingerprint() != self.fingerprints[number]:
            raise ValueError(
                "data gave other rows on its second read than on its first: persist() it, or "
                "write it to Parquet and read that"
            )
        numbers = partition.numbers.items()
        return partition._replace(
            numbers={name: each.astype(self.types[name], copy=False) for name, each in numbers}
        )

    def flags(self, partition: Partition, statuses: list[Label]) -> Flags:
        return partition.by_row(np.array([each in statuses for each in partition.statuses], bool))

    def strata(self, partition: Partition) -> Codes | None:
        if partition.strata is None:
            return None
        return self.codes_of(partition.strata.labels).take(partition.strata.of_row)

    def codes_of(self, labels: Array) -> Codes:
        return np.array([self.stratum_codes[each] for each in python_labels(labels)], np.uint32)


@dataclass(frozen=True)
class Survey:
    info: SampleInfo
    rereader: Rereader
    statuses: list[Label]
    _partitions: list[Summary]
    """The partitions that have complete rows."""

    @classmethod
    def of(
        cls, frame: Frame, reader: Reader, nan_policy: NanPolicy, sampled: int = SAMPLED
    ) -> "Survey":
        choice(nan_policy, "nan_policy", ("raise", "omit"))
        size = max(sampled // frame.npartitions, 256 + 4 * min(frame.npartitions, MAX_RANGES))

        def read(partition: Frame, number: int) -> Summary:
            try:
                rows = reader.read(partition)
            except ValueError as error:  # The error counts rows within the partition.
                raise ValueError(f"in partition {number}, {error}") from None
            return summarise(rows, len(partition), number, size)

        partitions: list[Summary] = compute(*on_partitions(frame, read))
        if nan_policy == "raise":
            _refuse_missing(partitions, reader)
        filled = [each for each in partitions if each.rows_kept]
        if any(each.categories != filled[0].categories for each in filled):
            raise ValueError(
                "the score's ordered categories differ between partitions: give the column one "
                "CategoricalDtype"
            )
        statuses = list(dict.fromkeys(status for each in filled for status in each.by_status))
        *kinds, notes = reader.coding.meanings(statuses)
        events, competing = ([statuses[at] for at in np.flatnonzero(each)] for each in kinds)
        strata, codes = _join_strata(partitions, reader) if reader.strata and filled else (None, {})
        types = {
            name: _extremes(filled, name).dtype for each in filled[:1] for name in each.extremes
        }
        if "entry" in types:
            types["time"] = types["entry"] = np.result_type(types["time"], types["entry"])
        n, n_given = sum(each.rows_kept for each in filled), sum(p.rows_given for p in partitions)
        fingerprints = [each.fingerprint for each in partitions]
        rereader = Rereader(reader, fingerprints, types, events, competing, codes)
        for partition in filled:
            _recode_sampled_strata(partition, rereader)
        survey = cls(SampleInfo(n, n_given - n, None, notes, strata), rereader, statuses, filled)
        for name in types.keys() & {"risk", "survival"}:
            refuse_overflow(survey.extremes(name)[1::2], name)
        if "time" in types:
            survey._refuse_signed_times()
        return survey

    @property
    def stratum_count(self) -> int:
        return 1 if self.info.strata is None else len(self.info.strata.labels)

    def count(self, statuses: list[Label]) -> int:
        return sum(each.rows for each in self._of(statuses))

    def extremes(self, name: str) -> Array:
        return _extremes(self._partitions, name)

    def times(self, statuses: list[Label]) -> Array | None:
        """The distinct ones of these rows; None if there are too many."""
        return self.union(each.times for each in self._of(statuses))

    def entries(self) -> Array | None:
        return self.union(each.entries for each in self._partitions)

    def union(self, parts: Iterable[Array | None]) -> Array | None:
        found = np.empty(0, self.rereader.types["time"])
        for part in parts:
            if part is None or len(found := np.union1d(found, part)) > MOST_TIMES:
                return None
        return found

    def sample(self, name: str, statuses: list[Label]) -> tuple[Array, Floats]:
        """Values of these rows, and how many rows each stands for."""
        parts = self._of(statuses)
        sizes = np.array([len(each.samples[name]) for each in parts])
        values = np.concatenate([each.samples[name] for each in parts])
        weights = np.repeat([each.rows for each in parts] / sizes, sizes)
        return values.astype(self.rereader.types[name]), weights

    def sampled_strata(self, statuses: list[Label]) -> Array:
        """Of the rows that `sample` gives."""
        return np.concatenate([each.samples["strata"] for each in self._of(statuses)])

    def ranges(self, name: str) -> Ranges:
        """About as many as there are partitions, so that a range is as easy to hold as one."""
        needed = -(-self.info.n // _MAX_ROWS_PER_RANGE)
        count = min(max(len(self._partitions), needed), MAX_RANGES)
        values, weights = self.sample(name, self.statuses)
        return Ranges.of(sortable(values, name), weights, count)

    def _of(self, statuses: list[Label]) -> list[StatusSummary]:
        every = (item for each in self._partitions for item in each.by_status.items())
        return [summary for status, summary in every if status in statuses]

    def _refuse_signed_times(self) -> None:
        given, ended = self.rereader.reader.columns, self.rereader.events + self.rereader.competing
        if "event" not in given and "entry" not in given:
            refuse_signed_times(self.extremes("time").min(), self.extremes("time").max())
        censored = [each for each in self.statuses if each not in ended]
        if censored and ended:
            spans = ([each.span for each in self._of(some)] for some in (censored, ended))
            refuse_own_sign(*(np.sort(np.concatenate(each))[[0, -1]] for each in spans))


def _extremes(partitions: list[Summary], name: str) -> Array:
    """Each partition's least and greatest, in the type that holds all partitions' values."""
    parts = [each.extremes[name] for each in partitions]
    together = np.concatenate(parts)
    if together.dtype.kind == "f" and any(map(exceeds_floats, parts)):
        raise ValueError(f"{name} mixes floats with integers above 2**53: give it one type")
    return together


def _recode_sampled_strata(partition: Summary, rereader: Rereader) -> None:
    if partition.strata is not None:
        codes = rereader.codes_of(partition.strata.labels)
        for each in partition.by_status.values():
            each.samples["strata"] = codes.take(each.samples["strata"])


def _join_strata(partitions: list[Summary], reader: Reader) -> tuple[Strata, dict[Label, int]]:
    """The partitions' labels are read once more, as if they were the rows of one column."""
    parts = [each.strata for each in partitions if each.strata and len(each.strata.labels)]
    labels = np.concatenate([each.labels for each in parts])
    columns = [labels] if len(reader.strata) == 1 else list(map(list, zip(*labels, strict=True)))
    named = zip(reader.strata, columns, strict=True)
    coded = read_strata({name: read_coded(each, name, 1) for name, each in named}, 1)
    kept, dropped = [each.n for each in parts], [each.n_dropped for each in parts]
    n, n_dropped = (
        np.bincount(coded.codes, np.concatenate(each)).astype(np.int64) for each in (kept, dropped)
    )
    keys = () if reader.strata == ("strata",) else tuple(map(reader.columns.get, reader.strata))
    own_labels = [label for each in parts for label in python_labels(each.labels)]
    codes = dict(zip(own_labels, coded.codes.tolist(), strict=True))
    return Strata(coded.levels, keys, n, n_dropped), codes


def _refuse_missing(partitions: list[Summary], reader: Reader) -> None:
    for name in reader.columns:
        rows, first, offset = 0, None, 0
        for partition in partitions:
            if gaps := partition.gaps.get(name):
                rows += gaps.rows
                first = offset + gaps.first if first is None else first
            offset += partition.rows_given
        if first is not None:
            raise missing_error(name, describe_count(rows, first), can_omit=True)
