"""Reads event codes. Nothing is guessed: any coding but 0/1 has to be spelled out."""

import contextlib
import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from .._errors import NoComparablePairsError
from .._types import Array, Column, Flags, Value
from .call import Call
from .containers import decoded, is_missing, unwrap
from .libraries import library_of
from .tables import listing
from .text import tidy_text

# What exports and astype(str) leave in place of a missing status. Read as labels, these would
# count as events.
_PLACEHOLDERS = frozenset(["", ".", "?", "<na>", "#n/a", "n/a", "na", "nan", "none", "null"])
_TRUTH_VALUES = {"false": 0, "true": 1}


def normalise(label: Value) -> Value:
    """One form for 1, 1.0, True and " 1", and another for "Dead" and "dead "."""
    label = decoded(label)
    if not isinstance(label, str):
        return label.item() if isinstance(label, np.generic) else label
    text = tidy_text(label).casefold()
    with contextlib.suppress(ValueError):
        return int(text)
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return _TRUTH_VALUES.get(text, text)


class Meanings(NamedTuple):
    """What each of a column's distinct values stands for."""

    is_event: Flags
    """With a cause, an event of that cause."""
    is_competing: Flags
    notes: tuple[str, ...]
    """For the printed result, wherever values that the caller did not name were lumped together."""


class EventCoding:
    """Which values mean censored, and which one is the cause of interest if causes compete."""

    def __init__(self, call: Call) -> None:
        self._name = call.names["event"]
        self._keywords = set(filter(call.takes, ("censor_codes", "cause")))
        self._censor_codes = _codes(call.options["censor_codes"], "censor_codes", call)
        self._event_codes = _codes(call.options["event_codes"], "event_codes", call)
        causes = _codes(call.options["cause"], "cause", call)
        if causes is not None and len(causes) != 1:
            raise TypeError(f"cause must be one value of event; got {call.options['cause']!r}")
        self.cause = None if causes is None else next(iter(causes.values()))
        self._cause = set(causes or ())

        is_default = self._censor_codes is None and self._event_codes is None
        censored = {0} if is_default else set(self._censor_codes or ())
        if self._cause & censored:
            raise ValueError(f"cause={self.cause!r} means censored: check cause and censor_codes")
        if both := censored & set(self._event_codes or ()):
            raise ValueError(f"{listing(both)} is in both censor_codes and event_codes")
        self.wants_flags = is_default and causes is None
        self.blanks = _PLACEHOLDERS - censored - self._cause - set(self._event_codes or ())

    def meanings(self, labels: list[Value]) -> Meanings:
        """Refuses a coding that does not fit these distinct values."""
        kinds = [normalise(label) for label in labels]
        present = dict(sorted(zip(kinds, labels, strict=True), key=_display_order))
        notes: list[str] = []
        if self._event_codes is not None:
            events = self._named_events(present, notes)
        elif self._censor_codes is not None:
            events = self._uncensored(present, notes)
        else:
            events = self._nonzero(present)
        if self._cause and not self._cause & set(present):
            raise NoComparablePairsError(
                f"cause={self.cause!r} does not occur in event, which holds {_shown(present)}"
            )
        wanted = self._cause or events
        competing = events - wanted
        if competing:
            notes.append(f"competing events: {_shown(present, competing)}")
        return Meanings(
            np.array([kind in wanted for kind in kinds], bool),
            np.array([kind in competing for kind in kinds], bool),
            tuple(notes),
        )

    def _nonzero(self, present: dict[Value, Value]) -> set[Value]:
        if not self._cause and not set(present) <= {0, 1}:
            advice = "convert it to bool, True for an event"
            if "censor_codes" in self._keywords:
                advice = "name the values that mean censored with censor_codes=[...]"
            if "cause" in self._keywords:
                advice += ", and for competing risks the event of interest with cause="
            raise ValueError(
                f"{self._name} must be bool or 0/1, but holds {_shown(present)}: {advice}"
            )
        if not all(map(_is_number, present)) or (len(present) > 1 and min(present) != 0):
            raise ValueError(
                f"event holds {_shown(present)}, so which values mean censored is unclear: "
                "name them with censor_codes=[...], or pass [] if no one is censored"
            )
        return set(present) - {0}

    def _uncensored(self, present: dict[Value, Value], notes: list[str]) -> set[Value]:
        codes = self._censor_codes or {}
        events = set(present) - set(codes)
        if codes and len(present) > 1 and len(events) == len(present):
            raise ValueError(
                f"none of censor_codes ({_shown(codes)}) occurs in event, which holds "
                f"{_shown(present)}: correct them, or pass censor_codes=[] if no one is censored"
            )
        unnamed = events - self._cause
        if len(unnamed) > 1 and not all(map(_is_number, unnamed)):
            raise ValueError(
                f"event holds {_shown(present, unnamed)}, which would all count as "
                f"{'competing events' if self._cause else 'events'}: name those that are with "
                "event_codes=[...], and correct the others or add them to censor_codes"
            )
        if len(unnamed) > 1 and not self._cause:
            notes.append(f"event codes: {_shown(present, events)}")
        return events

    def _named_events(self, present: dict[Value, Value], notes: list[str]) -> set[Value]:
        codes = self._event_codes or {}
        events = (set(codes) | self._cause) & set(present)
        unnamed = set(present) - events - set(self._censor_codes or ())
        if unnamed and self._censor_codes is not None:
            raise ValueError(
                f"event holds {_shown(present, unnamed)}, which neither event_codes nor "
                "censor_codes names: add it to one of them, or correct those rows"
            )
        if codes and len(present) > 1 and not events:
            raise ValueError(
                f"event_codes names {_shown(codes)}, but event holds {_shown(present)}: correct "
                "it, or name the values that mean censored with censor_codes=[...]"
            )
        if len(unnamed) > 1 and not all(map(_is_number, unnamed)):
            raise ValueError(
                f"event holds {_shown(present, unnamed)}, which would all count as censored: name "
                "those that are with censor_codes=[...], and correct the others or add them to "
                "event_codes"
            )
        if len(unnamed) > 1:
            notes.append(f"censored: {_shown(present, unnamed)}")
        return events


