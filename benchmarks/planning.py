"""Whether studies of the size that `sample_size` gives reach their goal."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np

import concordant as cc

from .timing import Settings, header, row

STUDIES, MOST_ROWS, SEEDS = 4000, 20_000_000, 5
SCENARIOS: dict[str, dict[str, Any]] = {
    "C 0.72, 20% events, accrual": {"concordance": 0.72, "event_share": 0.2, "accrual": 2},
    "C 0.85, 1% events, normal": {"concordance": 0.85, "event_share": 0.01, "covariate": "normal"},
    "C 0.65, 60% events, dropout, 3 groups": {
        "concordance": 0.65,
        "event_share": 0.6,
        "dropout_rate": 0.15,
        "groups": 3,
    },
}
GOALS: list[dict[str, Any]] = [
    {"width": 0.05},
    {"width": 0.3},
    {"width": 0.05, "statistic": "uno"},
    {"width": 0.3, "statistic": "uno"},
    {"width": 0.08, "statistic": "auc", "at": 4},
    {"width": 0.3, "statistic": "auc", "at": 4},
    {"width": 0.3, "statistic": "slope", "at": 4},
    {"width": 1.5, "statistic": "slope", "at": 4},
    {"width": 0.2, "statistic": "ratio", "at": 4},
    {"width": 1.0, "statistic": "ratio", "at": 4},
    {"behind": 0.02, "power": 0.8},
    {"behind": 0.13, "power": 0.8},
    {"rival": 0.52, "power": 0.8},
    {"behind": 0.07, "power": 0.9, "statistic": "uno", "tau": 4},
    {"behind": 0.07, "power": 0.8, "statistic": "auc", "at": 4},
]


def _score(
    statistic: str, scenario: cc.Scenario, cohort: cc.Cohort, models: Any, **options: Any
) -> Any:
    outcome = cohort.time, cohort.event
    if statistic in ("harrell", "uno"):
        return cc.compare(*outcome, risk=models, weighting=statistic, **options)
    if statistic == "auc":
        return cc.compare_auc(*outcome, risk=models, **options)
    result = cc.calibration(*outcome, survival=cohort.survival_at(options["at"]), **options)
    return {"true": result.estimates[statistic]}


def _noise(
    statistic: str, scenario: cc.Scenario, behind: float, size: int, **options: Any
) -> float:
    """By bisection on a plainly simulated cohort."""
    cohort, noise = scenario.simulate(size, 1), np.random.default_rng(2).normal(size=size)
    low, high = 0.0, 30.0
    for _ in range(14):
        middle = (low + high) / 2
        models = {
            "true": cohort.linear_predictor,
            "rival": cohort.linear_predictor + middle * noise,
        }
        both = _score(statistic, scenario, cohort, models, std_error=False, **options)
        low, high = (middle, high) if both.difference("true", "rival") < behind else (low, middle)
    return middle


def _reached(
    scenario: cc.Scenario, plan: cc.SampleSize, goal: dict[str, Any], settings: Settings
) -> str:
    statistic = goal.get("statistic", "harrell")
    options = {name: goal[name] for name in ("at", "tau") if name in goal}
    noise, rng, found = 0.0, np.random.default_rng(0), []
    if "power" in goal:
        size = int(min(3e6, 100 * settings.max_rows))
        noise = _noise(statistic, scenario, plan.value - plan.rival, size, **options)
    n = plan.n
    studies = min(settings.scaled(STUDIES), MOST_ROWS // n)
    for batch in np.array_split(np.arange(studies), 1 + n * studies // 3_000_000):
        cohort = scenario.simulate(n * len(batch), rng)
        models = {"true": cohort.linear_predictor}
        if noise:
            models["rival"] = cohort.linear_predictor + noise * rng.normal(size=len(cohort))
        result = _score(statistic, scenario, cohort, models, strata=np.tile(batch, n), **options)
        if noise:
            own = result.difference("true", "rival").by_stratum.table()
            found += list(own["pvalue"] < 0.05)
        else:
            own = result["true"].by_stratum.table()
            found += list(np.nan_to_num(own["high"] - own["low"], nan=np.inf))
    return f"{np.mean(found):.1%}" if noise else f"{np.median(found) / goal['width']:.3f}"


def run(settings: Settings) -> Iterator[str]:
    yield header("scenario", "goal", "subjects", "events", "reached", "seeds differ", "time")
    for name, own in SCENARIOS.items():
        scenario = cc.Scenario.matching(tmax=5, **own)
        for goal in GOALS if settings.max_rows >= 1e5 else GOALS[1::10]:
            asked = {key: value for key, value in goal.items() if key != "behind"}
            if "behind" in goal:
                alone = {key: value for key, value in asked.items() if key != "power"}
                asked["rival"] = (
                    cc.sample_size(scenario, width=0.1, rng=0, **alone).value - goal["behind"]
                )
            start = perf_counter()
            plans = [cc.sample_size(scenario, rng=seed, **asked) for seed in range(SEEDS)]
            seconds, sizes = (perf_counter() - start) / SEEDS, [plan.n for plan in plans]
            yield row(
                name if goal is GOALS[0] else "",
                ", ".join(
                    f"{key} {value}" if key != "statistic" else value for key, value in goal.items()
                ),
                f"{plans[0].n:,}",
                f"{plans[0].events:,}",
                _reached(scenario, plans[0], goal, settings),
                f"{np.ptp(sizes) / np.mean(sizes):.1%}",
                f"{seconds:.1f} s",
            )
