"""How often each row of `validate` holds the truth, where the usual assumptions fail."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

import concordant as cc

from .timing import Settings, header, row

STUDIES, POPULATION = 1000, 2_000_000
COLUMNS = {
    "harrell": "Harrell",
    "uno": "Uno",
    "auc": "AUC",
    "brier": "Brier",
    "scaled_brier": "scaled",
    "ratio": "O / E",
    "intercept": "intercept",
    "slope": "slope",
    "ici": "ICI",
    "e50": "E50",
    "e90": "E90",
}
BENEFITS = {0.5: "benefit, half treated", 0.995: "1 in 200"}
MODELS = ("true", "overconfident")
# The overconfident model lacks the covariate on which dropout depends, with this coefficient.
KNOWN_TO_ONE = {
    "those at high risk by one model alone leave sooner": -0.7,
    "those at low risk by one model alone leave sooner": 0.7,
}
Rows = dict[str, Any]


class Setting(NamedTuple):
    """One normal score, and the horizon 1."""

    twist: str
    n: int = 2000
    rate: float = 0.4

    def complete(self, n: int, rng: np.random.Generator) -> Rows:
        """Everyone's event, and both models' predictions."""
        x, status = rng.normal(size=n), np.ones(n, int)
        rows: Rows = {"x": x}
        hazard = self.rate * np.exp(0.8 * x)
        if self.twist in KNOWN_TO_ONE:
            known_to_both = 0.6 * rng.normal(size=n)
            hazard = self.rate * np.exp(0.5 * x + known_to_both)
        time, risk = rng.exponential(1 / hazard), -np.expm1(-hazard)
        if self.twist == "log-normal times":
            time, risk = np.exp(rng.normal(size=n) - 0.8 * x + 0.5), special.ndtr(0.8 * x - 0.5)
        elif self.twist == "crossing hazards":
            time **= np.exp(-0.7 * x)
        elif self.twist == "three whole years":
            time = np.ceil(3 * time) / 3
        elif self.twist == "case-cohort, competing risks":
            other = rng.exponential(4, n)
            risk = hazard / (hazard + 0.25) * -np.expm1(-hazard - 0.25)
            time, status = np.minimum(time, other), 1 + (other < time)
        elif self.twist == "20 clusters":
            rows["cluster"] = np.arange(n) // (self.n // 20)
            time *= np.exp(0.3 * rng.normal(size=n)[rows["cluster"]])

        # Where censoring depends on x, only a function of x meets the method's assumption.
        depends = self.twist in (
            "dropout depends on the score",
            "the sicker centre is followed less",
        )
        link = np.log(-np.log1p(-np.minimum(risk, 1 - 1e-12))) - np.log(self.rate)
        if self.twist in KNOWN_TO_ONE:
            link = known_to_both
        wrong = 1.3 * (link + (not depends) * 0.4 * rng.normal(size=n)) + 0.1
        rows |= {"true": risk, "overconfident": -np.expm1(-self.rate * np.exp(wrong))}
        return rows | {"time": time, "status": status}

    def observed(self, rows: Rows, rng: np.random.Generator) -> Rows:
        n, time, x = len(rows["x"]), rows["time"], rows["x"]
        end, kept = rng.uniform(0, 3, n), np.ones(n, bool)
        if self.twist == "dropout depends on the score":
            end = rng.exponential(2 * np.exp(-0.6 * x))
        elif self.twist in KNOWN_TO_ONE:
            end = rng.exponential(2 * np.exp(KNOWN_TO_ONE[self.twist] * x))
        elif self.twist == "the sicker centre is followed less":
            is_sicker = x + rng.normal(0, 0.5, n) > 0
            end = np.where(is_sicker, rng.uniform(0, 1.2, n), rng.uniform(0.8, 2.4, n))
        elif self.twist == "three whole years":
            end = np.ceil(3 * end) / 3
        elif self.twist == "entry":
            rows = rows | {"entry": rng.uniform(0, 1, n) * (rng.random(n) < 0.7)}
            end, kept = end + rows["entry"], time > rows["entry"]
        rows = rows | {"time": np.minimum(time, end), "status": rows["status"] * (time <= end)}
        if self.twist == "case-cohort, competing risks":
            rows["weights"] = np.where((rows["status"] == 1) & (time <= 1), 1, 5)
            kept = rng.random(n) < 1 / rows["weights"]
        return {name: column[kept] for name, column in rows.items()}


SETTINGS = [
    Setting("proportional hazards"),
    Setting("proportional hazards", 200),
    Setting("log-normal times"),
    Setting("crossing hazards"),
    Setting("three whole years"),
    Setting("dropout depends on the score"),
    Setting("dropout depends on the score", 400),
    Setting("the sicker centre is followed less"),
    *(Setting(twist, n) for twist in KNOWN_TO_ONE for n in (2000, 300)),
    Setting("case-cohort, competing risks", 5000, 0.05),
    Setting("rare events", 5000, 0.006),
    Setting("entry", 1000),
    Setting("20 clusters"),
]


def _validate(rows: Rows, thresholds: np.ndarray) -> cc.Validation:
    options = {name: name for name in ("entry", "weights", "cluster") if name in rows}
    return cc.validate(
        "time",
        "status",
        cause=1,
        censor_codes=[] if rows["status"].all() else [0],
        risk=list(MODELS),
        at=1,
        thresholds=thresholds,
        data=rows,
        **options,
    )


def _truth(setting: Setting, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The thresholds, and measures by models. Only Harrell's C is defined by the censoring too."""
    rng = np.random.default_rng(0)
    rows = setting.complete(size, rng)
    thresholds = np.quantile(rows["true"], list(BENEFITS))
    whole, seen = (_validate(each, thresholds) for each in (rows, setting.observed(rows, rng)))
    truth = whole.table()["estimate"].reshape(-1, len(MODELS))
    truth[0] = seen.table()["estimate"][: len(MODELS)]
    if "cluster" not in rows:  # Even among so many, noise keeps these above their true 0.
        truth[[list(COLUMNS).index(name) for name in ("ici", "e50", "e90")], 0] = 0
    return thresholds, truth


