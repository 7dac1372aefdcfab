"""What `pool` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import methodcaller
from typing import Literal, TypeVar, cast

import numpy as np

from .._calibration.measure_table import MeasureTable, side_by_side
from .._input import show_time
from .._results import (
    AnyEstimate,
    Comparison,
    Difference,
    Estimate,
    Method,
    Number,
    Numbers,
    Table,
)
from .._results.comparison import Tested, describe_test
from .._results.digits import show_interval
from .._results.intervals import Interval
from .._results.table import labelled, stacked
from .._types import Array, Floats, Label, Value
from .imputations import Imputations
from .studies import Studies

Across = Literal["studies", "imputations"]

_Numbers = TypeVar("_Numbers", float, Floats)


@dataclass(frozen=True, repr=False, eq=False)
class _Pooled(Tested[_Numbers]):
    _parts: dict[Label, AnyEstimate]
    _refusals: list[str]
    """Why estimates that have enough results are NaN all the same."""

    _derived = ("between_variance", "tau", "i_squared", "n_results", "left_out")

    @property
    def between_variance(self) -> Numbers:
        """Between studies' true values, or between imputations, on the scale of pooling."""
        return _plain(self._pooling.between.copy())

    @property
    def tau(self) -> Numbers:
        """The root of that: across studies, how far their true values spread."""
        return self.between_variance**0.5

    @property
    def i_squared(self) -> Numbers:
        """The share of a typical study's variance that lies between the true values (Higgins and
        Thompson, 2002); None across imputations."""
        pooling = self._pooling
        return _plain(pooling.i_squared.copy()) if isinstance(pooling, Studies) else None

    @property
    def n_results(self) -> Numbers:
        """How many it rests on."""
        return _plain(self._pooling.used.sum(axis=0))

    @property
    def left_out(self) -> tuple[Label, ...]:
        """The results that lack an estimate or its standard error, at any horizon."""
        labels, is_lacking = list(self._parts), ~self._pooling.used
        return tuple(labels[index] for index in np.unique(is_lacking.nonzero()[0]))

    def prediction_interval(self, confidence_level: float = 0.95) -> Interval[_Numbers]:
        """For the true value in a new study. With only two studies it is the whole range."""
        if not isinstance(pooling := self._pooling, Studies):
            raise ValueError('only a result of across="studies" has a prediction interval')
        return self._raw.scale.clipped(pooling.prediction(confidence_level))

    def parts(self, confidence_level: float = 0.95) -> Table:
        """The tables of the results that were pooled, one below another."""
        parts = self._parts.items()
        return stacked([labelled(each.table(confidence_level), result=k) for k, each in parts])

    @property
    def _pooling(self) -> Studies | Imputations:
        return cast(Studies | Imputations, self._raw.scale.special)

    def _adjusted_error(self) -> tuple[Floats, Floats]:
        return self._pooling.adjusted_error()

    def _heterogeneity(self) -> str:
        """For a single estimate."""
        return f"tau {np.ravel(self.tau)[0]:.2g}, I² {np.ravel(self.i_squared)[0]:.0%}"

    def _events(self) -> Floats:
        each = np.array([part._events() for part in self._parts.values()])
        together = np.sum if isinstance(self._pooling, Studies) else np.max
        return np.asarray(together(each, axis=0, where=self._pooling.used, initial=0))

    def _keys(self) -> dict[str, Array]:
        return next(iter(self._parts.values()))._keys()

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        columns = super()._columns(confidence_level, method)
        if isinstance(self._pooling, Studies):
            ends = self.prediction_interval(confidence_level)
            columns |= {"prediction_low": ends.low, "prediction_high": ends.high}
            columns |= {"tau": self.tau, "i_squared": self.i_squared}
        return columns | {"n_results": self.n_results}


@dataclass(frozen=True, repr=False, eq=False)
class Pooled(_Pooled[float], Estimate):
    """An `Estimate` or a difference, pooled across studies or imputations. Only a difference has a
    `pvalue`."""

    def _headline(self) -> str:
        return super()._headline() + describe_test(self.pvalue)

    def __repr__(self) -> str:
        lines = [f"{self._statistic or 'Estimate'}: {self._headline()}"]
        if isinstance(self._pooling, Studies):
            _, low, high = show_interval(self.estimate, *self.prediction_interval())
            lines.append(f"a new study: {low} to {high} (95% prediction interval)")
            lines.append(f"{self._heterogeneity()}, on the {self._pooling.link} scale")
        return "\n".join([*lines, self._info.describe()])


@dataclass(frozen=True, repr=False, eq=False)
class PooledEstimates(Number, _Pooled[Floats]):
    """As `Pooled`, with an estimate for each horizon, period or threshold."""

    @property
    def at(self) -> Array | None:
        """The horizons, if there are any."""
        return self._info.at

    def _number(self) -> float | None:
        return self.estimate.item() if self.estimate.size == 1 else None

    def __repr__(self) -> str:
        return f"{self._name}; {self._info.describe()}\n{self.table()}"


@dataclass(frozen=True, repr=False, eq=False)
class PooledComparison(Comparison[Estimate]):
    """A `Comparison` whose estimates and paired differences are each pooled."""

    _pool_difference: Callable[[Label, Label], AnyEstimate]

    def _difference(self, first: Label, second: Label) -> Difference:
        return cast(Difference, self._pool_difference(first, second))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PooledValidation(MeasureTable):
    """Every measure of validations or calibrations, pooled; across studies, all but ICI, E50 and
    E90. `validation[name]` is one model's `Pooled` estimates, by measure.

    Attributes:
        measures: A `PooledComparison` for each.
        thresholds: Those at which it has the net benefit.
        at: The horizon.
    """

    _across: Across
    _imputations: list[Value]
    """The validations or calibrations, for their curves. It is empty across studies."""

    def __repr__(self) -> str:
        heading = f"Pooled validation at {show_time(self.at)}, with 95% intervals; "
        lines = [heading + self._info.describe(), *self._lines()]
        if self._across == "studies":
            lines += ["", "With 95% prediction intervals for a new study"]
            lines += self._lines(methodcaller("prediction_interval"))
            lines += ["", "Between the studies, on the scale of pooling", *self._heterogeneity()]
        return "\n".join(lines)

    def _heterogeneity(self) -> list[str]:
        columns = [["", *self._titles.values()]]
        for model in self._models:
            pooled = (cast(Pooled, each) for each in self[model].values())
            texts = ("" if np.isnan(each.tau) else each._heterogeneity() for each in pooled)
            columns.append([str(model), *texts])
        return side_by_side(*columns)


def _plain(values: Array) -> Numbers:
    return values if values.ndim else values.item()
