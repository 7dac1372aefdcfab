"""How often 95% intervals hold the truth, and how often the paired test cries wolf."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import integrate, special, stats

import concordant as cc

from .timing import Settings, header, row

STUDIES, POPULATION = 2000, 2_000_000
Rows = dict[str, Any]


@dataclass(frozen=True)
class Design:
    """Normal scores, and exponential times with the log hazard `slope` times the score."""

    n: int
    slope: float = 1.0
    share: float = 0.6
    """Of the population that has had the event by the horizon."""
    twist: str = ""
    clusters: int = 0

    def draw(self, n: int, horizon: float, rng: np.random.Generator) -> Rows:
        """Complete follow-up, with all that will hide some of it."""
        risk, frailty = rng.normal(size=n), 0.0
        rows: Rows = {}
        if self.clusters:
            # Centres differ in their hazard, and in how well the score works there.
            rows["cluster"] = np.arange(n) // (self.n // self.clusters)
            level, sharpness = rng.normal(size=(2, n))[:, rows["cluster"]]
            frailty = 0.5 * level + 0.3 * sharpness * self.slope * risk
        time, status = rng.exponential(np.exp(-self.slope * risk - frailty)), np.ones(n, int)
        if self.twist == "competing risks":
            other = rng.exponential(2 * horizon, n)
            time, status = np.minimum(time, other), 1 + (other < time)
        leaves = np.exp(risk) if self.twist == "dependent censoring" else 2
        end = rng.exponential(1.5 * horizon * leaves, n)
        if self.twist == "entry":
            rows["entry"] = rng.uniform(0, horizon, n) * (rng.random(n) < 0.7)
            end += rows["entry"]
        rows |= {name: risk + rng.normal(size=n) for name in ("noisy", "equally noisy")}
        if self.twist == "ties":
            time, end = (np.ceil(6 * each / horizon) / 6 * horizon for each in (time, end))
            risk = np.round(risk)
        rows["predicted"] = -np.expm1(-horizon * np.exp(self.slope * risk))
        return rows | {"time": time, "status": status, "risk": risk, "end": end}

    def observed(self, rows: Rows, horizon: float, rng: np.random.Generator) -> Rows:
        end = np.minimum(rows["end"], 1.2 * horizon)
        time, status = np.minimum(rows["time"], end), rows["status"] * (rows["time"] <= end)
        rows = rows | {"time": time, "status": status}
        kept = time > rows.get("entry", 0)
        if self.twist == "weights":
            rows["weights"] = np.where(status > 0, 1, 3) * rng.choice([1, 2], len(time))
            kept = rng.random(len(time)) < 1 / rows["weights"]
        return {name: values[kept] for name, values in rows.items()}

    def options(self, rows: Rows) -> Rows:
        options = {name: name for name in ("entry", "weights", "cluster") if name in rows}
        return options | {"data": rows, "cause": 1 if self.twist == "competing risks" else None}


class Statistic(NamedTuple):
    estimate: Callable[[Rows, float], Any]
    depends_on_censoring: bool = False


def _sensitivity(options: Rows, at: float) -> Any:
    point = cc.time_roc("time", "status", risk="risk", at=at, **options).at_threshold(0)
    return point.sensitivity, point.confidence_interval("sensitivity")


def _difference(options: Rows, _: float, models: tuple[str, str] = ("risk", "noisy")) -> Any:
    return cc.compare("time", "status", risk=list(models), **options).difference(*models)


def _brier(options: Rows, at: float) -> Any:
    both = cc.compare_brier("time", "status", risk=["predicted"], at=at, **options)
    return both.estimates["predicted"]


def _integrated_brier(options: Rows, at: float) -> Any:
    shares = np.array([0.25, 0.5, 0.75, 1])
    survival = (1 - options["data"]["predicted"][:, None]) ** shares
    return cc.brier("time", "status", survival=survival, at=at * shares, **options).integrated


def _calibration(options: Rows, at: float) -> cc.Calibration:
    return cc.calibration("time", "status", risk="predicted", at=at, **options)


def _calibration_curve(options: Rows, at: float) -> Any:
    """Where the median subject's prediction lies, read off the band as a user would."""
    curve = _calibration(options, at).curve
    values = curve.observed, *curve.confidence_interval()
    estimate, *ends = (np.interp(-np.expm1(-at), curve.predicted, each) for each in values)
    return estimate, ends


