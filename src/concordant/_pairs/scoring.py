"""Runs a plan's sweeps for one score."""

import numpy as np

from .. import _core
from .._results import norm, read_only
from .._timeline import PairSums
from .._types import Array, Floats
from .plan import Plan, Sweep
from .result import ByStratum, ConcordanceResult, PairTotals, no_pairs_error, std_error_from


def score(
    plan: Plan,
    values: Array,
    sign: int,
    threads: int,
    *,
    std_error: bool,
    influence: bool,
    paired: bool = False,
) -> tuple[ConcordanceResult, Floats | None]:
    """The result, and if `paired` the influence of each cluster (or row), for covariances."""
    swept = [
        _run(plan, sweep, values, sign, std_error or influence, threads) for sweep in plan.sweeps
    ]
    table = np.sum([each.totals for each in swept], axis=0)
    if plan.barren is not None:
        table[plan.barren, :3] = 0
    totals = PairTotals(*table.sum(axis=0).tolist())
    if not totals.comparable > 0:
        raise no_pairs_error(plan.rows.n, plan.n_events, plan.options)

    # Unweighted rows give the variance in whole numbers, the same as without a plan.
    exact = plan.sweeps[0].weights is None and plan.cluster is None
    by_row = by_cluster = error = None
    if influence or (std_error and (paired or not exact)):
        by_row = _influence(plan, swept, np.array([totals.comparable]), np.array([totals.net]))
        by_cluster = by_row if plan.cluster is None else _sum_by(plan.cluster.of_row, by_row)
    if std_error and exact:
        _, comparable, net = swept[0]
        error = std_error_from(totals, _core.row_moments(comparable, net, threads))
    elif std_error and by_cluster is not None:
        error = norm(by_cluster)

    result = ConcordanceResult(
        **totals.fields(plan.count_exponent),
        std_error=error,
        n=plan.rows.n,
        n_events=plan.n_events,
        n_dropped=plan.rows.n_dropped,
        influence=read_only(plan.rows.restore(by_row, 0))
        if influence and by_row is not None
        else None,
        by_stratum=_by_stratum(plan, swept, table, std_error),
        statistic=plan.options.title,
    )
    return result, by_cluster if paired and std_error else None


def _run(
    plan: Plan, sweep: Sweep, values: Array, sign: int, by_row: bool, threads: int
) -> PairSums:
    totals, comparable, net = sweep.timeline.count_pairs(
        values, sweep.weights, threads, by_row=bool(by_row), whole=plan.count_exponent is None
    )
    if sign < 0:
        totals[:, 1] *= -1
        np.negative(net, out=net)
    return PairSums(totals[::-1] if sweep.backwards else totals, comparable, net)


def _influence(plan: Plan, swept: list[PairSums], comparable: Array, net: Array) -> Floats:
    """Each row's effect on the estimate with these totals: one pair of them, or each stratum's."""
    usable = np.where(comparable > 0, comparable, np.nan)
    by_row = np.zeros(plan.rows.n)
    for sweep, each in zip(plan.sweeps, swept, strict=True):
        timeline = sweep.timeline
        somers_d, scale = net / usable, 0.5 / usable
        if len(usable) > 1:
            way = slice(None, None, -1 if sweep.backwards else 1)
            somers_d, scale = timeline.per_stratum(somers_d[way]), timeline.per_stratum(scale[way])
        by_row += _sum_by(timeline.order, (each.net - somers_d * each.comparable) * scale)
    return by_row


def _sum_by(groups: Array, values: Array) -> Floats:
    return np.asarray(np.bincount(groups, values), float)


def _by_stratum(
    plan: Plan, swept: list[PairSums], table: Array, std_error: bool
) -> ByStratum | None:
    if plan.strata is None or plan.stratum_sizes is None:
        return None
    labels, stratum = plan.strata
    errors = None
    if std_error:
        effects, owner = _influence(plan, swept, table[:, 0], table[:, 1]), stratum.astype(np.int64)
        if plan.cluster is not None:
            cells, cell_of_row = np.unique(owner << 32 | plan.cluster.of_row, return_inverse=True)
            effects, owner = _sum_by(cell_of_row, effects), cells >> 32
        # A stratum's influences sum to zero, so a single cluster shows no spread.
        errors = np.where(np.bincount(owner) > 1, np.sqrt(_sum_by(owner, effects**2)), np.nan)
    return ByStratum(
        labels, table, errors, plan.stratum_sizes, plan.count_exponent, plan.options.title
    )
