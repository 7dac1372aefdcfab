"""An outcome that is checked and sorted once."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from ._calibration.calibration import calibration
from ._calibration.net_benefit import net_benefit
from ._calibration.validate import validate
from ._concordance.antolini import antolini
from ._concordance.concordance import compare, concordance
from ._concordance.groups import concordance_by_group
from ._concordance.pairs import PairOptions
from ._concordance.periods import concordance_by_period
from ._concordance.screen import screen
from ._horizon.auc import compare_auc, time_auc
from ._horizon.brier import brier, compare_brier
from ._horizon.roc import time_roc
from ._input import Call, Caller, on_one_axis, show_time
from ._input.options import Data, OutcomeOptions, Unpack, lists_options
from ._input.rows import ExtraColumns
from ._input.sources import COLLECT
from ._input.times import horizons
from ._models.cox import cox
from ._models.curves import cumulative_incidence, kaplan_meier
from ._sample import read_sample
from ._simulation.cohort_oracle import oracle_concordance
from ._types import Column, Value

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_OF_THE_OUTCOME = {"time", "event", *OutcomeOptions.__annotations__} - {"data"}


_Check = Callable[["Outcome", Callable[..., object], Mapping[str, Value]], None]
"""Refuses a function, with these keywords, that cannot follow the outcome's options."""


def _within_tau(outcome: "Outcome", _: object, keywords: Mapping[str, Value]) -> None:
    if (tau := outcome._pairs.tau) is None or "at" not in keywords:
        return
    limit, times = on_one_axis(tau, horizons(keywords["at"], "at"), "at")
    if np.any(times > limit):
        raise ValueError(
            f"at={show_time(np.max(times))} is past tau={show_time(tau[()])}: "
            "choose a horizon no later than that, or prepare an Outcome without tau"
        )


def _with_own_pairs(outcome: "Outcome", _: object, keywords: Mapping[str, Value]) -> None:
    weighting, tau, _ = outcome._pairs
    is_other_tau = False
    if tau is not None and "at" in keywords:
        limit, times = on_one_axis(tau, horizons(keywords["at"], "at"), "at")
        is_other_tau = bool(np.any(limit != times))
    if is_other_tau or weighting != "harrell":
        raise ValueError(
            "validate gives Harrell's and Uno's C up to its own horizon: prepare an Outcome "
            f"without {'tau' if is_other_tau else 'weighting'}"
        )


def _takes_every_option(outcome: "Outcome", function: Callable[..., object], _: object) -> None:
    given = set(outcome._sample.options)
    if outcome._pairs.tau is not None:
        given.add("tau")
    if outcome._pairs.weighting != "harrell":
        given.add("weighting")
    takes = inspect.signature(function).parameters.keys()
    outcome._sample._replace(options=frozenset(given)).refuse_options(
        f"{function.__name__} is", takes
    )


def _method(
    function: Callable[Concatenate[Column, Column, _Arguments], _Result],
    check: _Check | None = None,
) -> Callable[Concatenate["Outcome", _Arguments], _Result]:
    """The function, with an `Outcome` in the place of the outcome's arguments."""
    signature = inspect.signature(function)
    left = {
        name: each for name, each in signature.parameters.items() if name not in _OF_THE_OUTCOME
    }
    if left.keys() <= {"data", "reverse"}:
        left.pop("data")  # A curve has no other column to look up.

    def method(
        self: "Outcome", /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs
    ) -> _Result:
        if check is not None:
            check(self, function, keywords)
        return function(self._caller(left), None, *arguments, **keywords)

    itself = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(method)["__signature__"] = signature.replace(parameters=[itself, *left.values()])
    method.__name__, method.__qualname__ = function.__name__, f"Outcome.{function.__name__}"
    method.__doc__ = f"As `cc.{function.__name__}`."
    return method


class Outcome:
    """An outcome prepared for scoring many predictions, under any options of `concordance`.

    Its methods are the functions of the same names, without the outcome's arguments. A prediction
    has a value for every row given, dropped ones included. An outcome copies what it needs,
    and may be shared between threads.

    `weighting` is for the concordances. A method refuses any other option that it cannot follow,
    such as `strata` in `cox`, or a `tau` before its horizon.

    Example:
        >>> outcome = cc.Outcome([1, 2, 3, 4], [1, 1, 0, 1])
        >>> [outcome.concordance(risk=each).estimate for each in ([4, 2, 3, 1], [4, 3, 2, 1])]
        [0.8, 1.0]
    """

    @lists_options
    def __init__(
        self, time: Column, event: Column = None, **options: Unpack[OutcomeOptions]
    ) -> None:
        call = Call(OutcomeOptions, options, time, event)
        if call.reads_source:
            raise TypeError(
                "data is a query or a stream, whose rows need not come in the order of any "
                f"prediction: {COLLECT}"
            )
        self._pairs = PairOptions.of(call.options)
        if call.options["cause"] is not None:
            self._pairs.check_with("cause")
        sample, _ = read_sample(call, ExtraColumns())
        self._sample = sample.detached()
        self._settings = {
            "weighting": self._pairs.weighting,
            "tau": self._pairs.tau,
            "nan_policy": call.options["nan_policy"],
            "workers": call.options["workers"],
        }

    concordance = _method(concordance)
    compare = _method(compare)
    antolini = _method(antolini)
    concordance_by_period = _method(concordance_by_period)
    concordance_by_group = _method(concordance_by_group)
    screen = _method(screen)
    time_auc = _method(time_auc, _within_tau)
    compare_auc = _method(compare_auc, _within_tau)
    time_roc = _method(time_roc, _within_tau)
    brier = _method(brier, _within_tau)
    compare_brier = _method(compare_brier, _within_tau)
    calibration = _method(calibration, _within_tau)
    net_benefit = _method(net_benefit, _within_tau)
    validate = _method(validate, _with_own_pairs)
    kaplan_meier = _method(kaplan_meier, _takes_every_option)
    cumulative_incidence = _method(cumulative_incidence, _takes_every_option)
    cox = _method(cox, _takes_every_option)

    @lists_options
    def oracle_concordance(self, linear_predictor: Column, **options: Unpack[Data]) -> float:
        """As `cc.oracle_concordance`."""
        _takes_every_option(self, oracle_concordance, options)
        return oracle_concordance(linear_predictor, self._caller(["data"]), **options)

    def _caller(self, keywords: Collection[str]) -> Caller:
        return Caller(keywords, None, self._sample, self._settings)

    def __repr__(self) -> str:
        title = self._pairs.title(self._sample.cause)
        return f"Outcome for {title}: {self._sample.info.describe_size()}"
