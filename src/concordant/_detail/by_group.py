"""Concordance within and between groups."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._inference import Bootstrap, Estimate, InfluenceRequest, Support, with_replicates
from .._inference.bootstrap import std_error_of
from .._inference.estimate import Uncertain
from .._input import Call, pick_score, sortable
from .._input.labels import python_labels
from .._metrics.concordance_result import no_pairs_error
from .._metrics.pair_rule import PairOptions, PairRule, RowSums, Weighting
from .._metrics.pair_totals import PairTotals
from .._metrics.study import read_study
from .._models.curves import KaplanMeier
from .._results import counted, read_only
from .._sample import Sample
from .._types import Array, Column, Floats, NanPolicy
from .group_result import MOST_GROUPS, GroupConcordance, Matrix
from .parts import errors_of, estimates_of, pairs_of

_TOTALS = np.dtype([(kind, float) for kind in PairTotals._fields])
_ROUNDING = 2.0**-44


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
    order = sample.by_marker(score, sign)
    codes = _core.gather_codes(
        codes=study.groups.of_row, order=sample.order, threads=sample.threads
    )

    def evaluate(own: PairRule, asked: Call) -> tuple[Estimate, Estimate, Matrix | None]:
        cells = _core.group_cells(
            rule=own,
            order=order,
            groups=codes,
            count=len(labels),
            with_matrix=len(labels) <= MOST_GROUPS,
            threads=sample.threads,
        )
        return *_within_and_between(own, cells, score, sign, asked), _matrix(own, cells, asked)

    def estimates(resample: Sample) -> Floats:
        *pooled, cells = evaluate(PairRule.of(study.resampled(resample), options), Call({}))
        return np.append(list(map(float, pooled)), [] if cells is None else cells.cells.estimate)

    within, between, matrix = evaluate(rule, Call(call | {"std_error": std_error or n_resamples}))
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


def _matrix(rule: PairRule, found: "_core.GroupCells", call: Call) -> Matrix | None:
    if (cells := found.matrix) is None:
        return None
    cells[np.diag_indices(len(cells))] = found.diagonal
    estimates, pairs = read_only(estimates_of(cells)), read_only(pairs_of(cells, rule))
    if not call["std_error"]:
        return Matrix(Uncertain(estimates, None), pairs, None)
    errors, support = errors_of(cells, np.broadcast_to(found.diagonal[:, None], cells.shape), rule)
    gaps = np.where(np.isnan(errors + errors.T), np.nan, np.sqrt(cells["of_difference"]))
    return Matrix(Uncertain(estimates, read_only(errors), _support=support), pairs, gaps)


def _within_and_between(
    rule: PairRule, cells: "_core.GroupCells", score: Array, sign: int, call: Call
) -> tuple[Estimate, Estimate]:
    """The pairs between groups are all those that are not within one."""
    overall = rule.empty_sums()
    totals = rule.add_pairs(score, overall, sign=sign)
    pairs, net = (float(totals[kind].sum()) for kind in ("comparable", "net"))
    if not pairs > 0:
        n_events, has_tau = int(rule.event_sizes["events"].sum()), rule.options.tau is not None
        raise no_pairs_error(rule.study.sample.n, n_events, has_tau=has_tau, has_options=True)
    own_pairs, own_net = (cells.diagonal[kind].sum() for kind in ("comparable", "net"))
    sums = RowSums(cells.comparable, cells.net)
    within = _estimate(rule, own_pairs, own_net, sums, call)
    for whole, part in zip(overall, sums, strict=True):
        np.subtract(whole, part, out=part)
    other_pairs = (pairs - own_pairs) * (pairs - own_pairs > _ROUNDING * pairs)
    return within, _estimate(rule, other_pairs, net - own_net, sums, call)


def _estimate(rule: PairRule, pairs: float, net: float, sums: RowSums, call: Call) -> Estimate:
    sample = rule.study.sample
    totals = np.zeros(len(sample.starts), _TOTALS)
    totals["comparable"][0], totals["net"][0] = pairs, net  # Only their sums matter here.
    result = Estimate(float(estimates_of(totals[0])), None)
    if not (call["std_error"] or call["influence"]):
        return result
    request = InfluenceRequest(by_row=bool(call["influence"]))
    found = _core.pair_influence(
        sample=sample, totals=totals, sums=sums, request=request, threads=sample.threads
    )
    spread = {kind: found.pooled[kind] for kind in ("variance", "shares", "squared_shares")}
    events = {kind: rule.event_sizes[kind].sum() for kind in ("weight", "squared_weight")}
    error, support = errors_of(spread | {"comparable": pairs}, events, rule)
    return replace(
        result,
        std_error=float(error) if call["std_error"] else None,
        influence=None if found.by_row is None else read_only(sample.rows.restore(found.by_row, 0)),
        _support=Support(*map(float, support)),
    )
