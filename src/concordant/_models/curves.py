"""Kaplan-Meier curves of survival and of censoring, and the cumulative incidence of one cause."""

from typing import Literal

from .. import _core
from .._errors import UndefinedError
from .._input import Call
from .._input.options import IncidenceOptions, ModelOptions, Unpack, lists_options
from .._input.rows import Beside
from .._results.curves import CumulativeIncidence, KaplanMeier, Steps
from .._sample import Sample, read_sample
from .._types import Column


@lists_options
def kaplan_meier(
    time: Column, event: Column = None, *, reverse: bool = False, **options: Unpack[ModelOptions]
) -> KaplanMeier:
    """The chance of being free of the event (Kaplan and Meier, 1958).

    Args:
        reverse: Estimate the chance of being uncensored instead. At a shared time, events leave
            the risk set first, so this differs from flipping the event flag.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.kaplan_meier(time, event)([1, 3]).round(3).tolist()
        [0.75, 0.5]
    """
    call = Call(ModelOptions, options, time, event)
    if reverse and call.options["entry"] is not None:
        raise _reversed_with_entry()
    sample, _ = read_sample(call, Beside())
    return kaplan_meier_of(sample, reverse)


def kaplan_meier_of(sample: Sample, reverse: bool) -> KaplanMeier:
    if reverse and "entry" in sample.options:
        raise _reversed_with_entry()
    steps = _steps(sample, "censoring" if reverse else "survival")
    return KaplanMeier(sample.basis, steps, bool(reverse))


def _reversed_with_entry() -> ValueError:
    return ValueError(
        "reverse=True is not defined with entry: pass entry to the statistic itself, which then "
        "allows for both entry and censoring"
    )


@lists_options
def cumulative_incidence(
    time: Column, event: Column = None, **options: Unpack[IncidenceOptions]
) -> CumulativeIncidence:
    """The chance of having had an event of one cause, where others compete (Aalen and Johansen,
    1978). Without competing events it is one minus the Kaplan-Meier curve.

    Example:
        >>> curve = cc.cumulative_incidence([1, 2, 3, 4], [1, 2, 0, 1], cause=1)
        >>> curve([1, 4]).round(3).tolist()
        [0.25, 0.75]
    """
    sample, _ = read_sample(Call(IncidenceOptions, options, time, event), Beside())
    return incidence_of(sample)


def incidence_of(sample: Sample) -> CumulativeIncidence:
    return CumulativeIncidence(sample.basis, _steps(sample, "incidence"), sample.cause)


def _steps(sample: Sample, of: Literal["survival", "censoring", "incidence"]) -> Steps:
    try:
        curve = _core.curve(sample.core, of) if sample.basis.n else None
    except _core.Undefined as fault:
        raise sample.explain(fault) from None
    if curve is None or not curve.event_weight:
        raise UndefinedError("a curve needs at least one row, with a weight above zero")
    entered = None
    if curve.entry_times is not None and curve.entered is not None:
        entered = sample.axis.restore(curve.entry_times), curve.entered
    return Steps(
        time=sample.axis.restore(curve.time),
        at_risk=curve.at_risk,
        events=curve.events,
        censored=curve.censored,
        values=curve.estimate,
        variance=curve.variance,
        event_free=curve.event_free,
        event_weight=curve.event_weight,
        entered=entered,
    )
