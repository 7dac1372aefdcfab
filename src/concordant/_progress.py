"""A progress bar on stderr that stays away from short runs."""

import sys
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

_Item = TypeVar("_Item")

QUIET_SECONDS = 2.0
_WIDTH = 25
_LINES_IN_A_LOG = 4


def tracked(items: Sequence[_Item], label: str, enabled: bool) -> Iterator[_Item]:
    """A terminal or notebook redraws one line. A log would keep each drawing, so it gets a few."""
    redraws = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    steps = _WIDTH if redraws else _LINES_IN_A_LOG
    start, drawn = monotonic(), -1
    try:
        for done, item in enumerate(items, 1):
            yield item
            step = steps * done // len(items)
            if enabled and step > drawn and monotonic() - start >= QUIET_SECONDS:
                drawn, filled = step, _WIDTH * done // len(items)
                line = f"{label} [{'#' * filled:.<{_WIDTH}}] {done / len(items):4.0%}"
                print(f"\r{line}" if redraws else f"{line}\n", end="", file=sys.stderr, flush=True)
    finally:
        if redraws and drawn >= 0:
            print(file=sys.stderr)
