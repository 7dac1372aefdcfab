"""How many threads a call uses."""

import os

from .options import whole_number

# Starting a thread costs about as much as handling this many rows.
_ROWS_PER_THREAD = 32_768
_MAX_THREADS = 256


def thread_count(workers: int | None, work: int) -> int:
    """Threads for a job as costly as sorting `work` rows."""
    worthwhile = min(max(1, work // _ROWS_PER_THREAD), _MAX_THREADS)
    if workers is not None:
        return min(whole_number(workers, "workers"), worthwhile)
    return 1 if worthwhile == 1 else min(_default_threads(), worthwhile)


def _default_threads() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    # OpenMP allows a list, with the outermost level first.
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cpus, int(limit) or cpus) if limit.isdecimal() else cpus
