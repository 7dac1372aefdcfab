"""Several models scored on the same subjects."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np

from .._core import IntervalRule
from .._input import listing
from .._types import Array, Floats, Label, Value
from .collection import Contrasted, Parts
from .estimate import AnyEstimate, Estimate, Estimates, EstimateView, Reasons
from .intervals import Method, Numbers, two_sided_pvalue
from .plain import Json, read_only
from .raw import Covariance, RawEstimates, with_values
from .sample_info import SampleInfo
from .table import aligned

_Estimate = TypeVar("_Estimate", bound=AnyEstimate, covariant=True)
_Numbers = TypeVar("_Numbers", float, Floats)
_Self = TypeVar("_Self", bound="Comparison[AnyEstimate]")

MOST_SHOWN_DIFFERENCES = 6
_ROUNDING = 1e-14


class Tested(EstimateView[_Numbers]):
    """A result that may be a difference, and then has a test of that being 0."""

    _derived: ClassVar[tuple[str, ...]] = ("pvalue",)

    @property
    def pvalue(self) -> _Numbers | None:
        """Two-sided, for no difference: the level at which the default interval just reaches 0.
        None without a standard error, and for ICI, E50 and E90."""
        return cast("_Numbers | None", self._pvalue("adjusted"))

    def _pvalue(self, method: Method) -> Numbers:
        scale = self._raw.scale
        has_test = scale.rule == IntervalRule.DIFFERENCE and not scale.is_raised_by_noise
        if not (has_test and self._raw.has_errors) or method == "percentile":
            return None
        error, freedom = (
            self._adjusted_error() if method == "adjusted" else (self.std_error, np.inf)
        )
        return two_sided_pvalue(self.estimate, error, freedom)

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        columns, pvalue = super()._columns(confidence_level, method), self._pvalue(method)
        return columns if pvalue is None else columns | {"pvalue": pvalue}


class Difference(Tested[float], Estimate):
    """One model's estimate minus another's, with the standard error of that paired difference."""

    def _headline(self) -> str:
        return super()._headline() + describe_test(self.pvalue)


def describe_test(pvalue: float | None) -> str:
    return "" if pvalue is None or math.isnan(pvalue) else f", p = {pvalue:.2g}"


class Differences(Tested[Floats], Estimates):
    """A `Difference` at each of several horizons, as arrays."""


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Contrasted, Generic[_Estimate]):
    """Estimates for several models on the same subjects. `comparison[name]` is one model's.

    Attributes:
        estimates: Each model's own result, by name.
    """

    _info: SampleInfo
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
        return self._difference(first, second)

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`, with the columns of `differences()`."""
        return super().to_dict() | {"differences": self.differences().to_dict()}

    def _difference(self, first: Label, second: Label) -> Difference | Differences:
        one, models = self.estimates[first], list(self.estimates)
        pair = ..., models.index(first), models.index(second)
        name = f"{first} - {second}: {one._name}"
        raw = _difference(one._raw, self.estimates[second]._raw, self._covariance, pair, name)
        info = self._info.resting_on(raw)
        if isinstance(one, Estimates):
            return Differences(info, raw, one.at, partial(_same_reasons, one.reasons))
        return Difference._of(info, raw)

    def _parts(self) -> Parts:
        return (({"model": name}, each) for name, each in self.estimates.items())

    def _differences(self) -> Parts:
        pairs = combinations(self.estimates, 2)
        return (({"model": new, "minus": old}, self.difference(new, old)) for old, new in pairs)

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        within = Contrasted._in_stratum(self, stratum)
        first = next(iter(within.estimates.values()))
        heading = f"{first._statistic}, {first._info.describe()}"
        return replace(within, _info=first._info, _heading=heading)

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
        for old, new in pairs:
            lines.append((f"{new} - {old}", cast(Estimate, self.difference(new, old))._headline()))
        return "\n".join([self._heading, *aligned(lines), *footer])


def _difference(
    one: RawEstimates, other: RawEstimates, covariance: Covariance | None, pair: Value, name: str
) -> RawEstimates:
    """`pair` is their place in the covariance."""
    variance = None if covariance is None else covariance.of_difference[pair]
    strata = None
    if one.strata is not None and other.strata is not None:
        if covariance is None or one.scale.is_raised_by_noise:
            strata = _gaps(one.strata, other.strata, None)
        elif covariance.strata is not None:
            strata = _gaps(one.strata, other.strata, covariance.strata[1][pair])
    return RawEstimates(
        _gaps(one.overall, other.overall, variance),
        strata,
        by_row=_minus(one.by_row, other.by_row),
        has_errors=variance is not None,
        scale=one.scale.of_differences(name),
        replicates=_minus(one.replicates, other.replicates),
        for_errors=one.for_errors,
    )


def _gaps(one: Array, other: Array, variance: Floats | None) -> Array:
    gap, error = one["estimate"] - other["estimate"], np.array(np.nan)
    if variance is not None:
        error = np.where(np.isnan(one["std_error"] + other["std_error"]), np.nan, np.sqrt(variance))
        # Weighted sums round differently for equal rankings; a ratio of that noise is no test.
        is_noise = np.maximum(np.abs(gap), error) < _ROUNDING
        gap, error = np.where(is_noise, 0.0, gap), np.where(is_noise, 0.0, error)
    records = with_values(one, gap, error)
    records["counted_twice"] = np.minimum(one["counted_twice"], other["counted_twice"])
    records["rise"] = np.max([each[name] for each in (one, other) for name in ("rise", "fall")], 0)
    return records


def _same_reasons(reasons: Reasons, raw: RawEstimates, info: SampleInfo) -> Reasons:
    return reasons


def _minus(one: Floats | None, other: Floats | None) -> Floats | None:
    return None if one is None or other is None else one - other
