"""What `validate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .._concordance.concordance_result import ConcordanceResult
from .._horizon.roc_result import RocCurve
from .._input import show_time
from .._results import Comparison, Estimate, Method, Table, counted
from .._results.reasons import explain_cells
from .._types import Array, Label
from .calibration_result import Calibration
from .measure_table import MeasureTable
from .net_benefit import NetBenefit

_BY_STRATUM = (
    "stratum",
    "measure",
    "model",
    "minus",
    "estimate",
    "std_error",
    "low",
    "high",
    "pvalue",
)


def benefit_name(threshold: float) -> str:
    return f"net_benefit_{threshold:.6g}"


def benefit_title(threshold: float) -> str:
    return f"Net benefit at {100 * threshold:.6g}%"


def titles_of(measures: Mapping[str, Comparison[Estimate]]) -> dict[str, str]:
    def title(first: Estimate) -> str:
        if isinstance(first, ConcordanceResult):
            return first._pairs.short_title(first._cause)
        return first._name

    return {name: title(each[next(iter(each))]) for name, each in measures.items()}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(MeasureTable):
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
    """

    calibration: dict[Label, Calibration]
    net_benefit: dict[Label, NetBenefit]
    roc: dict[Label, RocCurve]

    _derived = ("n_cases", "n_controls")

    @property
    def n_cases(self) -> int:
        """Those with the event by the horizon."""
        return self._first.n_cases

    @property
    def n_controls(self) -> int:
        """Those known to be without it."""
        return self._first.n_controls

    @property
    def notes(self) -> tuple[str, ...]:
        """What else it rests on, and then what is particular to a model, as printed."""
        return self._info.notes + self._remarks()

    @property
    def _first(self) -> Calibration:
        return next(iter(self.calibration.values()))

    def _remarks(self) -> tuple[str, ...]:
        remarks: list[str] = []
        for label, each in self.calibration.items():
            curve = self.net_benefit[label]
            reasons = curve.reasons if len(self.thresholds) else ()
            named = (reasons[index] for index in curve.thresholds.searchsorted(self.thresholds))
            own = [*each.notes, *each.reasons.values(), *named]
            remarks += [f"{label}: {text}" for text in own if text and text not in self._info.notes]
        return tuple(dict.fromkeys(remarks))

    def _in_stratum(self, stratum: int) -> "Validation":
        own = super()._in_stratum(stratum)
        return replace(own, _info=own.measures["auc"]._info)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self._with_sizes(super()._table_by_stratum(confidence_level, method))

    def _differences_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table = super()._differences_by_stratum(confidence_level, method)
        return self._with_sizes(table) if table else table

    def _with_sizes(self, table: Table) -> Table:
        """In place of the columns that only some measures have."""
        cells, strata = self._first.ratio._fit.strata, table["stratum"]
        assert cells is not None
        assert self._info.strata is not None
        lost = explain_cells(cells, self._info.strata.n, "")[strata]
        columns: dict[str, Array] = {name: table[name] for name in _BY_STRATUM if name in table}
        columns |= {name: cells[name][strata] for name in ("n_cases", "n_controls")}
        return Table(columns, reason=np.where(cells["is_followed"][strata], table["reason"], lost))

    def __repr__(self) -> str:
        roles = counted(self.n_cases, "case"), counted(self.n_controls, "control")
        heading = f"Validation at {show_time(self.at)}, with 95% intervals; "
        return "\n".join([heading + self._info.describe(*roles), *self._lines(), *self._remarks()])
