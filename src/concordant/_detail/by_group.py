"""Concordance within and between groups."""

from typing import Any

import numpy as np

from .. import _core
from .._inference import Bootstrap, Estimate, Support, effective_count, with_replicates
from .._inference.bootstrap import std_error_of
from .._inference.estimate import Uncertain
from .._input import Call, pick_score, sortable
from .._input.labels import python_labels
from .._metrics.concordance_result import no_pairs_error
from .._metrics.pair_rule import PairOptions, PairRule, Weighting
from .._metrics.study import read_study
from .._models.curves import KaplanMeier
from .._results import counted, read_only
from .._sample import Sample
from .._types import Array, Column, Floats, NanPolicy
from .group_result import MOST_GROUPS, GroupConcordance, Matrix
from .parts import errors_of, estimates_of, in_users_weights, places_of


def concordance_by_group(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    groups: Column,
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
) -> GroupConcordance:
    """C by the group of a pair's event and that of its partner (within groups, van Klaveren and
    colleagues, 2014), under any options of `concordance`.

    Args:
        groups: Labels, given as `strata` are. Unlike strata, they share one censoring curve.
        influence: Whether `within` and `between` have each row's influence.

    Example:
        >>> groups = ["b", "a", "b", "a"]
        >>> result = cc.concordance_by_group([1, 2, 3, 4], risk=[9, 1, 8, 2], groups=groups)
        >>> result.estimate.tolist(), result.within.estimate, result.between.estimate
        ([[0.0, 0.0], [1.0, 1.0]], 0.5, 0.75)
    """
    call = Call(locals())
    name, column, sign = pick_score(call)
    options, bootstrap = PairOptions.of(call), Bootstrap.of(call)
    study, rows = read_study(call, {name: column})
    if study.groups is None:
        raise TypeError("groups must hold a label for each row; got None")
    rule, sample = PairRule.of(study, options), study.sample
    score, labels = sortable(rows.columns[name], name), python_labels(study.groups.labels)
    if not sample.n:
        raise no_pairs_error(0, 0)
    places = places_of(sample, score, sign)
    codes = _core.gather_codes(
        codes=study.groups.of_row, order=sample.order, threads=sample.threads
    )
    enclosed = sample.enclosed_groups(codes, len(labels))

    def cells_of(own: PairRule, by_row: bool = False) -> "_core.GroupCells":
        return _core.group_cells(
            rule=own,
            places=places,
            groups=codes,
            count=len(labels),
            enclosed=enclosed,
            with_matrix=len(labels) <= MOST_GROUPS,
            by_row=by_row,
            threads=sample.threads,
        )

    def estimates(resample: Sample) -> Floats:
        across = inside = cells_of(rule.resampled(resample))
        if enclosed is not None:
            inside = cells_of(rule.resampled(resample, enclosed))
        pooled = [estimates_of(inside.pooled)[0], estimates_of(across.pooled)[1]]
        if across.matrix is None:
            return np.array(pooled)
        is_inside = np.eye(len(labels), dtype=bool)
        matrix = np.where(is_inside, estimates_of(inside.matrix), estimates_of(across.matrix))
        return np.append(pooled, matrix)

    cells, wants_error = cells_of(rule, bool(influence)), bool(std_error) or bootstrap is not None
    if not cells.pooled["comparable"].any():
        n_events = int(rule.event_sizes["events"].sum())
        raise no_pairs_error(sample.n, n_events, has_tau=tau is not None, has_options=True)
    sets_within = len(labels) * len(sample.starts) if enclosed is None else 1
    within = _pooled(rule, cells, 0, wants_error, sets_within)
    between = _pooled(rule, cells, 1, wants_error)
    matrix = None if cells.matrix is None else _matrix(rule, cells.matrix, wants_error)
    if bootstrap is not None:
        replicates = bootstrap.replicates(sample, estimates)
        within = with_replicates(within, replicates[:, 0])
        between = with_replicates(between, replicates[:, 1])
        if matrix is not None:
            own = replicates[:, 2:].reshape(-1, len(labels), len(labels))
            gaps = std_error_of(own - own.transpose(0, 2, 1))
            matrix = Matrix(with_replicates(matrix.cells, own), matrix.pairs, gaps)
    size = study.describe(counted(len(labels), "group"))
    return GroupConcordance(
        labels=tuple(labels),
        within=within,
        between=between,
        n=sample.n,
        n_dropped=rows.n_dropped,
        _matrix=matrix,
        _heading="\n".join([f"{options.title(sample.cause)} by group; {size}", *rule.notes]),
    )


def _matrix(rule: PairRule, cells: Array, wants_error: bool) -> Matrix:
    estimates = read_only(estimates_of(cells))
    pairs = read_only(in_users_weights(cells["comparable"].copy(), rule))
    if not wants_error:
        return Matrix(Uncertain(estimates, None), pairs, None)
    errors, support = errors_of(cells, rule)
    if rule.study.sample.n_clusters is None:
        support = support._replace(events=np.minimum(support.events, _partners(cells)))
    gaps = np.where(np.isnan(errors + errors.T), np.nan, np.sqrt(cells["of_difference"]))
    return Matrix(Uncertain(estimates, read_only(errors), _support=support), pairs, gaps)


def _partners(cells: Array) -> Floats:
    """Their effective number, between two groups. No row is both event and partner there, so the
    rows' squared shares of the pairs sum to 1 / events + 1 / partners."""
    events = effective_count(cells["weight"], cells["squared_weight"])
    of_partners = cells["squared_shares"] - 1 / np.maximum(events, 1)
    is_between = ~np.eye(len(cells), dtype=bool)
    return np.asarray(
        1 / np.where(is_between & (of_partners > 0), of_partners, np.finfo(float).tiny)
    )


def _pooled(
    rule: PairRule,
    cells: "_core.GroupCells",
    which: int,
    wants_error: bool,
    strata: int | None = None,
) -> Estimate:
    sample, sums, by_row = rule.study.sample, cells.pooled[which], cells.by_row
    error, support = errors_of(sums, rule, strata)
    return Estimate(
        float(estimates_of(sums)),
        float(error) if wants_error else None,
        influence=None if by_row is None else read_only(sample.rows.restore(by_row[which], 0)),
        _support=Support(*map(float, support)),
    )
