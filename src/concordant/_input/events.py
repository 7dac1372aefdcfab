"""Reads event codes. Nothing is guessed: any coding but 0/1 has to be spelled out."""

import contextlib
import numbers
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from .._types import Array, Flags
from .containers import listing

# What exports and astype(str) leave in place of a missing status. Read as labels, these would
# all count as events.
_PLACEHOLDERS = frozenset(["", ".", "?", "<na>", "#n/a", "n/a", "na", "nan", "none", "null"])
_TRUTH_VALUES = {"false": 0, "true": 1}


def normalise(label: Any) -> Any:
    """One form for 1, 1.0, True and " 1", and another for "Dead" and "dead "."""
    if isinstance(label, bytes):
        label = label.decode()
    if not isinstance(label, str):
        return label.item() if isinstance(label, np.generic) else label
    text = label.strip().casefold()
    with contextlib.suppress(ValueError):
        if np.isfinite(number := float(text)):
            return number
    return _TRUTH_VALUES.get(text, text)


class EventCoding:
    def __init__(self, censor_codes: Any) -> None:
        self.given: list[Any] | None = None
        if censor_codes is not None:
            many = isinstance(censor_codes, Iterable) and not isinstance(censor_codes, str | bytes)
            self.given = list(censor_codes) if many else [censor_codes]
        self.censored = {normalise(code) for code in self.given or []}
        if any(code is None or (code != code) is not False for code in self.censored):
            raise ValueError("censor_codes cannot name a missing value: fill the gaps in event")
        self.blanks = _PLACEHOLDERS - self.censored

    def read(self, values: Array) -> Flags:
        if self.given is None and (flags := _as_flags(values)) is not None:
            return flags
        labels = distinct(values)
        self.check(labels)
        return ~_matches(values, [label for label in labels if normalise(label) in self.censored])

    def check(self, labels: list[Any]) -> None:
        """Refuses a coding that does not fit the column's distinct values."""
        if self.given is None:
            raise ValueError(
                f"event must be bool or 0/1, but holds {listing(labels)}: name the values that "
                "mean censored with censor_codes=[...]"
            )
        kinds = {normalise(label) for label in labels}
        if self.given and len(kinds) > 1 and not kinds & self.censored:
            raise ValueError(
                f"none of censor_codes ({listing(self.given)}) occurs in event, which holds "
                f"{listing(labels)}: correct them, or pass censor_codes=[] if no one is censored"
            )


def distinct(values: Array) -> list[Any]:
    if values.dtype.kind in "biuf":
        return list(np.unique(values).tolist())
    if values.dtype.kind not in "OU":
        raise TypeError(f"event must hold flags, codes or labels; got {values.dtype}")
    return sorted(set(values.tolist()), key=str)


def _as_flags(values: Array) -> Flags | None:
    kind = values.dtype.kind
    if kind == "O" and all(
        isinstance(label, numbers.Real | Decimal | np.bool_) for label in distinct(values)
    ):
        values, kind = values.astype(float), "f"
    if kind == "b":
        # A bool array viewed from bytes can hold values above 1, which the core may not read.
        raw = values.view(np.uint8)
        return values if values.flags.c_contiguous and raw.max(initial=0) <= 1 else raw != 0
    if kind in "iuf":
        zeros = np.count_nonzero(values == 0)
        flags: Flags = values == 1
        if zeros + np.count_nonzero(flags) == len(flags):
            return flags
    return None if values.size else np.empty(0, bool)


def _matches(values: Array, labels: list[Any]) -> Flags:
    if values.dtype.kind == "O":
        return np.fromiter(map(set(labels).__contains__, values.tolist()), bool, len(values))
    return np.isin(values, np.array(labels, values.dtype))
