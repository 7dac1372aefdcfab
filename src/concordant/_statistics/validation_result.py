"""What `validate` returns."""

import math
from dataclasses import dataclass
from itertools import combinations

from .._input import show_time
from .._results import (
    Basis,
    Comparison,
    Estimate,
    Result,
    Table,
    Uncertain,
    counted,
    labelled,
    stacked,
)
from .._results.comparison import MOST_SHOWN_DIFFERENCES
from .._types import Array, Label, Value
from .calibration_result import Calibration
from .concordance_result import ConcordanceResult
from .net_benefit import NetBenefit
from .roc_result import RocCurve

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


def benefit_name(threshold: float) -> str:
    return f"net_benefit_{threshold:.6g}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Result):
    """Discrimination, accuracy, calibration and net benefit at one horizon.
    `validation[name]` is one model's estimates, by measure.

    Attributes:
        measures: A `Comparison` of the models for each of "harrell", "uno", "auc", "brier",
            "scaled_brier", "ratio", "slope", "ici", "e50", "e90", and names such as
            "net_benefit_0.2". A model without a name is called "model".
        calibration: Each model's `Calibration`.
        net_benefit: Each model's `NetBenefit`, over the whole range of thresholds.
        roc: Each model's `RocCurve`, at up to 1,000 thresholds. From 1,000 rows on it keeps no
            rows: it is known at those thresholds alone, which include `net_benefit`'s, and has no
            intervals for its points.
        thresholds: Those at which `measures` has the net benefit.
        at: The horizon.
    """

    measures: dict[str, Comparison[Estimate]]
    calibration: dict[Label, Calibration]
    net_benefit: dict[Label, NetBenefit]
    roc: dict[Label, RocCurve]
    thresholds: Array
    at: Value
    _basis: Basis

    def __getitem__(self, model: Label) -> dict[str, Estimate]:
        return {name: comparison[model] for name, comparison in self.measures.items()}

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each measure and model. NaN stands for an interval that needs a bootstrap."""
        tables = {name: each.table(confidence_level) for name, each in self.measures.items()}
        return stacked([labelled(table, measure=name) for name, table in tables.items()])

    def differences(self, confidence_level: float = 0.95) -> Table:
        """A row for each measure and each later model minus each earlier one."""
        if len(self.calibration) == 1:
            return Table()
        tables = [
            labelled(comparison.differences(confidence_level), measure=name)
            for name, comparison in self.measures.items()
            if name not in _WITHOUT_DIFFERENCE
        ]
        return stacked(tables)

    def __repr__(self) -> str:
        first = next(iter(self.calibration.values()))
        details = counted(first.n_cases, "case"), f"observed risk {first.observed:.3g}"
        size = self._basis.describe_size(*details)
        lines = [f"Validation at {show_time(self.at)}, with 95% intervals; {size}"]

        titles = ["", *map(self._title, self.measures)]
        models = [self._model_column(model) for model in self.calibration]
        pairs = list(combinations(self.calibration, 2))
        if len(pairs) > MOST_SHOWN_DIFFERENCES:
            lines += [
                *_aligned([titles, *models]),
                f"differences() has all {len(pairs):,} differences",
            ]
            return "\n".join([*lines, *self.notes])
        gaps = [self._difference_column(new, old) for old, new in pairs]
        if len(gaps) > 1:  # Side by side they would be too wide.
            lines += [*_aligned([titles, *models]), "", *_aligned([titles, *gaps])]
        else:
            lines += _aligned([titles, *models, *gaps])
        return "\n".join([*lines, *self.notes])

    def _model_column(self, model: Label) -> list[str]:
        return [str(model), *(_cell(each[model], each) for each in self.measures.values())]

    def _difference_column(self, new: Label, old: Label) -> list[str]:
        cells = [
            "" if name in _WITHOUT_DIFFERENCE else _cell(each.difference(new, old), each)
            for name, each in self.measures.items()
        ]
        return [f"{new} - {old}", *cells]

    def _title(self, name: str) -> str:
        if name not in _TITLES:
            threshold = next(each for each in self.thresholds if benefit_name(each) == name)
            return f"Net benefit at {100 * threshold:.6g}%"
        first = next(iter(self.measures[name].estimates.values()))
        if isinstance(first, ConcordanceResult) and first._cause is not None:
            return "Wolbers' C (Uno weights)" if name == "uno" else "Wolbers' C"
        return _TITLES[name]


def _aligned(columns: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)]


def _decimals(comparison: Comparison[Estimate]) -> int:
    """Three, or as many more as rare events need."""
    sizes = [abs(each.estimate) for each in comparison.estimates.values()]
    largest = max(filter(math.isfinite, sizes), default=0) or 1
    return min(max(3, 1 - math.floor(math.log10(largest))), 6)


def _cell(result: Uncertain, among: Comparison[Estimate]) -> str:
    digits = _decimals(among)
    text = f"{result.estimate:.{digits}f}"
    if result.std_error is None or math.isnan(result.std_error):
        return text
    low, high = result.confidence_interval()
    return f"{text} ({low:.{digits}f} to {high:.{digits}f})"
