"""A progress bar on stderr that stays away from short runs."""

import sys
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

_Item = TypeVar("_Item")

QUIET_SECONDS = 2.0
_WIDTH = 25


def tracked(items: Sequence[_Item], label: str, enabled: bool) -> Iterator[_Item]:
    start, drawn = monotonic(), -1
    try:
        for done, item in enumerate(items, 1):
            yield item
            filled = _WIDTH * done // len(items)
            if enabled and filled > drawn and monotonic() - start >= QUIET_SECONDS:
                drawn = filled
                bar = f"[{'#' * filled:.<{_WIDTH}}] {done / len(items):4.0%}"
                print(f"\r{label} {bar}", end="", file=sys.stderr, flush=True)
    finally:
        if drawn >= 0:
            print(file=sys.stderr)