STATISTICS = {
    "Harrell's C": Statistic(lambda o, _: cc.concordance("time", "status", risk="risk", **o), True),
    "Uno's C": Statistic(
        lambda o, at: cc.concordance("time", "status", risk="risk", weighting="uno", tau=at, **o)
    ),
    "AUC": Statistic(lambda o, at: cc.time_roc("time", "status", risk="risk", at=at, **o).auc),
    "sensitivity": Statistic(_sensitivity),
    "difference of C": Statistic(_difference, True),
    "CPE": Statistic(lambda o, _: cc.cox("time", "status", "risk", data=o["data"]).cpe()),
    "Brier score": Statistic(_brier),
    "scaled Brier score": Statistic(lambda o, at: _brier(o, at).scaled),
    "integrated Brier score": Statistic(_integrated_brier),
    "observed / expected": Statistic(lambda o, at: _calibration(o, at).ratio),
    "calibration slope": Statistic(lambda o, at: _calibration(o, at).slope, True),
    "calibration curve": Statistic(_calibration_curve, True),
}
BOTH, WEIGHTED = ("Harrell's C", "AUC"), ("Uno's C", "AUC")
CASES = [
    (Design(20, 1), BOTH),
    (Design(20, 2.5), BOTH),
    (Design(40, 2, 0.35), (*BOTH, "difference of C", "CPE")),
    (Design(70, 1), (*BOTH, "Uno's C", "sensitivity")),
    (Design(70, 2.5, 0.4), BOTH),
    (Design(200, 1.5, 0.05), BOTH),
    (Design(2000, 1, 0.0055), BOTH),
    (Design(2000, 2, 0.0055), BOTH),
    (Design(2000, 3, 0.0055), BOTH),
    (Design(500), tuple(STATISTICS)[:6]),
    (Design(200, twist="weights"), BOTH),
    (Design(60, 2, 0.45, clusters=5), BOTH),
    (Design(400, clusters=20), BOTH),
    (Design(120, twist="entry"), WEIGHTED),
    (Design(700, twist="entry"), WEIGHTED),
    (Design(70, twist="ties"), BOTH),
    (Design(70, twist="competing risks"), WEIGHTED),
    (Design(500, twist="dependent censoring"), WEIGHTED),
]
OF_PROBABILITIES = tuple(STATISTICS)[6:]
PROBABILITY_CASES = [
    (Design(70), OF_PROBABILITIES),
    (Design(500), OF_PROBABILITIES),
    (Design(2000, 1, 0.0055), OF_PROBABILITIES),
    (Design(400, clusters=20), OF_PROBABILITIES),
    (Design(700, twist="entry"), OF_PROBABILITIES),
    (Design(200, twist="competing risks"), OF_PROBABILITIES),
]


def _horizon(design: Design, rng: np.random.Generator) -> float:
    plain = Design(design.n, design.slope, clusters=design.clusters)
    return float(np.quantile(plain.draw(POPULATION // 4, 1, rng)["time"], design.share))


def _label(design: Design) -> str:
    if design.twist == "dependent censoring":
        return "`censoring_covariates`"
    return f"{design.clusters} clusters" if design.clusters else design.twist


def _truth(design: Design, name: str, horizon: float, size: int, rng: np.random.Generator) -> float:
    if name == "CPE":
        gap = design.slope * 2**0.5
        return integrate.quad(lambda z: 2 * stats.norm.pdf(z) * special.expit(gap * z), 0, 12)[0]
    rows = design.draw(size, horizon, rng)
    options = design.options({}) | {"data": rows, "event_codes": [1, 2]}
    if STATISTICS[name].depends_on_censoring:
        options = design.options(design.observed(rows, horizon, rng))
    found = STATISTICS[name].estimate(options, horizon)
    return float(found[0] if isinstance(found, tuple) else found)


def _studies(design: Design, horizon: float, count: int) -> Iterator[Rows]:
    rng = np.random.default_rng(1)
    for _ in range(count):
        yield design.observed(design.draw(design.n, horizon, rng), horizon, rng)


def _measure(design: Design, name: str, horizon: float, truth: float, count: int) -> str:
    found = []
    for rows in _studies(design, horizon, count):
        options = design.options(rows)
        if design.twist == "dependent censoring":
            options["censoring_covariates"] = "risk"
        try:
            result = STATISTICS[name].estimate(options, horizon)
        except ValueError:
            continue
        if isinstance(result, tuple):
            estimate, ends = result[0], (*result[1], np.nan, np.nan)
        else:
            normal = result.confidence_interval(method="normal")
            estimate, ends = result.estimate, (*result.confidence_interval(), *normal)
        found.append((len(rows["time"]), np.sum(rows["status"] == 1), estimate, *ends))
    sizes, events, estimates, low, high, normal_low, normal_high = np.array(found).T
    normal = np.mean((normal_low <= truth) & (truth <= normal_high))
    return row(
        name,
        _label(design),
        f"{sizes.mean():,.0f}",
        f"{events.mean():.0f}",
        f"{truth:.3f}",
        f"{np.mean((low <= truth) & (truth <= high)):.1%}",
        f"{np.mean(high - low) / (2 * 1.96 * estimates.std()):.2f}",
        "" if np.isnan(normal_low).all() else f"{normal:.1%}",
    )


def run(settings: Settings, cases: list[tuple[Design, tuple[str, ...]]] = CASES) -> Iterator[str]:
    yield header("statistic", "with", "rows", "events", "truth", "covered", "width", '`"normal"`')
    rng = np.random.default_rng(0)
    size = int(min(POPULATION, max(settings.max_rows, 20_000)))
    for design, names in cases:
        horizon = _horizon(design, rng)
        for name in names:
            truth = _truth(design, name, horizon, size, rng)
            yield _measure(design, name, horizon, truth, settings.scaled(STUDIES))


def of_probabilities(settings: Settings) -> Iterator[str]:
    return run(settings, PROBABILITY_CASES)


def paired_test(settings: Settings) -> Iterator[str]:
    """Both models are equally good, so the test should reject 5% of the time."""
    yield header("rows", "events", "with", "C", "AUC")
    models = ("noisy", "equally noisy")
    for design in (
        Design(20),
        Design(70),
        Design(2000, 1, 0.0055),
        Design(500),
        Design(60, clusters=5),
    ):
        horizon = _horizon(design, np.random.default_rng(0))
        found = []
        for rows in _studies(design, horizon, settings.scaled(STUDIES)):
            options = design.options(rows)
            try:
                areas = cc.compare_auc("time", "status", risk=list(models), at=horizon, **options)
            except cc.NoComparablePairsError:
                continue
            tests = _difference(options, horizon, models), areas.difference(*models)
            found.append((rows["status"].sum(), *(test.pvalue < 0.05 for test in tests)))
        events, *sizes = np.mean(found, axis=0)
        yield row(f"{design.n:,}", f"{events:.0f}", _label(design), *(f"{s:.1%}" for s in sizes))
