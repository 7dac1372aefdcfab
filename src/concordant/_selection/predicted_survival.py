"""Survival probabilities from an estimator in scikit-learn's style."""

from typing import Any

import numpy as np

from .._types import Array, Floats


def survival_by(estimator: Any, X: Any, at: Array) -> Floats:
    """Subjects by horizons, or for a single horizon one value each."""
    if hasattr(estimator, "predict_survival_function"):
        return np.array([_step_at(each, at) for each in estimator.predict_survival_function(X)])
    if hasattr(estimator, "predict_proba") and at.ndim == 0:
        return np.asarray(estimator.predict_proba(X))[:, 0]
    raise TypeError(
        f"{type(estimator).__name__} has no predict_survival_function, so it gives no "
        'probabilities for a Brier score: use the metric "harrell", "uno" or "auc"'
    )


def _step_at(curve: Any, at: Array) -> Any:
    """scikit-survival's curves refuse times past their end, and are not 1 before their start."""
    return np.where(at < curve.x[0], 1, curve(np.clip(at, curve.x[0], curve.x[-1])))
