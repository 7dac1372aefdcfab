"""Threads, memory, awkward shapes and a hundred million rows."""

from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np

from concordant import _core

from . import peers
from .data import REAL, Data, real, size, standard
from .timing import HEADER, Settings, as_long, faster, race, row, show


def _by(key: Callable[[Data], np.ndarray]) -> Callable[[Data], Data]:
    def reorder(data: Data) -> Data:
        order = np.argsort(key(data))
        return Data(*(column[order] for column in data))

    return reorder


def _one_outlier(data: Data) -> Data:
    return Data(
        np.append(data.time[1:], 1e300), np.roll(data.event, -1), np.append(data.risk[1:], -1e300)
    )


SHAPES: dict[str, Callable[[Data], Data]] = {
    "sorted by time": _by(lambda d: d.time),
    "reversed by time": _by(lambda d: -d.time),
    "sorted by score": _by(lambda d: d.risk),
    "both columns sorted": lambda d: Data(np.sort(d.time), d.event, np.sort(d.risk)),
    "float32": lambda d: Data(d.time.astype("f4"), d.event, d.risk.astype("f4")),
    "epoch seconds": lambda d: d._replace(time=1.7e9 + np.round(3e6 * d.time)),
    "probabilities near 1": lambda d: d._replace(risk=1 - np.exp(-20 - 3 * d.risk)),
    "one huge outlier": _one_outlier,
    "93% censored at one time": lambda d: Data(
        np.minimum(d.time, 0.035), d.event & (d.time < 0.035), d.risk
    ),
    "monthly times": lambda d: d._replace(time=np.ceil(12 * d.time)),
    "binary score": lambda d: d._replace(risk=1.0 * (d.risk > 0)),
}


def _shapes(data: Data) -> str:
    seconds, ratios = [], []
    for shaped in (reshape(data) for reshape in SHAPES.values()):
        odd, usual = race(peers.ours(shaped), peers.ours(data), tolerance=None)
        seconds.append(odd.seconds)
        ratios.append(odd.seconds / usual.seconds)
    times = f"{show(min(seconds))} to {show(max(seconds))}"
    spread = f"{min(ratios):.2f} to {max(ratios):.2f} times as long"
    return row(f"{len(SHAPES)} awkward shapes", times, "the usual data", "", spread)


def _serial_share(data: Data) -> float:
    """The time that two threads spend outside their shared loops, over the time of one."""
    (one,) = race(peers.ours(data, workers=1))
    call, outside = peers.ours(data, workers=2), []
    for _ in range(5):
        before = perf_counter() - _core.seconds_in_shared_loops()
        call()
        outside.append(perf_counter() - _core.seconds_in_shared_loops() - before)
    return min(outside) / one.seconds


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    data = standard(n := settings.rows(1e7))
    two, one = race(*(peers.ours(data, workers=workers) for workers in (2, 1)))
    yield faster("two threads", two, "one thread", one)
    for kind in ("continuous", *REAL):
        share = _serial_share(real(kind, n) if kind in REAL else data)
        yield row(f"share that runs on one thread, {kind}", f"{share:.1%}", "", "", "")
    yield _shapes(data)
    tied = data.tied()
    ours, peer = race(peers.ours(tied), peers.fast(tied))
    yield faster("tied times and scores", ours, "fast-cindex", peer)

    large = standard(most := settings.rows(1e8))
    for std_error, label in ((True, ""), (False, ", no standard error")):
        calls = [peers.ours(each, std_error=std_error) for each in (large, data)]
        more, fewer = race(*calls, tolerance=None)
        yield as_long(f"{size(most)} rows{label}", more, f"{size(n)} rows", fewer)
