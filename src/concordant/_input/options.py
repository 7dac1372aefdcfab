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


class Counts(TypedDict, total=False):
    counts: Column


class FollowUp(TypedDict, total=False):
    weights: Column
    entry: Column
    timefix: bool


class Cause(TypedDict, total=False):
    cause: Value


class Cluster(TypedDict, total=False):
    cluster: Column


class Strata(TypedDict, total=False):
    strata: Columns


class Censoring(TypedDict, total=False):
    censoring_curve: "KaplanMeier | None"
    censoring_covariates: Columns


class CensoringGroups(TypedDict, total=False):
    censoring_strata: Columns
    censoring_by_score: bool | None


class Pairing(TypedDict, total=False):
    weighting: Weighting
    tau: Value


class Grid(TypedDict, total=False):
    grid: Value


class Recipe(TypedDict, total=False):
    method: CalibrationMethod


class StdError(TypedDict, total=False):
    std_error: bool


class Influence(TypedDict, total=False):
    influence: bool


class CensoringWeights(TypedDict, total=False):
    censoring_weights: bool


class Progress(TypedDict, total=False):
    progress: bool


class Resampling(Progress, total=False):
    n_resamples: int | None
    rng: Seed


class CpeOptions(Counts, Reading): ...


class OracleOptions(EventCodes, CpeOptions): ...


class ModelOptions(FollowUp, OracleOptions): ...


class CurveOptions(Strata, ModelOptions): ...


class IncidenceOptions(Cause, CurveOptions): ...


class SampleOptions(Cluster, Censoring, IncidenceOptions): ...


class PairedOptions(Pairing, SampleOptions): ...


class FollowedOptions(CensoringGroups, SampleOptions): ...


class OutcomeOptions(CensoringGroups, PairedOptions): ...


class Scoring(StdError, Influence, Resampling): ...


class WeightedOptions(FollowedOptions, Grid, CensoringWeights, Resampling): ...


class RocOptions(WeightedOptions, Influence): ...


class HorizonOptions(RocOptions, StdError): ...


class CalibrationOptions(WeightedOptions, Recipe): ...


class ScreenOptions(PairedOptions, StdError, Progress): ...


class PairScoreOptions(PairedOptions, Scoring): ...


class ConcordanceOptions(CensoringGroups, PairScoreOptions): ...


class Options(OutcomeOptions, HorizonOptions, Recipe):
    """It has all the keywords."""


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
    *own, options = signature.parameters.values()
    last = Reading.__annotations__ | EventCodes.__annotations__
    keywords = sorted(options.annotation.__annotations__.items(), key=lambda item: item[0] in last)
    listed = [
        inspect.Parameter(name, options.KEYWORD_ONLY, default=DEFAULTS.get(name), annotation=kind)
        for name, kind in keywords
    ]
    vars(function)["__signature__"] = signature.replace(parameters=own + listed)
    return function
