"""Metrics for the training loops of XGBoost and LightGBM."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .._concordance.concordance import concordance
from .._concordance.pairs import PairOptions
from .._errors import warn
from .._input import Call, Caller, choice
from .._input.numbers import exactly
from .._input.options import FollowUp, Pairing, StdError
from .._input.outcomes import split_signed
from .._input.rows import ExtraColumns
from .._results import Estimate
from .._sample import Sample, read_sample
from .._types import Array, Column, Flags, Foreign, Value, Weighting
from .direction import OF_OBJECTIVE, Direction, score_or_chance, unclear_direction

_XGBOOST_FIELDS = ("weight", "label", "label_lower_bound", "label_upper_bound")
_NAMES = {"risk": "the prediction", "survival": "the prediction", "weights": "weight"}


class _MetricOptions(Pairing, FollowUp, StdError, total=False):
    workers: int | None


class _Labels(NamedTuple):
    time: Array
    event: Flags
    direction: Direction


class _Prepared(NamedTuple):
    fields: tuple[Column, ...]
    sample: Sample
    direction: Direction


class _BoostingMetric:
    def __init__(self, options: PairOptions, predicts: str | None, workers: int | None) -> None:
        self._options, self._predicts, self._workers = options, predicts, workers
        self._prepared: WeakKeyDictionary[Foreign, _Prepared] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Column, ...]:
        return type(self), (self._options, self._predicts, self._workers)

    def _score(
        self,
        predictions: Column,
        read: Callable[..., _Labels],
        *fields: Column,
        dataset: Foreign = None,
    ) -> float:
        """The first field is the weights, and `read` takes the others."""
        known = None if dataset is None else self._prepared.get(dataset)
        if known is None or not all(map(np.array_equal, known.fields, fields)):
            weights, *labels = fields
            time, event, direction = read(*labels)
            options = _MetricOptions(workers=self._workers)
            if weights is not None and len(weights):
                options["weights"] = weights
            sample, _ = read_sample(
                Call(_MetricOptions, options, time, event, names=_NAMES), ExtraColumns()
            )
            known = _Prepared(fields, sample.detached(), direction)
        if dataset is not None:
            self._prepared[dataset] = known

        settings = {"weighting": self._options.weighting, "tau": self._options.tau}
        caller = Caller(_MetricOptions.__annotations__, None, known.sample, settings, _NAMES)
        risk, survival = known.direction.as_risk_or_survival(predictions)

        def statistic(std_error: bool) -> Estimate:
            return concordance(caller, risk=risk, survival=survival, std_error=std_error)

        return score_or_chance(lambda: known.direction.checked(statistic))


class XGBoostMetric(_BoostingMetric):
    # XGBoost stops on the last metric. Unasked, it maximises only a few names, such as "auc...".
    __name__ = "auc_C"

    def __call__(self, first: Foreign, second: Foreign, sample_weight: Column = None) -> Foreign:
        if not hasattr(second, "get_float_info"):  # The scikit-learn interface: labels come first.
            return self._unless_overflowed(second, sample_weight, first, (), ())
        fields = (second.get_float_info(name) for name in _XGBOOST_FIELDS)
        value = self._unless_overflowed(first, *fields, dataset=second)
        return [(self.__name__, value)]

    def _unless_overflowed(
        self, predictions: Array, *fields: Column, dataset: Foreign = None
    ) -> float:
        """XGBoost hands over exp(margin) in float32, and no way back to the margin."""
        is_exponential = predictions.min(initial=0) >= 0 and predictions.any()
        too_small = (
            np.count_nonzero(predictions < np.finfo(np.float32).tiny) if is_exponential else 0
        )
        if too_small < 2 and np.count_nonzero(predictions == np.inf) < 2:
            return self._score(predictions, self._read, *fields, dataset=dataset)
        warn(
            "XGBoost's exp(margin) has left the range of float32, so different predictions tie. "
            "Such rounds score NaN and are never the best: lower eta, or set max_delta_step"
        )
        return math.nan

    def _read(self, labels: Array, lower: Array, upper: Array) -> _Labels:
        direction = (
            Direction(self._predicts) if self._predicts else _direction_of(labels, lower, upper)
        )
        has_bounds = len(lower) > 0 or len(upper) > 0
        if not len(labels) or (has_bounds and direction.predicts == "time"):
            return _Labels(*_split_bounds(lower, upper), direction)
        return _Labels(*split_signed(labels, "label"), direction)


class LightGBMMetric(_BoostingMetric):
    def __call__(
        self, first: Foreign, second: Foreign, weights: Column = None
    ) -> tuple[str, float, bool]:
        if not hasattr(second, "get_label"):  # The scikit-learn interface: labels come first.
            return "C", self._score(second, self._read, weights, first), True
        if self._predicts is None and (objective := _built_in_objective(second)):
            cause = f"LightGBM's objective {objective!r} does not say what it predicts"
            raise unclear_direction(cause, "lightgbm_metric")
        fields = second.get_weight(), second.get_label()
        return "C", self._score(first, self._read, *fields, dataset=second), True

    def _read(self, labels: Array) -> _Labels:
        assumed = Direction("risk", assumed_by="lightgbm_metric")
        direction = Direction(self._predicts) if self._predicts else assumed
        return _Labels(*split_signed(labels, "label"), direction)


def _built_in_objective(dataset: Foreign) -> str | None:
    """None if it is a custom one, or if training has not left its settings with the dataset."""
    settings = dataset.params or {}
    if "num_iterations" not in settings:
        return None
    objective = settings.get("objective") or "regression"
    return None if objective in ("none", "custom") else str(objective)


def _direction_of(labels: Array, lower: Array, upper: Array) -> Direction:
    if not len(lower):
        return Direction("risk", assumed_by="xgboost_metric")
    if (labels < 0).any():
        raise ValueError(
            "the DMatrix has both signed labels and time bounds, so the direction is unclear: pass "
            'objective="survival:cox" or "survival:aft" to xgboost_metric'
        )
    # Only survival:aft reads bounds. Labels beside them suit survival:cox only if none is censored.
    suits_cox = len(labels) > 0 and np.array_equal(lower, upper)
    return Direction("time", assumed_by="xgboost_metric" if suits_cox else None)


def _split_bounds(lower: Array, upper: Array) -> tuple[Array, Flags]:
    if not len(lower) or len(upper) != len(lower):
        raise ValueError("survival:aft needs both label_lower_bound and label_upper_bound")
    event = lower == upper
    if (within := ~event & (upper != np.inf)).any():
        at = within.argmax()
        raise ValueError(
            f"row {at} is only known to end between {exactly(lower[at])} and {exactly(upper[at])}, "
            "and C is for exact or right-censored times: evaluate on those rows, or use aft-nloglik"
        )
    return lower, event


def _pair_options(weighting: Weighting, tau: Value) -> PairOptions:
    return PairOptions.of(Call(Pairing, Pairing(weighting=weighting, tau=tau)).options)


def xgboost_metric(
    *,
    objective: Literal["survival:cox", "survival:aft"] | None = None,
    predicts: Literal["risk", "time"] | None = None,
    weighting: Weighting = "harrell",
    tau: Value = None,
    workers: int | None = None,
) -> Foreign:
    """C for early stopping: `custom_metric=` of `xgboost.train` and `xgboost.cv`, or
    `eval_metric=` of `XGBRegressor`.

    XGBoost maximises it unasked, under the name "auc_C". The outcome and any weights come from
    each evaluation set. One with no comparable pair scores 0.5, and a round whose float32
    predictions overflow scores NaN, each with a warning.

    Args:
        objective: A metric cannot see it. Time bounds in the DMatrix mean "survival:aft". Without
            them the labels are times that are negative where censored, and "survival:cox" is
            assumed; a C clearly below 0.5 is then an error.
        predicts: For any other objective: "time" if a higher prediction means a later event,
            "risk" if an earlier one.

    Example:
        >>> from xgboost import XGBRegressor
        >>> X, y = [[1], [3], [2], [4]], [1, 2, -3, 4]
        >>> model = XGBRegressor(objective="survival:cox", eval_metric=cc.xgboost_metric())
        >>> model = model.fit(X, y, eval_set=[(X, y)], verbose=False)
        >>> list(model.evals_result()["validation_0"])
        ['cox-nloglik', 'auc_C']
    """
    options = _pair_options(weighting, tau)
    if predicts is not None:
        choice(predicts, "predicts", ("risk", "time"))
    if objective is None:
        return XGBoostMetric(options, predicts, workers)
    choice(objective, "objective", OF_OBJECTIVE)
    if predicts not in (None, OF_OBJECTIVE[objective]):
        raise ValueError(f"{objective} predicts {OF_OBJECTIVE[objective]}: leave predicts out")
    return XGBoostMetric(options, OF_OBJECTIVE[objective], workers)


def lightgbm_metric(
    *,
    predicts: Literal["risk", "time"] | None = None,
    weighting: Weighting = "harrell",
    tau: Value = None,
    workers: int | None = None,
) -> Foreign:
    """C for early stopping: `feval=` of `lightgbm.train` and `lightgbm.cv`, or `eval_metric=` of
    `LGBMRegressor.fit`.

    The labels are times that are negative where censored, and any weights are used. LightGBM stops
    on all its metrics at once, so turn the built-in ones off with `metric="None"`.

    Args:
        predicts: "time" if a higher prediction means a later event, "risk" if an earlier one. A
            built-in objective needs it. A custom one is taken to predict risk, unless C is then
            clearly below 0.5, which is an error.

    Example:
        >>> import lightgbm
        >>> data = lightgbm.Dataset(np.array([[1], [3], [2], [4]]), np.array([1, 2, 3, 4]))
        >>> settings = {"metric": "None", "min_data": 1, "min_data_in_bin": 1, "verbose": -1}
        >>> metric = cc.lightgbm_metric(predicts="time")
        >>> model = lightgbm.train(settings, data, valid_sets=[data], feval=metric)
        >>> float(model.best_score["training"]["C"])
        1.0
    """
    if predicts is not None:
        choice(predicts, "predicts", ("risk", "time"))
    return LightGBMMetric(_pair_options(weighting, tau), predicts, workers)
