"""What `time_auc` returns."""

from dataclasses import dataclass

import numpy as np

from .._results import Estimates, Fit, Method, Numbers
from .._types import Array, Floats


@dataclass(frozen=True, repr=False, eq=False)
class AucOverTime(Estimates):
    """`Estimates` of the AUC."""

    _incidence: Fit
    """Its cells have the weight of those who have become cases, by the sample's own censoring."""

    _derived = ("mean", "n_cases", "n_controls")

    @property
    def mean(self) -> float:
        """The mean over the distinct horizons that have an AUC, each weighted by the estimated
        share of subjects who became cases since the one before."""
        return mean_auc(self.at, self.estimate, self._incidence)

    @property
    def n_cases(self) -> Array:
        """At each horizon."""
        return self._fit.column("n_cases")

    @property
    def n_controls(self) -> Array:
        """At each horizon."""
        return self._fit.column("n_controls")

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        roles = {"n_cases": self.n_cases, "n_controls": self.n_controls}
        return super()._columns(confidence_level, method) | roles

    def __repr__(self) -> str:
        title = f"Mean AUC {self.mean:.4f}" if len(self.at) > 1 else "AUC"
        return f"{title}; {self._info.describe()}\n{super().__repr__()}"


def mean_auc(at: Array, estimates: Floats, incidence: Fit) -> float:
    defined = np.flatnonzero(np.isfinite(estimates))
    if len(defined) < 2:
        return float(estimates[defined[0]]) if len(defined) else np.nan
    ascending = defined[np.argsort(at[defined])]
    # Each horizon may have its own weights for censoring, under which the cases can seem to fall.
    cases = np.maximum.accumulate(incidence.cells["case_weight"][ascending])
    new_cases = np.diff(cases, prepend=0)
    return float(np.average(estimates[ascending], weights=new_cases))
