"""Peak memory, as Linux reports it."""

import multiprocessing
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import concordant as cc

STATUS = Path("/proc/self/status")


def status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", STATUS.read_text())[0])


def _measure(folder: Path, std_error: bool) -> float:
    columns = {path.stem: np.load(path) for path in folder.iterdir()}
    before = status_bytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    cc.concordance(**columns, std_error=std_error)
    return (status_bytes("VmHWM") - before) / len(columns["time"])


def bytes_per_row(columns: dict[str, Any], std_error: bool) -> float:
    """In a fresh process, which has no freed memory to reuse."""
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as pool:
        for name, values in columns.items():
            np.save(Path(folder) / name, values)
        return pool.submit(_measure, Path(folder), std_error).result()
