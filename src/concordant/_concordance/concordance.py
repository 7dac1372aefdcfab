"""Harrell's C and its relatives, for one model or several."""

import math

import numpy as np

from .. import _core
from .._horizon.horizons import AtHorizons, Horizons
from .._inference import Inference, RawByName, Request, covariance_of, raw_by_model, run
from .._input import Call
from .._input.options import ConcordanceOptions, Unpack, lists_options
from .._results import Comparison, RawEstimates
from .._results.intervals import RANKING
from .._sample import Models, Prediction, Sample, read_predictions, read_score
from .._types import Column, Columns
from .concordance_result import ConcordanceResult
from .pairs import PairOptions


@lists_options
def concordance(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    **options: Unpack[ConcordanceOptions],
) -> ConcordanceResult:
    """The share of comparable pairs that a score puts in the right order, in O(n log n).

    A pair is comparable if one row has an event and the other is known to outlive it; a row
    censored at that very time counts as outliving it. Equal scores count half. This is the C of
    Harrell and colleagues (1982), or with options that of Uno (2011) or Wolbers (2014).

    Args:
        time: Numbers or durations.
        event: True or 1 for an event; None if no one is censored.
        risk: A score that is higher for an earlier event. Pass this or `survival`.
        survival: A score that is higher for a later event.
        weights: Sampling weights; zero is allowed.
        counts: How many identical rows each one stands for. The result is that of those rows.
        strata: Labels, a frame of them, or a list of column names in `data`. Pairs form within a
            stratum only.
        entry: When each row comes under observation; it is at risk after this and up to `time`.
        cluster: Labels of rows that are not independent, such as one subject's start-stop rows.
            It changes the standard error only.
        weighting: The weight of an event time: "harrell" 1, "uno" 1 / G(t-)^2, "peto" 1 / G(t-),
            "logrank" 1 / (number at risk). G is the censoring curve of the row's stratum; with
            `entry`, its chance of being under observation.
        tau: Count only events up to and including this time.
        censoring_curve: For "uno" or "peto": use this `kaplan_meier(..., reverse=True)` as G.
        censoring_covariates: For "uno": columns that censoring may depend on, given as `cox` takes
            covariates. Each row's G then comes from a Cox model for censoring.
        censoring_by_score: For "uno" with a `tau`: weight rows as `validate` does at that horizon,
            with censoring estimated within groups of the score. It is off unless asked for.
        censoring_strata: The same, within groups that have these labels.
        cause: The value of `event` that is of interest, other causes being competing events.
            This gives Wolbers' C, in which those with an earlier competing event are partners too.
        timefix: Merge times that differ by about 1e-8 of their mean size, as R does by default.
        std_error: Whether to compute the standard error.
        influence: Whether to return each row's influence.
        n_resamples: Take the standard error from this many bootstrap resamples of the rows, or of
            the clusters. Those in which the statistic has no definition are skipped.
        rng: A seed or a NumPy generator for the bootstrap.
        progress: Show a bar once the bootstrap has taken two seconds.

    Raises:
        NoComparablePairsError: If no pair is comparable.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> result = cc.concordance(time, event, risk=[4, 2, 3, 1])
        >>> result.estimate, result.concordant, result.discordant
        (0.8, 4, 1)
    """
    call = Call(ConcordanceOptions, options, time, event, risk, survival)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    sample, score, high_is_risk = read_score(call)
    if sample.censoring.has_groups:
        model = [Prediction(score, high_is_risk, "score", score)]
        return compare_concordances(sample, {"model": model}, pairs, inference)["model"]
    for_core = pairs.for_core(sample)

    def statistic(sample: Sample, request: Request) -> RawByName:
        found = _core.concordance(sample.core, for_core, score, high_is_risk, request)
        return {"concordance": RawEstimates(*found, request.errors)}

    return concordance_result(run(sample, statistic, inference)["concordance"], sample, pairs)


def concordance_result(
    raw: RawEstimates, sample: Sample, pairs: PairOptions, name: str | None = None
) -> ConcordanceResult:
    if math.isnan(raw.overall["estimate"]):
        raise pairs.no_pairs(sample)
    return ConcordanceResult(pairs.info(sample).resting_on(raw), raw, pairs, sample.cause, name)


@lists_options
def compare(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    **options: Unpack[ConcordanceOptions],
) -> Comparison[ConcordanceResult]:
    """Scores several models on the same subjects, under any options of `concordance`, with paired
    tests of their differences in C (Harrell and colleagues, 1982).

    With `nan_policy="omit"`, a row that any model lacks is dropped for all of them.

    Args:
        risk: The models: a dict or frame of scores, or a list of column names in `data`.
        survival: The same, for scores that are higher for a later event.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> models = {"old": [4, 2, 3, 1], "new": [4, 3, 2, 1]}
        >>> round(cc.compare(time, event, risk=models).difference("new", "old").estimate, 3)
        0.2
    """
    call = Call(ConcordanceOptions, options, time, event, risk, survival)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    sample, models = read_predictions(call)
    return compare_concordances(sample, models, pairs, inference)


def compare_concordances(
    sample: Sample,
    models: Models,
    pairs: PairOptions,
    inference: Inference,
    weighted: AtHorizons | None = None,
) -> Comparison[ConcordanceResult]:
    """If censoring is estimated within groups, rows are weighted at tau. `weighted` has those
    weights, if they are at hand."""
    if sample.censoring.has_groups:
        pairs = pairs.within_groups(sample)
    for_core, scores = pairs.for_core(sample), [score for (score,) in models.values()]
    given = [score.values for score in scores], scores[0].high_is_risk
    if pairs.censoring_within is None:
        weighted = None
    elif weighted is None:
        weighted = AtHorizons(
            sample, Horizons.of(sample, np.array(pairs.tau, ndmin=1), "tau"), models
        )
        weighted.followed_sizes()

    def statistic(some: Sample, request: Request) -> RawByName:
        at_tau = None
        if weighted is not None:
            at_tau = (weighted if some is sample else weighted.within(some)).core
        found = _core.concordances(some.core, for_core, *given, request, at_tau)
        return dict(zip(models, raw_by_model(found, request, RANKING), strict=True))

    by_name = run(sample, statistic, inference.pairing(sample, len(models)))
    results = {label: concordance_result(each, sample, pairs) for label, each in by_name.items()}
    first = next(iter(results.values()))
    heading = f"{first.statistic}, {first._describe()}"
    return Comparison(first._info, results, covariance_of(results.values()), heading)
