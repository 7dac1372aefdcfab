"""Parquet on two Dask workers: the time beside a call in memory, and data that outgrow them."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster
from numpy.typing import NDArray

import concordant as cc

from .data import Data, options_for, real, standard
from .timing import Settings, header, race, row, show

ROWS, PARTITION = 4e7, 1_000_000
LARGEST, SMALL_WORKER = 2.7e8, 700e6
# By default the shuffle's buffers alone would fill workers that small.
SMALL_BUFFERS = {
    "distributed.p2p.comm.buffer": "20 MB",
    "distributed.p2p.storage.buffer": "20 MB",
    "distributed.nanny.pre-spawn-environ.ARROW_DEFAULT_MEMORY_POOL": "system",
}
COHORTS: dict[str, Callable[[float, int], Data]] = {
    "registry, in days": partial(real, "registry"),
    "trial, in days": partial(real, "trial"),
    "loans, in months": partial(real, "loans"),
    "continuous": standard,
}
KEEPING_MEMORY = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1_000_000_000,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 33_000_000,
}
COLUMNS = {"time": "time", "event": "event", "risk": "risk"}
WITH_OPTIONS: dict[str, dict[str, Any]] = {
    "with 10 strata and Uno's weights": {"strata": "strata", "weighting": "uno", "tau": 2000},
    "with entry": {"entry": "entry"},
}


def _write(folder: Path, parts: int, make: Callable[[int], dict[str, Any]], **options: Any) -> None:
    for index in range(parts):
        pd.DataFrame(make(index)).to_parquet(folder / f"{index:04}.parquet", **options)


@contextmanager
def _cluster(memory: float) -> Iterator[Any]:
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    # Starting a worker changes this process's environment, which later ones would inherit.
    with (
        patch.dict(os.environ),
        LocalCluster(n_workers=2, memory_limit=memory, **options) as cluster,
        Client(cluster),
    ):
        yield cluster


def _columns(cohort: str, rows: int, index: int) -> dict[str, Any]:
    data = COHORTS[cohort](rows, index)
    options = options_for(data)
    return data._asdict() | {"strata": options["strata"], "entry": options["entry"].astype(int)}


def _best(call: Callable[[], Any]) -> tuple[float, Any]:
    seconds = []
    for _ in range(2):
        start, answer = perf_counter(), call()
        seconds.append(perf_counter() - start)
    return min(seconds), answer


def run(settings: Settings) -> Iterator[str]:
    yield header("cohort", "call", "time", "bare calls", "C less that in memory")
    parts = int(ROWS // PARTITION)
    rows = int(min(ROWS, max(settings.max_rows, 1e4)) // parts)
    data = standard(rows * parts)
    (bare,) = race(partial(cc.concordance, data.time, data.event, risk=data.risk), rounds=2)
    for cohort in COHORTS:
        calls: dict[str, dict[str, Any]] = {"concordance": {}}
        if cohort != "continuous":
            calls["tabulate"] = {}
        is_main = cohort.startswith("registry")
        with tempfile.TemporaryDirectory() as folder:
            _write(Path(folder), parts, partial(_columns, cohort, rows))
            with _cluster(2e9):
                yield from _timed(
                    folder, cohort, calls | (WITH_OPTIONS if is_main else {}), bare.seconds
                )
            if is_main:
                with dask.config.set(KEEPING_MEMORY), _cluster(2e9):
                    yield from _timed(folder, "the same, keeping memory", calls, bare.seconds)


def _timed(
    folder: str, cohort: str, calls: dict[str, dict[str, Any]], bare: float
) -> Iterator[str]:
    frame, loaded = dd.read_parquet(folder), pd.read_parquet(folder)
    for name, options in calls.items():
        function = cc.distributed.tabulate if name == "tabulate" else cc.distributed.concordance
        seconds, found = _best(partial(function, **COLUMNS, data=frame, **options))
        bound = ""
        if name == "tabulate":
            bound = f" (at most {found.max_error:.0e}; {len(found['count']):,} rows)"
            found = cc.concordance(**COLUMNS, counts="count", data=found)
        error = found.estimate - cc.concordance(**COLUMNS, data=loaded, **options).estimate
        times = show(seconds), f"{seconds / bare:.1f}"
        yield row(cohort if name == "concordance" else "", name, *times, f"{error:.1g}{bound}")


class _Watcher(threading.Thread):
    """Samples the workers' resident memory, and kills one of them after `kill_after` seconds."""

    def __init__(self, cluster: Any, kill_after: float) -> None:
        super().__init__(daemon=True)
        self.nannies = list(cluster.workers.values())
        self.kill_at = perf_counter() + kill_after
        self.done = threading.Event()
        self.peak = 0
        self.killed = False

    def run(self) -> None:
        while not self.done.wait(0.05):
            try:
                pids = [nanny.pid for nanny in self.nannies if nanny.pid]
                self.peak = max(self.peak, sum(psutil.Process(p).memory_info().rss for p in pids))
            except psutil.NoSuchProcess:
                continue
            if not self.killed and perf_counter() > self.kill_at:
                os.kill(pids[0], signal.SIGKILL)
                self.killed = True


def _heaped(rows: int, counts: NDArray[np.int64], index: int) -> dict[str, Any]:
    """Follow-up ends on day 1,000, so over half the rows are censored then, and a fifth share the
    lowest score. Scores are hundredths, and the rows are added to `counts` for an exact answer."""
    time, event, risk = standard(rows, index)
    days, event = np.ceil(1000 * np.minimum(time / 0.3, 1)), event & (time <= 0.3)
    score = np.round(100 * np.clip(risk + 0.84, 0, 7))
    cells = np.ravel_multi_index(np.array([days, event, score], int), counts.shape)
    counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
    return Data(days, event, score / 100)._asdict()


def beyond_memory(settings: Settings) -> Iterator[str]:
    yield header(
        "rows",
        "Parquet",
        "times the workers' limit",
        "worker killed",
        "time",
        "workers' peak memory",
    )
    parts = int(LARGEST // PARTITION)
    rows = int(min(LARGEST, max(settings.max_rows, 1e5)) // parts)
    with tempfile.TemporaryDirectory() as name, dask.config.set(SMALL_BUFFERS):
        counts = np.zeros((1001, 2, 701), np.int64)
        _write(
            Path(name),
            parts,
            partial(_heaped, rows, counts),
            compression=None,
            use_dictionary=False,
        )
        stored = sum(path.stat().st_size for path in Path(name).iterdir())
        days, event, score = occupied = counts.nonzero()
        expected, kill_after = (
            cc.concordance(days, event, risk=score, counts=counts[occupied]),
            np.inf,
        )
        for _ in range(2):
            with _cluster(SMALL_WORKER) as cluster:
                watcher, start = _Watcher(cluster, kill_after), perf_counter()
                watcher.start()
                found = cc.distributed.concordance(**COLUMNS, data=dd.read_parquet(name))
                seconds = perf_counter() - start
                watcher.done.set()
                watcher.join()
            pairs = [(each.estimate, each.std_error) for each in (found, expected)]
            assert np.allclose(*pairs, rtol=1e-9, atol=0), f"the answers differ: {pairs}"
            yield row(
                f"{rows * parts:,}",
                f"{stored / 1e9:.2f} GB",
                f"{stored / (2 * SMALL_WORKER):.1f}",
                f"after {show(kill_after)}" if watcher.killed else "no",
                show(seconds),
                f"{watcher.peak / 1e6:,.0f} MB",
            )
            kill_after = seconds / 2
