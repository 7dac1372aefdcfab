"""Kaplan-Meier curves of survival and of censoring, and the cumulative incidence of one cause."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._errors import UndefinedError
from .._input import Call
from .._input.options import CurveOptions, IncidenceOptions, Unpack, lists_options
from .._input.rows import ExtraColumns
from .._results.curves import CumulativeIncidence, CurvesOfStrata, KaplanMeier
from .._results.steps import COLUMNS, CurveKind, Entries, Steps
from .._sample import Sample, read_sample
from .._types import Array, Column, Value

_LACKS = np.array(
    ["", "no row is left", "events empty the risk set before other rows enter"], object
)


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


def _curves(sample: Sample, kind: CurveKind) -> tuple[Steps, CurvesOfStrata | None]:
    """The curve of all the rows, and the strata's curves."""
    pooled = _estimate(sample.without_strata(), kind)[0] if sample.info.n else None
    if pooled is None or not pooled.event_weight[0]:
        raise UndefinedError("a curve needs at least one row, with a weight above zero")
    if sample.info.strata is None:
        return pooled, None
    return pooled, _of_strata(*_estimate(sample, kind), first_time=pooled.time[0])


def _estimate(sample: Sample, kind: CurveKind) -> tuple[Steps, Array]:
    """The core's table as if it were one curve, and its parts as in cpp/models/curves.hpp."""
    with sample.explaining():
        found = _core.curves(sample.core, kind)
    parts, entries = found.strata, None
    if found.entry_times is not None and found.entered is not None:
        first, times = parts["first_entry"], sample.axis.restore(found.entry_times)
        entries = Entries(times, found.entered, first, first + parts["entries"])
    end = parts["first"][-1] + parts["steps"][-1]
    steps = Steps(
        kind,
        bounds=np.array([0, end]),
        time=sample.axis.restore(found.time[:end]),
        at_risk=found.at_risk[:end],
        events=found.events[:end],
        censored=found.censored[:end],
        values=found.estimate[:end],
        variance=found.variance[:end],
        event_free=found.event_free[:end],
        event_weight=parts["event_weight"],
        entries=entries,
    )
    return steps, parts


def _of_strata(table: Steps, parts: Array, first_time: Value) -> CurvesOfStrata:
    """A stratum without a curve gets one step, at `first_time`."""
    reasons = np.where(parts["is_emptied"], 2, parts["event_weight"] == 0)
    has_curve = reasons == 0
    bounds = np.append(0, np.where(has_curve, parts["steps"], 1).cumsum())
    gaps = parts["first"] - bounds[:-1]  # A time at which rows only enter has room, but no step.
    columns = {}
    if gaps.any() or not has_curve.all():
        places = np.repeat(gaps, np.diff(bounds)) + np.arange(bounds[-1])
        unknown = {"time": first_time, "at_risk": 0, "events": 0, "censored": 0}
        for name in COLUMNS:
            columns[name] = getattr(table, name).take(places, mode="clip")
            columns[name][bounds[:-1][~has_curve]] = unknown.get(name, np.nan)
    entries = table.entries
    if entries is not None:
        entries = entries._replace(end=np.where(has_curve, entries.end, entries.first))
    weights = np.where(has_curve, table.event_weight, 1)
    steps = replace(table, bounds=bounds, event_weight=weights, entries=entries, **columns)
    return CurvesOfStrata(steps, _LACKS[reasons])
