"""Several models scored on the same subjects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from .. import _core
from .._input import listing
from .._results import Result, read_only
from .._table import Table, stacked
from .._types import Floats
from . import intervals
from .bootstrap import deviations, with_replicates
from .estimate import Estimate, Estimates, Uncertain

_Estimate = TypeVar("_Estimate", bound=Uncertain)
_MAX_SHOWN_PAIRS = 6
_ROUNDING = 1e-14


class _OfDifference(Uncertain):
    _derived: ClassVar[tuple[str, ...]] = ("pvalue",)

    @property
    def pvalue(self) -> Any:
        """Two-sided, for no difference; None without a standard error."""
        if self.std_error is None:
            return None
        pvalue = intervals.pvalue_of_difference(self.estimate, self.std_error, self._support)
        return pvalue if pvalue.ndim else float(pvalue)

    def _columns(self) -> dict[str, Any]:
        return super()._columns() | ({} if self.std_error is None else {"pvalue": self.pvalue})


class Difference(_OfDifference, Estimate):
    """One model's estimate minus another's, with the standard error of that paired difference."""

    def __repr__(self) -> str:
        return self._headline() + ("" if self.pvalue is None else f", p = {self.pvalue:.2g}")


class Differences(_OfDifference, Estimates):
    """A `Difference` at each of several horizons, as arrays."""


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result, Generic[_Estimate]):
    """Estimates for several models on the same subjects.

    Attributes:
        estimates: Each model's own result, by name.
        covariance: Between the estimates, in that order, and for several horizons one such matrix
            each; None without standard errors.
    """

    estimates: dict[Any, _Estimate]
    covariance: Floats | None
    _difference_variances: Floats | None
    _replicates: dict[Any, Floats] | None
    _heading: str

    def difference(self, first: Any, second: Any) -> Any:
        """The first model's estimate minus the second's: a `Difference`, or `Differences`."""
        names = list(self.estimates)
        for name in (first, second):
            if name not in self.estimates:
                raise ValueError(f"there is no model {name!r}; the models are {listing(names)}")
        one, other = self.estimates[first], self.estimates[second]
        gap, error = np.subtract(one.estimate, other.estimate), None
        if self._difference_variances is not None:
            variance = self._difference_variances[..., names.index(first), names.index(second)]
            error = np.where(np.isnan(one.std_error + other.std_error), np.nan, np.sqrt(variance))
            # Weighted sums round differently for equal rankings; a ratio of that noise is no test.
            is_noise = np.maximum(np.abs(gap), error) < _ROUNDING
            gap, error = np.where(is_noise, 0.0, gap), np.where(is_noise, 0.0, error)
        twice = np.minimum(one._support.counted_twice, other._support.counted_twice)
        support = one._support._replace(counted_twice=twice)
        shared: dict[str, Any] = {"_support": support, "_scale": one._scale.of_differences()}
        if one.influence is not None and other.influence is not None:
            shared["influence"] = read_only(one.influence - other.influence)
        if self._replicates is not None:
            gaps = self._replicates[first] - self._replicates[second]
            shared["replicates"] = read_only(gaps if gaps.ndim > 1 else gaps[np.isfinite(gaps)])
        if isinstance(one, Estimates):
            error = None if error is None else read_only(error)
            return Differences(
                estimate=read_only(gap), std_error=error, at=one.at, reasons=one.reasons, **shared
            )
        return Difference(float(gap), None if error is None else float(error), **shared)

    def table(self) -> Table:
        """A row for each model, or for each model and horizon."""
        return stacked([rows_of(result, model=name) for name, result in self.estimates.items()])

    def differences(self) -> Table:
        """A row for each later model minus each earlier one, with its p-value."""
        return stacked(
            [
                rows_of(self.difference(new, old), model=new, minus=old)
                for old, new in combinations(self.estimates, 2)
            ]
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for `json.dumps`, with the columns of `differences()`."""
        return super().to_dict() | {"differences": self.differences().to_dict()}

    def __repr__(self) -> str:
        results: dict[str, Any] = {str(name): result for name, result in self.estimates.items()}
        pairs = list(combinations(self.estimates, 2))
        pairs = pairs if len(pairs) <= _MAX_SHOWN_PAIRS else []
        if not all(isinstance(result, Estimate) for result in results.values()):
            tables = [self.table(), self.differences()] if pairs else [self.table()]
            return "\n".join([self._heading, *map(repr, tables)])
        lines = {name: result._headline() for name, result in results.items()}
        lines |= {f"{new} - {old}": repr(self.difference(new, old)) for old, new in pairs}
        width = max(map(len, lines))
        return "\n".join([self._heading, *(f"{k:<{width}}  {text}" for k, text in lines.items())])


def rows_of(result: Uncertain, **labels: Any) -> Table:
    if isinstance(result, Estimates):
        table = result.table()
    else:
        table = Table({name: np.array([value]) for name, value in result._columns().items()})
    size = len(table["estimate"])
    return Table({key: np.fromiter([name] * size, object) for key, name in labels.items()} | table)


def covariance_of(influences: Iterable[Floats], threads: int) -> "_core.Covariance":
    """From each model's influence by unit, at one horizon."""
    vectors = [np.ascontiguousarray(each) for each in influences]
    return _core.covariance(influences=vectors, threads=threads)


def compare_estimates(
    estimates: Mapping[Any, _Estimate],
    covariances: "list[_core.Covariance]",
    heading: str,
    replicates: Floats | None = None,
) -> Comparison[_Estimate]:
    """`covariances` has one for each horizon, or none. `replicates`, which are resamples by models
    and perhaps by horizons, take their place."""
    by_model = None
    if replicates is not None:
        by_model = dict(zip(estimates, np.moveaxis(replicates, 1, 0), strict=True))
        estimates = {name: with_replicates(estimates[name], by_model[name]) for name in by_model}
        by_horizon = deviations(np.atleast_3d(replicates)).T
        covariances = [covariance_of(models, 1) for models in by_horizon]
    if not covariances:
        return Comparison(dict(estimates), None, None, None, heading)
    matrix = np.array([each.matrix for each in covariances])
    of_difference = np.array([each.of_difference for each in covariances])
    first = next(iter(estimates.values()))
    matrix[np.isnan(np.atleast_1d(first.std_error))] = np.nan
    if isinstance(first, Estimate):
        matrix, of_difference = matrix[0], of_difference[0]
    return Comparison(dict(estimates), read_only(matrix), of_difference, by_model, heading)
