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
"""The first of these fields that a cell has counts the events that it rests on."""
SIZES = (_core.BLANK_CELL.dtype.names or ())[2:]


class Covariance(NamedTuple):
    """Each is cells by models by models."""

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


class Fit(NamedTuple):
    cells: Array
    """A record for each horizon, period or group, or without a dimension the only one. Each begins
    with the fields of cpp/inference/cell.hpp: estimate, std_error, and what that rests on."""
    strata: Array | None = None
    """Strata by cells."""
    by_row: Floats | None = None
    """Cells by rows: each row's influence."""
    has_errors: bool = True
    scale: IntervalSpec = RANKING
    replicates: Floats | None = None
    """Resamples by cells; NaN where one has no estimate."""
    for_errors: str = "leave std_error=True"
    """What the user must do to get them."""
    covariance: Covariance | None = None
    """Between this and the other models of the same call, by formula."""

    def field(self, name: str) -> Numbers:
        values = self.cells[name]
        return read_only(values) if values.ndim else values.item()

    def column(self, name: str) -> Array:
        """A field of several cells."""
        return read_only(self.cells[name])

    def pick(self, index: Index) -> "Fit":
        """Some of its cells."""
        chosen = index if isinstance(index, tuple) else (index,)
        every = slice(None)
        return self._replace(
            cells=self.cells[(*chosen, ...)],
            strata=None if self.strata is None else self.strata[(every, *chosen)],
            by_row=None if self.by_row is None else self.by_row[chosen],
            covariance=self.covariance and self.covariance.pick(index),
            replicates=None if self.replicates is None else self.replicates[(every, *chosen)],
        )

    def in_strata(self, strata: int | slice) -> "Fit":
        assert self.strata is not None
        special = self.scale.special and self.scale.special.in_strata(strata)
        return Fit(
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

    def named(self, statistic: str) -> "Fit":
        return self._replace(scale=self.scale._replace(name=statistic))

    def with_values(self, estimate: Numbers, std_error: Numbers) -> "Fit":
        return self._replace(cells=with_values(self.cells, estimate, std_error))

    def interval(self, confidence_level: float, method: Method = "adjusted") -> Interval[Numbers]:
        choice(method, "method", ("adjusted", "normal", "percentile"))
        if not self.has_errors:
            raise ValueError(
                f"this result has no standard error to make an interval from: {self.for_errors}"
            )
        if method == "percentile":
            return percentile(self.replicates, confidence_level)
        return self.scale.interval(self.cells, confidence_level, method)


def new_cells(estimate: Numbers, std_error: Numbers = np.nan, like: Array | None = None) -> Array:
    """Estimates with the effective sizes of `like`, or else those of endless data."""
    cells = np.full(np.shape(estimate), _core.BLANK_CELL)
    cells["estimate"], cells["std_error"] = estimate, std_error
    if like is not None:
        for name in SIZES:
            cells[name] = like[name]
    return cells


def with_values(cells: Array, estimate: Numbers, std_error: Numbers) -> Array:
    changed = cells.copy()
    changed["estimate"], changed["std_error"] = estimate, std_error
    return changed


def without_formula(
    cells: Array, scale: IntervalSpec, for_errors: str = "pass n_resamples="
) -> Fit:
    """For a statistic whose standard error only a bootstrap gives."""
    return Fit(cells, has_errors=False, scale=scale, for_errors=for_errors)


def count_events(cells: Array) -> Floats:
    """The events or cases that each rests on; NaN if it does not say."""
    fields = cells.dtype.names or ()
    name = next((n for n in EVENT_COUNTS if n in fields), None)
    return np.full(cells.shape, np.nan) if name is None else cells[name].astype(float)
