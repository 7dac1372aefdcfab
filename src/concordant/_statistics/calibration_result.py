"""What `calibration` returns."""

from dataclasses import dataclass

from .._input import show_time
from .._results import Basis, Estimate, Result, Table, counted, labelled, stacked, table_of
from .._types import Array, Floats, Value
from .calibration_curve import CalibrationCurve, interval_of_groups
from .calibration_distance import QUANTILES


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Result):
    """How predicted risk compares with the risk observed by a horizon.

    Attributes:
        observed: The incidence by the horizon, with rows weighted for censoring.
        expected: The mean prediction.
        ratio: The `Estimate` of observed over expected. Above 1, the model predicts too little.
        intercept: The `Estimate` of the calibration intercept, with the slope held at 1. Above 0,
            the model predicts too little.
        slope: The `Estimate` of the calibration slope. Below 1, predictions are too extreme.
        curve: The smooth `CalibrationCurve`.
        ici: The integrated calibration index: the mean distance from prediction to curve.
        e50: The median of that distance.
        e90: Its 90% quantile.
        estimates: All six measures by name, each an `Estimate` with its interval.
        reasons: For each measure that is NaN, why.
        at: The horizon.
        n_cases: Those with the event by the horizon.
        n_controls: Those known to be without it.
        n_certain: Predictions of exactly 0 or 1. They take no part in the intercept or the slope.
        n_certain_wrong: Those of them that proved wrong.
    """

    observed: float
    expected: float
    curve: CalibrationCurve
    estimates: dict[str, Estimate]
    reasons: dict[str, str]
    at: Value
    n_cases: int
    n_controls: int
    n_certain: int
    n_certain_wrong: int
    _basis: Basis
    _tenths: Array
    _histogram: tuple[Floats, Floats]
    _derived = ("ratio", "intercept", "slope", *QUANTILES)

    @property
    def ratio(self) -> Estimate:
        """Observed over expected."""
        return self.estimates["ratio"]

    @property
    def intercept(self) -> Estimate:
        """On the scale of log(-log(1 - risk))."""
        return self.estimates["intercept"]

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
        """A row for each measure, with its interval."""
        tables = {name: each.table(confidence_level) for name, each in self.estimates.items()}
        return stacked([labelled(table, measure=name) for name, table in tables.items()])

    def grouped(self, confidence_level: float = 0.95) -> Table:
        """A row for each tenth of the predictions, ties kept together: their mean, their share of
        the subjects, and the observed risk with its interval."""
        groups = self._tenths
        low, high = interval_of_groups(groups, confidence_level)
        known = {"predicted": groups["predicted"], "share": groups["share"]}
        return table_of(known | {"estimate": groups["observed"], "low": low, "high": high})

    def __repr__(self) -> str:
        size = self._basis.describe(
            counted(self.n_cases, "case"), counted(self.n_controls, "control")
        )
        return "\n".join(
            [
                f"Calibration at {show_time(self.at)}; {size}",
                f"observed {self.observed:.4f}, expected {self.expected:.4f}",
                *(f"{name:<9}  {each}" for name, each in self.estimates.items()),
                *dict.fromkeys(self.reasons.values()),
            ]
        )
