"""scikit-learn's scorer, taught to ask an estimator which way its predictions point."""

import copy
from collections.abc import Callable
from typing import Any

from sklearn.base import is_classifier
from sklearn.metrics import make_scorer

from .predicted_survival import survival_by

_RESPONSES = ("decision_function", "predict_proba", "predict")


def survival_score(
    y_true: Any,
    y_pred: Any,
    *,
    metric: Callable[..., float],
    predicts: str,
    sample_weight: Any = None,
) -> float:
    return metric(y_true, y_pred, predicts, sample_weight)


class DirectedScorer(type(make_scorer(survival_score))):  # type: ignore[misc]
    """A score function never sees the estimator, so this one step has to be overridden."""

    @classmethod
    def of(cls, metric: Callable[..., float], predicts: str | None) -> "DirectedScorer":
        scorer: DirectedScorer = make_scorer(
            survival_score, response_method=_RESPONSES, metric=metric, predicts=predicts
        )
        scorer.__class__ = cls
        return scorer

    def _score(self, method_caller: Any, estimator: Any, X: Any, y_true: Any, **kwargs: Any) -> Any:
        metric = self._kwargs["metric"]
        if metric.is_brier:
            predicted = survival_by(estimator, X, metric.options["at"])
            return metric(y_true, predicted, "time", kwargs.get("sample_weight"))
        if is_classifier(estimator) and not any(hasattr(estimator, m) for m in _RESPONSES[:-1]):
            raise TypeError(
                f"{type(estimator).__name__} predicts only class labels, which cannot be ranked: "
                "use a classifier with predict_proba or decision_function"
            )
        predicts = self._kwargs["predicts"] or predicted_by(estimator)
        if (margins := _xgboost_margins(estimator, X)) is not None:
            return metric(y_true, margins, predicts, kwargs.get("sample_weight"))
        directed = copy.copy(self)
        directed._kwargs = self._kwargs | {"predicts": predicts}
        return super(DirectedScorer, directed)._score(method_caller, estimator, X, y_true, **kwargs)


def _xgboost_margins(estimator: Any, X: Any) -> Any:
    """Its survival models predict exp(margin) in float32, which overflows into ties. None for any
    other estimator."""
    steps = []
    while hasattr(estimator, "best_estimator_") or hasattr(estimator, "steps"):
        if hasattr(estimator, "steps"):
            steps += estimator.steps[:-1]
            estimator = estimator.steps[-1][1]
        else:
            estimator = estimator.best_estimator_
    is_survival = getattr(estimator, "objective", None) in ("survival:cox", "survival:aft")
    if not (is_survival and hasattr(estimator, "get_booster")):
        return None
    for _, step in steps:
        if hasattr(step, "transform"):  # "passthrough" and resamplers have none.
            X = step.transform(X)
    return estimator.predict(X, output_margin=True)


def predicted_by(estimator: Any) -> str:
    """Looks through pipelines, searches and other wrappers."""
    while estimator is not None:
        if hasattr(estimator, "_predict_risk_score"):  # What scikit-survival's own score goes by.
            return "risk" if estimator._predict_risk_score else "time"
        if getattr(estimator, "objective", None) == "survival:aft":
            return "time"
        inner = [
            getattr(estimator, name, None)
            for name in ("best_estimator_", "estimator_", "estimator")
        ]
        if hasattr(estimator, "steps"):
            inner = [estimator.steps[-1][1]]
        estimator = next((each for each in inner if each is not None), None)
    return "risk"
