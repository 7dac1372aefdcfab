"""The Brier score: over time, and between models."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, covariance_of, raw_by_model
from .._input import Call, show_time, with_unit
from .._input.options import HorizonOptions, Unpack, lists_options
from .._input.times import horizons as read_horizons
from .._results import (
    Comparison,
    Estimate,
    Estimates,
    Method,
    Numbers,
    RawEstimates,
    Reasons,
    SampleInfo,
)
from .._results.intervals import MEAN_LOSS, SKILL
from .._types import Array, Column, Columns, Floats, Label, Value
from .diagnosis import require_one
from .horizons import AtHorizons, read_at_horizons


@dataclass(frozen=True, repr=False, eq=False)
class BrierScore(Estimate):
    """A Brier score at one horizon, or integrated over several. Lower is better."""

    _null: RawEstimates
    _scaled: RawEstimates

    _derived = ("null", "scaled")

    @property
    def null(self) -> Estimate:
        """The score of predicting the observed incidence for everyone."""
        return Estimate._of(self._info, self._null)

    @property
    def scaled(self) -> Estimate:
        """1 - score / null: 1 is perfect, and 0 no better than that."""
        return Estimate._of(self._info, self._scaled)

    def _stratum_columns(self) -> dict[str, Array]:
        return {"null": self._null.overall["estimate"], "scaled": self._scaled.overall["estimate"]}


@dataclass(frozen=True, repr=False, eq=False)
class BrierOverTime(Estimates):
    """`Estimates` of the Brier score. Lower is better."""

    _null: RawEstimates
    _scaled: RawEstimates
    _integrated: RawEstimates | None = None
    _integrated_null: RawEstimates | None = None
    _integrated_scaled: RawEstimates | None = None

    _derived = ("null", "scaled", "integrated")

    @property
    def null(self) -> Estimates:
        """The score of predicting the observed incidence for everyone."""
        return Estimates(self._info, self._null, self.at, self._explain)

    @property
    def scaled(self) -> Estimates:
        """1 - score / null; NaN where all rows have the same outcome."""
        return Estimates(self._info, self._scaled, self.at, partial(_explain_scaled, self.null))

    @property
    def integrated(self) -> BrierScore | None:
        """The trapezoid mean over the horizons. It is NaN if any of them is, and None for a single
        horizon."""
        if self._integrated and self._integrated_null and self._integrated_scaled:
            others = self._integrated_null, self._integrated_scaled
            return BrierScore(self._info.resting_on(self._integrated), self._integrated, *others)
        return None

    def _at_only_horizon(self) -> BrierScore:
        score, null, scaled = (each.pick(0) for each in (self._raw, self._null, self._scaled))
        return BrierScore(self._info, score, null, scaled, _at=self.at)

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        others = {"null": self._null.field("estimate"), "scaled": self._scaled.field("estimate")}
        return super()._columns(confidence_level, method) | others

    def __repr__(self) -> str:
        lines = [f"Brier score; {self._info.describe()}", super().__repr__()]
        lines += [reason for reason in self.scaled.reasons if reason and reason not in self.reasons]
        if self.integrated is not None:
            lines.append(f"integrated: {self.integrated}")
        return "\n".join(lines)


def _explain_scaled(null: Estimates, raw: RawEstimates, info: SampleInfo) -> Reasons:
    alike = "the scaled score needs both a case and a control at its horizon"
    reasons = zip(null._explain(raw, info), raw.overall["estimate"], strict=True)
    return tuple(reason or (alike if np.isnan(value) else None) for reason, value in reasons)


@dataclass(frozen=True, repr=False, eq=False)
class BrierComparison(Comparison[BrierScore | BrierOverTime]):
    """A `Comparison` of Brier scores.

    Attributes:
        integrated: The `Comparison` of the integrated scores; None for a single horizon.
    """

    integrated: Comparison[BrierScore] | None

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.integrated is None else f"\n{self.integrated}")


_SCALES = {"score": MEAN_LOSS, "null": MEAN_LOSS._replace(name="Null Brier score"), "scaled": SKILL}


def brier_statistic(
    weighted: AtHorizons, request: Request, pairs_scaled: bool = False
) -> RawByName:
    """The scores, by (model, measure). Each has an estimate for each horizon, and then one for
    their integral if any."""
    shares = _trapezoid_shares(weighted.at)
    found = _core.brier(weighted.core, shares, bool(shares.any()), request, pairs_scaled)
    return {
        (model, measure): raw
        for (measure, scale), each in zip(_SCALES.items(), found, strict=True)
        for model, raw in zip(weighted.models, raw_by_model(each, request, scale), strict=True)
    }


def brier_scores(
    weighted: AtHorizons, inference: Inference, pairs_scaled: bool = False
) -> dict[Label, BrierOverTime]:
    by_name = weighted.run(partial(brier_statistic, pairs_scaled=pairs_scaled), inference)
    return {
        model: _result([by_name[model, measure] for measure in _SCALES], weighted)
        for model in weighted.models
    }


def _trapezoid_shares(at: Array) -> Floats:
    """All 0 if the horizons span no time, and NaN if an endless one."""
    if len(at) == 1:
        return np.zeros(1)
    order, shares = np.argsort(at, kind="stable"), np.zeros(len(at))
    times = with_unit(at[order])[0]
    if times[-1] > times[0]:
        if not np.isfinite(times).all():
            return np.full(len(at), np.nan)
        halves = np.diff(times) / (times[-1] - times[0]) / 2
        shares[order] = np.append(halves, 0) + np.append(0, halves)
    return shares


@lists_options
def brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> BrierOverTime:
    """The mean squared error of predicted probabilities (Graf and colleagues, 1999; Gerds and
    Schumacher, 2006), under any options of `time_auc`.

    Args:
        risk: Each subject's probability of the event by the horizon; for several horizons, a
            matrix or frame with a column for each.
        survival: One minus that.
        at: One horizon or several. One past the end of follow-up is NaN, with its reason; if all
            are, that is an error.
        strata: Censoring and the null model are estimated within each. The score is the mean over
            the rows of those that are followed to the horizon, and the null score allows for each
            stratum's incidence being fitted to its own events.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> float(cc.brier(time, event, risk=[1, 0.5, 0.5, 0], at=2))
        0.125
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    weighted = read_at_horizons(call, times, probabilities=True, for_models="compare_brier")
    (result,) = brier_scores(weighted, inference).values()
    return result


