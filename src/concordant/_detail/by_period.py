"""Concordance over time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._inference import Bootstrap, InfluenceRequest, Support, with_replicates
from .._inference.estimate import Uncertain
from .._input import Call, on_one_axis, pick_score, sortable, time_points, whole_number
from .._metrics.concordance_result import no_pairs_error
from .._metrics.pair_rule import PairOptions, PairRule, Weighting
from .._metrics.pair_totals import events_or_partners
from .._metrics.study import read_study
from .._models.curves import KaplanMeier
from .._progress import tracked
from .._results import read_only
from .._sample import Sample
from .._sample.axis import Axis
from .._table import Table
from .._types import Array, Column, Floats, NanPolicy
from .parts import errors_of, estimates_of, in_small_strata, in_users_weights, places_of

_PERIODS = 10
_EVENTS_PER_PERIOD = 20
_MOST_ROWS_BY_PERIODS = 10**9


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PeriodConcordance(Uncertain):
    """C in each period. Its mean over all follow-up, weighted by `pairs`, is the overall C.

    Attributes:
        edges: Period k runs from after `edges[k]` up to and including `edges[k + 1]`.
        estimate: In each period; NaN if it has no comparable pair.
        std_error: In each period; None if it was not computed.
        pairs: The comparable ones in each period.
        n_events: In each period.
        influence: If requested, input rows by periods, as for `Estimate`.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    estimate: Floats
    std_error: Floats | None
    edges: Array
    pairs: Floats
    n_events: Array
    n: int
    n_dropped: int
    _heading: str

    def table(self) -> Table:
        """A row for each period, with the 95% interval if there are standard errors."""
        sizes = {"pairs": self.pairs, "n_events": self.n_events}
        return Table(start=self.edges[:-1], end=self.edges[1:], **self._columns(), **sizes)

    def __repr__(self) -> str:
        return f"{self._heading}\n{self.table()}"


def concordance_by_period(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    edges: Any = None,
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
) -> PeriodConcordance:
    """The C of the pairs whose event falls in each period, under any options of `concordance`. With
    a period for each event time, it estimates Heagerty and Zheng's (2005) incident/dynamic AUC, by
    ranks alone and not through a Cox model as they do.

    Events outside the edges count in no period, and serve as partners. Strata are pooled.

    Args:
        edges: Ascending times, or the number of periods, which then hold about equally many events.
            By default that is ten, or fewer if they would hold under twenty.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> result = cc.concordance_by_period(time, event, risk=[4, 2, 3, 1], edges=[0, 1, 4])
        >>> result.estimate.tolist()
        [1.0, 0.5]
    """
    call = Call(locals())
    name, column, sign = pick_score(call)
    options, bootstrap = PairOptions.of(call), Bootstrap.of(call)
    study, rows = read_study(call, {name: column})
    rule, sample = PairRule.of(study, options), study.sample
    score, edges = sortable(rows.columns[name], name), _read_edges(edges, rule)
    wants_error = std_error or bootstrap is not None

    found = _score_periods(rule, score, sign, edges, call)
    if not found.pairs.any():
        n_events = int(rule.event_sizes["events"].sum())
        error = no_pairs_error(sample.n, n_events, has_tau=tau is not None)
        raise type(error)(f"{error} between the edges") if n_events and sample.n > 1 else error
    result = PeriodConcordance(
        estimate=read_only(found.estimate),
        std_error=read_only(found.std_error) if wants_error else None,
        edges=read_only(edges),
        pairs=read_only(in_users_weights(found.pairs, rule)),
        n_events=read_only(found.n_events),
        n=sample.n,
        n_dropped=rows.n_dropped,
        influence=None if found.by_row is None else read_only(rows.restore(found.by_row, 0).T),
        _support=found.support,
        _heading="\n".join(
            [f"{options.title(sample.cause)} by period; {study.describe()}", *rule.notes]
        ),
    )
    if bootstrap is None:
        return result

    def estimates(resample: Sample) -> Floats:
        resampled = rule.resampled(resample)
        return _score_periods(resampled, score, sign, edges, Call({})).estimate

    return with_replicates(result, bootstrap.replicates(sample, estimates))


def _read_edges(given: Any, rule: PairRule) -> Array:
    if given is None or isinstance(given, int | np.integer):
        return _even_edges(None if given is None else whole_number(given, "edges"), rule)
    edges = np.array(time_points(given, "edges"))
    if edges.ndim != 1 or len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise ValueError("edges must be two or more ascending times, or the number of periods")
    return edges


