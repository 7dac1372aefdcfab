"""Decision curves."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._inference import Bootstrap, Support, with_replicates
from .._inference.estimate import Uncertain
from .._inference.intervals import UNBOUNDED, Scale
from .._input import Call, show_time
from .._input.probabilities import Probabilities, read_thresholds
from .._metrics.auc import horizon_notes
from .._metrics.horizons import Horizons
from .._metrics.study import Study
from .._results import read_only
from .._sample import Sample
from .._table import Table
from .._types import Array, Column, Floats, NanPolicy
from .single_horizon import group_risks, read_prediction

_AT_MOST_ONE = UNBOUNDED._replace(most=1)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NetBenefit(Uncertain):
    """The benefit of treating those whose predicted risk is above a threshold: true positives per
    subject, less false positives weighted by the threshold's odds.

    Attributes:
        thresholds: In the order asked.
        estimate: At each. It is 0 if no one is treated, and NaN if none of those is followed to
            the horizon.
        std_error: At each; None without `n_resamples`.
        treat_all: The net benefit of treating everyone.
        treat_none: That of treating no one, which is 0.
        treated: The share of subjects above each threshold.
        reasons: For each threshold None, or why its estimate is NaN.
        at: The horizon.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    estimate: Floats
    std_error: Floats | None
    thresholds: Array
    treat_all: Floats
    treat_none: Floats
    treated: Floats
    reasons: tuple[str | None, ...]
    at: Any
    n: int
    n_dropped: int
    _heading: str
    _scale: Scale = _AT_MOST_ONE
    _without_error: str = field(default="pass n_resamples=", compare=False)

    def table(self) -> Table:
        """A row for each threshold, with the 95% interval after a bootstrap."""
        columns = self._columns() | {"treat_all": self.treat_all, "treated": self.treated}
        return Table(threshold=self.thresholds, **columns)

    def __repr__(self) -> str:
        reasons = list(filter(None, self.reasons))[:1]
        return "\n".join([self._heading, repr(self.table()), *reasons])


def net_benefit(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Any,
    thresholds: Any = None,
    weights: Column = None,
    entry: Column = None,
    cluster: Column = None,
    cause: Any = None,
    timefix: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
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
    return estimate_net_benefit(Call(locals()))


def estimate_net_benefit(call: Call, prepared: Study | None = None) -> NetBenefit:
    study, at, model = read_prediction(call, prepared)
    bootstrap, given = Bootstrap.of(call), call["thresholds"]
    thresholds = default_thresholds([model]) if given is None else read_thresholds(given)
    result = decision_curve(study, at, model, thresholds)
    if bootstrap is None:
        return result

    def estimates(sample: Sample) -> Floats:
        return benefits(Horizons.of(study.resampled(sample), at), model, thresholds)[0]

    return with_replicates(result, bootstrap.replicates(study.sample, estimates))


def default_thresholds(models: list[Probabilities]) -> Floats:
    highest = max(model.risk.max(initial=0) for model in models)
    decades = min(math.floor(-math.log10(highest)), 12) if highest > 0 else 0
    return np.arange(1, 100) / 10.0 ** (decades + 2)


def decision_curve(study: Study, at: Array, model: Probabilities, thresholds: Array) -> NetBenefit:
    horizons, sample = Horizons.of(study, at), study.sample
    horizons.require_one(horizons.unfollowed(horizons.sizes()))
    estimate, treated = benefits(horizons, model, thresholds)
    incidence = group_risks(horizons, model.score, [-np.inf], np.inf)["incidence"]
    when = show_time(at[0])
    reasons = tuple(
        f"the threshold {threshold:g} leaves a group that is not under observation at {when}"
        if np.isnan(value)
        else None
        for threshold, value in zip(thresholds, estimate, strict=True)
    )
    return NetBenefit(
        estimate=read_only(estimate),
        std_error=None,
        thresholds=read_only(thresholds),
        treat_all=read_only(_of_treating(incidence, thresholds)),
        treat_none=read_only(np.zeros(len(thresholds))),
        treated=read_only(treated),
        reasons=reasons,
        at=at[0],
        n=sample.n,
        n_dropped=sample.rows.n_dropped,
        _heading="\n".join([f"Net benefit at {when}; {study.describe()}", *horizon_notes(study)]),
        _support=Support(clusters=sample.n_clusters or math.inf),
    )


def benefits(horizons: Horizons, model: Probabilities, thresholds: Array) -> tuple[Floats, Floats]:
    """The net benefit at each threshold, and the share that is treated."""
    score, cuts = model.score, model.cuts(thresholds)
    above = group_risks(horizons, score, cuts, np.inf)
    if horizons.sample.has_entry:
        # Each group's size at the start of time follows from its own survival until entry.
        everyone = above["size"] + group_risks(horizons, score, -np.inf, cuts)["size"]
    else:
        everyone = group_risks(horizons, score, [-np.inf], np.inf)["size"]
    treated = above["size"] / np.where(np.isfinite(everyone) & (everyone > 0), everyone, np.nan)
    is_known = (above["followed"] > 0) | (above["size"] == 0)
    benefit = treated * _of_treating(above["incidence"], thresholds) + 0.0  # Never -0.
    return np.where(is_known, benefit, np.nan), treated


def _of_treating(incidence: Floats, thresholds: Array) -> Floats:
    odds = thresholds.astype(float) / (1 - thresholds.astype(float))
    return np.asarray(incidence - (1 - incidence) * odds)
