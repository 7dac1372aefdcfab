"""Many scores, each on its own."""

from typing import Any

import numpy as np

from .. import _core
from .._inference.estimate import Uncertain
from .._inference.intervals import pvalue_of_ranking
from .._input import Call, pick_score, thread_count
from .._input.rows import describe_rows, missing_error
from .._input.wide import WideScores
from .._metrics.concordance_result import no_pairs_error
from .._metrics.pair_rule import PairOptions, PairRule, Weighting
from .._metrics.pair_scoring import pairs_counted_twice
from .._metrics.study import Study, read_study
from .._models.curves import KaplanMeier
from .._progress import tracked
from .._table import Table
from .._types import Array, Column, NanPolicy
from .parts import errors_of, estimates_of

# Far in the tail an interval's test is too bold for rare markers, so there both tests must agree.
_GUARDED_BELOW = 0.01


def screen(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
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
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Table:
    """The C of each column on its own (Harrell and colleagues, 1982), under the options of
    `concordance`, with a p-value against 0.5 that is not adjusted for their number.

    The p-value is that of shuffling the column within strata, which holds for rare markers too.
    With `weights`, `entry`, `cluster` or `censoring_covariates` it is that of the interval, and
    falls below 0.01 only as far as the other does.

    With `nan_policy="omit"`, each column drops only its own rows. A constant column scores 0.5, and
    one without a comparable pair NaN. A matrix of floats is never copied.

    Args:
        risk: Rows by columns: a matrix, a frame, a dict, or a list of column names in `data`.
        survival: The same, for scores that are higher for a later event.

    Returns:
        A `Table` of name, estimate, std_error, low, high, pvalue and n, in the columns' order. The
        columns of a matrix are named by their numbers.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> genes = {"a": [4, 2, 3, 1], "b": [1, 1, 1, 1]}
        >>> cc.screen(time, event, risk=genes)["estimate"].tolist()
        [0.8, 0.5]
    """
    call = Call(locals())
    name, given, sign = pick_score(call)
    options, scores = PairOptions.of(call), WideScores(given, name, call)
    study, rows = read_study(call, {})
    rule, n_events = PairRule.of(study, options), 0
    if rows.n:
        n_events = int(rule.event_sizes["counted"].sum())
    if rows.n < 2 or not n_events:
        raise no_pairs_error(rows.n, rows.n and int(rule.event_sizes["events"].sum()), has_tau=True)

    parts: list[Array] = []
    for block in scores.blocks(rows):
        found = _score_columns(rule, block, sign, call)
        with_gaps = np.flatnonzero(found["missing"]).tolist()
        if with_gaps and nan_policy == "raise":
            where = describe_rows(np.isnan(rows.keep(block[:, with_gaps[0]])), rows.kept)
            raise missing_error(scores.key(sum(map(len, parts)) + with_gaps[0]), where, True)
        if weighting != "harrell":
            for column in tracked(with_gaps, "columns", progress):
                found[column] = _with_own_weights(rule, block[:, [column]], sign, call)
        parts.append(found)
    sums = np.concatenate(parts)

    estimates = estimates_of(sums)
    columns: dict[str, Any] = {"estimate": estimates}
    if std_error:
        errors, support = errors_of(sums, rule, strata=1)
        support = support._replace(counted_twice=pairs_counted_twice(rule, sums))
        columns = Uncertain(estimates, errors, _support=support)._columns()
        columns["pvalue"] = _by_permutation(sums)
        if not _are_exchangeable(study):
            guard = np.minimum(columns["pvalue"], _GUARDED_BELOW)
            columns["pvalue"] = np.maximum(pvalue_of_ranking(estimates, errors, support), guard)
    names = np.fromiter(scores.names, object, len(scores.names))
    return Table(name=names, **columns, n=rows.n - sums["missing"].astype(np.int64))


def _by_permutation(sums: Array) -> Array:
    variance = np.where(sums["shuffled_variance"] > 0, sums["shuffled_variance"], np.inf)
    pvalue = _core.skewed_two_tails(
        z=sums["net"] / np.sqrt(variance), skewness=sums["shuffled_third_moment"] / variance**1.5
    )
    return np.where(sums["comparable"] > 0, pvalue, np.nan)


def _are_exchangeable(study: Study) -> bool:
    """Whether a score that does not rank could as well have fallen to any other row."""
    given = study.options_given & {"weights", "entry", "censoring_covariates"}
    return not given and study.sample.n_clusters is None


def _score_columns(rule: PairRule, block: Array, sign: int, call: Call) -> Array:
    kept = rule.study.sample.rows.kept
    return _core.screen(
        rule=rule,
        matrix=block,
        kept=None if kept is None else np.flatnonzero(kept).astype(np.int64),
        high_is_risk=sign > 0,
        with_variance=bool(call["std_error"]),
        threads=thread_count(call["workers"], block.size),
    )


def _with_own_weights(rule: PairRule, column: Array, sign: int, call: Call) -> Any:
    """The weights of event times must come from the rows that this column has."""
    study = rule.study
    present = ~np.isnan(study.sample.rows.keep(column[:, 0]))
    if present.any():
        rule = PairRule.of(study.resampled(study.sample.among(present)), rule.options)
    return _score_columns(rule, column, sign, call)[0]
