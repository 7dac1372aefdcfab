"""The keywords that functions share. docs/options.md and `concordance` describe them.

A function takes `**options: Unpack[...]` of one of these classes, which type checkers and editors
read, and is decorated with `lists_options`, so that `help` shows each keyword too.
"""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, TypedDict, TypeVar, cast

from .._types import CalibrationMethod, Column, Columns, Frame, NanPolicy, Seed, Value, Weighting

if TYPE_CHECKING:
    from typing_extensions import Unpack as Unpack

    from .._results.curves import KaplanMeier
else:

    class Unpack:
        """Python 3.10 lacks typing's own."""

        def __class_getitem__(cls, keywords):
            return keywords


_Function = TypeVar("_Function", bound=Callable[..., object])


class NoOptions(TypedDict): ...


class Data(TypedDict, total=False):
    data: Frame


class Reading(Data, total=False):
    nan_policy: NanPolicy
    workers: int | None


class EventCodes(TypedDict, total=False):
    censor_codes: Value
    event_codes: Value


class FollowUp(TypedDict, total=False):
    weights: Column
    entry: Column
    timefix: bool


class Cause(TypedDict, total=False):
    cause: Value


class Censoring(TypedDict, total=False):
    censoring_curve: "KaplanMeier | None"
    censoring_covariates: Columns


class CensoringGroups(TypedDict, total=False):
    censoring_strata: Columns
    censoring_by_score: bool | None


class Pairing(TypedDict, total=False):
    weighting: Weighting
    tau: Value


class StdError(TypedDict, total=False):
    std_error: bool


class Progress(TypedDict, total=False):
    progress: bool


class Resampling(Progress, total=False):
    n_resamples: int | None
    rng: Seed


class Scoring(StdError, Resampling, total=False):
    influence: bool


class CpeOptions(Reading, total=False):
    counts: Column


class OracleOptions(EventCodes, CpeOptions): ...


class ModelOptions(FollowUp, OracleOptions): ...


class CurveOptions(ModelOptions, total=False):
    strata: Columns


class IncidenceOptions(Cause, CurveOptions): ...


class SampleOptions(Censoring, IncidenceOptions, total=False):
    cluster: Column


class ScreenOptions(Pairing, SampleOptions, StdError, Progress): ...


class PairScoreOptions(Pairing, SampleOptions, Scoring): ...


class ConcordanceOptions(CensoringGroups, PairScoreOptions): ...


class OutcomeOptions(CensoringGroups, Pairing, SampleOptions): ...


class WeightedOptions(CensoringGroups, SampleOptions, Resampling, total=False):
    grid: Value
    censoring_weights: bool


class RocOptions(WeightedOptions, total=False):
    influence: bool


class HorizonOptions(RocOptions, StdError): ...


class CalibrationOptions(WeightedOptions, total=False):
    method: CalibrationMethod


class CrossValidationOptions(
    FollowUp, Cause, Censoring, CensoringGroups, Resampling, EventCodes, Reading, total=False
):
    strata: Columns
    cluster: Column
    grid: Value
    method: CalibrationMethod


class Options(Pairing, HorizonOptions, CalibrationOptions):
    """All the keywords."""


DEFAULTS = cast(
    Options,
    dict.fromkeys(Options.__annotations__)
    | Options(
        timefix=False,
        weighting="harrell",
        method="weighted",
        std_error=True,
        influence=False,
        censoring_weights=False,
        progress=True,
        nan_policy="raise",
    ),
)


def lists_options(function: _Function) -> _Function:
    signature = inspect.signature(function)
    *declared, options = signature.parameters.values()
    last = Reading.__annotations__ | EventCodes.__annotations__
    keywords = sorted(options.annotation.__annotations__.items(), key=lambda item: item[0] in last)
    listed = [
        inspect.Parameter(name, options.KEYWORD_ONLY, default=DEFAULTS.get(name), annotation=kind)
        for name, kind in keywords
    ]
    vars(function)["__signature__"] = signature.replace(parameters=declared + listed)
    return function