def _lines(setting: Setting, size: int, studies: int) -> list[str]:
    thresholds, truth = _truth(setting, size)
    rng, covered, cases = np.random.default_rng(1), [], []
    for _ in range(studies):
        result = _validate(setting.observed(setting.complete(setting.n, rng), rng), thresholds)
        table, gaps = result.table(), result.differences()
        own = ((table["low"] <= truth.ravel()) & (truth.ravel() <= table["high"])).reshape(
            truth.shape
        )
        is_paired = np.isin(list(result.measures), gaps["measure"])
        # Models that rank alike differ only where their risks round to 1.
        gap = (truth[:, 1] - truth[:, 0])[is_paired].round(7)
        paired = np.full(len(truth), np.nan)
        is_held = (gaps["low"] <= gap) & (gap <= gaps["high"])
        paired[is_paired] = np.where(np.isnan(gaps["low"]), np.nan, is_held)
        covered.append([*own.T, paired])
        cases.append(result.n_cases)
    label = f"{setting.twist}; {np.mean(cases):.0f} cases"
    shares = 100 * np.mean(covered, axis=0)
    return [
        row(
            label if model == MODELS[0] else "",
            model,
            *("" if np.isnan(s) else f"{s:.0f}" for s in own),
        )
        for model, own in zip([*MODELS, "difference"], shares, strict=True)
    ]


def run(settings: Settings) -> Iterator[str]:
    yield header("setting", "model", *COLUMNS.values(), *BENEFITS.values())
    size = int(min(POPULATION, max(settings.max_rows, 20_000)))
    with ProcessPoolExecutor(2) as pool:
        for lines in pool.map(
            partial(_lines, size=size, studies=settings.scaled(STUDIES)), SETTINGS
        ):
            yield from lines
