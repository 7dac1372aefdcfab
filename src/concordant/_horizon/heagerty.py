"""Heagerty, Lumley and Pepe's estimators of the ROC curve, "km" and "nne"."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Inference, RawByName, Request
from .._results import Numbers, RawEstimates, new_records, without_formula
from .._results.intervals import AREA, PROPORTION, IntervalSpec
from .._types import Array
from .horizons import AtHorizons
from .roc_points import MEASURES, accuracy


class Heagerty(NamedTuple):
    estimator: str
    """Either "bayes", or for nearest neighbours the kind of window."""
    span: float
    inference: Inference
    cases: int
    controls: int

    def curve(self, rows: AtHorizons) -> "_core.RocTable":
        curve = _core.heagerty_curve(rows.core, self.estimator, self.span)
        if not 0 < curve.share_of_cases < 1:
            raise NoComparablePairsError("survival at the horizon is estimated as 0 or 1 for all")
        return curve

    def area(self, original: AtHorizons, its_curve: "_core.RocTable") -> RawEstimates:
        def statistic(rows: AtHorizons, _: Request) -> RawByName:
            area = (its_curve if rows is original else self.curve(rows)).auc
            if self.estimator != "bayes":  # Only that curve can truly leave the unit square.
                area = min(area, 1.0)
            return {"auc": _raw(rows, area, min(self.cases, self.controls), AREA)}

        return original.run(statistic, self.inference)["auc"]

    def points(self, original: AtHorizons, cuts: Array) -> list[RawEstimates]:
        """Points' uncertainty, from the same resamples as the area's."""

        def statistic(rows: AtHorizons, _: Request) -> RawByName:
            curve = self.curve(rows)
            found = accuracy(curve.sensitivity[cuts], curve.specificity[cuts], curve.share_of_cases)
            positives = self.cases * found["sensitivity"]
            positives += self.controls * (1 - found["specificity"])
            trials = self.cases, self.controls, positives, self.cases + self.controls - positives
            return {
                measure: _raw(rows, found[measure], count, PROPORTION)
                for measure, count in zip(MEASURES, trials, strict=True)
            }

        return list(original.run(statistic, self.inference).values())


def _raw(rows: AtHorizons, estimate: Numbers, events: Numbers, scale: IntervalSpec) -> RawEstimates:
    records = new_records(estimate)
    records["events"], records["clusters"] = events, rows.sample.info.n_clusters or np.inf
    return without_formula(records, scale, "pass n_resamples= to time_roc")
