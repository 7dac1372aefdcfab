"""What calibration and net benefit share: one horizon and one set of weights."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._horizon.horizons import Horizons, require_one
from .._horizon.weighting import Markers, read_at_horizons
from .._input import Call, choice, time_point
from .._results import Fit
from .._sample import Prediction, Sample
from .._sample.censoring import WAYS_OF_CENSORING
from .._types import Label, Value

_GUIDE = "by the guides' recipe, which for one kind of event assumes proportional hazards"
_ACROSS_STRATA = "across strata the guides have no recipe, so there it is weighted"
_POINTS = 100


class Risks(NamedTuple):
    """One model's probabilities, sorted and weighted once for all that is measured at a horizon."""

    sample: Sample
    horizons: Horizons
    model: Prediction
    ranked: _core.RankedRisks
    by_guide: bool


class Weighted:
    """A call's models at one horizon, in a sample or a resample, under the weights they share."""

    def __init__(
        self,
        sample: Sample,
        horizon: Horizons,
        markers: Markers,
        sizes: Fit,
        by_guide: bool,
        original: "Weighted | None" = None,
    ) -> None:
        """`sizes` counts the cases and controls. A resample has an `original`."""
        require_one(sizes, horizon.diagnose(sample, sizes).unfollowed(sizes, sample.info))
        self.sample, self.markers, self.sizes, self._by_guide = sample, markers, sizes, by_guide
        self.horizon = markers.grouping(sample, horizon)
        within = markers.at(0)
        self._across_strata: dict[Label, _core.SortedMarker] = (
            original._across_strata if original else self._sort_across_strata(within)
        )
        self.models = {}
        for label, (model,) in markers.models.items():
            ranked = _core.RankedRisks(
                sample.core,
                self.horizon.for_core,
                within[label],
                self._across_strata[label],
                not model.high_is_risk,
                original is None,  # A resample's strata are not kept.
            )
            self.models[label] = Risks(sample, self.horizon, model, ranked, by_guide)

    @property
    def first(self) -> Risks:
        return next(iter(self.models.values()))

    def within(self, sample: Sample) -> "Weighted":
        """For its own sample, or a resample of that."""
        if sample is self.sample:
            return self
        horizon = self.horizon._replace(groups=())
        return Weighted(sample, horizon, self.markers, horizon.sizes(sample), self._by_guide, self)

    def _sort_across_strata(
        self, within: dict[Label, _core.SortedMarker]
    ) -> dict[Label, _core.SortedMarker]:
        if not self.sample.info.has_several_strata:
            return within
        return {
            label: _core.SortedMarker(self.sample.core, model.values, model.high_is_risk, False)
            for label, (model,) in self.markers.models.items()
        }


def read_risks(
    call: Call,
    at: Value,
    for_models: str | None = "validate",
    *,
    needs_pairs: bool = True,
) -> Weighted:
    choice(call.options["method"], "method", ("weighted", "guide"))
    by_guide = call.options["method"] == "guide"
    times = np.array(time_point(at[0] if np.shape(at) == (1,) else at, "at"), ndmin=1)
    sample, horizon, markers = read_at_horizons(
        call, times, probabilities=True, for_models=for_models, one_curve=by_guide
    )
    sample.info.require_room_for(_POINTS, "points of a curve")
    if by_guide:
        sample = _for_guide(sample)
    sizes = horizon.sizes(sample)
    if needs_pairs:
        pooled = sample.info._replace(strata=None)
        require_one(sizes, horizon.diagnose(sample, sizes).without_pairs(sizes, pooled))
    return Weighted(sample, horizon, markers, sizes, by_guide)


def _for_guide(sample: Sample) -> Sample:
    if chosen := sample.options.intersection(WAYS_OF_CENSORING):
        raise ValueError(
            f'method="guide" has one censoring curve, and does not take {min(chosen)}: leave one '
            "of them out"
        )
    sample = sample.noting(_GUIDE)
    return sample.noting(_ACROSS_STRATA) if sample.info.has_several_strata else sample
