"""A scorer for scikit-learn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._concordance.concordance import concordance
from .._concordance.pairs import PairOptions
from .._errors import NoComparablePairsError
from .._extras import require
from .._horizon.auc import time_auc
from .._horizon.brier import BrierOverTime, brier
from .._input import Call, Caller, choice, on_one_axis, read_numbers, show_time, time_point
from .._input.events import EventCoding
from .._input.numbers import ordered
from .._input.options import Cause, Censoring, EventCodes, FollowUp, Pairing, StdError
from .._input.outcomes import split_outcome, split_signed
from .._input.tables import look_up
from .._input.times import horizons
from .._results import Estimate, Estimates
from .._results.curves import KaplanMeier
from .._sample.censoring import check_censoring_options
from .._types import Array, Column, Columns, Foreign, Value
from .direction import Direction, score_or_chance

_NAMES = {
    "risk": "the estimator's prediction",
    "survival": "the estimator's prediction",
    "time": "the time in y",
    "event": "the event in y",
    "weights": "sample_weight",
}
_BRIER = ("brier", "integrated_brier")
_BRIER_OF_A_COIN = 0.25


class _FoldOptions(Pairing, Censoring, Cause, EventCodes, FollowUp, StdError, total=False):
    censoring_by_score: bool
    workers: int | None


@dataclass(frozen=True)
class FoldScore:
    metric: str
    options: _FoldOptions
    at: Array | None
    columns: tuple[str, str] | None
    signed: bool

    def __call__(
        self, y: Columns, prediction: Columns, direction: Direction, weights: Column
    ) -> float:
        if not self.is_brier and np.shape(prediction)[1:] not in ((), (1,)):
            raise ValueError(
                f"the estimator predicts {np.shape(prediction)[1]} columns, and which is the score "
                "is unclear: fit it to one column, or have its predict return one"
            )
        time, event = self._outcome(y)
        if self.at is not None:
            _refuse_late_horizon(time, self.at)

        caller = Caller(_FoldOptions.__annotations__, time, names=_NAMES)
        risk, survival = direction.as_risk_or_survival(prediction)
        given: Foreign = {**self.options, "weights": weights, "risk": risk, "survival": survival}

        def statistic(std_error: bool) -> Estimate | Estimates:
            if self.metric == "auc":
                return time_auc(caller, event, at=self.at, std_error=std_error, **given)
            return concordance(caller, event, std_error=std_error, **given)

        def loss() -> float:
            return _mean_loss(brier(caller, event, at=self.at, std_error=False, **given))

        if self.is_brier:
            return score_or_chance(lambda: -loss(), -_BRIER_OF_A_COIN)
        return score_or_chance(lambda: direction.checked(statistic))

    @property
    def is_brier(self) -> bool:
        return self.metric in _BRIER

    def _outcome(self, y: Columns) -> tuple[Column, Column]:
        if self.columns is not None:
            return look_up(self.columns[0], "time", y), look_up(self.columns[1], "event", y)
        if self.signed:
            return split_signed(y, "y")
        return split_outcome(y, "y", "; or describe y with scorer()'s time= and event=, or signed=")

    def __repr__(self) -> str:
        return self.metric


def _mean_loss(result: BrierOverTime) -> float:
    if reason := next(filter(None, result.reasons), None):
        raise NoComparablePairsError(reason)
    return float(result if result.integrated is None else result.integrated)


def _refuse_late_horizon(time: Column, at: Array) -> None:
    """Unlike a fold that happens to lack an event, it would give every candidate the same score."""
    name = _NAMES["time"]
    times, at = on_one_axis(ordered(read_numbers({name: time}).columns[name], name), at, "at")
    if times.size and at.max() > times.max():
        raise ValueError(
            f"at={show_time(at.max())} is past all of this fold's follow-up, which ends at "
            f"{show_time(times.max())}: check its unit, or choose an earlier horizon"
        )


def scorer(
    metric: Literal["harrell", "uno", "auc", "brier", "integrated_brier"] = "harrell",
    *,
    at: Value = None,
    tau: Value = None,
    predicts: Literal["risk", "time"] | None = None,
    time: str | None = None,
    event: str | None = None,
    signed: bool = False,
    censoring_curve: KaplanMeier | None = None,
    cause: Value = None,
    censor_codes: Value = None,
    event_codes: Value = None,
    workers: int | None = None,
) -> Foreign:
    """A value for `scoring=` in scikit-learn's `cross_val_score` and `GridSearchCV`.

    It is one of scikit-learn's own scorers: `set_score_request(sample_weight=True)` routes sampling
    weights to it, and several share one prediction. `y` is a structured array as scikit-survival
    makes it, or a frame. A classifier is scored by its decision function or probabilities, and its
    classes must be 0/1 or bool.

    A fold with no comparable pair scores 0.5 with a warning, but a horizon past all of a fold's
    follow-up is an error. Censoring is estimated within each fold, unless a `censoring_curve` is
    given.

    Args:
        metric: The Brier scores are negated, as scikit-learn maximises. They use the estimator's
            `predict_survival_function`, or at one horizon a classifier's `predict_proba`.
        at: The horizon for "auc" and "brier"; the horizons for "integrated_brier".
        tau: For "harrell" and "uno", as in `concordance`.
        predicts: "time" if a higher prediction means a later event, "risk" if an earlier one. The
            survival models of scikit-survival and XGBoost tell it themselves, and a plain regressor
            needs it. Any other is taken to predict risk, unless it then scores clearly below 0.5,
            which is an error.
        time: With `event`, names the columns of `y`. They are not needed if the columns are
            called "time" and "event", or are two of which one is bool.
        signed: `y` is one column of times, negative where censored, as XGBoost takes it.

    Example:
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = [[1], [3], [2], [4]], [1, 2, -3, 4]
        >>> model = LinearRegression().fit(X, np.abs(y))
        >>> cc.scorer(signed=True, predicts="time")(model, X, y)
        0.8
    """
    choice(metric, "metric", ("harrell", "uno", "auc", *_BRIER))
    if predicts is not None:
        choice(predicts, "predicts", ("risk", "time"))
    columns = None if time is None or event is None else (time, event)
    if (time is None) != (event is None) or (columns and signed):
        raise TypeError("describe y with both time= and event=, or with signed=True, or not at all")
    has_horizon = metric not in ("harrell", "uno")
    if has_horizon != (at is not None) or (has_horizon and tau is not None):
        takes = "needs at= and takes no tau=" if has_horizon else "takes tau=, not at="
        raise ValueError(f"metric={metric!r} {takes}")
    if metric in _BRIER and predicts is not None:
        raise ValueError(f"metric={metric!r} scores probabilities, so it takes no predicts=")
    options = _FoldOptions(
        censoring_curve=censoring_curve,
        cause=cause,
        censor_codes=censor_codes,
        event_codes=event_codes,
        workers=workers,
    )
    if metric == "harrell" or metric == "uno":
        options["weighting"], options["tau"] = metric, tau
    if metric in _BRIER:
        # Candidates are scored in separate calls, and their Brier scores compare only under the
        # same weights.
        options["censoring_by_score"] = False

    # Options are checked now, because a search would turn their errors into NaN scores.
    call = Call(_FoldOptions, options, event="y")
    check_censoring_options(call.options)
    EventCoding(call)
    pairs, times = PairOptions.of(call.options), None
    if metric == "integrated_brier":
        times = horizons(at, "at")
        if len(np.unique(times)) < 2:
            raise ValueError('metric="integrated_brier" needs at least two horizons in at=')
    elif has_horizon:
        times = time_point(at, "at")
    elif censoring_curve is not None:
        pairs.check_with("censoring_curve", "metric")

    require("sklearn", "sklearn", "scikit-learn")
    from .directed_scorer import DirectedScorer

    return DirectedScorer.of(FoldScore(metric, options, times, columns, signed), predicts)
