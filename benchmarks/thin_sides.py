"""Coverage where one side of a statistic is thin: few partners, controls or events, small strata,
or many weak covariates."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, special, stats

import concordant as cc

from .timing import Settings, header, row

STUDIES, POPULATION = 2000, 2_000_000
Generator = np.random.Generator
Found = tuple[float, float, float]


class Case(NamedTuple):
    statistic: str
    design: str
    study: Callable[[Generator], Found]
    """The estimate and its interval."""
    truth: float | None = None
    """By default the mean of the estimates, for a statistic without bias."""
    share: float = 1
    """Of the usual number of studies, for a slow one."""


class Cohort(NamedTuple):
    time: NDArray[Any]
    event: NDArray[Any]
    rate: NDArray[Any]


def _followed(log_ratio: NDArray[Any], rng: Generator) -> Cohort:
    """Dropout is uniform up to 4."""
    rate, dropout = 0.3 * np.exp(log_ratio), rng.uniform(0, 4, len(log_ratio))
    event_time = rng.exponential(1 / rate)
    return Cohort(np.minimum(event_time, dropout), event_time <= dropout, rate)


def _found(result: Any, index: Any = ()) -> Found:
    estimate, low, high = result.estimate, *result.confidence_interval()
    return tuple(float(np.asarray(each)[index]) for each in (estimate, low, high))


def _in_sets(
    statistic: str, sets: int, size: int, as_clusters: bool, weighted: bool, rng: Generator
) -> Found:
    """Sets differ in their hazard, and centres also in how well the score works there."""
    label, score = np.repeat(np.arange(sets), size), rng.normal(size=sets * size)
    slope = 1 + 0.3 * as_clusters * rng.normal(size=sets)[label]
    time, event, _ = _followed(slope * score + 0.5 * rng.normal(size=sets)[label] + 0.5, rng)
    options = {"cluster": label if as_clusters else None}
    options["weights"] = rng.uniform(0.5, 2, len(time)) if weighted else None
    if statistic == "`.within`":
        return _found(
            cc.concordance_by_group(time, event, risk=score, groups=label, **options).within
        )
    options["strata"] = label
    if statistic == "AUC":
        return _found(cc.time_auc(time, event, risk=score, at=1, **options), 0)
    if statistic == "difference of C":
        models = {"noisy": score + rng.normal(size=len(time)), "true": score}
        return _found(cc.compare(time, event, risk=models, **options).difference("true", "noisy"))
    if statistic == "C in a period":
        return _found(cc.concordance_by_period(time, event, risk=score, edges=[0, 1], **options), 0)
    return _found(cc.concordance(time, event, risk=score, **options))


def _cell(rows: int, partners: int, rng: Generator) -> Found:
    time, event, rate = _followed(rng.normal(size=rows), rng)
    groups = np.arange(rows) < partners
    return _found(cc.concordance_by_group(time, event, risk=rate, groups=groups), (0, 1))


def _few_outlive(rng: Generator) -> Found:
    """All events fall on one day."""
    event = np.arange(305) < 300
    return _found(cc.concordance(2 - event, event, risk=rng.normal(size=305) + event))


def _at_late_horizon(statistic: str, at: float, rng: Generator) -> Found:
    time, event, rate = _followed(rng.normal(size=200), rng)
    options = {"risk": -np.expm1(-at * rate), "at": at}
    if statistic == "Brier score":
        return _found(cc.brier(time, event, **options), 0)
    if statistic == "observed / expected":
        return _found(cc.calibration(time, event, **options).ratio)
    point = cc.time_roc(time, event, risk=rate, at=at).at_threshold(0.3)
    return getattr(point, statistic), *point.confidence_interval(statistic)


def _truths_at(at: float) -> dict[str, float]:
    score = stats.norm.ppf((np.arange(POPULATION) + 0.5) / POPULATION)
    risk, is_positive = -np.expm1(-at * 0.3 * np.exp(score)), score > 0
    return {
        "risk": risk.mean(),
        "Brier score": np.mean(risk * (1 - risk)),
        "observed / expected": 1,
        "specificity": (1 - risk)[~is_positive].sum() / (1 - risk).sum(),
        "ppv": risk[is_positive].mean(),
        "npv": 1 - risk[~is_positive].mean(),
    }


def _curve(kind: str, rows: int, at: float, rng: Generator) -> Found:
    """Of the risk by then. Causes are equally likely, and a case-cohort has a fifth of the rest."""
    time, event, _ = _followed(rng.normal(size=rows), rng)
    if kind == "incidence":
        curve = cc.cumulative_incidence(time, event * rng.integers(1, 3, rows), cause=1)
        return curve(at), *curve.confidence_interval(at)
    weights = None
    if kind == "case-cohort":
        weights = np.where(event, 1, 5 * (rng.random(rows) < 0.2))
    survival = cc.kaplan_meier(time, event, weights=weights)
    low, high = survival.confidence_interval(at)
    return 1 - survival(at), 1 - high, 1 - low


def _oversampled(rows: int, low_risk_weight: int, rng: Generator) -> Found:
    """Follow-up is short. All of the highest fifth of the risks are sampled."""
    score = rng.normal(size=rows)
    time, event, rate = _followed(score - 2.5, rng)
    weights = np.where(score > 0.84, 1, low_risk_weight)
    weights = weights * (rng.random(rows) < 1 / weights)
    return _found(cc.concordance(time, event, risk=rate, weights=weights))


def _ici(rows: int, slope: float, log_rate: float, rng: Generator) -> Found:
    """Of a model that gives the true risks."""
    time, event, rate = _followed(slope * rng.normal(size=rows) + log_rate, rng)
    return _found(cc.calibration(time, event, risk=-np.expm1(-rate), at=1).estimates["ici"])


def _difference_of_ici(rows: int, n_resamples: int | None, rng: Generator) -> Found:
    """Between a model that is overconfident and one whose hazards are half too high."""
    time, event, rate = _followed(rng.normal(size=rows), rng)
    models = {"high": -np.expm1(-1.5 * rate), "steep": -np.expm1(-0.3 * (rate / 0.3) ** 1.5)}
    options = {"n_resamples": n_resamples, "rng": rng, "progress": False} if n_resamples else {}
    result = cc.validate(time, event, risk=models, at=1, **options)
    gap = result.measures["ici"].difference("steep", "high")
    return _found(gap) if n_resamples else (gap.estimate, np.nan, np.nan)


def _cpe(rows: int, covariates: int, slope: float, rng: Generator) -> Found:
    x = rng.normal(size=(rows, covariates))
    time, event, _ = _followed(slope * x[:, 0], rng)
    return _found(cc.cox(time, event, x).cpe())


def _cpe_of_flags(rows: int, rng: Generator) -> Found:
    flags = 1.0 * (rng.random((rows, 10)) < 0.15)
    time, event, _ = _followed(np.log(3) * flags[:, 0], rng)
    return _found(cc.cox(time, event, flags).cpe())


def _true_cpe(slope: float) -> float:
    def term(z: float) -> float:
        return 2 * stats.norm.pdf(z) * special.expit(slope * 2**0.5 * z)

    return round(integrate.quad(term, 0, 12)[0], 12)


def cases() -> Iterator[Case]:
    everything = "Harrell's C", "AUC", "difference of C", "C in a period", "`.within`"
    for design, sets, size, as_clusters, weighted, statistics in (
        ("30 unlike centres of 60, as clusters too", 30, 60, True, False, everything),
        ("100 matched pairs, as clusters too", 100, 2, True, False, everything[:1]),
        ("100 matched pairs", 100, 2, False, False, everything),
        ("60 sets of 5", 60, 5, False, False, everything),
        ("60 sets of 5, with weights", 60, 5, False, True, everything[:2]),
        ("5 strata of 12", 5, 12, False, False, everything[:2]),
    ):
        for name in statistics:
            yield Case(name, design, partial(_in_sets, name, sets, size, as_clusters, weighted))
    for rows, partners in ((500, 5), (50, 5), (500, 20)):
        study = partial(_cell, rows, partners)
        yield Case("C in a cell", f"{partners} partners among {rows}", study, 0.738)
    yield Case("Harrell's C", "5 outlive 300", _few_outlive, stats.norm.cdf(0.5**0.5))
    for at, controls in ((3.9, 2), (3.7, 5), (3.3, 14), (2, 52)):
        truths = _truths_at(at)
        for name in list(truths)[1:]:
            study = partial(_at_late_horizon, name, at)
            yield Case(name, f"{controls} controls of 200 rows", study, truths[name])
    for design, rows, at in (
        ("0.5 events by then", 100, 0.01),
        ("5 events by then", 100, 0.11),
        ("mid-way, 200 rows", 200, 2),
        ("2 left of 200", 200, 3.9),
    ):
        risk = _truths_at(at)["risk"]
        yield Case("Kaplan-Meier", design, partial(_curve, "", rows, at), risk)
        yield Case("incidence", design, partial(_curve, "incidence", rows, at), risk / 2)
    study = partial(_curve, "case-cohort", 1000, 2)
    yield Case("Kaplan-Meier", "case-cohort, mid-way", study, _truths_at(2)["risk"])
    for rows, covariates, slope in (
        (200, 1, 0),
        (200, 10, 0),
        (200, 1, 0.2),
        (200, 20, 0.3),
        (200, 5, 1),
        (200, 20, 1),
        (2000, 5, 2),
    ):
        design = f"{rows:,} rows, one slope of {slope} among {covariates}"
        yield Case("CPE", design, partial(_cpe, rows, covariates, slope), _true_cpe(slope))
    for rows in (300, 2000):
        design = f"{rows:,} rows, one real flag among ten"
        yield Case("CPE", design, partial(_cpe_of_flags, rows), 0.5 + 2 * 0.15 * 0.85 / 4)
    truth, _, _ = _difference_of_ici(POPULATION, None, np.random.default_rng(0))
    study = partial(_difference_of_ici, 400, 100)
    yield Case("difference of ICI", "400 rows, 100 resamples", study, truth, share=0.2)


def shortfalls() -> Iterator[Case]:
    truth, _, _ = _oversampled(POPULATION, 1, np.random.default_rng(0))
    for rows, weight, events in ((600, 10, 25), (2400, 10, 100), (12_000, 10, 500), (600, 20, 25)):
        design = f"high risks oversampled {weight} times, about {events} events"
        yield Case("Harrell's C", design, partial(_oversampled, rows, weight), truth)
    for rows, cases in ((130, 20), (650, 100)):
        design = f"a true model with a C of 0.94, about {cases} cases"
        yield Case("ICI", design, partial(_ici, rows, 3.5, -3), 0)


def measure(case: Case, studies: int) -> str:
    rng, found = np.random.default_rng(1), []
    for _ in range(round(case.share * studies)):
        try:
            found.append(case.study(rng))
        except cc.NoComparablePairsError:
            continue
    estimates, low, high = np.array([each for each in found if np.isfinite(each[0])]).T
    truth = estimates.mean() if case.truth is None else case.truth
    needed = 2 * 1.96 * np.sqrt(np.mean((estimates - truth) ** 2))
    covered = np.mean((low <= truth) & (truth <= high))
    width = np.mean(high - low) / needed
    return row(case.statistic, case.design, f"{truth:.3f}", f"{covered:.1%}", f"{width:.2f}")


def run(settings: Settings, listed: Callable[[], Iterator[Case]] = cases) -> Iterator[str]:
    yield header("statistic", "with", "truth", "covered", "width")
    for case in listed():
        yield measure(case, settings.scaled(STUDIES))
