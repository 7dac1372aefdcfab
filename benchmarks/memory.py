"""Peak memory, as Linux reports it."""

import multiprocessing
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import concordant as cc

from .data import Data, options_for, real, standard
from .timing import Settings, header, row

STATUS = Path("/proc/self/status")
_ALL_FOUR = {name: name for name in ("weights", "strata", "cluster", "entry")}
CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "`concordance`": ("concordance", {"risk": "risk"}),
    "with weights, strata, clusters and entry": ("concordance", {"risk": "risk"} | _ALL_FOUR),
    "`time_auc`": ("time_auc", {"risk": "risk"}),
    "`brier`": ("brier", {"risk": "new"}),
    "`validate`": ("validate", {"risk": "new"}),
    "`validate`, two models in 200 strata": (
        "validate",
        {"risk": ["old", "new"], "strata": "segment"},
    ),
    "`validate` with entry": ("validate", {"risk": "new", "entry": "entry"}),
}


def status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", STATUS.read_text())[0])


def _measure(folder: Path, function: str, arguments: dict[str, Any]) -> float:
    data = {path.stem: np.load(path) for path in folder.iterdir()}
    before = status_bytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    getattr(cc, function)("time", "event", data=data, **arguments)
    return (status_bytes("VmHWM") - before) / len(data["time"])


def _bytes_per_row(data: Data) -> Iterator[float]:
    """Each call in a fresh process, which has no freed memory to reuse."""
    risk = -np.expm1(-np.exp(data.risk) / 10)
    options = options_for(data)
    columns = data._asdict() | options | {"new": risk, "old": risk ** options["weights"]}
    columns["segment"] = options["cluster"] % 200
    context, at = multiprocessing.get_context("spawn"), np.median(data.time)
    with tempfile.TemporaryDirectory() as folder:
        for name, values in columns.items():
            np.save(Path(folder) / name, values)
        for function, arguments in CALLS.values():
            given = arguments if function == "concordance" else arguments | {"at": at}
            with ProcessPoolExecutor(1, context) as pool:
                yield pool.submit(_measure, Path(folder), function, given).result()


def run(settings: Settings) -> Iterator[str]:
    n = max(settings.rows(5e6), 5000)
    yield header("call", "registry", "continuous times")
    if STATUS.exists():
        used = (_bytes_per_row(data) for data in (real("registry", n), standard(n)))
        for name, *sizes in zip(CALLS, *used, strict=True):
            yield row(name, *(f"{each:.0f}" for each in sizes))
