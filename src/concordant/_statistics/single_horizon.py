"""What calibration and net benefit share: one horizon and one set of weights."""

from functools import partial
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import Call, choice, time_point
from .._results import Fit
from .._sample import Prediction, Sample, read_predictions
from .._sample.censoring import WAYS_OF_CENSORING
from .._types import Label, Value
from .horizons import Horizons, require_one

_ONE_CURVE = "censoring: independent of the event and of the prediction"
_GUIDE = "by the guides' recipe, which for one kind of event assumes proportional hazards"
_ACROSS_STRATA = "across strata the guides have no recipe, so there it is weighted"
_POINTS = 100


class Risks(NamedTuple):
    """One model's probabilities, sorted and weighted once for all that is measured at a horizon."""

    sample: Sample
    horizons: Horizons
    """With the model's own groups, if censoring goes by score."""
    model: Prediction
    markers: tuple[_core.SortedMarker, _core.SortedMarker]
    """Sorted within strata, and across them."""
    ranked: _core.RankedRisks
    sizes: Fit
    """It counts the cases and controls."""
    by_guide: bool

    @classmethod
    def of(
        cls,
        sample: Sample,
        horizons: Horizons,
        model: Prediction,
        by_guide: bool,
        sizes: Fit,
        markers: tuple[_core.SortedMarker, _core.SortedMarker] | None = None,
    ) -> "Risks":
        """`markers` are given for a resample, whose strata are not kept."""
        require_one(sizes, horizons.diagnose(sample, sizes).unfollowed(sizes, sample.basis))
        sort = partial(_core.SortedMarker, sample.core, model.values, model.high_is_risk)
        if by_stratum := markers is None:
            within = sort()
            markers = within, sort(False) if sample.basis.has_several_strata else within
        assert markers is not None
        horizons = horizons.grouped(sample, markers[0])
        ranked = _core.RankedRisks(
            sample.core, horizons.for_core, *markers, not model.high_is_risk, by_stratum
        )
        return cls(sample, horizons, model, markers, ranked, sizes, by_guide)

    def within(self, sample: Sample) -> "Risks":
        """For its own sample, or a resample of that."""
        if sample is self.sample:
            return self
        horizons = self.horizons._replace(groups=None)
        return Risks.of(
            sample, horizons, self.model, self.by_guide, horizons.sizes(sample), self.markers
        )


def read_risks(
    call: Call,
    at: Value,
    prepared: Sample | None,
    for_models: str | None = "validate",
    *,
    needs_pairs: bool = True,
) -> dict[Label, Risks]:
    choice(call.options["method"], "method", ("weighted", "guide"))
    times = np.array(time_point(at[0] if np.shape(at) == (1,) else at, "at"), ndmin=1)
    sample, models = read_predictions(
        call, prepared, at=times, probabilities=True, for_models=for_models
    )
    sample.basis.require_room_for(_POINTS, "points of a curve")
    by_guide = call.options["method"] == "guide"
    sample, horizons = _with_censoring_stated(sample, by_guide), Horizons.of(sample, times)
    sizes = horizons.sizes(sample)
    if needs_pairs:
        pooled = sample.basis._replace(strata=None)
        require_one(sizes, horizons.diagnose(sample, sizes).without_pairs(sizes, pooled))
    return {
        label: Risks.of(sample, horizons, each, by_guide, sizes)
        for label, (each,) in models.items()
    }


def _with_censoring_stated(sample: Sample, by_guide: bool) -> Sample:
    """Unless the user has chosen otherwise, it goes by score."""
    if chosen := sample.options.intersection(WAYS_OF_CENSORING):
        if by_guide:
            raise ValueError(
                f'method="guide" has one censoring curve, and does not take {min(chosen)}: leave '
                "one of them out"
            )
        return sample
    if by_guide or "entry" in sample.options or sample.censoring.by_score is not None:
        note = f"entry and {_ONE_CURVE}" if "entry" in sample.options else _ONE_CURVE
        if not by_guide:
            return sample.noting(note)
        sample = sample.noting(note, _GUIDE)
        return sample.noting(_ACROSS_STRATA) if sample.basis.has_several_strata else sample
    censoring = sample.censoring._replace(by_score=True)
    return sample._replace(censoring=censoring).noting(*censoring.notes)
