"""Heagerty, Lumley and Pepe's estimators of the ROC curve, "km" and "nne"."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Fits, Inference, Request, run
from .._results import Fit, Numbers, new_cells, without_formula
from .._results.intervals import AREA, PROPORTION, IntervalSpec
from .._sample import Sample
from .._types import Array
from .horizons import Horizons
from .roc_points import MEASURES, accuracy


class Heagerty(NamedTuple):
    sample: Sample
    horizons: Horizons
    marker: _core.SortedMarker
    estimator: str
    """Either "bayes", or for nearest neighbours the kind of window."""
    span: float
    inference: Inference
    cases: int
    controls: int

    def curve(self, sample: Sample) -> "_core.RocTable":
        curve = _core.heagerty_curve(
            sample.core, self.horizons.for_core, self.marker, self.estimator, self.span
        )
        if not 0 < curve.share_of_cases < 1:
            raise NoComparablePairsError("survival at the horizon is estimated as 0 or 1 for all")
        return curve

    def area(self, own: "_core.RocTable") -> Fit:
        """`own` is the sample's curve."""

        def statistic(sample: Sample, _: Request) -> Fits:
            area = (own if sample is self.sample else self.curve(sample)).auc
            if self.estimator != "bayes":  # Only that curve can truly leave the unit square.
                area = min(area, 1.0)
            return {"auc": self._fit(area, min(self.cases, self.controls), AREA)}

        return run(self.sample, statistic, self.inference)["auc"]

    def __call__(self, cuts: Array) -> list[Fit]:
        """Points' uncertainty, from the same resamples as the area's."""

        def statistic(sample: Sample, _: Request) -> Fits:
            curve = self.curve(sample)
            found = accuracy(curve.sensitivity[cuts], curve.specificity[cuts], curve.share_of_cases)
            positives = self.cases * found["sensitivity"]
            positives += self.controls * (1 - found["specificity"])
            trials = self.cases, self.controls, positives, self.cases + self.controls - positives
            return {
                measure: self._fit(found[measure], count, PROPORTION)
                for measure, count in zip(MEASURES, trials, strict=True)
            }

        return list(run(self.sample, statistic, self.inference).values())

    def _fit(self, estimate: Numbers, events: Numbers, scale: IntervalSpec) -> Fit:
        cells = new_cells(estimate)
        cells["events"], cells["clusters"] = events, self.sample.info.n_clusters or np.inf
        return without_formula(cells, scale, "pass n_resamples= to time_roc")
