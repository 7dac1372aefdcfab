"""Scoring inside scikit-learn's searches and XGBoost's training loop. Neither is imported."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from ._errors import NoComparablePairsError
from ._input import choice, time_point
from ._input.outcomes import split_outcome, split_signed
from ._kaplan_meier import KaplanMeier, check_censoring_curve
from ._pairs.concordance import concordance
from ._pairs.options import Options, Weighting
from ._pairs.outcome import Outcome
from ._roc.auc import time_auc
from ._types import Array


@dataclass(frozen=True)
class _Scorer:
    statistic: Callable[..., Any]
    options: dict[str, Any]
    direction: str
    names: tuple[str, str] | None
    signed: bool

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        given = {self.direction: estimator.predict(X), "std_error": False, **self.options}
        try:
            if self.names:
                return float(self.statistic(*self.names, data=y, **given))
            columns = split_signed(y) if self.signed else split_outcome(y, "y")
            return float(self.statistic(*columns, **given))
        except NoComparablePairsError as error:
            warnings.warn(f"this fold scores NaN: {error}", RuntimeWarning, stacklevel=2)
            return math.nan


def scorer(
    metric: Literal["harrell", "uno", "auc"] = "harrell",
    *,
    at: Any = None,
    tau: Any = None,
    predicts: Literal["risk", "time"] = "risk",
    time: str | None = None,
    event: str | None = None,
    signed: bool = False,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    censor_codes: Any = None,
    workers: int | None = None,
) -> Callable[[Any, Any, Any], float]:
    """A value for `scoring=` in scikit-learn's `cross_val_score` and `GridSearchCV`.

    `y` is a structured array as scikit-survival makes it, or a frame. A fold with no comparable
    pair scores NaN with a warning. Censoring is estimated within each fold, unless a
    `censoring_curve` is given.

    Args:
        at: The horizon, for "auc".
        tau: For "harrell" and "uno", as in `concordance`.
        predicts: "time" if a higher prediction means a later event.
        time: With `event`, names the columns of `y`. They are not needed if the columns are
            called "time" and "event", or are two of which one is bool.
        signed: `y` is one column of times, negative where censored, as XGBoost takes it.
    """
    choice(metric, "metric", ("harrell", "uno", "auc"))
    choice(predicts, "predicts", ("risk", "time"))
    names = None if time is None or event is None else (time, event)
    if (time is None) != (event is None) or (names and signed):
        raise TypeError("describe y with both time= and event=, or with signed=True, or not at all")
    if (metric == "auc") != (at is not None) or (metric == "auc" and tau is not None):
        raise ValueError('metric="auc" needs at= and takes no tau=; the others take no at=')
    options = {
        "censoring_curve": censoring_curve,
        "cause": cause,
        "censor_codes": censor_codes,
        "workers": workers,
    }
    # Options are checked now, because a search would turn their errors into NaN scores.
    if metric == "auc":
        if censoring_curve is not None:
            check_censoring_curve(censoring_curve)
        options["at"] = time_point(at, "at")
    else:
        Options(metric, tau, censoring_curve, cause)
        options |= {"weighting": metric, "tau": tau}
    statistic = time_auc if metric == "auc" else concordance
    return _Scorer(statistic, options, "risk" if predicts == "risk" else "survival", names, signed)


def xgboost_metric(
    *, weighting: Weighting = "harrell", tau: Any = None, workers: int | None = None
) -> Callable[[Any, Any], tuple[str, float]]:
    """A `custom_metric` named "C" for `xgboost.train` with `survival:cox`; pass `maximize=True`.

    It reads the signed labels and any weights from each DMatrix, and prepares them only once.
    """
    Options(weighting, tau)
    prepared: WeakKeyDictionary[Any, tuple[Array, Array, Outcome]] = WeakKeyDictionary()

    def metric(predictions: Any, matrix: Any) -> tuple[str, float]:
        if not hasattr(matrix, "get_label"):
            raise TypeError("xgboost_metric is for xgboost.train or xgboost.cv, as custom_metric=")
        labels, weights = matrix.get_label(), matrix.get_weight()
        known = prepared.get(matrix)
        if not (known and np.array_equal(known[0], labels) and np.array_equal(known[1], weights)):
            outcome = Outcome(
                *split_signed(labels),
                weights=weights if len(weights) else None,
                weighting=weighting,
                tau=tau,
                workers=workers,
            )
            known = prepared[matrix] = labels, weights, outcome
        return "C", known[2].concordance(risk=predictions, std_error=False).estimate

    return metric
