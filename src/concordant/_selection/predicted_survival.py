"""Survival probabilities from an estimator in scikit-learn's style."""

import inspect

import numpy as np
from sklearn.utils import _safe_indexing

from .._input import on_one_axis, show_time
from .._types import Array, Floats, Foreign, Frame
from .estimators import check_classes, final_model

_FIRST_ROWS = 64
_CELLS_AT_ONCE = 1 << 22


def survival_by(estimator: Foreign, X: Frame, at: Array) -> Floats:
    """Subjects by horizons, or for a single horizon one value each."""
    model, transformed = final_model(estimator, X)
    if hasattr(model, "predict_survival_function"):
        return _from_curves(model, transformed, at)
    if hasattr(estimator, "predict_proba") and at.ndim == 0:
        check_classes(estimator)
        return np.asarray(estimator.predict_proba(X))[:, 0]
    raise TypeError(
        f"{type(model).__name__} has no predict_survival_function, so it gives no "
        'probabilities for a Brier score: use the metric "harrell", "uno" or "auc"'
    )


def _from_curves(model: Foreign, X: Frame, at: Array) -> Floats:
    """A few rows at a time: a curve can have a step for every row of the training data."""
    size = X.shape[0] if hasattr(X, "shape") else len(X)
    parts, done, rows = [], 0, _FIRST_ROWS
    while done < size:
        values, steps = _chunk(model, _safe_indexing(X, slice(done, done + rows)), at)
        parts.append(values)
        done, rows = done + rows, max(_CELLS_AT_ONCE // steps, 1)
    return np.concatenate(parts)


def _chunk(model: Foreign, X: Frame, at: Array) -> tuple[Floats, int]:
    """With the number of steps in a curve. A forest is far quicker at giving a matrix."""
    predict = model.predict_survival_function
    if hasattr(model, "unique_times_") and "return_array" in inspect.signature(predict).parameters:
        times = model.unique_times_
        return _values_at(times, predict(X, return_array=True), at), len(times)
    curves = predict(X)
    return np.array([_values_at(each.x, each(each.x), at) for each in curves]), len(curves[0].x)


def _values_at(times: Array, survival: Floats, at: Array) -> Floats:
    """Times run along the last axis, and survival is 1 before the first."""
    times, at = on_one_axis(times, at, "at")
    if (at > times[-1]).any():
        raise ValueError(
            f"the horizon {show_time(at.max())} is past the model's curves, which end at "
            f"{show_time(times[-1])}: check its unit, or choose an earlier one"
        )
    steps = times.searchsorted(at, "right")
    return np.where(steps > 0, survival[..., steps - 1], 1)
