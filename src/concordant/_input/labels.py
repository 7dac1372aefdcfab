"""Columns that name groups: strata and clusters."""

import numbers
import re
import unicodedata
from collections.abc import Callable, Mapping, Sized

import numpy as np

from .._types import Array, Column, Columns, Label, Value
from .call import Call
from .categories import Coded, read_coded
from .containers import either
from .events import normalise
from .libraries import library_of
from .matrices import keyed, named_columns
from .tables import column_names, listing, look_up, names_in, no_column_error
from .text import tidy_text

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?")


def label_columns(given: Columns, name: str, call: Call) -> dict[str, Column]:
    """Under the names that errors show."""
    keys = label_keys(given, name, call)
    return {name: given} if keys is None else keyed(keys, name)


def label_keys(given: Columns, name: str, call: Call) -> dict[Label, Column] | None:
    """For labels that are spread over columns: a frame, a list of names in `data`, or tuples."""
    if type(given) is np.ndarray and given.dtype.names is None:
        return None
    if column_names(given) is not None:
        return named_columns(given, name) or {}
    if (levels := library_of(given).levels(given)) is not None:
        return dict(enumerate(levels))
    if isinstance(given, list | tuple) and given:
        if _are_column_names(given, name, call):
            return {each: each for each in given}
        if all(isinstance(each, tuple) and len(each) == len(given[0]) > 1 for each in given):
            return dict(enumerate(zip(*given, strict=True)))
    return None


def _are_column_names(given: list[Value] | tuple[Value, ...], name: str, call: Call) -> bool:
    if call.options["data"] is None or not all(isinstance(each, str | int) for each in given):
        return False
    known = names_in(call.options["data"])
    distinct = dict.fromkeys(given)
    if len(distinct) < len(given):
        return False
    unknown = [each for each in distinct if each not in set(known)][:1]
    time = look_up(call.time, "time", call.options["data"])
    if not isinstance(time, Sized) or len(time) != len(given):
        if unknown and isinstance(unknown[0], str):
            raise no_column_error(name, unknown[0], known)
        return not unknown
    if not unknown:
        raise ValueError(
            f"{name}=[{listing(given)}] could be a label for each row or columns of data: pass "
            "an array of labels, or the columns themselves"
        )
    return False


def read_strata(columns: Mapping[str, Coded], workers: int | None) -> Coded:
    """Unlike identifiers, categories that differ only in spelling are probably typing slips."""
    parts = {name: _tidied(coded, name, _numbers_first) for name, coded in columns.items()}
    for name, coded in parts.items():
        seen: dict[Value, str] = {}
        for label in coded.levels if coded.levels.dtype == object else ():
            if isinstance(label, str) and seen.setdefault(_spelling(label), label) != label:
                raise ValueError(
                    f"{name} holds both {seen[_spelling(label)]!r} and {label!r}: spell them "
                    "alike if they are one category, or use codes if they are two"
                )
    return _crossed(list(parts.values()), workers)


def _numbers_first(label: Value) -> tuple[bool, Value, str]:
    """Numbers sort as numbers, also where a file has left them as text."""
    if isinstance(label, numbers.Real) or (isinstance(label, str) and _NUMBER.fullmatch(label)):
        return False, float(label) if isinstance(label, str) else label, str(label)
    return True, label, ""


def _spelling(label: str) -> str:
    """One form for "a" and "A", and for "1" and the "1.0" that a column of floats leaves."""
    return " ".join(unicodedata.normalize("NFKC", label).split()).casefold().removesuffix(".0")


def read_clusters(columns: Mapping[str, Coded], workers: int | None, in_order: bool) -> Coded:
    """Only seeded draws of clusters need the labels in order, so as not to depend on the rows'."""
    parts = [
        coded if coded.is_tidy and not in_order else _tidied(coded, name)
        for name, coded in columns.items()
    ]
    return _crossed(parts, workers)


def _crossed(parts: list[Coded], workers: int | None) -> Coded:
    crossed, *others = parts
    places = [np.arange(len(crossed.levels))]
    for part in others:
        keys = crossed.codes.astype(np.int64) * len(part.levels) + part.codes
        missing = either(crossed.missing, part.missing)
        present = keys if missing is None else np.ma.array(keys, mask=missing)
        crossed = read_coded(present, "labels", workers)
        earlier, last = np.divmod(crossed.levels, max(len(part.levels), 1))
        places = [*(each[earlier] for each in places), last]
    if not others:
        return crossed
    columns = [python_labels(part.levels[at]) for part, at in zip(parts, places, strict=True)]
    labels = np.fromiter(zip(*columns, strict=True), object, len(crossed.levels))
    return crossed._replace(levels=labels)


def tidy_label(label: Value) -> Value:
    """Also for finding a result by a label that the user types."""
    if isinstance(label, tuple):
        return tuple(map(tidy_label, label))
    return tidy_text(label) if isinstance(label, str) else label


def python_labels(levels: Array) -> list[Value]:
    if levels.dtype.kind in "mM" and np.datetime_data(levels.dtype)[0] == "ns":
        rounded = levels.astype(f"{levels.dtype.kind}8[us]")  # tolist() gives integers for ns.
        return list(rounded.tolist() if np.array_equal(rounded, levels) else levels)
    return list(levels.tolist())


def _tidied(coded: Coded, name: str, order: Callable[[Value], Value] | None = None) -> Coded:
    """Labels come out sorted, text takes one form, and "1" joins 1."""
    if coded.levels.dtype != object:
        return coded
    tidy = coded.levels.tolist() if coded.is_tidy else list(map(tidy_label, coded.levels))
    if others := [level for level in tidy if not isinstance(level, str)]:
        tidy = _with_text_joined(tidy, others, name)
    try:
        labels = sorted(set(tidy), key=order)
    except TypeError:
        labels = sorted(set(tidy), key=repr)
    levels = np.fromiter(labels, object, len(labels))
    if labels == tidy:
        return coded._replace(levels=levels)
    code_of = {label: code for code, label in enumerate(labels)}
    new_codes = np.array([code_of[label] for label in tidy], np.uint32)
    return Coded(levels, new_codes.take(coded.codes), coded.missing)


def _with_text_joined(labels: list[Value], others: list[Value], name: str) -> list[Value]:
    """Spreadsheets and joined files leave one label as a number in some rows, as text in others."""
    spelled = {normalise(str(other)): other for other in others}
    spelled |= {other: other for other in others}
    text_of: dict[Value, str] = {}
    joined = []
    for label in labels:
        if isinstance(label, str) and (kind := normalise(label)) in spelled:
            if text_of.setdefault(kind, label) != label:
                raise ValueError(
                    f"{name} holds {spelled[kind]!r}, {text_of[kind]!r} and {label!r}, and which "
                    "of them are one label is unclear: give the column a single type"
                )
            label = spelled[kind]
        joined.append(label)
    return joined
