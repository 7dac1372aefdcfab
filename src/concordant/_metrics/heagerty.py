"""Heagerty, Lumley and Pepe's estimators of the ROC curve, "km" and "nne"."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Bootstrap, Estimate, Support, with_replicates
from .._inference.bootstrap import std_error_of
from .._sample import MarkerOrder, Sample
from .._types import Array, Floats
from .horizons import Horizons
from .roc_result import Measure, Proportions, accuracy

_NEEDS_BOOTSTRAP = "pass n_resamples= to time_roc"


@dataclass(frozen=True)
class Heagerty:
    horizons: Horizons
    order: MarkerOrder
    estimator: str
    """ "bayes", or for nearest neighbours the kind of window."""
    span: float
    bootstrap: Bootstrap | None
    cases: float
    controls: float

    def curve(self, sample: Sample) -> "_core.RocTable":
        curve = _core.heagerty_curve(
            sample=sample,
            order=self.order,
            ended=int(self.horizons.passed[0, 0]),
            estimator=self.estimator,
            span=self.span,
            threads=sample.threads,
        )
        if not 0 < curve.share_of_cases < 1:
            raise NoComparablePairsError("survival at the horizon is estimated as 0 or 1 for all")
        return curve

    def area(self, curve: "_core.RocTable") -> Estimate:
        if self.bootstrap is None:
            return Estimate(self._area(curve), None, _without_error=_NEEDS_BOOTSTRAP)
        support = self._support(min(self.cases, self.controls))
        replicates = self.bootstrap.replicates(
            self.horizons.sample, lambda sample: self._area(self.curve(sample))
        )
        return with_replicates(Estimate(self._area(curve), None, _support=support), replicates)

    def _area(self, curve: "_core.RocTable") -> float:
        """Only the curve by Bayes' rule can truly leave the unit square."""
        return curve.auc if self.estimator == "bayes" else min(curve.auc, 1.0)

    def _support(self, events: Any) -> Support:
        return Support(events, self.horizons.sample.n_clusters or np.inf)

    def __call__(self, measure: Measure, cuts: Array, estimates: Floats) -> Proportions:
        """Points' uncertainty, from the same resamples as the area's."""
        if self.bootstrap is None:
            return Proportions(estimates, None, _without_error=_NEEDS_BOOTSTRAP)

        def points(sample: Sample) -> dict[Measure, Any]:
            curve = self.curve(sample)
            return accuracy(curve.sensitivity[cuts], curve.specificity[cuts], curve.share_of_cases)

        sample = self.horizons.sample
        replicates = self.bootstrap.replicates(sample, lambda each: points(each)[measure])
        found = points(sample)
        positives = self.cases * found["sensitivity"] + self.controls * (1 - found["specificity"])
        trials = {
            "sensitivity": self.cases,
            "specificity": self.controls,
            "ppv": positives,
            "npv": self.cases + self.controls - positives,
        }
        support = self._support(trials[measure])
        return Proportions(
            estimates, std_error_of(replicates), replicates=replicates, _support=support
        )
