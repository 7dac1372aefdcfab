"""How often cross-validation's intervals hold a model's performance in new data."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

import concordant as cc

from .timing import Settings, header, row

STUDIES, NEW_ROWS = 400, 20_000
REAL, NOISE = np.array([0.6, 0.4, 0.3]), 17
MEASURES = {
    "harrell": "C",
    "uno": "Uno's C",
    "auc": "AUC",
    "brier": "Brier",
    "scaled_brier": "scaled",
    "net_benefit": "net benefit",
    "ratio": "O / E",
    "intercept": "intercept",
    "slope": "slope",
    "ici": "ICI",
}
Rows = dict[str, Any]


class Setting(NamedTuple):
    rows: int
    rate: float
    """The hazard at a score of 0. The horizon is 1."""
    note: str = ""
    strength: float = 1
    """A factor on the real effects."""
    dropout_effect: float = 0
    """The effect of the true score on the rate of dropout."""


SETTINGS = [
    Setting(150, 0.5),
    Setting(150, 0.5, ", pure noise", strength=0),
    Setting(150, 0.13),
    Setting(500, 0.04),
    Setting(1000, 0.25),
    Setting(200, 0.5, ", high risks leave sooner", dropout_effect=1),
    Setting(200, 0.5, ", low risks leave sooner", dropout_effect=-1),
]


def _draw(n: int, setting: Setting, rng: np.random.Generator) -> Rows:
    x = rng.normal(size=(n, len(REAL) + NOISE))
    score = setting.strength * x[:, : len(REAL)] @ REAL
    time = rng.exponential(np.exp(-score) / setting.rate)
    end = rng.uniform(0, 3, n) * np.exp(-setting.dropout_effect * score)
    return {"time": np.minimum(time, end), "event": time <= end, "x": x, "uncensored": time}


def cox(train: Rows, test: Rows) -> np.ndarray:
    return 1 - cc.cox(train["time"], train["event"], train["x"]).survival(test["x"], at=1)


def smoother(train: Rows, test: Rows) -> np.ndarray:
    """Events over time at risk among the neighbours in six covariates, shrunk to the whole."""
    near = np.exp(-cdist(test["x"][:, :6], train["x"][:, :6], "sqeuclidean") / 2)
    events, time = 1.0 * train["event"], train["time"]
    return -np.expm1(-(near @ events + events.mean()) / (near @ time + time.mean()))


MODELS = {"Cox": cox, "smoother": smoother}


def _study(setting: Setting, seed: int) -> np.ndarray:
    """The cases, and for each model and their difference whether each interval held."""
    rng = np.random.default_rng(seed)
    study, new = (_draw(size, setting, rng) for size in (setting.rows, NEW_ROWS))
    common = {"at": 1, "thresholds": -np.expm1(-setting.rate)}
    held = np.full((len(MODELS) + 1, len(MEASURES) + 1), np.nan)
    try:
        found = cc.cross_validate(
            "time", "event", risk=MODELS, data=study, rng=rng, progress=False, **common
        )
    except RuntimeError:  # In some fold the Cox model has no finite fit.
        return held
    risks = {name: fit(study, new) for name, fit in MODELS.items()}
    truth = dict(cc.validate(new["uncensored"], risk=risks, workers=1, **common).measures)
    # What Harrell's C estimates depends on the censoring.
    truth["harrell"] = cc.compare(new["time"], new["event"], risk=risks, tau=1, workers=1)
    held[:, 0] = found.n_cases
    for column, measure in enumerate(MEASURES, 1):
        name = next(each for each in found.measures if each.startswith(measure))
        parts = [
            [*map(each[name].__getitem__, MODELS), each[name].difference(*MODELS)]
            for each in (found.measures, truth)
        ]
        for line, (estimate, true) in enumerate(zip(*parts, strict=True)):
            if estimate.std_error is not None:
                low, high = estimate.confidence_interval()
                held[line, column] = low <= true.estimate <= high
    return held


def run(settings: Settings) -> Iterator[str]:
    yield header("rows", "cases", "model", *MEASURES.values(), "no fit")
    with ProcessPoolExecutor(2) as pool:
        for setting in SETTINGS:
            seeds = range(settings.scaled(STUDIES))
            held = np.ma.masked_invalid(list(pool.map(partial(_study, setting), seeds)))
            rows = f"{setting.rows:,}{setting.note}"
            for name, (cases, *shares) in zip([*MODELS, "difference"], held.mean(0), strict=True):
                cells = ["" if each is np.ma.masked else f"{100 * each:.0f}" for each in shares]
                failed = np.ma.count_masked(held[:, 0, 0])
                yield row(rows, f"{cases:.0f}", name, *cells, failed)
