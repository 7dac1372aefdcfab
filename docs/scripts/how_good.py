"""Draws the pictures of docs/how-good.md."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import concordant as cc

IMAGES = Path(__file__).resolve().parent.parent / "images"


def panels(count: int) -> Any:
    return plt.subplots(1, count, figsize=(max(4 * count, 6), 3.6), layout="constrained")[1]


def cohort() -> None:
    subjects = cc.Scenario().simulate(2000, rng=0)
    for ax, view in zip(panels(3), ("times", "survival", "ranking"), strict=True):
        cc.plot.cohort(subjects, view=view, ax=ax)


def parameters() -> None:
    follow_up, base_rate, beta = panels(3)
    cc.plot.sweep(cc.sweep(tmax=np.geomspace(0.1, 1e4, 21), rng=0), ax=follow_up).set_xscale("log")
    cc.plot.sweep(cc.sweep(log_base_rate=np.linspace(-10, 2, 25), rng=0), ax=base_rate)
    cc.plot.sweep(cc.sweep(beta=np.linspace(0, 5, 21), rng=0), ax=beta)


def groups() -> None:
    cc.plot.sweep(cc.sweep(groups=range(1, 17), rng=0), ax=panels(1))


def drift() -> None:
    censorings = {
        "end of follow-up": [cc.Scenario(tmax=t) for t in np.geomspace(3, 3000, 13)],
        "random dropout": [
            cc.Scenario(tmax=None, dropout_rate=r) for r in np.geomspace(3e-4, 0.4, 13)
        ],
    }
    truth = cc.Scenario(tmax=None).oracle_concordance()
    for ax, (title, scenarios) in zip(panels(2), censorings.items(), strict=True):
        runs = [[measure(s.simulate(5000, rng=seed)) for seed in range(100)] for s in scenarios]
        share, harrell, uno, cpe = np.mean(runs, axis=1).T
        ax.axhline(truth, color="0.3", linestyle=":", label="true concordance probability")
        ax.plot(share, [each.oracle_concordance() for each in scenarios], color="C0")
        ax.plot(share, harrell, "o", color="C0", label="Harrell's C (line: exact)")
        ax.plot(share, uno, "x", color="C1", label="Uno's C")
        ax.plot(share, cpe, "s", color="C2", markersize=4, label="CPE of a fitted Cox model")
        ax.set(title=title, xlabel="share censored", ylim=(0.83, 0.875))
    ax.legend(loc="upper left", fontsize="small")


def measure(subjects: cc.Cohort) -> list[float]:
    ranked = {"risk": "linear_predictor", "data": subjects, "std_error": False}
    return [
        1 - subjects.event.mean(),
        cc.concordance("time", "event", **ranked).estimate,
        cc.concordance("time", "event", weighting="uno", **ranked).estimate,
        cc.cpe(cc.cox("time", "event", "age", data=subjects).linear_predictor).estimate,
    ]


if __name__ == "__main__":
    for draw in (cohort, parameters, groups, drift):
        draw()
        plt.savefig(IMAGES / f"how-good-{draw.__name__}.png", dpi=100)
