"""Concordance over time."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Inference, RawByName, Request, run
from .._input import Call, time_points, whole_number
from .._input.options import PairScoreOptions, Unpack, lists_options
from .._results import EstimateView, Method, Numbers, RawEstimates, read_only
from .._sample import Sample, read_score
from .._types import Array, Column, Floats, Value
from .pairs import PairOptions

_PERIODS = 10
_MOST_PERIODS = 10**8  # From there on, each event time is a period.
_EVENTS_PER_PERIOD = 20
_MOST_ROWS_BY_PERIODS = 10**9


@dataclass(frozen=True, repr=False, eq=False)
class PeriodConcordance(EstimateView[Floats]):
    """C in each period, as arrays; NaN in one without a comparable pair. Its mean over all
    follow-up, weighted by `pairs`, is the overall C.

    Attributes:
        edges: Period k runs from after `edges[k]` up to and including `edges[k + 1]`.
    """

    edges: Array

    _derived = ("pairs", "n_events")

    @property
    def pairs(self) -> Floats:
        """The comparable ones in each period."""
        return self._raw.column("pairs")

    @property
    def n_events(self) -> Array:
        """In each period."""
        return self._raw.column("n_events")

    def _keys(self) -> dict[str, Array]:
        return {"start": self.edges[:-1], "end": self.edges[1:]}

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        return super()._columns(confidence_level, method) | {
            "pairs": self.pairs,
            "n_events": self.n_events,
        }

    def __repr__(self) -> str:
        return f"{self._name}; {self._info.describe()}\n{self.table()}"


@lists_options
def concordance_by_period(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    edges: Value = None,
    **options: Unpack[PairScoreOptions],
) -> PeriodConcordance:
    """The C of the pairs whose event falls in each period, under any options of `concordance`. With
    a period for each event time, it estimates Heagerty and Zheng's (2005) incident/dynamic AUC, by
    ranks alone and not through a Cox model as they do.

    Events outside the edges count in no period, and serve as partners.

    Args:
        edges: Ascending times, or the number of periods, which then hold about equally many events.
            By default that is ten, or fewer if they would hold under twenty.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> result = cc.concordance_by_period(time, event, risk=[4, 2, 3, 1], edges=[0, 1, 4])
        >>> result.estimate.tolist()
        [1.0, 0.5]
    """
    call = Call(PairScoreOptions, options, time, event, risk, survival)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    sample, score, high_is_risk = read_score(call)
    for_core = pairs.for_core(sample)
    edges = _read_edges(edges, sample, pairs)
    _refuse_too_many(len(edges) - 1, sample, inference.request)
    if not sample.info.has_room_for(len(edges) - 1):
        inference = inference.overall_only()
    _, ends = sample.axis.locate(edges, "edges")

    def statistic(sample: Sample, request: Request) -> RawByName:
        found = _core.periods(sample.core, for_core, score, high_is_risk, ends, request)
        return {"periods": RawEstimates(*found, request.errors)}

    raw = run(sample, statistic, inference)["periods"]
    if not raw.overall["pairs"].any():
        error = pairs.no_pairs(sample)
        has_events = sample.info.n > 1 and sample.core.count_events().total
        raise NoComparablePairsError(f"{error} between the edges") if has_events else error
    raw = raw.named(f"{pairs.title(sample.cause)} by period")
    return PeriodConcordance(pairs.info(sample).resting_on(raw), raw, read_only(edges))


def _refuse_too_many(periods: int, sample: Sample, request: Request) -> None:
    has_clusters = request.errors and "cluster" in sample.options
    has_model = "censoring_covariates" in sample.options
    most = max(_MOST_ROWS_BY_PERIODS // sample.rows.n, 1)
    if periods > most and (has_clusters or has_model or request.by_row):
        raise ValueError(
            "with cluster, censoring_covariates or influence, each period takes a pass over "
            f"the rows: use at most {most:,} periods"
        )


def _read_edges(given: Value, sample: Sample, pairs: PairOptions) -> Array:
    if given is None or isinstance(given, int | np.integer):
        return _even_edges(None if given is None else whole_number(given, "edges"), sample, pairs)
    edges = np.array(time_points(given, "edges"))
    if edges.ndim != 1 or len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise ValueError("edges must be two or more ascending times, or the number of periods")
    return edges


def _even_edges(periods: int | None, sample: Sample, pairs: PairOptions) -> Array:
    _, tau = pairs.for_core(sample)
    times, copies = _core.event_times(sample.core, tau)
    if not times.size:
        raise pairs.no_pairs(sample)
    if sample.info.has_several_strata:
        order = times.argsort()
        times, copies = times[order], None if copies is None else copies[order]
    events = len(times) if copies is None else int(copies.sum())
    if periods is None:
        periods = min(max(events // _EVENTS_PER_PERIOD, 1), _PERIODS)
    ends = times
    if periods < min(events, _MOST_PERIODS):
        steps = np.arange(1, periods + 1)
        # The place of each period's last event, in two parts that cannot overflow.
        last = steps * (events // periods) + (steps * (events % periods) - 1) // periods
        ends = times[last if copies is None else copies.cumsum().searchsorted(last, "right")]
    is_new = np.append(True, ends[1:] > ends[:-1])
    ends = sample.axis.restore(ends if is_new.all() else ends[is_new])
    return np.concatenate([_before(sample.axis.restore(times[:1]), sample), ends])


def _before(first: Array, sample: Sample) -> Array:
    """Where follow-up starts: 0, the first entry, or else just before the first event."""
    origin = np.zeros_like(first)
    if "entry" in sample.options:
        origin = sample.axis.restore(np.array([sample.core.follow_up().start]))
    if origin < first:
        return np.asarray(origin)
    if first.dtype.kind == "f":
        return np.asarray(np.nextafter(first, -np.inf, dtype=first.dtype))
    if first.dtype.kind == "m":
        return (first.view(np.int64) - 1).view(first.dtype)
    return (first.astype(np.int64) if first.dtype.kind in "ub" else first) - 1