def plain_flags(column: Column, name: str) -> Flags | None:
    """The column as bool if it holds numbers that are all 0 or 1, which needs no search."""
    if not (isinstance(column, np.ndarray) and column.dtype.kind in "biuf"):
        return None
    if type(column) is np.ndarray and column.dtype.kind == "b" and column.ndim == 1:
        return np.ascontiguousarray(column)
    values, nulls = unwrap(column, name)
    if nulls is not None:
        return None
    flags: Flags = values == 1
    zeros = np.count_nonzero(values == 0)
    return flags if zeros + np.count_nonzero(flags) == len(flags) else None


def status_labels(levels: Array, name: str) -> list[Value]:
    if levels.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold flags, codes or labels; got {levels.dtype}")
    return list(levels.tolist())


def _codes(given: Value, keyword: str, call: Call) -> dict[Value, Value] | None:
    """The codes as given, by their normal form."""
    if given is None:
        return None
    if call.event is None:
        raise TypeError(f"{keyword} needs event; without event, every row has the one event")
    codes = _as_list(given)
    if any(is_missing(code, ()) for code in codes):
        raise ValueError(f"{keyword} cannot name a missing value: fill the gaps in event")
    return {normalise(code): code for code in codes}


def _as_list(codes: Value) -> list[Value]:
    codes = library_of(codes).plain(codes, "a code")
    if isinstance(codes, np.ndarray | np.generic):
        return list(np.ravel(codes).tolist())
    if isinstance(codes, Iterable) and not isinstance(codes, str | bytes):
        return [code for each in codes for code in _as_list(each)]
    return [codes]


def _is_number(label: Value) -> bool:
    return isinstance(label, numbers.Real | Decimal)


def _display_order(item: tuple[Value, Value]) -> tuple[bool, Value]:
    kind = item[0]
    return (False, kind) if _is_number(kind) else (True, str(kind))


def _shown(labels: dict[Value, Value], only: set[Value] | None = None) -> str:
    return listing([label for kind, label in labels.items() if only is None or kind in only])
