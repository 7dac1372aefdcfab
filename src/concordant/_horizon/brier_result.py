"""What the Brier score's functions return."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .._results import Comparison, Estimate, Estimates, Fit, Method, Numbers, Reasons, SampleInfo
from .._types import Array


@dataclass(frozen=True, repr=False, eq=False)
class BrierScore(Estimate):
    """A Brier score at one horizon, or integrated over several. Lower is better."""

    _null: Fit
    _scaled: Fit

    _derived = ("null", "scaled")

    @property
    def null(self) -> Estimate:
        """The score of predicting the observed incidence for everyone."""
        return Estimate._of(self._info, self._null)

    @property
    def scaled(self) -> Estimate:
        """1 - score / null: 1 is perfect, and 0 no better than that."""
        return Estimate._of(self._info, self._scaled)

    def _stratum_columns(self) -> dict[str, Array]:
        return {"null": self._null.cells["estimate"], "scaled": self._scaled.cells["estimate"]}


@dataclass(frozen=True, repr=False, eq=False)
class BrierOverTime(Estimates):
    """`Estimates` of the Brier score. Lower is better."""

    _null: Fit
    _scaled: Fit
    _integrated: Fit | None = None
    _integrated_null: Fit | None = None
    _integrated_scaled: Fit | None = None

    _derived = ("null", "scaled", "integrated")

    @property
    def null(self) -> Estimates:
        """The score of predicting the observed incidence for everyone."""
        return Estimates(self._info, self._null, self.at, self._explain)

    @property
    def scaled(self) -> Estimates:
        """1 - score / null; NaN where all rows have the same outcome."""
        return Estimates(self._info, self._scaled, self.at, partial(_explain_scaled, self.null))

    @property
    def integrated(self) -> BrierScore | None:
        """The trapezoid mean over the horizons. It is NaN if any of them is, and None for a single
        horizon."""
        if self._integrated and self._integrated_null and self._integrated_scaled:
            others = self._integrated_null, self._integrated_scaled
            return BrierScore(self._info.resting_on(self._integrated), self._integrated, *others)
        return None

    def _at_only_horizon(self) -> BrierScore:
        score, null, scaled = (each.pick(0) for each in (self._fit, self._null, self._scaled))
        return BrierScore(self._info, score, null, scaled, _at=self.at)

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        others = {"null": self._null.field("estimate"), "scaled": self._scaled.field("estimate")}
        return super()._columns(confidence_level, method) | others

    def __repr__(self) -> str:
        lines = [f"Brier score; {self._info.describe()}", super().__repr__()]
        lines += [reason for reason in self.scaled.reasons if reason and reason not in self.reasons]
        if self.integrated is not None:
            lines.append(f"integrated: {self.integrated}")
        return "\n".join(lines)


def _explain_scaled(null: Estimates, fit: Fit, info: SampleInfo) -> Reasons:
    alike = "the scaled score needs both a case and a control at its horizon"
    reasons = zip(null._explain(fit, info), fit.cells["estimate"], strict=True)
    return tuple(reason or (alike if np.isnan(value) else None) for reason, value in reasons)


@dataclass(frozen=True, repr=False, eq=False)
class BrierComparison(Comparison[BrierScore | BrierOverTime]):
    """A `Comparison` of Brier scores.

    Attributes:
        integrated: The `Comparison` of the integrated scores; None for a single horizon.
    """

    integrated: Comparison[BrierScore] | None

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.integrated is None else f"\n{self.integrated}")