def _even_edges(periods: int | None, rule: PairRule) -> Array:
    sample = rule.study.sample
    times = _core.event_times(rule=rule)
    if not times.size:
        raise no_pairs_error(sample.n, int(rule.event_sizes["events"].sum()), has_tau=True)
    if len(sample.starts) > 1:
        times.sort()
    periods = min(periods or min(max(len(times) // _EVENTS_PER_PERIOD, 1), _PERIODS), len(times))
    ends = times
    if periods < len(times):
        ends = times[np.arange(len(times) - 1, periods * len(times), len(times)) // periods]
    is_new = np.append(True, ends[1:] > ends[:-1])
    ends = sample.axis.restore(ends if is_new.all() else ends[is_new])
    return np.concatenate([_before(sample.axis.restore(times[:1]), sample), ends])


def _before(first: Array, sample: Sample) -> Array:
    """Where follow-up starts: 0, the first entry, or else just before the first event."""
    origin = sample.time.min(keepdims=True) if sample.has_entry else np.zeros_like(first)
    if origin < first:
        return np.asarray(origin)
    if first.dtype.kind == "f":
        return np.asarray(np.nextafter(first, -np.inf, dtype=first.dtype))
    if first.dtype.kind == "m":
        return (first.view(np.int64) - 1).view(first.dtype)
    return (first.astype(np.int64) if first.dtype.kind in "ub" else first) - 1


class _Periods(NamedTuple):
    estimate: Floats
    std_error: Floats
    pairs: Floats
    n_events: Array
    support: Support
    by_row: Floats | None = None


def _score_periods(rule: PairRule, score: Array, sign: int, edges: Array, call: Call) -> _Periods:
    sample = rule.study.sample
    has_model = rule.uno is not None and rule.uno.hazard_ratio is not None
    has_clusters = sample.n_clusters is not None and call["std_error"]
    if has_model or has_clusters or sample.has_competing or call["influence"]:
        return _one_by_one(rule, score, sign, edges, call)
    _, (time, ends) = Axis.shared_by(*on_one_axis(sample.time, edges, "edges"))
    places = places_of(sample, score, sign)
    table = _core.period_table(
        rule=rule, places=places, time=time, edges=ends, threads=sample.threads
    )
    support = Support(events_or_partners(table.effective_events, table.effective_rows))
    support = in_small_strata(support, rule, table.pairs, table.effective_rows, len(sample.starts))
    return _Periods(table.estimate, table.std_error, table.pairs, table.events, support)


def _one_by_one(rule: PairRule, score: Array, sign: int, edges: Array, call: Call) -> _Periods:
    """With these options, the rows that outlast a period cannot be summed as a whole."""
    sample, periods = rule.study.sample, len(edges) - 1
    if periods * sample.n > _MOST_ROWS_BY_PERIODS:
        raise ValueError(
            "with cluster, cause, censoring_covariates or influence, each period takes a pass over "
            f"the rows: use at most {max(_MOST_ROWS_BY_PERIODS // sample.n, 1):,} periods"
        )
    row_sums, request = rule.empty_sums(), InfluenceRequest(by_row=bool(call["influence"]))
    records, by_row = [], []
    for period in tracked(range(periods), "periods", bool(call["progress"])):
        first, last = sample.positions_after(edges[period : period + 2], "edges")
        totals = rule.add_pairs(score, row_sums, (first, last), sign)
        influence = _core.pair_influence(
            sample=sample, totals=totals, sums=row_sums, request=request, threads=sample.threads
        )
        before, by_end = rule.events_before(first), rule.events_before(last)
        record = {kind: totals[kind].sum() for kind in ("comparable", "net")}
        record |= {
            kind: influence.pooled[kind] for kind in ("variance", "shares", "squared_shares")
        }
        record |= {
            k: (by_end[k] - before[k]).sum() for k in ("counted", "weight", "squared_weight")
        }
        records.append(record)
        by_row.append(influence.by_row)
    sums = {field: np.array([each[field] for each in records], float) for field in records[0]}
    errors, support = errors_of(sums, rule)
    n_events = sums["counted"].astype(np.int64)
    influences = np.array(by_row) if request.by_row else None
    return _Periods(estimates_of(sums), errors, sums["comparable"], n_events, support, influences)
