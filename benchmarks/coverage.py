"""How often 95% intervals cover the truth: 2,000 seeded cohorts of 500."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import integrate, special, stats

import concordant as cc

from .data import outcome_for
from .timing import Settings, header, row, verdict

REPLICATES, N, TAU, HORIZON = 2000, 500, 2.0, 1.0
NOISE = 0.7  # The weaker model sees the score plus this much normal noise.


def _truths() -> dict[str, float]:
    """By integration, not by the estimators under test."""
    x = np.linspace(-8, 8, 3201)
    mass = stats.norm.pdf(x) / stats.norm.pdf(x).sum()
    rate, gap = np.exp(x), x[:, None] - x
    ranked = (np.sign(gap) + 1) / 2

    def share(pairs: np.ndarray, wins: np.ndarray) -> float:
        return float(mass @ (pairs * wins) @ mass / (mass @ pairs @ mass))

    # The chance that the first of two has its event first, and that this is seen or counted.
    # Dropouts have rate 1/2 each.
    both = rate[:, None] + rate
    seen, by_tau = rate[:, None] / (both + 1), rate[:, None] / both * -np.expm1(-both * TAU)
    survives = np.exp(-rate * HORIZON)
    cpe = integrate.quad(lambda z: 2 * stats.norm.pdf(z) * special.expit(2**0.5 * z), 0, 12)[0]
    noisy = stats.norm.cdf(gap / NOISE / 2**0.5)
    return {
        "Harrell's C": share(seen, ranked),
        f"Uno's C, tau = {TAU:g}": share(by_tau, ranked),
        "difference of two Harrell's C": share(seen, ranked) - share(seen, noisy),
        "CPE from a Cox fit": cpe,
        f"AUC at {HORIZON:g}": share(np.outer(1 - survives, survives), ranked),
    }


def _estimates(rng: np.random.Generator) -> list[cc.Estimate]:
    time, event, risk = outcome_for(rng.normal(size=N), rng)
    models = {"true": risk, "noisy": risk + NOISE * rng.normal(size=N)}
    return [
        cc.concordance(time, event, risk=risk),
        cc.concordance(time, event, risk=risk, weighting="uno", tau=TAU),
        cc.compare(time, event, risk=models).difference("true", "noisy"),
        cc.cox(time, event, risk).cpe(),
        cc.time_roc(time, event, risk=risk, at=HORIZON).auc,
    ]


def run(_: Settings) -> Iterator[str]:
    yield header("statistic", "truth", "mean", "spread", "mean standard error", "covered", "goal")
    truths, found = _truths(), defaultdict(list)
    rng = np.random.default_rng(0)
    for _replicate in range(REPLICATES):
        for (name, truth), result in zip(truths.items(), _estimates(rng), strict=True):
            interval = result.confidence_interval()
            found[name].append(
                (result.estimate, result.std_error, interval.low <= truth <= interval.high)
            )
    for name, truth in truths.items():
        estimates, errors, covered = np.array(found[name]).T
        figures = truth, estimates.mean(), estimates.std(ddof=1), errors.mean()
        judged = verdict("93 to 97%", 0.93 <= covered.mean() <= 0.97)
        yield row(name, *(f"{each:.4f}" for each in figures), f"{covered.mean():.1%}", judged)
