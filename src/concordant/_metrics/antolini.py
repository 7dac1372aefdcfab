"""Antolini's concordance, for survival curves that may cross."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._input import Call, Rows, sortable, with_unit
from .._input.containers import to_numpy
from .._input.survival_curves import Curves, read_curves
from .._models.curves import KaplanMeier
from .._sample import Sample
from .._types import Array, Column, Flags, NanPolicy
from .concordance_result import ConcordanceResult
from .pair_rule import PairOptions, PairRule, Weighting
from .pair_scoring import Model, Ranking, score_model
from .study import read_study


def antolini(
    time: Column,
    event: Column = None,
    *,
    survival: Any,
    grid: Any,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    weighting: Weighting = "harrell",
    tau: Any = None,
    censoring_curve: KaplanMeier | None = None,
    censoring_covariates: Any = None,
    cause: Any = None,
    timefix: bool = False,
    std_error: bool = True,
    influence: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> ConcordanceResult:
    """C with each pair ranked by predicted survival at the earlier one's event time (Antolini,
    Boracchi and Biganzoli, 2005), under any options of `concordance`.

    Equal predictions count half. The matrix is read one column at a time and never copied.

    Args:
        survival: Predicted survival probabilities, subjects by times: an array or a frame. With
            `cause`, one minus that cause's cumulative incidence.
        grid: The ascending times of its columns. A column holds from its time until the next.
            Before the grid, and where a whole stratum ties in a column, the nearest column that
            tells subjects apart is used.

    Example:
        >>> curves = [[0.5, 0.4], [0.9, 0.1], [0.8, 0.7], [0.4, 0.3]]
        >>> cc.antolini([1, 2, 3, 3], [1, 1, 0, 0], survival=curves, grid=[1, 2]).estimate
        0.8
    """
    return estimate_antolini(Call(locals()))


def estimate_antolini(call: Call, prepared: PairRule | None = None) -> ConcordanceResult:
    options = prepared.options if prepared else PairOptions.of(call)
    curves = read_curves(call["survival"], call["grid"], call["data"])
    study, rows = read_study(call, {"survival": curves.gaps}, prepared.study if prepared else None)
    model = Model(lambda sample: _rankings(sample, curves, rows), -1, "Antolini's C")
    result = score_model(prepared or PairRule.of(study, options), model, call)
    return replace(result, notes=result.notes + curves.notes)


def _rankings(sample: Sample, curves: Curves, rows: Rows) -> Iterator[Ranking]:
    def column(index: int) -> Array:
        return sortable(rows.keep(to_numpy(curves.columns[index], "survival")[0]), "survival")

    count, strata = len(curves.grid), np.arange(len(sample.starts))
    # Step k runs from edges[k] to edges[k + 1], and the first takes the time before the grid too.
    inner_edges = sample.positions_after(curves.grid[1:], "grid", before=True)
    edges = np.vstack([sample.starts, inner_edges, sample.ends])
    varies = [_core.varying_strata(sample=sample, score=column(k)) for k in range(count)]
    chosen = _nearest_varying(np.array(varies), with_unit(curves.grid)[0])

    steps_taken = np.zeros((count, len(strata)), np.intp)
    np.add.at(steps_taken, (chosen, strata), 1)
    first = sample.starts
    for index, steps_so_far in enumerate(steps_taken.cumsum(axis=0)):
        last = edges[steps_so_far, strata]
        if index == 0 or (first < last).any():
            yield column(index), (first, last)
        first = last


def _nearest_varying(varies: Flags, times: Array) -> Array:
    """Steps by strata: the nearest step that varies, or if none does the step itself."""
    count = len(times)
    steps = np.arange(count)[:, None]
    before = np.maximum.accumulate(np.where(varies, steps, -1), axis=0)
    after = np.minimum.accumulate(np.where(varies, steps, count)[::-1], axis=0)[::-1]
    has_before, has_after = before >= 0, after < count
    before, after = np.where(has_before, before, steps), np.where(has_after, after, steps)
    with np.errstate(invalid="ignore"):
        after_is_nearer = times[after] - times[steps] < times[steps] - times[before]
    return np.where(has_after & (after_is_nearer | ~has_before), after, before)
