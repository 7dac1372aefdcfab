"""Experiments over one parameter of a scenario."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import SupportsFloat

import numpy as np

from .._concordance.concordance import concordance
from .._errors import NoComparablePairsError, UnusableHazardError
from .._input import choice, whole_number
from .._models.cpe import cpe
from .._progress import tracked
from .._results import Table
from .._types import Array, Floats, Seed, Value
from .cohort import Cohort
from .scenario import Scenario


def sweep(
    scenario: Scenario | None = None,
    *,
    n: int | Iterable[int] = 2000,
    replicates: int = 20,
    rng: Seed = None,
    progress: bool = True,
    workers: int | None = None,
    **varied: Iterable[Value],
) -> Table:
    """Varies one parameter of a scenario, or `n`, as in `sweep(beta=[0, 1, 2], rng=0)`.

    Every value meets the same random numbers, so differences between rows are not just noise.

    Args:
        scenario: The other parameters; by default `Scenario()`.
        n: Subjects in each simulated cohort. A list of them is the parameter to vary.
        replicates: Cohorts for each value.
        rng: A seed or a NumPy generator.
        progress: Show a bar once the run has taken two seconds.

    Returns:
        A row for each value: the parameter; `oracle`, and the mean and standard deviation over
        replicates of Harrell's C (`c_mean`, `c_sd`); the same three ending in `_uncensored`; the
        mean `cpe` and `share_censored`; and `replicates`, how many had a comparable pair. The
        uncensored columns are NaN if your own hazard fails after follow-up ends. Over `n` it
        also has `width`, the median width of C's 95% interval.

    Example:
        >>> cc.sweep(beta=[1, 2], n=100, replicates=2, rng=0)["oracle"].round(3).tolist()
        [0.737, 0.849]
    """
    if is_over_n := isinstance(n, Iterable):
        varied = {"n": n, **varied}
    if len(varied) != 1:
        raise TypeError("sweep varies exactly one parameter, as in sweep(beta=[0, 1, 2])")
    ((name, given),) = varied.items()
    choice(
        name,
        "the parameter",
        ["n", *(each.name for each in dataclasses.fields(Scenario) if each.init)],
    )
    values = [] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not values:
        raise ValueError(f"{name} must list the values to try; got {given!r}")
    sizes = [
        whole_number(each, "n", least=2) for each in (values if is_over_n else [n] * len(values))
    ]
    changes = [{} if is_over_n else {name: each} for each in values]
    scenarios = [dataclasses.replace(scenario or Scenario(), **each) for each in changes]
    seeds = np.random.default_rng(rng).integers(2**63, size=whole_number(replicates, "replicates"))

    runs = [
        (each, size, seed) for each, size in zip(scenarios, sizes, strict=True) for seed in seeds
    ]
    measured = [
        _measure(each.simulate(size, seed), workers, with_width=is_over_n)
        for each, size, seed in tracked(runs, "sweep", progress)
    ]
    observed, uncensored, cpes, censored, widths = np.array(measured).T.reshape(5, len(values), -1)
    oracles = [_or_nan(each.oracle_concordance) for each in scenarios]
    oracles_uncensored = [_or_nan(partial(_uncensored_oracle, each)) for each in scenarios]
    return Table(
        {name: _column(sizes if is_over_n else values)}
        | _summary(oracles, observed, "")
        | _summary(oracles_uncensored, uncensored, "_uncensored")
        | {
            "cpe": cpes.mean(axis=1),
            "share_censored": censored.mean(axis=1),
            "replicates": np.isfinite(observed).sum(axis=1),
        }
        | ({"width": np.median(widths, axis=1)} if is_over_n else {})
    )


def _uncensored_oracle(scenario: Scenario) -> float:
    return dataclasses.replace(scenario, tmax=None, dropout_rate=0, accrual=0).oracle_concordance()


def _or_nan(statistic: Callable[[], SupportsFloat]) -> float:
    try:
        return float(statistic())
    except (NoComparablePairsError, UnusableHazardError):
        return math.nan


def _measure(cohort: Cohort, workers: int | None, *, with_width: bool) -> list[float]:
    def harrell(time: Array, event: Array) -> float:
        risk = cohort.linear_predictor
        return _or_nan(
            lambda: concordance(time, event, risk=risk, std_error=False, workers=workers)
        )

    def width() -> float:
        result = concordance(
            cohort.time, cohort.event, risk=cohort.linear_predictor, workers=workers
        )
        low, high = result.confidence_interval()
        return float(high - low)

    return [
        harrell(cohort.time, cohort.event),
        _or_nan(lambda: harrell(cohort.event_time, np.isfinite(cohort.event_time))),
        cpe(cohort.linear_predictor, workers=workers).estimate,
        float(1 - cohort.event.mean()),
        float(np.nan_to_num(_or_nan(width), nan=1)) if with_width else math.nan,
    ]


def _summary(oracles: list[float], simulated: Floats, suffix: str) -> dict[str, Array]:
    usable = [row[np.isfinite(row)] for row in simulated]
    return {
        f"oracle{suffix}": np.array(oracles),
        f"c_mean{suffix}": np.array([row.mean() if len(row) else np.nan for row in usable]),
        f"c_sd{suffix}": np.array([row.std(ddof=1) if len(row) > 1 else np.nan for row in usable]),
    }


def _column(values: list[Value]) -> Array:
    numeric = all(isinstance(each, int | float | np.number) for each in values)
    return np.array(values) if numeric else np.fromiter(values, object)
