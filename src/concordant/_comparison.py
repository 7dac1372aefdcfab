"""Several models scored on the same subjects."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ._input.containers import listing
from ._results import Estimate, norm, read_only, two_sided_pvalue
from ._types import Floats

_Estimate = TypeVar("_Estimate", bound=Estimate)
_MAX_SHOWN_PAIRS = 6
_ROUNDING = 1e-14


@dataclass(frozen=True, repr=False)
class Difference(Estimate):
    """One model's estimate minus another's, with the standard error of that paired difference."""

    _possible: ClassVar[tuple[float, float]] = (-1.0, 1.0)

    @property
    def pvalue(self) -> float | None:
        """Two-sided, for no difference; None without a standard error."""
        return None if self.std_error is None else two_sided_pvalue(self.estimate, self.std_error)

    def __repr__(self) -> str:
        return self._headline() + ("" if self.pvalue is None else f", p = {self.pvalue:.2g}")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Generic[_Estimate]):
    """Estimates for several models on the same subjects.

    Attributes:
        estimates: Each model's own result, by name.
        covariance: Between the estimates, in that order; None without standard errors.
    """

    estimates: dict[Any, _Estimate]
    covariance: Floats | None
    _difference_errors: Floats | None
    _title: str

    def difference(self, first: Any, second: Any) -> Difference:
        """The first model's estimate minus the second's."""
        names = list(self.estimates)
        for name in (first, second):
            if name not in self.estimates:
                raise ValueError(f"there is no model {name!r}; the models are {listing(names)}")
        gap = self.estimates[first].estimate - self.estimates[second].estimate
        if self._difference_errors is None:
            return Difference(gap, None)
        error = float(self._difference_errors[names.index(first), names.index(second)])
        # Weighted sums round differently for equal rankings; a ratio of that noise is no test.
        return Difference(0.0, 0.0) if max(abs(gap), error) < _ROUNDING else Difference(gap, error)

    def __repr__(self) -> str:
        lines = {str(name): result._headline() for name, result in self.estimates.items()}
        pairs = list(combinations(self.estimates, 2))
        if len(pairs) <= _MAX_SHOWN_PAIRS:
            lines |= {f"{new} - {old}": repr(self.difference(new, old)) for old, new in pairs}
        width = max(map(len, lines))
        return "\n".join([self._title, *(f"{k:<{width}}  {text}" for k, text in lines.items())])


def comparison(
    scored: Mapping[Any, tuple[_Estimate, Floats | None]], title: str
) -> Comparison[_Estimate]:
    """From each model's result and its influences, whose squares sum to its variance."""
    estimates = {name: result for name, (result, _) in scored.items()}
    influences = [values for _, values in scored.values() if values is not None]
    if not influences:
        return Comparison(estimates, None, None, title)
    covariance = np.diag([norm(values) ** 2 for values in influences])
    errors = np.zeros_like(covariance)
    for (i, first), (j, second) in combinations(enumerate(influences), 2):
        covariance[i, j] = covariance[j, i] = (first * second).sum()
        # Working this out from the covariance would cancel for models that nearly agree.
        errors[i, j] = errors[j, i] = norm(first - second)
    return Comparison(estimates, read_only(covariance), errors, title)
