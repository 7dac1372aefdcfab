"""Threads, memory, awkward shapes and a hundred million rows."""

from collections.abc import Callable, Iterator

import numpy as np

from . import memory, peers
from .data import Data, standard
from .timing import HEADER, Settings, at_most, faster, race, row, verdict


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


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    if settings.max_rows < 1e7:
        return
    data = standard(1e7)
    for std_error, label, limit in ((False, "C", 28), (True, "C with standard error", 40)):
        two, one = race(*(peers.ours(data, std_error=std_error, workers=w) for w in (2, 1)))
        yield faster(f"{label}, 1e7, two threads", two, "one thread", one, 1.6)
        if memory.STATUS.exists():
            used = memory.bytes_per_row(data, std_error)
            yield row(
                f"{label}, 1e7, peak memory",
                f"{used:.1f} bytes a row",
                "",
                "",
                "",
                verdict(f"at most {limit}", used <= limit),
            )

    for name, reshape in SHAPES.items():
        shaped = reshape(data)
        for std_error in (False, True):
            odd, usual = race(
                *(peers.ours(d, std_error=std_error) for d in (shaped, data)), tolerance=None
            )
            yield at_most(
                f"{name}{', with standard error' * std_error}", odd, "usual data", usual, 2
            )

    if settings.max_rows >= 1e8:
        large = standard(1e8)
        for std_error, label in ((False, "C"), (True, "C with standard error")):
            more, fewer = race(
                *(peers.ours(d, std_error=std_error) for d in (large, data)), tolerance=None
            )
            yield at_most(f"{label}, 1e8", more, "1e7", fewer, 13)
