"""The IPCW area under the ROC curve: over time, and between markers."""

from typing import Any

import numpy as np

from .._comparison import Comparison, comparison
from .._input import pick_score, read_subjects, show_time, sortable, time_point, time_points
from .._input.matrices import keyed, model_columns
from .._kaplan_meier import KaplanMeier
from .._results import Estimate, describe_size, read_only
from .._types import Array, Column, NanPolicy
from .._workers import thread_count
from .follow_up import FollowUp
from .ipcw import Areas, Ipcw
from .result import AucOverTime


def time_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Any,
    weights: Column = None,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    std_error: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> AucOverTime:
    """The chance that a subject with the event by a horizon outranks one without it.

    Cases have the event at or before the horizon. Censoring is made up for by inverse
    probability weights, whose estimation the standard error accounts for.

    Args:
        at: One horizon or several, each with at least one case and one control.
        weights: Sampling weights.
        censoring_curve: Use this `kaplan_meier(..., reverse=True)`, and treat it as known.
        cause: The value of `event` that makes a case. Other causes compete, and are controls.
    """
    name, column, sign = pick_score(risk, survival)
    horizons = np.array(time_points(at, "at"), ndmin=1)
    if horizons.ndim != 1 or not horizons.size:
        raise ValueError(f"at must be one horizon or a list of them; got shape {horizons.shape}")
    subjects = read_subjects(
        time,
        event,
        {name: column},
        weights=weights,
        cause=cause,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    marker = _as_risk(rows.columns[name], name, sign)
    threads = thread_count(workers, rows.n)
    ipcw = Ipcw.of(FollowUp.of(subjects, threads), horizons, censoring_curve)
    estimates, errors, _ = ipcw.areas(ipcw.order_by(marker, threads), threads, bool(std_error))

    return AucOverTime(
        read_only(horizons),
        read_only(estimates),
        None if errors is None else read_only(errors),
        ipcw.mean(estimates),
        rows.n,
        rows.n_dropped,
    )


def compare_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
    at: Any,
    weights: Column = None,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Comparison[Estimate]:
    """The paired test of markers' AUCs at one horizon, under the options of `time_auc`.

    Args:
        risk: The markers: a dict or frame of them, or a list of column names in `data`.
    """
    name, given, sign = pick_score(risk, survival)
    horizon = time_point(at, "at")
    models = model_columns(given, name)
    columns = keyed(models, name)
    subjects = read_subjects(
        time,
        event,
        columns,
        weights=weights,
        cause=cause,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    threads = thread_count(workers, rows.n)
    ipcw = Ipcw.of(FollowUp.of(subjects, threads), horizon[None], censoring_curve)
    scored = {}
    for model, key in zip(models, columns, strict=True):
        by_marker = ipcw.order_by(_as_risk(rows.columns[key], key, sign), threads)
        areas = ipcw.areas(by_marker, threads, std_error=True, influence=True)
        scored[model] = only_estimate(areas), areas.influence
    size = describe_size(rows.n, rows.n_dropped)
    return comparison(scored, f"AUC at {show_time(horizon[()])}, {size}")


def only_estimate(areas: Areas) -> Estimate:
    return Estimate(
        areas.estimates.item(), None if areas.std_errors is None else areas.std_errors.item()
    )


def _as_risk(values: Array, name: str, sign: int) -> Array:
    values = sortable(values, name)
    if sign > 0:
        return values
    return -values if values.dtype.kind == "f" else ~values  # Negating an integer can overflow.
