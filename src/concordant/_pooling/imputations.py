"""Rubin's rules, with each imputation's own interval in the place of its normal one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._results import AnyEstimate, Interval, Method, Numbers, RawEstimates, new_records
from .._results.intervals import IntervalSpec, as_interval, student_limit
from .._results.raw import SIZES
from .._types import Array, Flags, Floats
from .links import Link, from_link, link_of, to_link


class Imputations(NamedTuple):
    """Arrays are by estimate, with the imputations in front where they have one value for each."""

    parts: Sequence[AnyEstimate]
    used: Flags
    link: Link
    is_on_link: Flags
    """False where an estimate has no value on that scale, as a C of 1 has no logit."""

    def pooled(self, records: Array, scale: IntervalSpec) -> RawEstimates:
        """The pooled estimates rest on the imputations' mean sizes, for pooling them again."""
        estimate = self._from_link(self._mean(self._values))
        variance = self._mean(self._variances(records["std_error"])) + self._added
        pooled = new_records(estimate, np.sqrt(variance) * self._to_link(estimate)[1])
        for name in SIZES:
            pooled[name] = self._mean(records[name])
        has_errors = all(each._raw.has_errors for each in self.parts)
        lack = self.parts[0]._raw.for_errors
        return RawEstimates(
            pooled, has_errors=has_errors, scale=scale._replace(special=self), for_errors=lack
        )

    @property
    def between(self) -> Floats:
        count, deviations = self.used.sum(axis=0), self._values - self._mean(self._values)
        return np.asarray(self._mean(deviations**2) * count / np.maximum(count - 1, 1))

    def adjusted_error(self) -> tuple[Floats, Floats]:
        """The degrees of freedom are Barnard and Rubin's (1999), but with nothing between the
        imputations they are those of one."""
        errors, freedoms = self._adjusted_errors()
        total = self._mean(self._variances(errors)) + self._added
        with np.errstate(divide="ignore", invalid="ignore"):
            missing = np.minimum(np.where(total > 0, self._added / total, 0), 1 - 1e-12)
            observed = (1 - missing) * self._mean(freedoms)
            freedom = 1 / (missing**2 / (self.used.sum(axis=0) - 1) + 1 / observed)
        unit = self._to_link(self._from_link(self._mean(self._values)))[1]
        return np.sqrt(total) * unit, freedom

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers] | None:
        if method != "adjusted":
            return None
        own_limits = student_limit(level, self._adjusted_errors()[1])
        limit, values = student_limit(level, self.adjusted_error()[1]), self._values
        of_parts = np.array([tuple(each.confidence_interval(level)) for each in self.parts])
        ends = []
        for side, way in enumerate((-1, 1)):
            with np.errstate(invalid="ignore"):
                within = self._mean(
                    np.square((self._to_link(of_parts[:, side])[0] - values) / own_limits)
                )
                half = np.where(np.isinf(limit), np.inf, limit * np.sqrt(within + self._added))
            ends.append(self._from_link(self._mean(values) + way * half))
        return as_interval(*ends)

    def in_strata(self, strata: int | slice) -> "Imputations":
        raise NotImplementedError("a pooled result has no strata")

    @property
    def _estimates(self) -> Floats:
        return np.array([each.estimate for each in self.parts])

    @property
    def _values(self) -> Floats:
        return self._to_link(self._estimates)[0]

    @property
    def _added(self) -> Floats:
        return np.asarray((1 + 1 / np.maximum(self.used.sum(axis=0), 1)) * self.between)

    def _adjusted_errors(self) -> tuple[Floats, Floats]:
        errors, freedoms = zip(*(each._adjusted_error() for each in self.parts), strict=True)
        return np.array(errors), np.array(freedoms)

    def _variances(self, errors: Floats) -> Floats:
        return np.square(errors / self._to_link(self._estimates)[1])

    def _mean(self, values: Floats) -> Floats:
        """NaN with fewer than two."""
        count = self.used.sum(axis=0)
        total = np.sum(values, axis=0, where=self.used)
        return np.asarray(total / np.where(count > 1, count, np.nan))

    def _to_link(self, estimate: Floats) -> tuple[Floats, Floats]:
        value, unit = to_link(self.link, estimate)
        return np.where(self.is_on_link, value, estimate), np.where(self.is_on_link, unit, 1)

    def _from_link(self, value: Floats) -> Floats:
        return np.where(self.is_on_link, from_link(self.link, value), value)


def pool_imputations(
    parts: Sequence[AnyEstimate], records: Array, scale: IntervalSpec
) -> RawEstimates:
    link, used = link_of(scale), np.isfinite(records["estimate"])
    if all(each._raw.has_errors for each in parts):
        used &= np.isfinite(records["std_error"])
    is_on_link = np.all(np.isfinite(to_link(link, records["estimate"])[0]), axis=0, where=used)
    return Imputations(parts, used, link, np.asarray(is_on_link)).pooled(records, scale)
