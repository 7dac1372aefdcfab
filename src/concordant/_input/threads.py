"""How many threads a call uses."""

import functools
import math
import os
from pathlib import Path

from .values import whole_number

# Starting a thread costs about as much as handling this many rows.
_ROWS_PER_THREAD = 12_000
_MAX_THREADS = 256


def thread_count(workers: int | None, work: int) -> int:
    """Threads for a job as costly as sorting `work` rows."""
    if workers is None and work < 2 * _ROWS_PER_THREAD:
        return 1
    worthwhile = min(max(1, work // _ROWS_PER_THREAD), _MAX_THREADS)
    return min(
        _default_threads() if workers is None else whole_number(workers, "workers"), worthwhile
    )


def _default_threads() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    cpus = min(cpus, cpu_quota() or cpus)
    # joblib sets this for its worker processes. OpenMP allows a list, outermost level first.
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cpus, int(limit) or cpus) if limit.isdecimal() else cpus


@functools.cache
def cpu_quota(root: Path = Path("/")) -> int | None:
    """The CPUs that Linux lets this process keep busy. A container still sees all the host's."""
    quotas = []
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # Version 1 has a mount for each set of controllers, under a name that need not list them.
        mounts = (root / "sys/fs/cgroup").glob("*") if controllers else [root / "sys/fs/cgroup"]
        # A limit on any group above counts too, and a container may see only the top one.
        group = Path(path.lstrip("/"))
        for folder in (mount / each for mount in mounts for each in (group, *group.parents)):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            numbers = [word for name in files for word in _read(folder / name).split()]
            if len(numbers) == 2 and numbers[0].isdecimal():
                quotas.append(math.ceil(int(numbers[0]) / int(numbers[1])))
    return min(quotas, default=None)


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8")
    except (OSError, UnicodeDecodeError):
        return ""
