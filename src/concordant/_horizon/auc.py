"""The IPCW area under the ROC curve: over time, and between markers."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, covariance_of, raw_by_model
from .._input import Call, show_time
from .._input.options import HorizonOptions, Unpack, lists_options
from .._input.times import horizons as read_horizons
from .._results import Comparison, Estimate, Estimates, Method, Numbers, RawEstimates, counted
from .._results.intervals import AREA
from .._types import Array, Column, Columns, Floats, Value
from .diagnosis import require_one
from .horizons import AtHorizons, read_at_horizons


@dataclass(frozen=True, repr=False, eq=False)
class AucOverTime(Estimates):
    """`Estimates` of the AUC."""

    _incidence: RawEstimates
    """For the mean: the weight of cases at each horizon, by the sample's own censoring."""

    _derived = ("mean", "n_cases", "n_controls")

    @property
    def mean(self) -> float:
        """The mean over the distinct horizons that have an AUC, each weighted by the estimated
        share of subjects who became cases since the one before."""
        return mean_auc(self.at, self.estimate, self._incidence)

    @property
    def n_cases(self) -> Array:
        """At each horizon."""
        return self._raw.column("n_cases")

    @property
    def n_controls(self) -> Array:
        """At each horizon."""
        return self._raw.column("n_controls")

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        roles = {"n_cases": self.n_cases, "n_controls": self.n_controls}
        return super()._columns(confidence_level, method) | roles

    def __repr__(self) -> str:
        title = f"Mean AUC {self.mean:.4f}" if len(self.at) > 1 else "AUC"
        return f"{title}; {self._info.describe()}\n{super().__repr__()}"


def mean_auc(at: Array, estimates: Floats, incidence: RawEstimates) -> float:
    defined = np.flatnonzero(np.isfinite(estimates))
    if len(defined) < 2:
        return float(estimates[defined[0]]) if len(defined) else np.nan
    ascending = defined[np.argsort(at[defined])]
    # Each horizon may have its own weights for censoring, under which the cases can seem to fall.
    cases = np.maximum.accumulate(incidence.overall["case_weight"][ascending])
    new_cases = np.diff(cases, prepend=0)
    return float(np.average(estimates[ascending], weights=new_cases))


def auc_statistic(weighted: AtHorizons, request: Request) -> RawByName:
    """The AUCs, by model."""
    by_name = raw_by_model(_core.aucs(weighted.core, request), request, AREA)
    return dict(zip(weighted.models, by_name, strict=True))


@lists_options
def time_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> AucOverTime:
    """The chance that a subject with the event by a horizon outranks one without it (Uno and
    colleagues, 2007; Blanche, Dartigues and Jacqmin-Gadda, 2013).

    Cases have the event at or before the horizon, and a row censored exactly there is a control.
    Censoring and delayed entry are made up for by inverse probability weights. A score may not
    change between one subject's start-stop rows. Other options are as for `concordance`.

    Args:
        risk: One score, or a matrix or frame with a column for each horizon, in their order.
        at: One horizon or several. One without a case or a control is NaN, with its reason; if
            all are, that is an error.
        grid: If the prediction is whole curves, subjects by times: the times of its columns. A
            column holds from its time until the next, and a horizon must lie within the grid.
        strata: Cases meet the controls of their own stratum, and censoring is estimated there.
        censoring_curve: Use this `kaplan_meier(..., reverse=True)`, and treat it as known.
        censoring_strata: Labels, such as centres, within which censoring is estimated. Cases still
            meet the controls of all of them.
        censoring_by_score: Estimate censoring within groups of the score, which is right even if
            those at higher risk are followed for longer or shorter. Several models share one set
            of groups. It is on unless there is `entry` or another option for censoring. False
            gives R's single curve.
        censoring_weights: Whether to return each row's weight for censoring.
        cause: The value of `event` that makes a case. Other causes compete, and are controls.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.time_auc(time, event, risk=[4, 2, 3, 1], at=[1, 2]).estimate.tolist()
        [1.0, 0.75]
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    weighted = read_at_horizons(call, times, for_models="compare_auc")
    (raw,) = weighted.run(auc_statistic, inference).values()
    return auc_result(raw, weighted)


def auc_result(raw: RawEstimates, weighted: AtHorizons) -> AucOverTime:
    sample, explain = weighted.sample, weighted.diagnose(raw).without_pairs
    require_one(raw, explain(raw, sample.info))
    incidence = raw
    if sample.censoring.curve is not None and len(weighted.at) > 1:
        # The mean over horizons follows these subjects' own incidence, not another cohort's.
        horizons = weighted.horizons._replace(inverse=None)
        incidence = AtHorizons(sample.with_own_censoring(), horizons, {}).sizes()
    return AucOverTime(weighted.info(raw), raw, weighted.at, explain, incidence)


def at_only_horizon(areas: AucOverTime) -> Estimate:
    return Estimate._of(areas._info, areas._raw.pick(0), areas.at)


@lists_options
def compare_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> Comparison[Estimate | AucOverTime]:
    """The paired test of markers' AUCs (Blanche, Dartigues and Jacqmin-Gadda, 2013), under any
    options of `time_auc`.

    For a single `at`, each model's result is an `Estimate`; for a list, an `AucOverTime`.

    Args:
        risk: The markers: a dict or frame of them, or a list of column names in `data`. In a
            dict, each may have a column for each horizon.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> markers = {"old": [4, 2, 3, 1], "new": [4, 3, 2, 1]}
        >>> float(cc.compare_auc(time, event, risk=markers, at=2).difference("new", "old"))
        0.25
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    over_time = compare_aucs(read_at_horizons(call, times), inference)
    return over_time if np.ndim(at) else compared_at_only_horizon(over_time)


def compare_aucs(weighted: AtHorizons, inference: Inference) -> Comparison[AucOverTime]:
    by_name = weighted.run(auc_statistic, inference)
    results = {label: auc_result(each, weighted) for label, each in by_name.items()}
    info = next(iter(results.values()))._info
    return Comparison(info, results, covariance_of(results.values()), f"AUC, {info.describe()}")


def compared_at_only_horizon(over_time: Comparison[AucOverTime]) -> Comparison[Estimate]:
    first, info = next(iter(over_time.estimates.values())), over_time._info
    roles = counted(first.n_cases.item(), "case"), counted(first.n_controls.item(), "control")
    heading = f"AUC at {show_time(first.at[0])}, {info.describe(*roles)}"
    results = {label: at_only_horizon(each) for label, each in over_time.estimates.items()}
    return Comparison(info, results, covariance_of(results.values()), heading)
