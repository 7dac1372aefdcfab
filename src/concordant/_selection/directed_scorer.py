"""scikit-learn's scorer, taught to ask an estimator which way its predictions point."""

from collections.abc import Callable

from sklearn.metrics import make_scorer

from .._types import Column, Foreign, Frame
from .direction import Direction
from .estimators import check_classes, direction_of, predicts_classes, xgboost_margins
from .predicted_survival import survival_by

_OF_CLASSIFIERS = ("decision_function", "predict_proba")


def survival_score(
    y_true: Column,
    y_pred: Column,
    *,
    metric: Callable[..., float],
    predicts: str | None,
    sample_weight: Column = None,
) -> float:
    """scikit-learn reads its signature, to learn that the scorer takes weights."""
    return metric(y_true, y_pred, Direction(predicts or "risk"), sample_weight)


class DirectedScorer(type(make_scorer(survival_score))):  # type: ignore[misc]
    """A score function never sees the estimator, so this one step has to be overridden."""

    @classmethod
    def of(cls, metric: Callable[..., float], predicts: str | None) -> "DirectedScorer":
        responses = (*_OF_CLASSIFIERS, "predict")
        scorer: DirectedScorer = make_scorer(
            survival_score, response_method=responses, metric=metric, predicts=predicts
        )
        scorer.__class__ = cls
        return scorer

    def _score(
        self,
        method_caller: Foreign,
        estimator: Foreign,
        X: Frame,
        y_true: Column,
        **kwargs: Foreign,
    ) -> Foreign:
        metric, predicts = self._kwargs["metric"], self._kwargs["predicts"]
        if metric.is_brier:
            direction = Direction("time")
            prediction = survival_by(estimator, X, metric.at)
        else:
            direction = direction_of(estimator) if predicts is None else Direction(predicts)
            prediction = xgboost_margins(estimator, X)
            if prediction is None:
                prediction = method_caller(estimator, _response_method(estimator), X)
        return metric(y_true, prediction, direction, kwargs.get("sample_weight"))


def _response_method(estimator: Foreign) -> str:
    if not predicts_classes(estimator):
        return "predict"
    methods = [name for name in _OF_CLASSIFIERS if hasattr(estimator, name)]
    if not methods:
        raise TypeError(
            f"{type(estimator).__name__} predicts only class labels, which cannot be ranked: "
            "use a classifier with predict_proba or decision_function"
        )
    check_classes(estimator)
    return methods[0]