def _result(measures: list[RawEstimates], weighted: AtHorizons) -> BrierOverTime:
    count, integrals = len(weighted.at), []
    score, null, scaled = measures
    if len(score.overall) > count:
        score, null, scaled = (each.pick(slice(count)) for each in measures)
        integrals = [each.pick(count).named(f"{each.scale.name}, integrated") for each in measures]
    explain = weighted.diagnose(score).unfollowed
    require_one(score, explain(score, weighted.sample.info))
    return BrierOverTime(
        weighted.info(score), score, weighted.at, explain, null, scaled, *integrals
    )


@lists_options
def compare_brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> BrierComparison:
    """The paired test of models' Brier scores (Gerds and Kattan, 2021), under any options of
    `brier`.

    For a single `at`, each model's result is a `BrierScore`; for a list, a `BrierOverTime`.

    Args:
        risk: The models: a dict or frame of probabilities, or a list of column names in `data`.
            For several horizons, a dict of matrices.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> models = {"old": [0.5, 0.5, 0.5, 0.5], "new": [1, 0.5, 0.5, 0]}
        >>> float(cc.compare_brier(time, event, risk=models, at=2).difference("new", "old"))
        -0.125
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    results = brier_scores(read_at_horizons(call, times, probabilities=True), inference)
    info = next(iter(results.values()))._info

    if not np.ndim(at):
        heading = f"Brier score at {show_time(times[0])}, {info.describe()}"
        singles: dict[Label, BrierScore | BrierOverTime]
        singles = {label: each._at_only_horizon() for label, each in results.items()}
        return BrierComparison(info, singles, covariance_of(singles.values()), heading, None)
    integrated = None
    integrals = {label: mean for label, each in results.items() if (mean := each.integrated)}
    if integrals:
        integrated = Comparison(
            next(iter(integrals.values()))._info,
            integrals,
            covariance_of(integrals.values()),
            "Integrated",
        )
    heading = f"Brier score, {info.describe()}"
    return BrierComparison(
        info, dict(results), covariance_of(results.values()), heading, integrated
    )
