"""Harrell's C and its relatives, for one model or several."""

from typing import Any

from .._inference import Comparison
from .._input import Call, pick_score, read_subjects, sortable
from .._input.matrices import keyed, model_columns
from .._models.curves import KaplanMeier
from .._types import Column, NanPolicy
from .bare import bare_concordance, concordance_if_clean
from .concordance_result import ConcordanceResult
from .pair_rule import PairOptions, PairRule, Weighting
from .pair_scoring import Model, compare_models, score_model
from .study import read_study

# Without these, the core need not remember where each row came from.
_NEED_A_SAMPLE = (
    *("weights", "strata", "entry", "cluster", "cause"),
    *("censoring_curve", "censoring_covariates", "n_resamples", "rng"),
)


def concordance(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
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
    if (
        weights is strata is entry is cluster is tau is cause is None
        and censoring_curve is censoring_covariates is n_resamples is rng is None
        and data is censor_codes is event_codes is None
        and weighting == "harrell"
        and nan_policy in ("raise", "omit")
        and not (timefix or influence)
    ):
        quick = concordance_if_clean(time, event, risk, survival, std_error, workers)
        if quick is not None:
            return quick
    return estimate_concordance(Call(locals()))


def estimate_concordance(call: Call, prepared: PairRule | None = None) -> ConcordanceResult:
    name, column, sign = pick_score(call)
    options = prepared.options if prepared else PairOptions.of(call)
    is_bare = not prepared and options.weighting == "harrell" and not call["influence"]
    if is_bare and all(call[keyword] is None for keyword in _NEED_A_SAMPLE):
        subjects = read_subjects(call, {name: column})
        return bare_concordance(subjects, sortable(subjects.rows.columns[name], name), sign, call)
    study, rows = read_study(call, {name: column}, prepared.study if prepared else None)
    model = Model.of_score(sortable(rows.columns[name], name), sign)
    return score_model(prepared or PairRule.of(study, options), model, call)


def compare(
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
    influence: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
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
    return compare_concordances(Call(locals()))


def compare_concordances(
    call: Call, prepared: PairRule | None = None
) -> Comparison[ConcordanceResult]:
    name, given, sign = pick_score(call)
    options = prepared.options if prepared else PairOptions.of(call)
    named = model_columns(given, name)
    columns = keyed(named, name)
    study, rows = read_study(call, columns, prepared.study if prepared else None)
    models = {
        label: Model.of_score(sortable(rows.columns[key], key), sign)
        for label, key in zip(named, columns, strict=True)
    }
    return compare_models(prepared or PairRule.of(study, options), models, call)
