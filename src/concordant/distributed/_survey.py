"""A first pass over a Dask frame: it applies the input rules, and samples where to cut."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._extras import require
from .._input import choice, read_rows
from .._input.containers import listing, to_numpy
from .._input.events import EventCoding, distinct
from .._input.numbers import exceeds_floats, finite_numbers, ordered, sampling_weights
from .._input.rows import describe_count, missing_error
from .._types import Array, NanPolicy
from ._ranges import MAX_RANGES, Ranges

_MAX_LABELS = 1000
_MAX_ROWS_PER_RANGE = 4_000_000


def dask_module(name: str) -> Any:
    return require(name, "dask", "dask[dataframe,distributed]")


def refuse_options(options: Mapping[str, Any]) -> None:
    if names := [name for name, value in options.items() if value is not None]:
        raise TypeError(f"concordant.distributed does not support {', '.join(names)}")


@dataclass(frozen=True)
class Reader:
    """Reads one partition. `names` maps each argument to its column."""

    names: dict[str, Any]
    coding: EventCoding

    def select(self, data: Any) -> Any:
        if not isinstance(data, dask_module("dask.dataframe").DataFrame):
            raise TypeError(f"data must be a Dask DataFrame; got {type(data).__name__}")
        for argument, name in self.names.items():
            if not isinstance(name, str | int) or name not in data.columns:
                shown = repr(name) if isinstance(name, str | int) else type(name).__name__
                raise ValueError(
                    f"{argument} must name a column of data ({listing(data.columns, 20)}); "
                    f"got {shown}"
                )
        return data[list(dict.fromkeys(self.names.values()))]

    def columns(self, partition: Any) -> dict[str, Array]:
        """Complete rows only. All but the event are checked numbers."""
        read = read_rows(self.names, partition, "omit", {"event": self.coding.blanks}).columns
        return {name: _numbers(values, name) for name, values in read.items()}

    def missing(self, partition: Any) -> dict[str, tuple[int, int]]:
        """The count and first position in each column that has gaps."""
        found = {}
        for name, column in self.names.items():
            blanks = self.coding.blanks if name == "event" else ("",)
            if (gaps := to_numpy(partition[column], name, blanks)[1]) is not None:
                found[name] = int(gaps.sum()), int(gaps.argmax())
        return found


def _numbers(values: Array, name: str) -> Array:
    if name == "event":
        return values
    if name == "weights":
        return sampling_weights(values)
    values = ordered(values, name)
    if values.dtype.kind == "O" or (name == "linear_predictor" and exceeds_floats(values)):
        raise ValueError(f"{name} holds integers too large to keep exact here: subtract an offset")
    return finite_numbers(values, name) if name == "linear_predictor" else values


class _Glimpse(NamedTuple):
    given: int
    kept: int
    missing: dict[str, tuple[int, int]]
    labels: list[Any]
    samples: dict[str, Array]
    extremes: dict[str, Array]


def _glimpse(partition: Any, reader: Reader, seed: int, size: int) -> _Glimpse:
    columns = reader.columns(partition)
    kept = len(next(iter(columns.values())))
    missing = reader.missing(partition) if kept < len(partition) else {}
    if not kept:
        return _Glimpse(len(partition), 0, missing, [], {}, {})
    labels = distinct(columns.pop("event")) if "event" in columns else []
    if len(labels) > _MAX_LABELS:
        raise ValueError(f"event must hold a few codes, but holds {listing(labels)}")
    rows = np.random.default_rng(seed).choice(kept, min(size, kept), replace=False)
    samples = {name: values[rows] for name, values in columns.items()}
    extremes = {
        name: values[[values.argmin(), values.argmax()]] for name, values in columns.items()
    }
    return _Glimpse(len(partition), kept, missing, labels, samples, extremes)


@dataclass(frozen=True)
class Survey:
    n: int
    n_dropped: int
    labels: list[Any]
    _parts: list[_Glimpse]

    @classmethod
    def of(cls, frame: Any, reader: Reader, nan_policy: NanPolicy) -> "Survey":
        choice(nan_policy, "nan_policy", ("raise", "omit"))
        dask = dask_module("dask")
        size = 256 + 4 * min(frame.npartitions, MAX_RANGES)
        look = dask.delayed(_glimpse)
        shared = dask.delayed(reader, traverse=False)
        parts = dask.compute(*(look(p, shared, i, size) for i, p in enumerate(frame.to_delayed())))
        if nan_policy == "raise":
            _refuse_missing(parts, reader)
        labels = sorted({label for part in parts for label in part.labels}, key=str)
        reader.coding.check(labels)
        n = sum(part.kept for part in parts)
        return cls(n, sum(part.given for part in parts) - n, labels, [p for p in parts if p.kept])

    def extremes(self, name: str) -> Array:
        """Each partition's least and greatest, in the type that holds all partitions' values."""
        parts = [part.extremes[name] for part in self._parts]
        together = np.concatenate(parts)
        if together.dtype.kind == "f" and any(map(exceeds_floats, parts)):
            raise ValueError(f"{name} mixes floats with integers above 2**53: give it one type")
        return together

    def ranges(self, name: str) -> Ranges:
        """About as many as there are partitions, so that a range is as easy to hold as one."""
        count = min(max(len(self._parts), -(-self.n // _MAX_ROWS_PER_RANGE)), MAX_RANGES)
        samples = [part.samples[name] for part in self._parts]
        stands_for = [
            part.kept / len(each) for part, each in zip(self._parts, samples, strict=True)
        ]
        values = np.concatenate(samples).astype(self.extremes(name).dtype)
        return Ranges.of(values, np.repeat(stands_for, list(map(len, samples))), count)


def _refuse_missing(parts: list[_Glimpse], reader: Reader) -> None:
    offsets = np.cumsum([0, *(part.given for part in parts)]).tolist()
    for name in reader.names:
        gaps = [
            (*p.missing[name], at)
            for p, at in zip(parts, offsets, strict=False)
            if name in p.missing
        ]
        if gaps:
            _, first, offset = gaps[0]
            raise missing_error(name, describe_count(sum(gap[0] for gap in gaps), offset + first))
