"""Scores predictions under a rule for pairs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._inference import (
    Bootstrap,
    ByStratum,
    Comparison,
    InfluenceRequest,
    Support,
    compare_estimates,
    covariance_of,
    effective_count,
    spread_of,
    with_replicates,
)
from .._inference.small_strata import counted_twice
from .._input import Call
from .._results import read_only
from .._sample import Sample
from .._types import Array, Floats, Positions
from .concordance_result import ConcordanceByStratum, ConcordanceResult, no_pairs_error
from .pair_rule import PairRule, RowSums
from .pair_totals import Moments, PairTotals, events_or_partners

# A score, and the stretch of each stratum's events that it ranks; None for all of them.
Ranking = tuple[Array, tuple[Positions, Positions] | None]


class Model(NamedTuple):
    rankings: Callable[[Sample], Iterable[Ranking]]
    sign: int
    name: str | None = None
    """Of the statistic, if the rule alone does not tell it."""

    @classmethod
    def of_score(cls, score: Array, sign: int) -> "Model":
        return cls(lambda _: [(score, None)], sign)


def score_model(rule: PairRule, model: Model, call: Call) -> ConcordanceResult:
    bootstrap = Bootstrap.of(call)
    result, _ = _score(rule, model, call, paired=False)
    if bootstrap is None:
        return result
    return with_replicates(result, _replicates(rule, [model], bootstrap)[:, 0])


def compare_models(
    rule: PairRule, models: Mapping[Any, Model], call: Call
) -> Comparison[ConcordanceResult]:
    bootstrap = Bootstrap.of(call)
    scored = {name: _score(rule, model, call, paired=True) for name, model in models.items()}
    results = {name: result for name, (result, _) in scored.items()}
    influences = [by_unit for _, by_unit in scored.values() if by_unit is not None]
    covariances = [covariance_of(influences, rule.study.sample.threads)] if influences else []
    first = next(iter(results.values()))
    heading = "\n".join([f"{first.statistic}, {first._size()}", *first.notes])
    replicates = None if bootstrap is None else _replicates(rule, list(models.values()), bootstrap)
    return compare_estimates(results, covariances, heading, replicates)


def _replicates(rule: PairRule, models: list[Model], bootstrap: Bootstrap) -> Floats:
    def estimates(sample: Sample) -> list[float]:
        resampled = rule.resampled(sample)
        totals = (PairTotals(**_summed(_add_pairs(resampled, model, None))) for model in models)
        return [each.counts(0)["estimate"] for each in totals]

    return bootstrap.replicates(rule.study.sample, estimates)


def _add_pairs(rule: PairRule, model: Model, sums: RowSums | None) -> Array:
    """A record of totals for each stratum."""
    totals = None
    for score, stretch in model.rankings(rule.study.sample):
        part = rule.add_pairs(score, sums, stretch, model.sign, overwrite=totals is None)
        if totals is None:
            totals = part
        else:
            for kind in PairTotals._fields:
                totals[kind] += part[kind]
    assert totals is not None
    return totals


def _summed(by_stratum: Array) -> dict[str, Any]:
    """Each field of the strata's records, summed over them."""
    names = by_stratum.dtype.names or ()
    sums = (
        by_stratum.item() if len(by_stratum) == 1 else [by_stratum[n].sum().item() for n in names]
    )
    return dict(zip(names, sums, strict=True))


