"""A scorer for scikit-learn."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .._censoring import check_censoring_options
from .._errors import NoComparablePairsError
from .._extras import require
from .._input import Call, choice, on_one_axis, read_numbers, show_time, time_point
from .._input.events import EventCoding
from .._input.numbers import ordered
from .._input.outcomes import split_outcome, split_signed
from .._input.tables import look_up
from .._input.times import horizons
from .._metrics.auc import estimate_auc
from .._metrics.concordance import estimate_concordance
from .._metrics.pair_rule import PairOptions
from .._models.curves import KaplanMeier
from .._types import Array
from .._validation.brier import estimate_brier
from .direction import Direction
from .folds import score_or_chance

_NAMES = {
    "risk": "the estimator's prediction",
    "survival": "the estimator's prediction",
    "time": "the time in y",
    "event": "the event in y",
    "weights": "sample_weight",
}
_BRIER = ("brier", "integrated_brier")
_BRIER_OF_A_COIN = 0.25


@dataclass(frozen=True)
class FoldScore:
    metric: str
    options: dict[str, Any]
    columns: tuple[str, str] | None
    signed: bool

    def __call__(self, y: Any, prediction: Any, direction: Direction, weights: Any) -> float:
        if not self.is_brier and np.shape(prediction)[1:] not in ((), (1,)):
            raise ValueError(
                f"the estimator predicts {np.shape(prediction)[1]} columns, and which is the score "
                "is unclear: fit it to one column, or have its predict return one"
            )
        time, event = self._outcome(y)
        given = {"time": time, "event": event, direction.keyword: prediction, "weights": weights}
        if "at" in self.options:
            _refuse_late_horizon(time, self.options["at"])
        if self.is_brier:
            call = Call(self.options | given, _NAMES)
            return score_or_chance(lambda: -self._brier(call), -_BRIER_OF_A_COIN)

        def statistic(std_error: bool) -> Any:
            call = Call(self.options | given | {"std_error": std_error}, _NAMES)
            return estimate_auc(call) if self.metric == "auc" else estimate_concordance(call)

        return score_or_chance(lambda: direction.checked(statistic))

    @property
    def is_brier(self) -> bool:
        return self.metric in _BRIER

    def _brier(self, call: Call) -> float:
        result = estimate_brier(call)
        if reason := next(filter(None, result.reasons), None):
            raise NoComparablePairsError(reason)
        return float(result if result.integrated is None else result.integrated)

    def _outcome(self, y: Any) -> tuple[Any, Any]:
        if self.columns is not None:
            return look_up(self.columns[0], "time", y), look_up(self.columns[1], "event", y)
        if self.signed:
            return split_signed(y, "y")
        return split_outcome(y, "y", "; or describe y with scorer()'s time= and event=, or signed=")

    def __repr__(self) -> str:
        return self.metric


def _refuse_late_horizon(time: Any, at: Array) -> None:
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
    at: Any = None,
    tau: Any = None,
    predicts: Literal["risk", "time"] | None = None,
    time: str | None = None,
    event: str | None = None,
    signed: bool = False,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    workers: int | None = None,
) -> Any:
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
    options: dict[str, Any] = {
        "censoring_curve": censoring_curve,
        "cause": cause,
        "censor_codes": censor_codes,
        "event_codes": event_codes,
        "workers": workers,
        "std_error": False,
    }

    # Options are checked now, because a search would turn their errors into NaN scores.
    check_censoring_options(Call(options))
    EventCoding(Call(options | {"event": "y"}))
    if metric == "integrated_brier":
        options["at"] = horizons(at, "at")
        if len(np.unique(options["at"])) < 2:
            raise ValueError('metric="integrated_brier" needs at least two horizons in at=')
    elif has_horizon:
        options["at"] = time_point(at, "at")
    else:
        options |= {"weighting": metric, "tau": tau}
        keyword = None if censoring_curve is None else "censoring_curve"
        PairOptions.of(Call(options)).check_with(keyword, "metric")

    require("sklearn", "sklearn", "scikit-learn")
    from .directed_scorer import DirectedScorer

    return DirectedScorer.of(FoldScore(metric, options, columns, signed), predicts)
