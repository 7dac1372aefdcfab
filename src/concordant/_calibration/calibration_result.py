"""What `calibration` returns."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .._input import show_time
from .._results import Estimate, Method, SampleInfo, Table, counted, table_of
from .._results.collection import Collection, Parts
from .._results.digits import show_number
from .._results.table import aligned
from .._types import Array, Floats, Value
from .calibration_curve import CalibrationCurve, in_use, interval_of_groups
from .calibration_distance import DISTANCES

_NONE_EXPECTED = "every prediction is 0, so no event is expected"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Collection):
    """How predicted risk compares with the risk observed by a horizon.

    Attributes:
        curve: The smooth `CalibrationCurve`.
        estimates: The six measures by name, each an `Estimate` with its interval.
        at: The horizon.
    """

    curve: CalibrationCurve
    estimates: dict[str, Estimate]
    at: Value
    _info: SampleInfo
    _no_fit: str
    """Why a model may be lacking."""

    _derived = (
        *("observed", "expected", "ratio", "intercept", "slope", *DISTANCES, "reasons"),
        *("n_cases", "n_controls", "n_certain", "n_certain_wrong"),
    )

    @property
    def observed(self) -> float:
        """The incidence by the horizon, with rows weighted for censoring."""
        return float(_incidence(self.ratio._fit.cells))

    @property
    def expected(self) -> float:
        """The mean prediction."""
        return float(self.curve._record["expected"])

    @property
    def ratio(self) -> Estimate:
        """Observed over expected. Above 1, the model predicts too little."""
        return self.estimates["ratio"]

    @property
    def intercept(self) -> Estimate:
        """With the slope held at 1. Above 0, the model predicts too little."""
        return self.estimates["intercept"]

    @property
    def slope(self) -> Estimate:
        """On the scale of log(-log(1 - risk)). Below 1, predictions are too extreme."""
        return self.estimates["slope"]

    @property
    def ici(self) -> float:
        """The integrated calibration index: the mean distance from prediction to curve."""
        return float(self.estimates["ici"])

    @property
    def e50(self) -> float:
        """The median distance."""
        return float(self.estimates["e50"])

    @property
    def e90(self) -> float:
        """The distance that nine in ten rows stay within."""
        return float(self.estimates["e90"])

    @property
    def reasons(self) -> dict[str, str]:
        """For each measure that is NaN, why."""
        undefined = [name for name, each in self.estimates.items() if math.isnan(each.estimate)]
        if math.isnan(self.observed):
            return dict.fromkeys(undefined, self.ratio.notes[-1])
        return {name: _NONE_EXPECTED if name == "ratio" else self._no_fit for name in undefined}

    @property
    def n_cases(self) -> int:
        """Those with the event by the horizon."""
        return int(self.ratio._fit.cells["n_cases"])

    @property
    def n_controls(self) -> int:
        """Those known to be without it."""
        return int(self.ratio._fit.cells["n_controls"])

    @property
    def n_certain(self) -> int:
        """Predictions of exactly 0 or 1. They take no part in the intercept or the slope."""
        return int(self.curve._record["n_certain"])

    @property
    def n_certain_wrong(self) -> int:
        """Those of them that proved wrong."""
        return int(self.curve._record["n_wrong"])

    def grouped(self, confidence_level: float = 0.95) -> Table:
        """A row for each tenth of the predictions, ties kept together: their mean, their share of
        the subjects, and the observed risk with its interval."""
        groups = in_use(self.curve._record["tenths"])
        low, high = interval_of_groups(groups, confidence_level)
        known = {"predicted": groups["predicted"], "share": groups["share"]}
        return table_of(known | {"estimate": groups["observed"], "low": low, "high": high})

    @property
    def _histogram(self) -> tuple[Floats, Floats]:
        """Shares of the predictions, and their bars' edges."""
        shares = self.curve._record["histogram"]
        return shares, np.linspace(0, self.curve._record["reach"], len(shares) + 1)

    def _parts(self) -> Parts:
        return (({"measure": name}, each) for name, each in self.estimates.items())

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table = super()._table_by_stratum(confidence_level, method)
        cells, records = self.ratio._fit.strata, self.curve._strata
        assert cells is not None
        assert records is not None
        columns = {"observed": _incidence(cells), "expected": records["expected"]}
        columns |= {"n_cases": cells["n_cases"], "n_controls": cells["n_controls"]}
        return Table(table | {name: each[table["stratum"]] for name, each in columns.items()})

    def _in_stratum(self, stratum: int) -> "Calibration":
        own = super()._in_stratum(stratum)
        return replace(own, _info=own._info.noting(*describe_record(own.curve._record)))

    def __repr__(self) -> str:
        size = self._info.describe(
            counted(self.n_cases, "case"), counted(self.n_controls, "control")
        )
        return "\n".join(
            [
                f"Calibration at {show_time(self.at)}; {size}",
                f"observed {show_number(self.observed)}, expected {show_number(self.expected)}",
                *aligned((name, each._headline()) for name, each in self.estimates.items()),
                *dict.fromkeys(self.reasons.values()),
            ]
        )


def describe_record(record: Array) -> list[str]:
    notes = []
    if record["lacks_spline"]:
        notes.append("the curve lacks its spline term, which has no finite fit")
    if certain := int(record["n_certain"]):
        rows = f"{counted(certain, 'row')}, of which {record['n_wrong']:,} proved wrong"
        notes.append(f"predictions of 0 or 1, which take no part in the fits: {rows}")
    return notes


def _incidence(cells: Array) -> Floats:
    weight = np.where(cells["is_followed"], cells["case_weight"] + cells["control_weight"], np.nan)
    return np.asarray(cells["case_weight"] / weight)
