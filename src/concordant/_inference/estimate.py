"""One estimate with its uncertainty, or one for each of several horizons."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._input import choice
from .._results import Result, plain
from .._table import Table
from .._types import Array, Floats
from . import intervals
from .intervals import Interval, Method, Scale, Support

if TYPE_CHECKING:
    from .strata import ByStratum


@dataclass(frozen=True, repr=False, eq=False)
class Uncertain(Result):
    """What `Estimate` and `Estimates` share."""

    estimate: Any
    std_error: Any
    influence: Floats | None = field(default=None, compare=False, kw_only=True)
    by_stratum: "ByStratum[Any] | None" = field(default=None, compare=False, kw_only=True)
    replicates: Floats | None = field(default=None, compare=False, kw_only=True)
    _support: Support = field(default=Support(), compare=False, kw_only=True)
    _without_error: str = field(default="leave std_error=True", compare=False, kw_only=True)
    """How to get a standard error from the function that made this result."""
    _scale: Scale = field(default=intervals.RANKING, compare=False, kw_only=True)

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Any]:
        """The interval, which unpacks as `low, high`. "adjusted" also covers in small studies;
        "normal" is R's estimate ± z standard errors; "percentile" needs a bootstrap."""
        choice(method, "method", ("adjusted", "normal", "percentile"))
        if self.std_error is None:
            raise ValueError(
                f"this result has no standard error to make an interval from: {self._without_error}"
            )
        if method == "percentile":
            return intervals.as_interval(*intervals.percentile(self.replicates, confidence_level))
        scale = self._scale._replace(rule=intervals.normal) if method == "normal" else self._scale
        return scale.interval(self.estimate, self.std_error, self._support, confidence_level)

    def _columns(self) -> dict[str, Any]:
        """For tables: the estimate, and with a standard error the 95% interval."""
        if self.std_error is None:
            return {"estimate": self.estimate}
        low, high = self.confidence_interval()
        return {"estimate": self.estimate, "std_error": self.std_error, "low": low, "high": high}

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for `json.dumps`, with the 95% interval as `low` and `high`."""
        return dict(plain(self._columns())) | super().to_dict()


@dataclass(frozen=True, repr=False)
class Estimate(Uncertain):
    """A number and its uncertainty.

    Attributes:
        estimate: The number, which `float(result)` gives too.
        std_error: None if it was not computed. With `n_resamples`, the replicates' spread.
        influence: If requested, each input row's first-order effect on the estimate (R's
            dfbeta); 0 for a dropped row. With clusters it is still by row: sum it within them.
        by_stratum: With strata, each one's own result.
        replicates: With `n_resamples`, the estimate in each resample that has one.
    """

    estimate: float
    std_error: float | None

    def __float__(self) -> float:
        return self.estimate

    def __format__(self, spec: str) -> str:
        return format(self.estimate, spec) if spec else str(self)

    def _headline(self) -> str:
        if self.std_error is None:
            return f"{self.estimate:.4f}"
        low, high = self.confidence_interval()
        return (
            f"{self.estimate:.4f} (95% CI {low:.4f} to {high:.4f}, "
            f"standard error {self.std_error:.2g})"
        )

    def __repr__(self) -> str:
        return self._headline()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Estimates(Uncertain):
    """An estimate at each of several horizons. Intervals are pointwise.

    Attributes:
        at: The horizons, in the order asked.
        estimate: At each; NaN where it has no definition.
        std_error: At each; None if it was not computed.
        reasons: For each horizon None, or why its estimate is NaN.
        influence: If requested, input rows by horizons, as for `Estimate`.
        by_stratum: With strata, each one's own result.
        replicates: With `n_resamples`, resamples by horizons; NaN where one has no estimate.
    """

    estimate: Floats
    std_error: Floats | None
    at: Array
    reasons: tuple[str | None, ...]

    def table(self) -> Table:
        """A row for each horizon, with the 95% interval if there are standard errors."""
        table = Table(at=self.at, **self._columns())
        if any(self.reasons):
            table["reason"] = np.array([reason or "" for reason in self.reasons], object)
        return table

    def __float__(self) -> float:
        if len(self.at) != 1:
            raise TypeError("this result holds several horizons: use .estimate")
        return float(self.estimate[0])

    def __repr__(self) -> str:
        table = Table(at=self.at, **self._columns())
        return "\n".join([repr(table), *dict.fromkeys(filter(None, self.reasons))])
