"""What the first read of a partition finds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import sortable
from .._input.groups import Groups
from .._results.sample_info import Strata
from .._types import Array, Flags, Label, Value
from ._reader import Partition

MOST_TIMES = 50_000


class Gaps(NamedTuple):
    rows: int
    first: int


class StatusSummary(NamedTuple):
    """Of the rows with one value of the event column."""

    rows: int
    samples: dict[str, Array]
    """Any strata are in the partition's own codes, until the survey has joined those."""
    times: Array | None
    """The distinct ones; None if there are too many."""
    span: Array
    """Bounds on the times, which are tight if the partition has any up to 0."""


class Summary(NamedTuple):
    rows_given: int
    rows_kept: int
    gaps: dict[str, Gaps]
    fingerprint: object
    categories: Mapping[str, list[Value]]
    strata: Strata | None
    extremes: dict[str, Array]
    by_status: dict[Label, StatusSummary]
    entries: Array | None


def summarise(partition: Partition, rows_given: int, seed: int, sample_size: int) -> Summary:
    numbers, rng = partition.numbers, np.random.default_rng(seed)
    kept, by_status = len(partition.status_of_row), {}
    for code, status in enumerate(partition.statuses):
        has_it = partition.status_of_row == partition.status_of_row.dtype.type(code)
        if rows := int(np.count_nonzero(has_it)):
            chosen = _some(has_it, rows, sample_size, rng)
            samples = {name: values[chosen] for name, values in numbers.items()}
            if partition.strata is not None:
                samples["strata"] = partition.strata.of_row[chosen]
            by_status[status] = StatusSummary(rows, samples, *_times(numbers, has_it))
    return Summary(
        rows_given,
        kept,
        {name: Gaps(int(m.sum()), int(m.argmax())) for name, m in partition.missing.items()},
        partition.fingerprint(),
        partition.categories,
        partition.strata and _sizes(partition.strata),
        {name: _span(each) for name, each in numbers.items() if kept},
        by_status,
        _distinct(numbers["entry"]) if "entry" in numbers else None,
    )


def _sizes(strata: Groups) -> Strata:
    n = np.bincount(strata.of_row, minlength=len(strata.labels))
    return Strata(strata.labels, (), n, 0 * n if strata.n_dropped is None else strata.n_dropped)


def _some(flags: Flags, count: int, size: int, rng: np.random.Generator) -> Array:
    """About so many of the flagged rows, or all."""
    if count <= 4 * size:
        return rng.permutation(np.flatnonzero(flags))[:size]
    tried = rng.integers(len(flags), size=size * len(flags) // count)
    return np.asarray(tried[flags[tried]])


def _times(numbers: Mapping[str, Array], among: Flags) -> tuple[Array | None, Array]:
    if "time" not in numbers:
        return None, np.empty(0)
    if (times := _distinct(numbers["time"], among)) is not None:
        return times, _span(times)
    span = _span(numbers["time"])
    return None, _span(numbers["time"][among]) if span[0] <= np.zeros_like(span[0]) else span


def _span(values: Array) -> Array:
    return np.array([values.min(), values.max()], values.dtype)


def _distinct(values: Array, among: Flags | None = None) -> Array | None:
    found = _core.distinct(sortable(values, "time"), among, MOST_TIMES)
    return None if found is None else found.astype(values.dtype)
