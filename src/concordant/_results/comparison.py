"""Several models scored on the same subjects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._input import listing
from .._types import Array, Floats, Label
from .basis import Basis
from .estimate import Estimate, Estimates, Reasons, Uncertain
from .fit import Fit, Index
from .intervals import Numbers
from .plain import Json, read_only
from .result import Result
from .table import Table, labelled, stacked

_Estimate = TypeVar("_Estimate", bound=Uncertain, covariant=True)

MOST_SHOWN_DIFFERENCES = 6
_ROUNDING = 1e-14


class Covariance(NamedTuple):
    """Each is cells by models by models."""

    matrix: Floats
    of_difference: Floats
    """Taken from the matrix, a difference's variance would cancel for near twins."""

    def pick(self, index: Index) -> "Covariance":
        return Covariance(self.matrix[index], self.of_difference[index])


class _OfDifference(Uncertain):
    _derived: ClassVar[tuple[str, ...]] = ("pvalue",)

    @property
    def pvalue(self) -> Numbers:
        """Two-sided, for no difference; None without a standard error, and for ICI, E50 and E90."""
        if not self._fit.has_errors or self._fit.scale.own is not None:
            return None
        pvalue = _core.pvalues_of_differences(self._fit.cells)
        return pvalue if pvalue.ndim else float(pvalue)

    def _columns(self, confidence_level: float) -> dict[str, Numbers]:
        columns = super()._columns(confidence_level)
        return columns if (pvalue := self.pvalue) is None else columns | {"pvalue": pvalue}


class Difference(_OfDifference, Estimate):
    """One model's estimate minus another's, with the standard error of that paired difference."""

    def __repr__(self) -> str:
        return self._headline() + ("" if self.pvalue is None else f", p = {self.pvalue:.2g}")


class Differences(_OfDifference, Estimates):
    """A `Difference` at each of several horizons, as arrays."""


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result, Generic[_Estimate]):
    """Estimates for several models on the same subjects. `comparison[name]` is one model's.

    Attributes:
        estimates: Each model's own result, by name.
    """

    _basis: Basis
    estimates: dict[Label, _Estimate]
    _covariance: Covariance | None
    _heading: str

    _derived = ("covariance",)

    @property
    def covariance(self) -> Floats | None:
        """Between the estimates, in their order, and for several horizons one such matrix each;
        None without standard errors."""
        return None if self._covariance is None else read_only(self._covariance.matrix.view())

    def __getitem__(self, model: Label) -> _Estimate:
        if model not in self.estimates:
            raise KeyError(self._no_model(model))
        return self.estimates[model]

    def __iter__(self) -> Iterator[Label]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    def difference(self, first: Label, second: Label) -> Difference | Differences:
        """The first model's estimate minus the second's: a `Difference`, or `Differences`."""
        for model in (first, second):
            if model not in self.estimates:
                raise ValueError(self._no_model(model))
        one, variance = self.estimates[first], None
        if self._covariance is not None:
            models = list(self.estimates)
            variance = self._covariance.of_difference[
                ..., models.index(first), models.index(second)
            ]
        fit = _difference(one._fit, self.estimates[second]._fit, variance)
        if isinstance(one, Estimates):
            return Differences(self._basis, fit, one.at, partial(_same_reasons, one.reasons))
        return Difference._of(self._basis, fit)

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each model, or for each model and horizon."""
        models = self.estimates.items()
        return stacked(
            [labelled(each.table(confidence_level), model=name) for name, each in models]
        )

    def differences(self, confidence_level: float = 0.95) -> Table:
        """A row for each later model minus each earlier one, with its p-value."""
        tables = [
            labelled(self.difference(new, old).table(confidence_level), model=new, minus=old)
            for old, new in combinations(self.estimates, 2)
        ]
        return stacked(tables)

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`, with the columns of `differences()`."""
        return super().to_dict() | {"differences": self.differences().to_dict()}

    def _no_model(self, model: Label) -> str:
        return f"there is no model {model!r}; the models are {listing(self.estimates)}"

    def __repr__(self) -> str:
        pairs, footer = list(combinations(self.estimates, 2)), []
        if len(pairs) > MOST_SHOWN_DIFFERENCES:
            pairs, footer = [], [f"differences() has all {len(pairs):,} differences"]
        lines = [
            (str(name), each._headline())
            for name, each in self.estimates.items()
            if isinstance(each, Estimate)
        ]
        if not lines:
            tables = [self.table(), self.differences()] if pairs else [self.table()]
            return "\n".join([self._heading, *map(repr, tables), *footer])
        lines += [(f"{new} - {old}", repr(self.difference(new, old))) for old, new in pairs]
        width = max(len(name) for name, _ in lines)
        body = [f"{name:<{width}}  {text}" for name, text in lines]
        return "\n".join([self._heading, *body, *footer])


def _difference(one: Fit, other: Fit, variance: Floats | None) -> Fit:
    gap, error = one.cells["estimate"] - other.cells["estimate"], np.array(np.nan)
    if variance is not None:
        is_unknown = np.isnan(one.cells["std_error"] + other.cells["std_error"])
        error = np.where(is_unknown, np.nan, np.sqrt(variance))
        # Weighted sums round differently for equal rankings; a ratio of that noise is no test.
        is_noise = np.maximum(np.abs(gap), error) < _ROUNDING
        gap, error = np.where(is_noise, 0.0, gap), np.where(is_noise, 0.0, error)
    cells = one.with_values(gap, error).cells
    cells["counted_twice"] = np.minimum(cells["counted_twice"], other.cells["counted_twice"])
    steps = [each.cells[name] for each in (one, other) for name in ("rise", "fall")]
    cells["rise"] = cells["fall"] = np.max(steps, axis=0)
    scale = one.scale.of_differences()
    if one.scale.own is not None:
        scale = scale._replace(own=partial(_from_own_intervals, one, other))
    return Fit(
        cells,
        by_row=_minus(one.by_row, other.by_row),
        has_errors=variance is not None,
        scale=scale,
        replicates=_minus(one.replicates, other.replicates),
        for_errors=one.for_errors,
    )


def _from_own_intervals(one: Fit, other: Fit, gap: Array, level: float) -> tuple[float, float]:
    """Zou and Donner's (2008), which keeps the lopsidedness of the two estimates' own intervals."""
    first, second = one.field("std_error"), other.field("std_error")
    shared = (first**2 + second**2 - float(gap["std_error"]) ** 2) / 2
    correlation = np.clip(shared / (first * second), -1, 1) if first * second > 0 else 0

    # The way that a curve departs is itself estimated, so only near twins keep their correlation.
    correlation = min(correlation, correlation**5)

    def reach(a: float, b: float) -> float:
        return float(np.sqrt(np.maximum(a * a + b * b - 2 * correlation * a * b, 0)))

    (below, above), (under, over) = (
        [abs(end - each.field("estimate")) for end in each.interval(level)] for each in (one, other)
    )
    estimate = float(gap["estimate"])
    return max(estimate - reach(below, over), -1.0), min(estimate + reach(above, under), 1.0)


def _same_reasons(reasons: Reasons, fit: Fit, basis: Basis) -> Reasons:
    return reasons


def _minus(one: Floats | None, other: Floats | None) -> Floats | None:
    return None if one is None or other is None else one - other
