"""What a fitted estimator in scikit-learn's style says about its predictions."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import is_classifier, is_regressor

from .._input import listing
from .._types import Foreign, Frame
from .direction import OF_OBJECTIVE, Direction, unclear_direction


def layers(estimator: Foreign) -> Iterator[Foreign]:
    """The estimator, and what it wraps: through pipelines, searches and the like."""
    while estimator is not None:
        yield estimator
        names = ("best_estimator_", "estimator_", "estimator")
        inner = [getattr(estimator, name, None) for name in names]
        if hasattr(estimator, "steps"):
            inner = [estimator.steps[-1][1]]
        estimator = next((each for each in inner if each is not None), None)


def final_model(estimator: Foreign, X: Frame) -> tuple[Foreign, Foreign]:
    """The model inside any pipelines and fitted searches, and X as that model gets it."""
    for layer in layers(estimator):
        if hasattr(layer, "steps"):
            for _, step in layer.steps[:-1]:
                if hasattr(step, "transform"):  # "passthrough" and resamplers have none.
                    X = step.transform(X)
        if not _is_pipeline_or_search(layer):
            break
    return layer, X


def _is_pipeline_or_search(estimator: Foreign) -> bool:
    return hasattr(estimator, "steps") or hasattr(estimator, "best_estimator_")


def stated_direction(estimator: Foreign) -> str | None:
    """Of `predict`, for a survival model of scikit-survival or XGBoost."""
    for layer in layers(estimator):
        if hasattr(layer, "_predict_risk_score"):  # What scikit-survival's own score goes by.
            return "risk" if layer._predict_risk_score else "time"
        if any(kind.__name__ == "SurvivalAnalysisMixin" for kind in type(layer).__mro__):
            return "risk"
        objective = getattr(layer, "objective", None)
        if isinstance(objective, str) and objective in OF_OBJECTIVE:
            return OF_OBJECTIVE[objective]
    return None


def predicts_classes(estimator: Foreign) -> bool:
    """A survival model may be built on a classifier."""
    has_classes = hasattr(estimator, "classes_") or (
        _has_tags(estimator) and is_classifier(estimator)
    )
    return has_classes and stated_direction(estimator) is None


def direction_of(estimator: Foreign) -> Direction:
    if (stated := stated_direction(estimator)) is not None:
        return Direction(stated)
    has_own_objective = any(
        callable(getattr(each, "objective", None)) for each in layers(estimator)
    )
    if _has_tags(estimator) and is_regressor(estimator) and not has_own_objective:
        model = next(each for each in layers(estimator) if not _is_pipeline_or_search(each))
        raise unclear_direction(f"{type(model).__name__} does not say what it predicts", "scorer")
    return Direction("risk", assumed_by="scorer")


def _has_tags(estimator: Foreign) -> bool:
    """scikit-learn raises if it is asked about any other object's kind."""
    return hasattr(estimator, "__sklearn_tags__") or hasattr(estimator, "_estimator_type")


def check_classes(estimator: Foreign) -> None:
    """Only 0 and 1, or bool, say which class has the event."""
    classes = getattr(estimator, "classes_", None)
    labels = [] if classes is None or isinstance(classes, list) else np.ravel(classes).tolist()
    if labels != [0, 1]:
        found = f"the classes {listing(labels)}" if labels else "no single set of classes_"
        raise ValueError(
            f"{type(estimator).__name__} has {found}, so which one has the event is unclear: fit "
            "it to labels that are 0/1 or bool, with 1 for the event"
        )


def xgboost_margins(estimator: Foreign, X: Frame) -> Foreign:
    """XGBoost's survival models predict exp(margin) in float32, which overflows into ties. None
    for any other estimator."""
    *_, innermost = layers(estimator)
    if not hasattr(innermost, "get_booster") or stated_direction(innermost) is None:
        return None
    model, X = final_model(estimator, X)
    return model.predict(X, output_margin=True) if model is innermost else None
