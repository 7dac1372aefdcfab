"""What `validate` returns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._inference import Comparison, Estimate
from .._metrics.roc_result import RocCurve
from .._results import Result
from .._table import Table, stacked
from .._types import Array
from .calibration_result import Calibration
from .net_benefit import NetBenefit

_TITLES = {
    "harrell": "Harrell's C",
    "uno": "Uno's C",
    "auc": "AUC",
    "brier": "Brier score",
    "scaled_brier": "Scaled Brier score",
    "ratio": "Observed / expected",
    "slope": "Calibration slope",
    "ici": "ICI",
    "e50": "E50",
    "e90": "E90",
}
# The best value of these is 1, so their difference does not tell which model is better.
_WITHOUT_DIFFERENCE = ("ratio", "slope")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Result):
    """Discrimination, accuracy, calibration and net benefit at one horizon.

    Attributes:
        measures: A `Comparison` of the models for each of "harrell", "uno", "auc", "brier",
            "scaled_brier", "ratio", "slope", "ici", "e50", "e90", and names such as
            "net_benefit_0.2". A model without a name is called "model".
        calibration: Each model's `Calibration`.
        net_benefit: Each model's `NetBenefit`, over the whole range of thresholds.
        roc: Each model's `RocCurve`, at up to 1,000 thresholds.
        thresholds: Those at which `measures` has the net benefit.
        at: The horizon.
        notes: What else it rests on, as printed.
    """

    measures: dict[str, Comparison[Any]]
    calibration: dict[Any, Calibration]
    net_benefit: dict[Any, NetBenefit]
    roc: dict[Any, RocCurve]
    thresholds: Array
    at: Any
    notes: tuple[str, ...]
    _heading: str

    def table(self) -> Table:
        """A row for each measure and model. NaN stands for an interval that needs a bootstrap."""
        return stacked([_named(name, each.table()) for name, each in self.measures.items()])

    def differences(self) -> Table:
        """A row for each measure and each later model minus each earlier one."""
        if len(self.calibration) == 1:
            return Table()
        names = [name for name in self.measures if name not in _WITHOUT_DIFFERENCE]
        return stacked([_named(name, self.measures[name].differences()) for name in names])

    def __repr__(self) -> str:
        first, *others = self.calibration
        lines = [["", *map(str, self.calibration), *(f"{name} - {first}" for name in others)]]
        for name, comparison in self.measures.items():
            gaps = [comparison.difference(other, first) for other in others]
            digits = _decimals(comparison)
            cells = [_cell(each, digits) for each in comparison.estimates.values()]
            cells += ["" if name in _WITHOUT_DIFFERENCE else _cell(gap, digits) for gap in gaps]
            lines.append([self._title(name), *cells])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([self._heading, *table, *self.notes])

    def _title(self, name: str) -> str:
        if name not in _TITLES:
            return f"Net benefit at {100 * float(name.rpartition('_')[2]):.6g}%"
        statistic = getattr(next(iter(self.measures[name].estimates.values())), "statistic", "")
        if statistic.startswith("Wolbers"):
            return "Wolbers' C" + " (Uno weights)" * (name == "uno")
        return _TITLES[name]


def _named(measure: str, table: Table) -> Table:
    return Table({"measure": np.full(len(table["estimate"]), measure, object)} | table)


def _decimals(comparison: Comparison[Any]) -> int:
    """Three, or as many more as rare events need."""
    sizes = [abs(each.estimate) for each in comparison.estimates.values()]
    largest = max(filter(math.isfinite, sizes), default=0) or 1
    return min(max(3, 1 - math.floor(math.log10(largest))), 6)


def _cell(result: Estimate, digits: int) -> str:
    text = f"{result.estimate:.{digits}f}"
    if result.std_error is None or math.isnan(result.std_error):
        return text
    low, high = result.confidence_interval()
    return f"{text} ({low:.{digits}f} to {high:.{digits}f})"
