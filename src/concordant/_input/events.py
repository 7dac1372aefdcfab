"""Reads event codes. Nothing is guessed: any coding but 0/1 has to be spelled out."""

import contextlib
import numbers
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from .._errors import NoComparablePairsError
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
    """Which values mean censored, and which one is the cause of interest if causes compete."""

    def __init__(self, censor_codes: Any, cause: Any = None) -> None:
        self.given = None if censor_codes is None else _as_list(censor_codes)
        self.censored = {0} if self.given is None else {normalise(code) for code in self.given}
        if any(code is None or (code != code) is not False for code in self.censored):
            raise ValueError("censor_codes cannot name a missing value: fill the gaps in event")
        if len(_as_list(cause)) != 1:
            raise TypeError(f"cause must be one value of event; got {cause!r}")
        self.cause = normalise(_as_list(cause)[0])
        if self.cause in self.censored:
            raise ValueError(f"cause={cause!r} means censored: check cause and censor_codes")
        self.blanks = _PLACEHOLDERS - self.censored - {self.cause}

    def read(self, values: Array) -> tuple[Flags, Flags | None]:
        """The events, and with a cause the competing events."""
        if self.given is None and self.cause is None and (flags := _as_flags(values)) is not None:
            return flags, None
        labels = distinct(values)
        self.check(labels)
        return self.flags(values, labels)

    def flags(self, values: Array, labels: list[Any]) -> tuple[Flags, Flags | None]:
        """The same for values that are among `labels`, which have been checked."""
        any_event = ~_matches(values, labels, self.censored)
        if self.cause is None:
            return any_event, None
        event = _matches(values, labels, {self.cause})
        return event, any_event & ~event

    def check(self, labels: list[Any]) -> None:
        """Refuses a coding that does not fit the column's distinct values."""
        kinds = {normalise(label) for label in labels}
        if self.given is None and self.cause is None:
            if not (kinds <= {0, 1} and all(map(_is_number, labels))):
                raise ValueError(
                    f"event must be bool or 0/1, but holds {listing(labels)}: name the values "
                    "that mean censored with censor_codes=[...], and for competing risks the "
                    "event of interest with cause="
                )
        elif self.given is None:
            if not all(map(_is_number, labels)) or (len(kinds) > 1 and min(kinds) != 0):
                raise ValueError(
                    f"event holds {listing(labels)}, so which values mean censored is unclear: "
                    "name them with censor_codes=[...], or pass [] if no one is censored"
                )
        elif self.given and len(kinds) > 1 and not kinds & self.censored:
            raise ValueError(
                f"none of censor_codes ({listing(self.given)}) occurs in event, which holds "
                f"{listing(labels)}: correct them, or pass censor_codes=[] if no one is censored"
            )
        if self.cause is not None and self.cause not in kinds:
            raise NoComparablePairsError(
                f"cause={self.cause!r} does not occur in event, which holds {listing(labels)}"
            )


def _as_list(codes: Any) -> list[Any]:
    many = isinstance(codes, Iterable) and not isinstance(codes, str | bytes)
    return list(codes) if many else [codes]


def _is_number(label: Any) -> bool:
    return isinstance(label, numbers.Real | Decimal | np.bool_)


def distinct(values: Array) -> list[Any]:
    if values.dtype.kind in "biuf":
        return list(np.unique(values).tolist())
    if values.dtype.kind not in "OU":
        raise TypeError(f"event must hold flags, codes or labels; got {values.dtype}")
    return sorted(set(values.tolist()), key=str)


def _as_flags(values: Array) -> Flags | None:
    kind = values.dtype.kind
    if kind == "O" and all(map(_is_number, distinct(values))):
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


def _matches(values: Array, present: list[Any], wanted: set[Any]) -> Flags:
    labels = [label for label in present if normalise(label) in wanted]
    if values.dtype.kind == "O":
        return np.fromiter(map(set(labels).__contains__, values.tolist()), bool, len(values))
    return np.isin(values, np.array(labels, values.dtype))
