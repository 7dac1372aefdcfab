"""What `validate` returns."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .._input import listing, show_time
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
from .._results.plain import fixed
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
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "ici": "ICI",
    "e50": "E50",
    "e90": "E90",
}
# The best value of these is 1 or 0, so their difference does not tell which model is better.
_WITHOUT_DIFFERENCE = ("ratio", "intercept", "slope")


def benefit_name(threshold: float) -> str:
    return f"net_benefit_{threshold:.6g}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Result):
    """Discrimination, accuracy, calibration and net benefit at one horizon.
    `validation[name]` is one model's estimates, by measure.

    Attributes:
        measures: A `Comparison` of the models for each of "harrell", "uno", "auc", "brier",
            "scaled_brier", "ratio", "intercept", "slope", "ici", "e50", "e90", and for each
            threshold a name such as "net_benefit_0.2". A model without a name is called "model".
        calibration: Each model's `Calibration`.
        net_benefit: Each model's `NetBenefit`, over the whole range of thresholds.
        roc: Each model's `RocCurve`, at up to 1,000 thresholds. From 1,000 rows on it keeps no
            rows: it is known at those thresholds alone, which include `net_benefit`'s, and has no
            intervals for its points.
        thresholds: Those at which `measures` has the net benefit.
        at: The horizon.
        n_cases: Those with the event by the horizon.
        n_controls: Those known to be without it.
    """

    measures: dict[str, Comparison[Estimate]]
    calibration: dict[Label, Calibration]
    net_benefit: dict[Label, NetBenefit]
    roc: dict[Label, RocCurve]
    thresholds: Array
    at: Value
    n_cases: int
    n_controls: int
    _basis: Basis
    _remarks: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """What else it rests on, and then what is particular to a model, as printed."""
        return self._basis.notes + self._remarks

    def __getitem__(self, model: Label) -> dict[str, Estimate]:
        return {name: comparison[model] for name, comparison in self.measures.items()}

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each measure and model."""
        tables = {name: each.table(confidence_level) for name, each in self.measures.items()}
        return stacked([labelled(table, measure=name) for name, table in tables.items()])

    def differences(self, confidence_level: float = 0.95) -> Table:
        """A row for each measure and each later model minus each earlier one. ICI, E50 and E90
        have no p-value."""
        if len(self.calibration) == 1:
            return Table()
        tables = [
            labelled(comparison.differences(confidence_level), measure=name)
            for name, comparison in self.measures.items()
            if name not in _WITHOUT_DIFFERENCE
        ]
        return stacked(tables)

    def formatted(self, confidence_level: float = 0.95) -> Table:
        """The printed table as text, for a paper or a spreadsheet: a row for each measure, and a
        column for each model and each difference."""
        columns = self._text_columns(confidence_level, list(combinations(self.calibration, 2)))
        names = ["measure", *(heading for heading, *_ in columns[1:])]
        if len(set(names)) < len(names):
            raise ValueError(f"the columns {listing(names)} are not distinct: rename the models")
        cells = (np.array(column[1:], object) for column in columns)
        return Table(zip(names, cells, strict=True))

    def __repr__(self) -> str:
        roles = counted(self.n_cases, "case"), counted(self.n_controls, "control")
        heading = f"Validation at {show_time(self.at)}, with 95% intervals; "
        lines = [heading + self._basis.describe(*roles)]

        pairs = list(combinations(self.calibration, 2))
        shown = pairs if len(pairs) <= MOST_SHOWN_DIFFERENCES else []
        titles, *columns = self._text_columns(0.95, shown)
        models, gaps = columns[: len(self.calibration)], columns[len(self.calibration) :]
        if len(gaps) > 1:  # Side by side they would be too wide.
            lines += [*_aligned([titles, *models]), "", *_aligned([titles, *gaps])]
        else:
            lines += _aligned([titles, *columns])
        if pairs and not shown:
            lines.append(f"differences() has all {len(pairs):,} differences")
        return "\n".join([*lines, *self._remarks])

    def _text_columns(self, level: float, pairs: list[tuple[Label, Label]]) -> list[list[str]]:
        """Each begins with its heading."""
        columns = [["", *map(self._title, self.measures)]]
        for model in self.calibration:
            cells = [_cell(each[model], each, level) for each in self.measures.values()]
            columns.append([str(model), *cells])
        for old, new in pairs:
            cells = [
                "" if name in _WITHOUT_DIFFERENCE else _cell(each.difference(new, old), each, level)
                for name, each in self.measures.items()
            ]
            columns.append([f"{new} - {old}", *cells])
        return columns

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
    sizes += [each.std_error or 0 for each in comparison.estimates.values()]
    largest = max(filter(math.isfinite, sizes), default=0) or 1
    return min(max(3, 1 - math.floor(math.log10(largest))), 6)


def _cell(result: Uncertain, among: Comparison[Estimate], level: float) -> str:
    digits = _decimals(among)
    if result.std_error is None or math.isnan(result.std_error):
        return fixed(result.estimate, digits)
    low, high = (fixed(end, digits) for end in result.confidence_interval(level))
    return f"{fixed(result.estimate, digits)} ({low} to {high})"
