"""A sample at its horizons, under the weights for censoring that all the models in a call share."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Inference, RawByName, Request, run
from .._input import Call, show_time
from .._results import RawEstimates, Reasons, SampleInfo, counted, read_only
from .._sample import Models, Sample, read_predictions
from .._sample.censoring import WAYS_OF_CENSORING, describe_end, inverse_of_curve
from .._types import Array, Floats
from .diagnosis import Diagnosis, advise_on_range, require_one

_ONE_CURVE = "censoring: independent of the event and of the predictions"


class Horizons(NamedTuple):
    at: Array
    name: str
    """Of the argument."""
    first: Array
    """This and the next two are as in cpp/horizon/cases_and_controls.hpp."""
    last: Array
    inverse: Floats | None = None

    @classmethod
    def of(cls, sample: Sample, at: Array, name: str = "at") -> "Horizons":
        if not sample.info.n:
            raise NoComparablePairsError("no horizon has a case: there are no rows")
        first, last = sample.axis.locate(read_only(at), name)
        if (curve := sample.censoring.curve) is None:
            return cls(at, name, first, last)
        return cls(at, name, first, last, inverse_of_curve(curve, at, name, just_before=True))


class AtHorizons:
    """The core weighs the rows when a statistic needs that. At a single horizon it keeps those
    weights and the sorted predictions for the next statistic."""

    def __init__(
        self, sample: Sample, horizons: Horizons, models: Models, tolerance: float = 0
    ) -> None:
        """Scores within `tolerance` of each other tie."""
        sample.info.require_room_for(len(horizons.at), "horizons", len(models))
        self.sample, self.horizons, self.models, self.at = sample, horizons, models, horizons.at
        self.core = _core.Horizons(
            sample.core,
            horizons.first,
            horizons.last,
            horizons.inverse,
            [[each.values for each in model] for model in models.values()],
            all(model[0].high_is_risk for model in models.values()),
            bool(sample.censoring.by_score),
            tolerance,
        )

    def within(self, sample: Sample) -> "AtHorizons":
        """For its own sample, or a resample of that."""
        if sample.core is self.sample.core:
            return self
        other = copy.copy(self)
        other.sample, other.core = sample, self.core.for_resample(sample.core)
        return other

    def run(
        self, statistic: Callable[["AtHorizons", Request], RawByName], inference: Inference
    ) -> RawByName:
        def of_sample(sample: Sample, request: Request) -> RawByName:
            return statistic(self.within(sample), request)

        paired = inference.pairing(self.sample, len(self.models), len(self.at))
        return run(self.sample, of_sample, paired)

    def sizes(self) -> RawEstimates:
        """The numbers of cases and controls, without an estimate."""
        with self.sample.explaining():
            return RawEstimates(*self.core.sizes(Request(by_stratum=True)))

    def censoring_weights(self) -> Floats:
        """The user's rows by horizons."""
        with self.sample.explaining():
            return self.sample.rows.restore(self.core.censoring_weights(), 0).T

    def followed_sizes(self) -> RawEstimates:
        """As `sizes`, but it is an error if no one is followed to any of the horizons."""
        sizes = self.sizes()
        require_one(sizes, self.diagnose(sizes).unfollowed(sizes, self.sample.info))
        return sizes

    def info(self, raw: RawEstimates) -> SampleInfo:
        """What a result with these estimates rests on."""
        sample, notes = self.sample, self.sample.info.notes
        if sample.cause is not None:
            notes = (f"cases: cause {sample.cause}", *notes)
        zero, _ = sample.axis.locate(np.zeros(1, sample.axis.dtype), "time")
        if negative := sample.core.rows_before(zero):
            notes += (f"negative times: {counted(negative, 'row')}",)
        return sample.info._replace(notes=notes, at=self.at).resting_on(raw)

    def diagnose(self, raw: RawEstimates) -> Diagnosis:
        """`raw` has an estimate for each horizon."""
        name, lacks_weights = self.horizons.name, np.count_nonzero(raw.overall["lacks_weights"])
        obstacles = self._obstacles() if lacks_weights else (None,) * len(self.at)
        return Diagnosis(self.at, name, obstacles, advise_on_range(self.sample, raw, name))

    def _obstacles(self) -> Reasons:
        sample, horizons = self.sample, [f"{self.horizons.name}={show_time(at)}" for at in self.at]
        if (curve := sample.censoring.curve) is not None:
            return tuple(
                f"{describe_end(curve)}, before {horizon}: choose a horizon no later than that, or "
                "leave censoring_curve out"
                for horizon in horizons
            )
        found = zip(self.core.obstacles(), horizons, strict=True)
        if sample.censoring.strata is not None:
            return tuple(each and sample.describe_lost(*each, horizon) for each, horizon in found)
        return tuple(each and sample.describe_emptied(*each) for each, _ in found)


def read_at_horizons(
    call: Call,
    at: Array,
    *,
    probabilities: bool = False,
    for_models: str | None = None,
    one_curve: bool = False,
) -> AtHorizons:
    """As `read_predictions`. Censoring goes by score unless the user has chosen otherwise, rows
    enter late, or the estimator has `one_curve`."""
    sample, models = read_predictions(
        call, at=at, probabilities=probabilities, for_models=for_models
    )
    sample = _with_censoring_stated(sample, one_curve)
    weighted = AtHorizons(sample, Horizons.of(sample, at), models)
    if call.options["censoring_weights"]:
        by_row = weighted.censoring_weights()
        shown = by_row[:, 0] if len(at) == 1 else by_row
        weighted.sample = sample._replace(info=sample.info._replace(censoring_weights=shown))
    return weighted


def _with_censoring_stated(sample: Sample, one_curve: bool) -> Sample:
    if not sample.options.isdisjoint(WAYS_OF_CENSORING):
        return sample
    if "entry" in sample.options:
        return sample.noting(f"entry and {_ONE_CURVE}")
    if one_curve or sample.censoring.by_score is not None:
        return sample.noting(_ONE_CURVE)
    censoring = sample.censoring._replace(by_score=True)
    return sample._replace(censoring=censoring).noting(*censoring.notes)
