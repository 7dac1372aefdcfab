"""What calibration and net benefit start from: probabilities in order, at one horizon."""

from functools import cached_property

import numpy as np

from .. import _core
from .._horizon.diagnosis import require_one
from .._horizon.horizons import AtHorizons, read_at_horizons
from .._input import Call, choice, time_point
from .._sample import Sample
from .._sample.censoring import WAYS_OF_CENSORING
from .._types import Label, Value

_GUIDE = "by the guides' recipe, which for one kind of event assumes proportional hazards"
_ACROSS_STRATA = "across strata the guides have no recipe, so there it is weighted"
_CELLS_OF_A_CURVE = 40


class Ranked:
    """A call's models in a sample or a resample, ranked once for all that is measured of them."""

    def __init__(self, weighted: AtHorizons, by_guide: bool) -> None:
        self.weighted, self.sample, self._by_guide = weighted, weighted.sample, by_guide
        self.sizes = weighted.followed_sizes()

    @cached_property
    def models(self) -> dict[Label, _core.RankedRisks]:
        return {
            label: _core.RankedRisks(self.weighted.core, number, self._by_guide)
            for number, label in enumerate(self.weighted.models)
        }

    def within(self, sample: Sample) -> "Ranked":
        """For its own sample, or a resample of that."""
        if sample is self.sample:
            return self
        return Ranked(self.weighted.within(sample), self._by_guide)


def read_risks(
    call: Call, at: Value, for_models: str | None = "validate", *, needs_pairs: bool = True
) -> Ranked:
    choice(call.options["method"], "method", ("weighted", "guide"))
    by_guide = call.options["method"] == "guide"
    times = np.array(time_point(at[0] if np.shape(at) == (1,) else at, "at"), ndmin=1)
    weighted = read_at_horizons(
        call, times, probabilities=True, for_models=for_models, one_curve=by_guide
    )
    weighted.sample.info.require_room_for(
        _CELLS_OF_A_CURVE, "cells of a curve", len(weighted.models)
    )
    if by_guide:
        weighted.sample = _for_guide(weighted.sample)
    if needs_pairs:
        sizes, as_one_stratum = weighted.sizes(), weighted.sample.info._replace(strata=None)
        require_one(sizes, weighted.diagnose(sizes).without_pairs(sizes, as_one_stratum))
    return Ranked(weighted, by_guide)


def _for_guide(sample: Sample) -> Sample:
    if chosen := sample.options.intersection(WAYS_OF_CENSORING):
        raise ValueError(
            f'method="guide" has one censoring curve, and does not take {min(chosen)}: leave one '
            "of them out"
        )
    sample = sample.noting(_GUIDE)
    return sample.noting(_ACROSS_STRATA) if sample.info.has_several_strata else sample
