"""A metric for XGBoost's training loop."""

from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .._input import Call, choice
from .._input.outcomes import split_signed
from .._metrics.concordance import estimate_concordance
from .._metrics.pair_rule import PairOptions, PairRule, Weighting
from .._metrics.study import read_study
from .._types import Array, Flags
from .folds import score_or_chance

_FIELDS = ("label", "label_lower_bound", "label_upper_bound", "weight")
_NAMES = {"risk": "the prediction", "survival": "the prediction", "weights": "weight"}


class _Prepared(NamedTuple):
    fields: list[Array]
    rule: PairRule
    direction: str


class XGBoostMetric:
    def __init__(self, options: PairOptions, objective: str | None, workers: int | None) -> None:
        self._options, self._objective, self._workers = options, objective, workers
        self._prepared: WeakKeyDictionary[Any, _Prepared] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._options, self._objective, self._workers)

    def __call__(self, predictions: Any, matrix: Any) -> tuple[str, float]:
        if not hasattr(matrix, "get_float_info"):
            raise TypeError("xgboost_metric is for xgboost.train or xgboost.cv, as custom_metric=")
        fields = [matrix.get_float_info(name) for name in _FIELDS]
        known = self._prepared.get(matrix)
        if known is None or not all(map(np.array_equal, known.fields, fields)):
            known = self._prepared[matrix] = self._prepare(fields)
        call = Call({known.direction: predictions}, _NAMES)
        return "C", score_or_chance(lambda: estimate_concordance(call, known.rule))

    def _prepare(self, fields: list[Array]) -> _Prepared:
        labels, lower, upper, weights = fields
        objective = self._objective or _objective_of(labels, lower)
        if objective == "survival:aft":
            (time, event), direction = _split_bounds(lower, upper), "survival"
        else:
            (time, event), direction = split_signed(labels, "label"), "risk"
        given = {"time": time, "event": event, "weights": weights if len(weights) else None}
        study, _ = read_study(Call(given | {"workers": self._workers}, _NAMES), {})
        return _Prepared(fields, PairRule.of(study, self._options), direction)


def _objective_of(labels: Array, lower: Array) -> str:
    if len(lower) and (labels < 0).any():
        raise ValueError(
            "the DMatrix has both signed labels and time bounds, so the direction is unclear: pass "
            'objective="survival:cox" or "survival:aft" to xgboost_metric'
        )
    return "survival:aft" if len(lower) else "survival:cox"


def _split_bounds(lower: Array, upper: Array) -> tuple[Array, Flags]:
    if not len(lower) or len(upper) != len(lower):
        raise ValueError("survival:aft needs both label_lower_bound and label_upper_bound")
    event = lower == upper
    if (within := ~event & (upper != np.inf)).any():
        at = within.argmax()
        raise ValueError(
            f"row {at} is only known to end between {lower[at]:g} and {upper[at]:g}, and C is for "
            "exact or right-censored times: evaluate on those rows, or use aft-nloglik"
        )
    return lower, event


def xgboost_metric(
    *,
    objective: Literal["survival:cox", "survival:aft"] | None = None,
    weighting: Weighting = "harrell",
    tau: Any = None,
    workers: int | None = None,
) -> Any:
    """A `custom_metric` named "C" for `xgboost.train`; pass `maximize=True`.

    It reads the outcome and any weights from each DMatrix, and prepares them only once. A matrix
    with no comparable pair scores 0.5 with a warning.

    Args:
        objective: By default "survival:aft" for a matrix with time bounds, and otherwise
            "survival:cox", whose labels are negative where censored.
    """
    options = PairOptions.of(Call(locals()))
    if objective is not None:
        choice(objective, "objective", ("survival:cox", "survival:aft"))
    return XGBoostMetric(options, objective, workers)