def _score(
    rule: PairRule, model: Model, call: Call, *, paired: bool
) -> tuple[ConcordanceResult, Floats | None]:
    """The result, and if it is `paired` with others its influence by unit."""
    sample, sizes = rule.study.sample, _summed(rule.event_sizes)
    wants_error = bool(call["std_error"]) or call["n_resamples"] is not None
    request = InfluenceRequest(by_unit=paired and wants_error, by_row=bool(call["influence"]))
    sums = rule.empty_sums() if wants_error or request.by_row else None
    by_stratum = _add_pairs(rule, model, sums)
    totals = PairTotals(**_summed(by_stratum))
    n_events, has_tau = int(sizes["events"]), rule.options.tau is not None
    if not totals.comparable > 0:
        is_plain = len(by_stratum) == 1 and sample.weights is None and not sample.has_entry
        raise no_pairs_error(sample.n, n_events, has_tau=has_tau, has_options=not is_plain)

    # Independent rows without weights give the variance in whole numbers, as the bare call does.
    is_exact = rule.exponent is None and sample.units is None
    influence = None
    if sums is not None and (any(request) or sample.stratum_labels is not None or not is_exact):
        influence = _core.pair_influence(
            sample=sample,
            totals=by_stratum,
            sums=sums,
            request=request,
            threads=sample.threads,
        )
    std_error, support = None, Support()
    events = effective_count(sizes["weight"], sizes["squared_weight"])
    if wants_error and is_exact:
        moments = Moments.of(_core.row_moments(sums=sums, threads=sample.threads))
        std_error, support = totals.spread(moments, events)
    elif wants_error and influence is not None:
        error, support = pair_spread(influence.pooled, sample, events)
        std_error = float(error)
    if std_error is not None and len(sample.starts) > 1:
        sums_of_pairs = totals._asdict() | {
            "variance": std_error**2,
            "typical_pair_weight": rule.typical_pair_weight,
        }
        support = support._replace(counted_twice=pairs_counted_twice(rule, sums_of_pairs))

    title = rule.options.title(sample.cause, model.name)
    strata = None
    if sample.stratum_labels is not None:
        spreads = influence.by_stratum if wants_error and influence is not None else None
        arrays = _stratum_arrays(rule, by_stratum, spreads, title)
        strata = ByStratum(sample.stratum_labels, arrays)
    by_row = None if influence is None else influence.by_row
    result = ConcordanceResult(
        **totals.counts(rule.exponent),
        std_error=std_error,
        n=sample.n,
        n_events=n_events,
        n_events_to_tau=int(sizes["counted"]) if has_tau else None,
        n_dropped=sample.rows.n_dropped,
        n_clusters=sample.n_clusters,
        statistic=title,
        notes=rule.notes,
        influence=None if by_row is None else read_only(sample.rows.restore(by_row, 0)),
        by_stratum=strata,
        _support=support,
    )
    return result, None if influence is None else influence.by_unit


def pair_spread(sums: Array, sample: Sample, events: Any) -> tuple[Any, Support]:
    std_error, support = spread_of(sums, sample)
    if sample.n_clusters is None:
        events = events_or_partners(events, support.events)
    return std_error, support._replace(events=events)


def pairs_counted_twice(rule: PairRule, sums: Any) -> Any:
    """`sums` has the comparable, net and tied pairs, a pair's typical weight, and the variance."""
    sample = rule.study.sample
    if len(sample.starts) == 1 or sample.enclosed is not None:
        return 0.0
    pairs = np.where(sums["comparable"] > 0, sums["comparable"], np.inf)
    spread_of_pair = (1 - sums["tied_risk"] / pairs - (sums["net"] / pairs) ** 2) / 4
    own_squares = spread_of_pair * sums["typical_pair_weight"] / pairs
    return counted_twice(own_squares, sums["variance"], len(sample.starts))


def _stratum_arrays(
    rule: PairRule, totals: Array, spreads: Array | None, title: str
) -> ConcordanceByStratum:
    sample, events = rule.study.sample, rule.event_sizes
    std_error, support = None, Support()
    if spreads is not None:
        effective = effective_count(events["weight"], events["squared_weight"])
        std_error, support = pair_spread(spreads, sample, effective)
    used, dropped = sample.rows_by_stratum()
    sizes = {"n": used, "n_events": events["events"], "n_dropped": dropped}
    if rule.options.tau is not None:
        sizes["n_events_to_tau"] = events["counted"]
    by_kind = PairTotals(*(totals[kind] for kind in PairTotals._fields))
    return ConcordanceByStratum(by_kind, rule.exponent, std_error, support, sizes, title)
