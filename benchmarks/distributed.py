"""Harrell's C on Parquet larger than the cluster's memory, losing a worker on the way."""

import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster

import concordant as cc

from .data import Data, standard
from .timing import Settings, header, race, row, show

WORKER_MEMORY = 700e6
PARTITION = 700_000
LARGEST = 2.8e8
# By default the shuffle's buffers alone would fill workers this small.
SETTINGS = {
    "distributed.p2p.comm.buffer": "20 MB",
    "distributed.p2p.storage.buffer": "20 MB",
    "distributed.nanny.pre-spawn-environ.ARROW_DEFAULT_MEMORY_POOL": "system",
}


def _part(index: int) -> Data:
    """Follow-up ends at 0.3, so over half the rows are censored at that one time."""
    time, event, risk = standard(PARTITION, index)
    return Data(np.minimum(time, 0.3), event & (time <= 0.3), risk)


def _write(folder: Path, parts: int) -> Data:
    whole = Data(*(np.empty(parts * PARTITION, each.dtype) for each in _part(0)))
    for index in range(parts):
        part = _part(index)
        for column, values in zip(whole, part, strict=True):
            column[index * PARTITION : (index + 1) * PARTITION] = values
        path = folder / f"{index:04}.parquet"
        pd.DataFrame(part._asdict()).to_parquet(path, compression=None, use_dictionary=False)
    return whole


def _in_memory(data: Data) -> tuple[cc.ConcordanceResult, str]:
    (timed,) = race(lambda: cc.concordance(data.time, data.event, risk=data.risk))
    return timed.answer, show(timed.seconds)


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


def _on_cluster(folder: Path, kill_after: float) -> tuple[cc.ConcordanceResult, float, _Watcher]:
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        dask.config.set(SETTINGS),
        LocalCluster(n_workers=2, memory_limit=WORKER_MEMORY, **options) as cluster,
        Client(cluster),
    ):
        watcher = _Watcher(cluster, kill_after)
        watcher.start()
        start = perf_counter()
        result = cc.distributed.concordance(
            "time", "event", risk="risk", data=dd.read_parquet(folder)
        )
        seconds = perf_counter() - start
        watcher.done.set()
        watcher.join()
    return result, seconds, watcher


def run(settings: Settings) -> Iterator[str]:
    yield header(
        "rows",
        "Parquet",
        "times the workers' limit",
        "worker killed",
        "Dask",
        "workers' peak memory",
        "in memory",
        "same result",
    )
    for n in [n for n in (1.4e7, LARGEST) if n <= settings.max_rows]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            expected, in_memory = _in_memory(_write(folder, int(n // PARTITION)))
            stored = sum(path.stat().st_size for path in folder.iterdir())
            kill_after = np.inf
            for _ in range(2):
                result, seconds, watcher = _on_cluster(folder, kill_after)
                assert result == expected, f"the answers differ:\n{result}\n{expected}"
                killed = f"after {show(kill_after)}" if watcher.killed else "no"
                yield row(
                    f"{n:,.0f}",
                    f"{stored / 1e9:.2f} GB",
                    f"{stored / (2 * WORKER_MEMORY):.1f}",
                    killed,
                    show(seconds),
                    f"{watcher.peak / 1e6:,.0f} MB",
                    in_memory,
                    "yes",
                )
                kill_after = seconds / 2
