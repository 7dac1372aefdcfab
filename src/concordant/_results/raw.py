"""A statistic's finished numbers, before they become a result."""

from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._input import choice
from .._types import Array, Floats
from .intervals import RANKING, Interval, IntervalSpec, Method, Numbers, percentile
from .plain import read_only

Index: TypeAlias = int | slice | tuple[int, int]

EVENT_COUNTS = ("n_events_to_tau", "n_cases", "n_events")
"""The first of these fields that a record has counts the events that it rests on."""
SIZES = (_core.BLANK_RECORD.dtype.names or ())[2:]


class Covariance(NamedTuple):
    """Each is estimates by models by models."""

    matrix: Floats
    of_difference: Floats
    """Taken from the matrix, a difference's variance would cancel for near twins."""
    strata: tuple[Floats, Floats] | None = None
    """Both for each stratum, with strata in front."""

    def pick(self, index: Index) -> "Covariance":
        strata = self.strata and (self.strata[0][:, index], self.strata[1][:, index])
        return Covariance(self.matrix[index], self.of_difference[index], strata)

    def in_stratum(self, stratum: int) -> "Covariance | None":
        return self.strata and Covariance(self.strata[0][stratum], self.strata[1][stratum])


class RawEstimates(NamedTuple):
    overall: Array
    """A record for each horizon, period or group, or without a dimension the only one. Each begins
    with the fields of cpp/inference/estimate.hpp: estimate, std_error, and what that rests on."""
    strata: Array | None = None
    """Strata by estimates."""
    by_row: Floats | None = None
    """Estimates by rows: each row's influence."""
    has_errors: bool = True
    scale: IntervalSpec = RANKING
    replicates: Floats | None = None
    """Resamples by estimates; NaN where one has no estimate."""
    for_errors: str = "leave std_error=True"
    """What the user must do to get them."""
    covariance: Covariance | None = None
    """Between this and the other models of the same call, by formula."""

    def field(self, name: str) -> Numbers:
        values = self.overall[name]
        return read_only(values) if values.ndim else values.item()

    def column(self, name: str) -> Array:
        """A field of several estimates."""
        return read_only(self.overall[name])

    def pick(self, index: Index) -> "RawEstimates":
        """Some of the estimates."""
        chosen = index if isinstance(index, tuple) else (index,)
        every = slice(None)
        return self._replace(
            overall=self.overall[(*chosen, ...)],
            strata=None if self.strata is None else self.strata[(every, *chosen)],
            by_row=None if self.by_row is None else self.by_row[chosen],
            covariance=self.covariance and self.covariance.pick(index),
            replicates=None if self.replicates is None else self.replicates[(every, *chosen)],
        )

    def in_strata(self, strata: int | slice) -> "RawEstimates":
        assert self.strata is not None
        special = self.scale.special and self.scale.special.in_strata(strata)
        return RawEstimates(
            self.strata[strata, ...],
            has_errors=self.has_errors,
            scale=self.scale._replace(special=special),
        )

    def count_strata(self) -> Array:
        """How many strata each estimate rests on. A stratum adds its rows to a mean even if it has
        no estimate itself."""
        assert self.strata is not None
        is_used = np.isfinite(self.strata["estimate"])
        if not self.scale.of_pairs and "is_followed" in (self.strata.dtype.names or ()):
            is_used |= self.strata["is_followed"]
        return np.asarray(is_used.sum(axis=0))

    def named(self, statistic: str) -> "RawEstimates":
        return self._replace(scale=self.scale._replace(name=statistic))

    def with_values(self, estimate: Numbers, std_error: Numbers) -> "RawEstimates":
        return self._replace(overall=with_values(self.overall, estimate, std_error))

    def interval(self, confidence_level: float, method: Method = "adjusted") -> Interval[Numbers]:
        choice(method, "method", ("adjusted", "normal", "percentile"))
        if not self.has_errors:
            raise ValueError(
                f"this result has no standard error to make an interval from: {self.for_errors}"
            )
        if method == "percentile":
            return percentile(self.replicates, confidence_level)
        return self.scale.interval(self.overall, confidence_level, method)


def new_records(estimate: Numbers, std_error: Numbers = np.nan, like: Array | None = None) -> Array:
    """Estimates with the effective sizes of `like`, or else those of endless data."""
    records = np.full(np.shape(estimate), _core.BLANK_RECORD)
    records["estimate"], records["std_error"] = estimate, std_error
    if like is not None:
        for name in SIZES:
            records[name] = like[name]
    return records


def with_values(records: Array, estimate: Numbers, std_error: Numbers) -> Array:
    changed = records.copy()
    changed["estimate"], changed["std_error"] = estimate, std_error
    return changed


def without_formula(
    records: Array, scale: IntervalSpec, for_errors: str = "pass n_resamples="
) -> RawEstimates:
    """For a statistic whose standard error only a bootstrap gives."""
    return RawEstimates(records, has_errors=False, scale=scale, for_errors=for_errors)


def count_events(records: Array) -> Floats:
    """The events or cases that each rests on; NaN if it does not say."""
    fields = records.dtype.names or ()
    name = next((n for n in EVENT_COUNTS if n in fields), None)
    return np.full(records.shape, np.nan) if name is None else records[name].astype(float)
