"""What `calibration` returns."""

from dataclasses import dataclass

from .._input import show_time
from .._results import Basis, Estimate, Result, Table, counted, labelled, stacked
from .._types import Floats, Value
from .calibration_curve import CalibrationCurve

ERRORS = ("ici", "e50", "e90")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Result):
    """How predicted risk compares with the risk observed by a horizon.

    Attributes:
        observed: The Kaplan-Meier or Aalen-Johansen incidence.
        expected: The mean prediction.
        ratio: The `Estimate` of observed over expected. Above 1, the model predicts too little.
        slope: The `Estimate` of the calibration slope. Below 1, predictions are too extreme.
        curve: The smooth `CalibrationCurve`.
        ici: The integrated calibration index: the mean distance from prediction to curve.
        e50: The median of that distance.
        e90: Its 90% quantile.
        estimates: All five measures by name, each an `Estimate`. The last three have standard
            errors only with `n_resamples`.
        reasons: For each measure that is NaN, why.
        at: The horizon.
        n_cases: Those with the event by the horizon.
    """

    observed: float
    expected: float
    curve: CalibrationCurve
    estimates: dict[str, Estimate]
    reasons: dict[str, str]
    at: Value
    n_cases: int
    _basis: Basis
    _histogram: tuple[Floats, Floats]
    _derived = ("ratio", "slope", *ERRORS)

    @property
    def ratio(self) -> Estimate:
        """Observed over expected."""
        return self.estimates["ratio"]

    @property
    def slope(self) -> Estimate:
        """On the scale of log(-log(1 - risk))."""
        return self.estimates["slope"]

    @property
    def ici(self) -> float:
        """The mean distance from prediction to curve."""
        return float(self.estimates["ici"])

    @property
    def e50(self) -> float:
        """The median distance."""
        return float(self.estimates["e50"])

    @property
    def e90(self) -> float:
        """The distance that nine in ten rows stay within."""
        return float(self.estimates["e90"])

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each measure, with its interval if it has one."""
        tables = {name: each.table(confidence_level) for name, each in self.estimates.items()}
        return stacked([labelled(table, measure=name) for name, table in tables.items()])

    def __repr__(self) -> str:
        size = self._basis.describe(counted(self.n_cases, "case"))
        return "\n".join(
            [
                f"Calibration at {show_time(self.at)}; {size}",
                f"observed {self.observed:.4f}, expected {self.expected:.4f}",
                *(f"{name:<5}  {each}" for name, each in self.estimates.items()),
                *dict.fromkeys(self.reasons.values()),
            ]
        )
