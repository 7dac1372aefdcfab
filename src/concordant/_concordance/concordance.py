"""Harrell's C and its relatives, for one model or several."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from .. import _core
from .._horizon.horizons import AtHorizons, Horizons
from .._inference import Inference, RawByName, Request, covariance_of, raw_by_model, run
from .._input import Call
from .._input.options import ConcordanceOptions, Unpack, lists_options
from .._results import Comparison, Estimate, RawEstimates, SampleInfo, counted
from .._results.intervals import RANKING
from .._sample import Models, Prediction, Sample, read_predictions, read_score
from .._types import Array, Column, Columns, Value
from .pairs import PairOptions

_COUNTS = ("concordant", "discordant", "tied_risk", "tied_time", "tied_both")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class ConcordanceResult(Estimate):
    """An `Estimate` of concordance, with the pair counts behind it.

    The estimate is (concordant + tied_risk / 2) / (concordant + discordant + tied_risk), and its
    standard error is by the infinitesimal jackknife, as in R. The counts are exact integers, unless
    weights or a weighting make them sums of weights.
    """

    _pairs: PairOptions
    _cause: Value
    _title: str | None
    """Of the statistic, if its options alone do not tell it."""

    _derived = (*_COUNTS, "n_events", "n_events_to_tau", "statistic", "somers_d")

    def __init__(
        self,
        info: SampleInfo,
        raw: RawEstimates,
        pairs: PairOptions,
        cause: Value = None,
        name: str | None = None,
    ) -> None:
        # A frozen dataclass sets its fields one by one, which is slow beside a small call.
        fields = {"_info": info, "_raw": raw, "_pairs": pairs, "_cause": cause, "_title": name}
        object.__setattr__(self, "__dict__", fields)

    @property
    def concordant(self) -> float:
        """Pairs in which the higher risk had the earlier event."""
        return self._count("concordant")

    @property
    def discordant(self) -> float:
        """Pairs in which it was the other way round."""
        return self._count("discordant")

    @property
    def tied_risk(self) -> float:
        """Comparable pairs with equal scores."""
        return self._count("tied_risk")

    @property
    def tied_time(self) -> float:
        """Pairs of events at one time with different scores; not comparable."""
        return self._count("tied_time")

    @property
    def tied_both(self) -> float:
        """Pairs of events at one time with equal scores; not comparable."""
        return self._count("tied_both")

    @property
    def n_events(self) -> int:
        """Events among the rows used."""
        return self._count("n_events")

    @property
    def n_events_to_tau(self) -> int | None:
        """The events up to `tau`; None without `tau`."""
        return None if self._pairs.tau is None else self._count("n_events_to_tau")

    @property
    def statistic(self) -> str:
        """The name of what was computed."""
        return self._pairs.title(self._cause, self._title)

    @property
    def somers_d(self) -> float:
        """2C - 1. A lender's Gini coefficient is usually 2 AUC - 1 at a horizon instead."""
        return 2 * float(self) - 1

    def _count(self, name: str) -> int:
        count = self._raw.field(name)
        is_whole = self._info.has_counts_alone and self._pairs.weighting == "harrell"
        return round(count) if is_whole else cast(int, count)

    def _identity(self) -> object:
        sizes = self.n, self.n_dropped, self.n_events, self.n_events_to_tau
        return super()._identity(), *map(self._count, _COUNTS), sizes

    @property
    def _name(self) -> str:
        return self.statistic

    def _stratum_columns(self) -> dict[str, Array]:
        assert self._info.strata is not None
        columns = {"n": self._info.strata.n, "n_events": self._raw.overall["n_events"]}
        if self._pairs.tau is not None:
            columns["n_events_to_tau"] = self._raw.overall["n_events_to_tau"]
        return columns

    def _describe(self) -> str:
        events = counted(self.n_events, "event")
        if self.n_events_to_tau is not None:
            events += f" ({self.n_events_to_tau:,} up to tau)"
        return self._info.describe(events)

    def __repr__(self) -> str:
        shown = [_shown(self._count(name)) for name in _COUNTS]
        pairs = "pairs: {} concordant, {} discordant; tied: {} risk, {} time, {} both".format(
            *shown
        )
        return "\n".join([f"{self.statistic}: {self._headline()}", self._describe(), pairs])


def _shown(count: float) -> str:
    if isinstance(count, int):
        return f"{count:,}"
    return f"{count:,.0f}" if 1000 <= count < 1e18 else f"{count:.4g}"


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
