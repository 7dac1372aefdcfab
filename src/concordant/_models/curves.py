"""Kaplan-Meier curves of survival and of censoring, and the cumulative incidence of one cause."""

from typing import Literal

import numpy as np

from .. import _core
from .._errors import UndefinedError
from .._input import Call
from .._input.options import CurveOptions, IncidenceOptions, Unpack, lists_options
from .._input.rows import ExtraColumns
from .._results.curves import CumulativeIncidence, KaplanMeier, Steps, StepsOfStrata
from .._sample import Sample, read_sample
from .._types import Column

_Kind = Literal["survival", "censoring", "incidence"]


@lists_options
def kaplan_meier(
    time: Column, event: Column = None, *, reverse: bool = False, **options: Unpack[CurveOptions]
) -> KaplanMeier:
    """The chance of being free of the event (Kaplan and Meier, 1958).

    Args:
        reverse: Estimate the chance of being uncensored instead. At a shared time, events leave
            the risk set first, so this differs from flipping the event flag.
        strata: Labels. `.by_stratum` has each one's curve, and the result is that of all rows.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.kaplan_meier(time, event)([1, 3]).round(3).tolist()
        [0.75, 0.5]
    """
    call = Call(CurveOptions, options, time, event)
    if reverse and call.options["entry"] is not None:
        raise _reversed_with_entry()
    sample, _ = read_sample(call, ExtraColumns())
    if reverse and "entry" in sample.options:
        raise _reversed_with_entry()
    steps, strata = _curves(sample, "censoring" if reverse else "survival")
    return KaplanMeier(sample.info, steps, bool(reverse), _strata=strata)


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
    sample, _ = read_sample(Call(IncidenceOptions, options, time, event), ExtraColumns())
    steps, strata = _curves(sample, "incidence")
    return CumulativeIncidence(sample.info, steps, sample.cause, _strata=strata)


def _curves(sample: Sample, of: _Kind) -> tuple[Steps, StepsOfStrata | None]:
    """The curve of all the rows, and the strata's curves."""
    pooled = _steps(sample.without_strata(), of) if sample.info.n else None
    if pooled is None or pooled.lack(0):
        raise UndefinedError("a curve needs at least one row, with a weight above zero")
    return pooled.of(0), None if sample.info.strata is None else _steps(sample, of)


def _steps(sample: Sample, of: _Kind) -> StepsOfStrata:
    with sample.explaining():
        curves = _core.curves(sample.core, of)
    entered = None
    if curves.entry_times is not None and curves.entered is not None:
        entered = sample.axis.restore(curves.entry_times), curves.entered
    steps = Steps(
        time=sample.axis.restore(curves.time),
        at_risk=curves.at_risk,
        events=curves.events,
        censored=curves.censored,
        values=curves.estimate,
        variance=curves.variance,
        event_free=curves.event_free,
        event_weight=np.nan,
        entered=entered,
    )
    return StepsOfStrata(steps, curves.strata)
