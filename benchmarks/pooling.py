"""How often pooled intervals hold the truth."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import special

import concordant as cc

from .timing import Settings, header, row

STUDIES = 600
# Centres, their mean size, and the hazard at a score of 0. The horizon is 1.
SETTINGS = [
    (3, 500, 0.4),
    (5, 500, 0.4),
    (20, 500, 0.4),
    (19, 80, 0.1),
    (20, 60, 0.4),
    (20, 2000, 0.005),
    (100, 200, 0.1),
    (300, 100, 0.1),
    (300, 40, 0.4),
]
# Each one's title, and the scale on which it is pooled.
MEASURES = {
    "harrell": ("C", special.logit),
    "auc": ("AUC", special.logit),
    "brier": ("Brier", special.logit),
    "scaled_brier": ("scaled", lambda skill: -np.log1p(-skill)),
    "ratio": ("O / E", np.log),
    "intercept": ("intercept", np.asarray),
    "slope": ("slope", np.asarray),
}
SPREAD = 0.2  # Of the centres' slopes, and of their log hazards.


def _validate(
    slope: np.ndarray, shift: np.ndarray, sizes: np.ndarray, rate: float, rng: np.random.Generator
) -> cc.Validation:
    centre = np.repeat(np.arange(len(sizes)), sizes)
    x = 0.8 * rng.normal(size=len(centre))
    time = rng.exponential(np.exp(-slope[centre] * x - shift[centre]) / rate)
    end, risk = rng.uniform(0, 3, len(x)), -np.expm1(-rate * np.exp(x))
    return cc.validate(np.minimum(time, end), time <= end, risk=risk, at=1, strata=centre)


def _truths(rate: float, size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """On the scale of pooling, each measure as a quadratic in a centre's two deviations."""
    grid = np.array([(a, b) for a in (-2, 0, 2) for b in (-2, 0, 2)]).T
    result = _validate(1 + SPREAD * grid[0], SPREAD * grid[1], np.full(9, size), rate, rng)
    table = result.by_stratum.table()
    return {
        name: np.linalg.lstsq(_terms(*grid), link(table["estimate"][table["measure"] == name]))[0]
        for name, (_, link) in MEASURES.items()
    }


def _terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones_like(a), a, b, a * b, a * a, b * b])


def run(settings: Settings) -> Iterator[str]:
    yield header("centres", "cases in each", "held", *(title for title, _ in MEASURES.values()))
    with ProcessPoolExecutor(2) as pool:
        for lines in pool.map(partial(_lines, settings), SETTINGS):
            yield from lines


def _lines(settings: Settings, setting: tuple[int, int, float]) -> list[str]:
    centres, size, rate = setting
    rng, held, cases = np.random.default_rng(0), [], []
    truths = _truths(rate, int(min(500_000, max(settings.max_rows, 5000))), rng)
    for _ in range(settings.scaled(STUDIES)):
        a, b = rng.normal(size=(2, centres))
        sizes = (size * rng.uniform(0.3, 1.7, centres)).astype(int)
        result = _validate(1 + SPREAD * a, SPREAD * b, sizes, rate, rng)
        new = _terms(*rng.normal(size=(2, 200)))
        for name, (_, link) in MEASURES.items():
            try:
                pooled, truth = cc.pool(result["model"][name].by_stratum), truths[name]
            except ValueError:
                held += [np.nan, np.nan]
                continue
            for ends, value in (
                (pooled.confidence_interval(), truth @ [1, 0, 0, 0, 1, 1]),
                (pooled.prediction_interval(), new @ truth),
            ):
                with np.errstate(divide="ignore"):
                    held.append(np.mean((link(ends.low) <= value) & (value <= link(ends.high))))
        cases.append(result.n_cases / centres)
    of_mean, of_new = np.reshape(held, (len(cases), -1, 2)).T
    return [
        row(centres, f"{np.mean(cases):.0f}", "the mean", *map(_percentage, of_mean)),
        row("", "", "a new centre", *map(_percentage, of_new)),
    ]


def _percentage(held: np.ndarray) -> str:
    return "refused" if np.isnan(held).mean() > 0.5 else f"{100 * np.nanmean(held):.0f}"
