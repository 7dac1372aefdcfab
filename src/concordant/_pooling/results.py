"""What `pool` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

import numpy as np

from .. import _core
from .._input import show_time
from .._results import Comparison, Difference, Estimate, Method, Number, Numbers, Table, Uncertain
from .._results.comparison import describe_test
from .._results.digits import show_interval
from .._results.intervals import CurveMethod, Interval, as_interval, normal_limit, tail_share
from .._results.table import labelled, stacked
from .._statistics.measure_table import MeasureTable
from .._types import Array, Floats, Label
from .links import Link, from_link

Across = Literal["studies", "imputations"]


class Pooling(NamedTuple):
    """By cell, and on the scale of the link."""

    across: Across
    link: Link
    mean: Floats
    variance: Floats
    freedom: Floats
    between: Floats
    of_new_study: Floats
    used: Array
    """Results by cells."""

    def ends(self, cells: Array, level: float, method: CurveMethod) -> Interval[Numbers]:
        freedom = self.freedom if method == "adjusted" else np.full(cells.shape, np.inf)
        return self.around(self.variance, freedom, level)

    def around(self, variance: Floats, freedom: Floats, level: float) -> Interval[Numbers]:
        is_known = freedom >= 1
        tails, normal = 2 * tail_share(level), normal_limit(level)
        limit = _core.student_limit(tails, np.where(is_known, freedom, 1), normal)
        half = np.where(is_known, limit * np.sqrt(variance), np.inf)
        return as_interval(*(from_link(self.link, self.mean + way * half) for way in (-1, 1)))

    def in_strata(self, strata: int | slice) -> "Pooling":
        raise NotImplementedError("a pooled result has no strata")


@dataclass(frozen=True, repr=False, eq=False)
class _Pooled(Uncertain):
    _parts: dict[Label, Uncertain]

    _derived = ("pvalue", "between_variance", "n_results", "left_out")

    @property
    def pvalue(self) -> Numbers:
        """For a difference: two-sided, by the t of its interval. Otherwise None."""
        if getattr(self._first, "pvalue", None) is None:
            return None
        own = self._pooling
        ratio = own.mean / np.where(own.mean == 0, 1, np.sqrt(own.variance))
        found = _core.student_two_tails(np.nan_to_num(ratio), np.nan_to_num(own.freedom, nan=1))
        return _plain(np.where(np.isnan(ratio), np.nan, found))

    @property
    def between_variance(self) -> Numbers:
        """Between studies' true values, or between imputations, on the scale of pooling."""
        return _plain(self._pooling.between.copy())

    @property
    def n_results(self) -> Numbers:
        """How many it rests on."""
        return _plain(self._pooling.used.sum(axis=0))

    @property
    def left_out(self) -> tuple[Label, ...]:
        """The results that lack an estimate or its standard error, in any cell."""
        parts = zip(self._parts, self._pooling.used, strict=True)
        return tuple(label for label, used in parts if not used.all())

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        """For the mean over studies, by Hartung and Knapp; or by Rubin's degrees of freedom."""
        return self._settled(
            super().confidence_interval(confidence_level, method), confidence_level
        )

    def prediction_interval(self, confidence_level: float = 0.95) -> Interval[Numbers]:
        """For the true value in a new study. With only two studies it is the whole range."""
        own = self._pooling
        if own.across != "studies":
            raise ValueError('only a result of across="studies" has a prediction interval')
        ends = own.around(own.of_new_study, own.freedom - 1, confidence_level)
        return self._settled(ends, confidence_level)

    def parts(self, confidence_level: float = 0.95) -> Table:
        """The tables of the results that were pooled, one below another."""
        parts = self._parts.items()
        return stacked([labelled(each.table(confidence_level), result=k) for k, each in parts])

    @property
    def _pooling(self) -> Pooling:
        return cast(Pooling, self._fit.scale.own)

    @property
    def _first(self) -> Uncertain:
        return next(iter(self._parts.values()))

    def _settled(self, ends: Interval[Numbers], level: float) -> Interval[Numbers]:
        """Pooling does not average out the noise that raises each ICI, so such an interval reaches
        as far as the middle one of the results' own."""
        low, high = ends
        if self._first._fit.scale.is_raised_by_noise and np.isfinite(self.estimate):
            parts = zip(self._parts.values(), self._pooling.used, strict=True)
            own = [tuple(each.confidence_interval(level)) for each, used in parts if used]
            lowest, highest = np.median(own, axis=0)
            low, high = min(low, lowest), max(high, highest)
        scale = self._fit.scale
        return as_interval(*(np.clip(end, scale.least, scale.most) for end in (low, high)))

    def _keys(self) -> dict[str, Array]:
        return self._first._keys()

    def _columns(self, confidence_level: float) -> dict[str, Numbers]:
        columns = super()._columns(confidence_level)
        if self.pvalue is not None:
            columns["pvalue"] = self.pvalue
        if self._pooling.across == "studies":
            ends = self.prediction_interval(confidence_level)
            columns |= {"prediction_low": ends.low, "prediction_high": ends.high}
        return columns | {"n_results": self.n_results}


@dataclass(frozen=True, repr=False, eq=False)
class Pooled(_Pooled, Estimate):
    """An `Estimate` or a difference, pooled across studies or imputations."""

    def _headline(self) -> str:
        return super()._headline() + describe_test(self.pvalue)

    def __repr__(self) -> str:
        lines = [f"{self._statistic or 'Estimate'}: {self._headline()}"]
        if self._pooling.across == "studies":
            _, low, high = show_interval(self.estimate, *self.prediction_interval())
            lines.append(f"a new study: {low} to {high} (95% prediction interval)")
        return "\n".join([*lines, self._basis.describe()])


@dataclass(frozen=True, repr=False, eq=False)
class PooledEstimates(Number, _Pooled):
    """As `Pooled`, with an estimate for each horizon, period or threshold."""

    @property
    def at(self) -> Array | None:
        """The horizons, if there are any."""
        return self._basis.at

    def _number(self) -> float | None:
        return self.estimate.item() if self.estimate.size == 1 else None

    def __repr__(self) -> str:
        return f"{self._name}; {self._basis.describe()}\n{self.table()}"


@dataclass(frozen=True, repr=False, eq=False)
class PooledComparison(Comparison[Estimate]):
    """A `Comparison` whose estimates and paired differences are each pooled."""

    _pool_difference: Callable[[Label, Label], Uncertain]

    def _difference(self, first: Label, second: Label) -> Difference:
        return cast(Difference, self._pool_difference(first, second))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PooledValidation(MeasureTable):
    """Every measure of validations or calibrations, pooled. It has no curves.
    `validation[name]` is one model's `Pooled` estimates, by measure.

    Attributes:
        measures: A `PooledComparison` for each.
        thresholds: Those at which it has the net benefit.
        at: The horizon.
    """

    _across: Across

    def __repr__(self) -> str:
        heading = f"Pooled validation at {show_time(self.at)}, with 95% intervals; "
        lines = [heading + self._basis.describe(), *self._lines()]
        if self._across == "studies":
            lines += ["", "With 95% prediction intervals for a new study", *self._lines(_predicted)]
        return "\n".join(lines)


def _predicted(result: Uncertain, level: float) -> Interval[Numbers]:
    return cast(_Pooled, result).prediction_interval(level)


def _plain(values: Array) -> Numbers:
    return values if values.ndim else values.item()
