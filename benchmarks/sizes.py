"""Harrell's C by the number of rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from . import peers
from .data import size, standard
from .timing import Settings, Timed, check, header, lead, on_each, race, row, show

# With the most rows that each can take in reasonable time.
CALLS = {
    "concordant": (partial(peers.ours, std_error=False), np.inf),
    "with standard error": (peers.ours, np.inf),
    "fast-cindex": (peers.fast, np.inf),
    "survival (Rust)": (peers.rust, np.inf),
    "lifelines": (peers.from_lifelines, 1e6),
    "scikit-survival": (peers.from_sksurv, 1e4),
}
IN_R = {"R cindex": peers.from_cindex, "R survival": lambda cohorts: peers.from_r(cohorts[0])}


def _race(n: float) -> dict[str, Timed]:
    # Small data change from call to call, or the processor would learn their branches by heart.
    cohorts = [standard(n, seed) for seed in range(max(1, int(50_000 // n)))]
    calls = {name: on_each(make, cohorts) for name, (make, most) in CALLS.items() if n <= most}
    results = {
        name: Timed(seconds / len(cohorts), answers[0])
        for name, (seconds, answers) in zip(calls, race(*calls.values()), strict=True)
    }
    for name, measure in IN_R.items():
        if from_r := measure(cohorts):
            check(from_r.answer, results["concordant"].answer)
            results[name] = from_r
    return results


def run(settings: Settings) -> Iterator[str]:
    names = [*CALLS, *IN_R]
    yield header("rows", *names, "lead over the fastest peer")
    curves: dict[str, dict[float, float]] = {name: {} for name in names}
    for n in [n for n in (1e2, 1e3, 1e4, 1e5, 1e6, 1e7) if n <= settings.max_rows]:
        results = _race(n)
        for name, result in results.items():
            curves[name][n] = result.seconds
        cells = [show(results[name].seconds) if name in results else "" for name in names]
        fastest = min(results[name] for name in names[2:] if name in results)
        yield row(size(n), *cells, lead(results["concordant"], fastest))
    _chart(curves, settings.pictures / "benchmark.png")


def _chart(curves: dict[str, dict[float, float]], path: Path) -> None:
    ax = Figure(figsize=(7, 4.2), layout="constrained").subplots()
    styles = {
        "concordant": {"color": "black", "linewidth": 2.5},
        "with standard error": {"color": "black", "linestyle": "--"},
    }
    for name, points in curves.items():
        if points:
            ax.loglog(
                *zip(*points.items(), strict=True), marker=".", label=name, **styles.get(name, {})
            )
    ax.set(xlabel="rows", ylabel="seconds", title="Harrell's C (lower is faster)")
    ax.grid(alpha=0.3)
    ax.figure.legend(loc="outside right center", frameon=False)
    ax.figure.savefig(path, dpi=110)
