"""Harrell's C and CPE."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import survival
from matplotlib.figure import Figure

import concordant as cc

from . import peers
from .data import size, standard
from .timing import HEADER, Settings, at_most, check, faster, header, race, row, show

# With the most rows that each can take in less than minutes.
CALLS = {
    "concordant": (partial(peers.ours, std_error=False), np.inf),
    "with standard error": (peers.ours, np.inf),
    "fast-cindex": (peers.fast, np.inf),
    "survival (Rust)": (peers.rust, np.inf),
    "lifelines": (peers.from_lifelines, 1e6),
    "scikit-survival": (peers.from_sksurv, 1e5),
}
R = "R survival"


def sizes(settings: Settings) -> Iterator[str]:
    yield header("rows", *CALLS, R)
    curves: dict[str, dict[float, float]] = {name: {} for name in (*CALLS, R)}
    for n in [n for n in (1e3, 1e4, 1e5, 1e6, 1e7) if n <= settings.max_rows]:
        data = standard(n)
        calls = {name: make(data) for name, (make, limit) in CALLS.items() if n <= limit}
        results = dict(zip(calls, race(*calls.values()), strict=True))
        if from_r := peers.from_r(data):
            check(from_r.answer, results["concordant"].answer)
            results[R] = from_r
        cells = dict.fromkeys(CALLS, "skipped: minutes") | {R: "skipped: no Rscript"}
        for name, result in results.items():
            curves[name][n] = result.seconds
            cells[name] = show(result.seconds)
        yield row(size(n), *cells.values())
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


def goals(settings: Settings) -> Iterator[str]:
    yield HEADER
    for n, tied, targets in [
        (1e3, False, (1, None)),
        (1e6, False, (20, 10)),
        (1e6, True, (20, 10)),
        (1e7, False, (20, 10)),
    ]:
        if n > settings.max_rows:
            continue
        data = standard(n).tied() if tied else standard(n)
        plain, full, peer = race(
            peers.ours(data, std_error=False), peers.ours(data), peers.fast(data)
        )
        label = size(n) + " tied" * tied
        yield faster(f"C, {label}", plain, "fast-cindex", peer, targets[0])
        yield faster(f"C with standard error, {label}", full, "fast-cindex", peer, targets[1])

    scores = standard(20_000).risk
    listed = scores.tolist()
    ours, peer = race(
        lambda: cc.cpe(scores).estimate,
        lambda: survival.validation.gonen_heller_concordance(listed).cpe,
    )
    yield faster("CPE, 20,000", ours, "survival (Rust)", peer, 300)
    if settings.max_rows >= 1e7:
        scores = standard(1e7).risk
        ours, sort = race(lambda: cc.cpe(scores), lambda: np.sort(scores), tolerance=None)
        yield at_most("CPE, 1e7", ours, "np.sort", sort, 2)
