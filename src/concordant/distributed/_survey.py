"""The first read of a Dask frame: it applies the input rules, and samples where to cut."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._input import choice
from .._input.numbers import exceeds_floats
from .._input.rows import describe_count, missing_error
from .._input.subjects import refuse_own_sign
from .._types import Array, Frame, Label, NanPolicy, Value
from ._ranges import MAX_RANGES, Ranges
from ._reader import Reader, dask_module, row_fingerprints

_MAX_ROWS_PER_RANGE = 4_000_000


class Gaps(NamedTuple):
    rows: int
    first: int


class PartitionSummary(NamedTuple):
    rows_given: int
    rows_kept: int
    gaps: dict[str, Gaps]
    fingerprint_by_status: dict[Label, int]
    categories: Mapping[str, list[Value]]
    samples: dict[str, Array]
    extremes: dict[str, Array]
    times_by_status: dict[Label, Array]
    """The least and the greatest."""


def _summarise(frame: Frame, reader: Reader, seed: int, sample_size: int) -> PartitionSummary:
    partition = reader.read(frame)
    kept = len(partition.status_of_row)
    gaps = {name: Gaps(int(m.sum()), int(m.argmax())) for name, m in partition.missing.items()}
    if not kept:
        return PartitionSummary(len(frame), 0, gaps, {}, {}, {}, {}, {})

    numbers = partition.numbers
    hashes = row_fingerprints([numbers[name] for name in reader.columns if name != "event"])
    occurring = np.flatnonzero(np.bincount(partition.status_of_row))
    fingerprints = {
        partition.statuses[code]: int(hashes[partition.status_of_row == code].sum())
        for code in occurring
    }
    rows = np.random.default_rng(seed).choice(kept, min(sample_size, kept), replace=False)
    samples = {name: values[rows] for name, values in numbers.items()}
    extremes = {name: each[[each.argmin(), each.argmax()]] for name, each in numbers.items()}
    by_status = {}
    for code in occurring if "time" in numbers else ():
        times = numbers["time"][partition.status_of_row == code]
        by_status[partition.statuses[code]] = times[[times.argmin(), times.argmax()]]
    return PartitionSummary(
        len(frame), kept, gaps, fingerprints, partition.categories, samples, extremes, by_status
    )


@dataclass(frozen=True)
class Survey:
    n: int
    n_dropped: int
    event_statuses: list[Value]
    """The values of the event column that are events."""
    notes: tuple[str, ...]
    _partitions: list[PartitionSummary]
    """Those that have complete rows."""

    @classmethod
    def of(cls, frame: Frame, reader: Reader, nan_policy: NanPolicy) -> "Survey":
        choice(nan_policy, "nan_policy", ("raise", "omit"))
        dask = dask_module("dask")
        sample_size = 256 + 4 * min(frame.npartitions, MAX_RANGES)
        summarise, shared = dask.delayed(_summarise), dask.delayed(reader, traverse=False)
        tasks = [
            summarise(p, shared, seed, sample_size) for seed, p in enumerate(frame.to_delayed())
        ]
        partitions = dask.compute(*tasks)
        if nan_policy == "raise":
            _refuse_missing(partitions, reader)
        filled = [each for each in partitions if each.rows_kept]
        if any(each.categories != filled[0].categories for each in filled):
            raise ValueError(
                "the score's ordered categories differ between partitions: give the column one "
                "CategoricalDtype"
            )

        statuses = list(dict.fromkeys(s for each in filled for s in each.fingerprint_by_status))
        meanings = reader.coding.meanings(statuses)
        events = [s for s, is_event in zip(statuses, meanings.is_event, strict=True) if is_event]
        n = sum(each.rows_kept for each in filled)
        n_dropped = sum(each.rows_given for each in partitions) - n
        return cls(n, n_dropped, events, meanings.notes, filled)

    def fingerprints(self) -> tuple[int, int]:
        """Summed over all rows, and over the events."""
        sums = [item for each in self._partitions for item in each.fingerprint_by_status.items()]
        of_events = sum(value for status, value in sums if status in self.event_statuses)
        return sum(value for _, value in sums), of_events

    def refuse_signed_times(self) -> None:
        censored: list[Array] = []
        events: list[Array] = []
        for partition in self._partitions:
            for status, times in partition.times_by_status.items():
                (events if status in self.event_statuses else censored).append(times)
        if censored and events:
            refuse_own_sign(
                *(np.sort(np.concatenate(each))[[0, -1]] for each in (censored, events))
            )

    def extremes(self, name: str) -> Array:
        """Each partition's least and greatest, in the type that holds all partitions' values."""
        parts = [each.extremes[name] for each in self._partitions]
        together = np.concatenate(parts)
        if together.dtype.kind == "f" and any(map(exceeds_floats, parts)):
            raise ValueError(f"{name} mixes floats with integers above 2**53: give it one type")
        return together

    def ranges(self, name: str) -> Ranges:
        """About as many as there are partitions, so that a range is as easy to hold as one."""
        needed = -(-self.n // _MAX_ROWS_PER_RANGE)
        count = min(max(len(self._partitions), needed), MAX_RANGES)
        samples = [each.samples[name] for each in self._partitions]
        sizes = np.array([len(sample) for sample in samples])
        rows_per_value = np.array([each.rows_kept for each in self._partitions]) / sizes
        values = np.concatenate(samples).astype(self.extremes(name).dtype)
        return Ranges.of(values, np.repeat(rows_per_value, sizes), count)


def _refuse_missing(partitions: list[PartitionSummary], reader: Reader) -> None:
    for name in reader.columns:
        rows, first, offset = 0, None, 0
        for partition in partitions:
            if gaps := partition.gaps.get(name):
                rows += gaps.rows
                first = offset + gaps.first if first is None else first
            offset += partition.rows_given
        if first is not None:
            raise missing_error(name, describe_count(rows, first), can_omit=True)
