"""Decision curves."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._inference import Fits, Inference, Request, run
from .._input import Call, show_time
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._results import (
    Fit,
    Reasons,
    Table,
    Uncertain,
    new_cells,
    read_only,
    table_of,
    without_formula,
)
from .._results.intervals import UNBOUNDED
from .._sample import Prediction, Sample
from .._types import Array, Column, Floats, Value
from .horizons import Horizons, horizon_basis, require_one
from .single_horizon import group_risks, read_at_horizon

_AT_MOST_ONE = UNBOUNDED._replace(most=1)


@dataclass(frozen=True, repr=False, eq=False)
class NetBenefit(Uncertain):
    """The benefit of treating those whose predicted risk is above a threshold: true positives per
    subject, less false positives weighted by the threshold's odds.

    At each threshold the estimate is 0 if no one is treated, and NaN if none of those is followed
    to the horizon. It has a standard error only with `n_resamples`.

    Attributes:
        thresholds: In the order asked.
        treat_all: The net benefit of treating everyone.
        treated: The share of subjects above each threshold.
        at: The horizon.
    """

    thresholds: Array
    treat_all: Floats
    treated: Floats
    at: Value

    _derived = ("treat_none", "reasons")

    @property
    def treat_none(self) -> Floats:
        """The net benefit of treating no one, which is 0."""
        return read_only(np.zeros(len(self.thresholds)))

    @property
    def reasons(self) -> Reasons:
        """For each threshold None, or why its estimate is NaN."""
        reason = "the threshold {:g} leaves a group that is not under observation at {}"
        return tuple(
            reason.format(threshold, show_time(self.at)) if np.isnan(value) else None
            for threshold, value in zip(self.thresholds, self.estimate, strict=True)
        )

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each threshold, with its interval after a bootstrap."""
        others = {"treat_all": self.treat_all, "treated": self.treated}
        return table_of({"threshold": self.thresholds} | self._columns(confidence_level) | others)

    def __repr__(self) -> str:
        heading = f"Net benefit at {show_time(self.at)}; {self._basis.describe()}"
        reasons = list(filter(None, self.reasons))[:1]
        return "\n".join([heading, repr(self.table()), *reasons])


@lists_options
def net_benefit(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Value,
    thresholds: Value = None,
    **options: Unpack[CalibrationOptions],
) -> NetBenefit:
    """What acting on a model is worth, beside treating all and none (Vickers and colleagues, 2008).

    The risk of those above a threshold is their own Kaplan-Meier or Aalen-Johansen estimate. Other
    options are as for `concordance`.

    Args:
        risk: Each subject's probability of the event by the horizon.
        survival: One minus that.
        thresholds: The risks above which one would treat. By default 0.01, 0.02, ... 0.99, or a
            tenth of those, and so on, if no prediction is higher.
        n_resamples: There are standard errors only with this bootstrap.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> result = cc.net_benefit(time, event, risk=[0.9, 0.6, 0.4, 0.1], at=2, thresholds=[0.5])
        >>> result.estimate.tolist(), result.treat_all.tolist()
        ([0.5], [0.0])
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    return estimate_net_benefit(call, at, thresholds)


def estimate_net_benefit(
    call: Call, at: Value, given: Value, prepared: Sample | None = None
) -> NetBenefit:
    inference = Inference.of(call.options)
    sample, horizons, models = read_at_horizon(call, at, prepared)
    (model,) = models.values()
    thresholds = default_thresholds([model]) if given is None else read_thresholds(given)
    return decision_curve(sample, horizons, model, thresholds, inference)


def default_thresholds(models: Iterable[Prediction]) -> Floats:
    highest = max(model.risk.max(initial=0) for model in models)
    decades = min(math.floor(-math.log10(highest)), 12) if highest > 0 else 0
    return np.arange(1, 100) / 10.0 ** (decades + 2)


def decision_curve(
    sample: Sample, horizons: Horizons, model: Prediction, thresholds: Array, inference: Inference
) -> NetBenefit:
    sizes = horizons.sizes(sample)
    require_one(sizes, horizons.diagnose(sample, sizes).unfollowed(sizes, sample.basis))
    own, treated = benefits(sample, horizons, model, thresholds)

    def statistic(each: Sample, _: Request) -> list[Fits]:
        fit = own if each is sample else benefits(each, horizons, model, thresholds)[0]
        return [{"benefit": fit}]

    fit = run(sample, statistic, inference)["benefit"]
    incidence = group_risks(sample, horizons, model.score, -np.inf, np.inf)["incidence"]
    return NetBenefit(
        horizon_basis(sample),
        fit,
        thresholds=read_only(thresholds),
        treat_all=read_only(_of_treating(incidence, thresholds)),
        treated=read_only(treated),
        at=horizons.at[0],
    )


def benefits(
    sample: Sample, horizons: Horizons, model: Prediction, thresholds: Array
) -> tuple[Fit, Floats]:
    """The net benefit at each threshold, and the share that is treated."""
    score, cuts = model.score, model.cuts(thresholds)
    above = group_risks(sample, horizons, score, cuts, np.inf)
    if "entry" in sample.options:
        # Each group's size at the start of time follows from its own survival until entry.
        everyone = above["size"] + group_risks(sample, horizons, score, -np.inf, cuts)["size"]
    else:
        everyone = group_risks(sample, horizons, score, -np.inf, np.inf)["size"]
    treated = above["size"] / np.where(np.isfinite(everyone) & (everyone > 0), everyone, np.nan)
    is_known = (above["followed"] > 0) | (above["size"] == 0)
    benefit = treated * _of_treating(above["incidence"], thresholds) + 0.0  # Never -0.
    cells = new_cells(np.where(is_known, benefit, np.nan))
    cells["clusters"] = sample.basis.n_clusters or math.inf
    return without_formula(cells, _AT_MOST_ONE), treated


def _of_treating(incidence: Floats, thresholds: Array) -> Floats:
    odds = thresholds.astype(float) / (1 - thresholds.astype(float))
    return np.asarray(incidence - (1 - incidence) * odds)
