"""Decision curves."""

import math
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, raw_by_model, run
from .._input import Call, show_time
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._results import EstimateView, Method, Numbers, Reasons, Table, read_only
from .._results.intervals import IntervalSpec
from .._sample import Sample
from .._sample.predictions import THE_MODEL
from .._types import Array, Column, Columns, Floats, Label, Value
from .ranked import Ranked, read_risks

_AT_MOST_ONE = IntervalSpec(_core.IntervalRule.NET_BENEFIT, most=1, name="Net benefit")
_INFINITE_ODDS = "the threshold 1 has infinite odds, and so no net benefit"
_NO_ONE_FOLLOWED = "no one is followed to the horizon"


@dataclass(frozen=True, repr=False, eq=False)
class NetBenefit(EstimateView[Floats]):
    """The benefit of treating those whose predicted risk is above a threshold: true positives per
    subject, less false positives weighted by the threshold's odds.

    At each threshold the estimate is 0 if no one is treated. Its interval allows for cases and
    controls among the treated that the study was too small to see.

    Attributes:
        thresholds: In the order asked.
        at: The horizon.
    """

    thresholds: Array
    at: Value

    _derived = ("treat_all", "treated", "treat_none", "reasons")

    @property
    def treat_all(self) -> Floats:
        """The net benefit of treating everyone."""
        return self._raw.column("treat_all")

    @property
    def treated(self) -> Floats:
        """The share of subjects above each threshold."""
        return self._raw.column("treated")

    @property
    def treat_none(self) -> Floats:
        """The net benefit of treating no one, which is 0."""
        return read_only(np.zeros(len(self.thresholds)))

    @property
    def reasons(self) -> Reasons:
        """For each threshold None, or why its estimate is NaN."""
        thresholds, estimates = self.thresholds.tolist(), self.estimate.tolist()
        return tuple(map(self._reason, thresholds, estimates))

    def _reason(self, threshold: float, estimate: float) -> str | None:
        if threshold == 1:
            return _INFINITE_ODDS
        if np.isnan(self.treated).all():
            return _NO_ONE_FOLLOWED
        if math.isnan(estimate):
            return (
                f"the threshold {threshold:g} leaves a group that is not under observation at "
                f"{show_time(self.at)}"
            )
        return None

    def _keys(self) -> dict[str, Array]:
        return {"threshold": self.thresholds}

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        others = {"treat_all": self.treat_all, "treated": self.treated}
        return super()._columns(confidence_level, method) | others

    def _lack(self) -> str:
        return _NO_ONE_FOLLOWED

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table = super()._table_by_stratum(confidence_level, method)
        table["reason"][table["threshold"] == 1] = _INFINITE_ODDS
        return table

    def __repr__(self) -> str:
        heading = f"Net benefit at {show_time(self.at)}; {self._info.describe()}"
        reasons = list(filter(None, self.reasons))[:1]
        return "\n".join([heading, repr(self.table()), *reasons])


@lists_options
def net_benefit(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    thresholds: Value = None,
    **options: Unpack[CalibrationOptions],
) -> NetBenefit:
    """What acting on a model is worth, beside treating all and none (Vickers and colleagues, 2008).

    Other options are as for `calibration`.

    Args:
        risk: Each subject's probability of the event by the horizon.
        survival: One minus that.
        thresholds: The risks above which one would treat. By default 0.01, 0.02, ... 0.99, or a
            tenth of those, and so on, if 99% of the predictions are no higher.
        method: "weighted" adds up the treated rows' weights for censoring. With "guide" their risk
            is their own Kaplan-Meier or Aalen-Johansen estimate.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> result = cc.net_benefit(time, event, risk=[0.9, 0.6, 0.4, 0.1], at=2, thresholds=[0.5])
        >>> result.estimate.tolist(), result.treat_all.tolist()
        ([0.5], [0.0])
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    inference = Inference.of(call.options)
    ranked = read_risks(call, at, needs_pairs=False)
    if thresholds is None:
        thresholds = default_thresholds(nearly_highest(ranked))
    else:
        thresholds = read_thresholds(thresholds)
    ranked.sample.info.require_room_for(len(thresholds), "thresholds")
    return decision_curve(ranked, THE_MODEL, thresholds, inference)


def nearly_highest(ranked: Ranked) -> float:
    """Of all the models' predictions."""
    return max(risks.quantile(0.99) for risks in ranked.models.values())


def default_thresholds(highest: float, step: int = 10) -> Floats:
    """`step` is in thousandths of the power of ten that `highest` is up to."""
    decades = min(math.floor(-math.log10(highest)), 12) if highest > 0 else 0
    return np.arange(1, 100) * step / 10.0 ** (decades + 3)


def decision_curve(
    ranked: Ranked, model: Label, thresholds: Array, inference: Inference
) -> NetBenefit:
    def statistic(sample: Sample, request: Request) -> RawByName:
        return benefits(ranked.within(sample), [model], thresholds, request)

    raw = run(ranked.sample, statistic, inference)[model]
    return NetBenefit(ranked.weighted.info(raw), raw, read_only(thresholds), ranked.weighted.at[0])


def benefits(ranked: Ranked, models: list[Label], thresholds: Array, request: Request) -> RawByName:
    cuts = np.concatenate([ranked.weighted.models[each][0].cuts(thresholds) for each in models])
    with np.errstate(divide="ignore"):
        odds = thresholds.astype(float) / (1 - thresholds.astype(float))
    found = _core.net_benefits([ranked.models[each] for each in models], cuts, odds, request)
    return dict(zip(models, raw_by_model(found, request, _AT_MOST_ONE), strict=True))
