"""The weights for censoring at horizons, which all the models in a call share."""

import numpy as np

from .. import _core
from .._input import Call
from .._sample import Models, Sample, read_predictions
from .._sample.censoring import WAYS_OF_CENSORING
from .._types import Array, Label
from .horizons import Horizons

_ONE_CURVE = "censoring: independent of the event and of the predictions"


class Markers:
    """The models' scores, which the core sorts within strata when it needs them."""

    def __init__(self, sample: Sample, models: Models, tolerance: float = 0) -> None:
        self.models = models
        columns = [[each.values for each in model] for model in models.values()]
        self.high_is_risk = next(iter(models.values()))[0].high_is_risk
        self.core = _core.Markers(sample.core, columns, self.high_is_risk, tolerance)

    def at(self, horizon: int) -> dict[Label, _core.SortedMarker]:
        return dict(zip(self.models, self.core.at(horizon), strict=True))

    def grouping(self, sample: Sample, horizons: Horizons) -> Horizons:
        """If censoring goes by score, the horizons with their groups in this sample or resample."""
        if not sample.censoring.by_score:
            return horizons
        each = (
            horizons.only(index).grouped(sample, self.at(index).values())
            for index in range(len(horizons.at))
        )
        return horizons._replace(groups=tuple(one.groups[0] for one in each))


def read_at_horizons(
    call: Call,
    at: Array,
    *,
    probabilities: bool = False,
    for_models: str | None = None,
    one_curve: bool = False,
) -> tuple[Sample, Horizons, Markers]:
    """As `read_predictions`. Censoring goes by score unless the user has chosen otherwise, rows
    enter late, or the estimator has `one_curve`."""
    sample, models = read_predictions(
        call, at=at, probabilities=probabilities, for_models=for_models
    )
    sample = _with_censoring_stated(sample, one_curve)
    horizons, markers = Horizons.of(sample, at), Markers(sample, models)
    if call.options["censoring_weights"]:
        sample = _with_weights_shown(sample, horizons, markers)
    return sample, horizons, markers


def _with_censoring_stated(sample: Sample, one_curve: bool) -> Sample:
    if not sample.options.isdisjoint(WAYS_OF_CENSORING):
        return sample
    if "entry" in sample.options:
        return sample.noting(f"entry and {_ONE_CURVE}")
    if one_curve or sample.censoring.by_score is not None:
        return sample.noting(_ONE_CURVE)
    censoring = sample.censoring._replace(by_score=True)
    return sample._replace(censoring=censoring).noting(*censoring.notes)


def _with_weights_shown(sample: Sample, horizons: Horizons, markers: Markers) -> Sample:
    weights = np.empty((len(horizons.at), sample.rows.n))
    try:
        for index in range(len(horizons.at)):
            horizon = horizons.only(index).grouped(sample, markers.at(index).values())
            weights[index] = _core.censoring_weights(sample.core, horizon.for_core)
    except _core.Undefined as fault:
        raise sample.explain(fault) from None
    by_row = sample.rows.restore(weights, 0).T
    shown = by_row[:, 0] if len(horizons.at) == 1 else by_row
    return sample._replace(info=sample.info._replace(censoring_weights=shown))
