"""Times calls side by side, once their answers agree, and lays the results out."""

import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

Call = Callable[[], Any]

_SECONDS_PER_TURN = 0.25
_CALLS_PER_TURN = 20
_SECONDS_PER_CALL = 5  # A slow call gets fewer rounds.


class Settings(NamedTuple):
    max_rows: float
    pictures: Path

    def scaled(self, count: int) -> int:
        """A quick look also takes fewer simulated studies."""
        return count if self.max_rows >= 1e5 else 10

    def rows(self, n: float) -> int:
        return int(min(n, self.max_rows))


class Timed(NamedTuple):
    seconds: float
    answer: Any


def _timed(call: Call) -> Timed:
    start = perf_counter()
    answer = call()
    return Timed(perf_counter() - start, answer)


def check(answer: Any, expected: Any, tolerance: float = 1e-9) -> None:
    np.testing.assert_allclose(answer, expected, rtol=tolerance, err_msg="the answers differ")


def on_each(make: Callable[[Any], Call], cohorts: list[Any]) -> Call:
    calls = [make(data) for data in cohorts]
    return lambda: [call() for call in calls]


def race(*calls: Call, tolerance: float | None = 1e-9, rounds: int = 5) -> list[Timed]:
    """Each call's best time. They take turns, so that a noisy spell falls on all of them.

    A first call of each warms it up and gives the answers, which must agree unless `tolerance`
    is None.
    """
    first = [_timed(call) for call in calls]
    for each in first[1:] if tolerance is not None else ():
        check(each.answer, first[0].answer, tolerance)
    best, spent = [math.inf] * len(calls), [0.0] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            turn_ends = min(spent[index] + _SECONDS_PER_TURN, _SECONDS_PER_CALL)
            for _ in range(_CALLS_PER_TURN):
                if spent[index] >= turn_ends:
                    break
                seconds = _timed(call).seconds
                best[index] = min(best[index], seconds)
                spent[index] += seconds
    return [Timed(min(s, each.seconds), each.answer) for s, each in zip(best, first, strict=True)]


def in_r(package: str, setup: str, call: str, **columns: Any) -> Timed | None:
    """The best time of an R expression that gives one number; None without R or the package."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"if (!suppressMessages(require({package}))) quit(status = 0)"]
        for name, values in columns.items():
            np.asarray(values, float).tofile(Path(folder) / name)
            lines.append(f'{name} <- readBin("{name}", "double", {len(values)})')
        lines += [
            setup,
            "times <- c()",
            f"while (length(times) < 20 && sum(times) < {_SECONDS_PER_CALL}) {{",
            f"  start <- Sys.time(); answer <- {call}",
            '  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))',
            "}",
            'cat(sprintf("%.17g", c(min(times), answer)))',
        ]
        (Path(folder) / "run.R").write_text("\n".join(lines))
        done = subprocess.run(
            ["Rscript", "run.R"], cwd=folder, capture_output=True, text=True, check=True
        )
    return Timed(*map(float, done.stdout.split())) if done.stdout else None


def show(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*cells: str) -> str:
    return row(*cells) + "\n" + row(*["---"] * len(cells))


HEADER = header("work", "concordant", "beside", "its time", "ratio")


def lead(ours: Timed, theirs: Timed) -> str:
    ratio = theirs.seconds / ours.seconds
    return f"{ratio:.1f}x" if ratio < 100 else f"{ratio:,.0f}x"


def faster(work: str, ours: Timed, name: str, theirs: Timed | None) -> str:
    if theirs is None:
        return row(work, show(ours.seconds), name, "not installed", "")
    return row(work, show(ours.seconds), name, show(theirs.seconds), f"{lead(ours, theirs)} faster")


def as_long(work: str, ours: Timed, name: str, unit: Timed) -> str:
    ratio = f"{ours.seconds / unit.seconds:.2f} times as long"
    return row(work, show(ours.seconds), name, show(unit.seconds), ratio)


def alone(work: str, call: Call) -> str:
    return row(work, show(race(call)[0].seconds), "", "", "")
