"""Columns that name groups: strata and clusters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._types import Array, Column, Positions
from .containers import column_names


class Groups(NamedTuple):
    labels: list[Any]
    of_row: Positions


def label_columns(given: Column, name: str, data: Any) -> dict[str, Column]:
    """Labels may be spread over several columns: a list of names in `data`, or tuples."""
    if given is None:
        return {}
    if isinstance(given, list | tuple) and given:
        known = column_names(data) or ()
        if all(isinstance(each, str) and each in known for each in given):
            return {f"{name}[{each!r}]": each for each in given}
        if all(isinstance(each, tuple) and len(each) == len(given[0]) > 1 for each in given):
            return {f"{name}[{i}]": part for i, part in enumerate(zip(*given, strict=True))}
    return {name: given}


def read_strata(columns: Mapping[str, Array]) -> Groups:
    """Unlike identifiers, categories that differ only in case are probably typing slips."""
    parts = {name: _groups(values, name) for name, values in columns.items()}
    for name, groups in parts.items():
        seen: dict[str, str] = {}
        for label in groups.labels:
            if isinstance(label, str) and seen.setdefault(label.casefold(), label) != label:
                raise ValueError(
                    f"{name} holds both {seen[label.casefold()]!r} and {label!r}: spell them "
                    "alike if they are one stratum, or use codes if they are two"
                )
    return _crossed(list(parts.values()))


def read_clusters(columns: Mapping[str, Array]) -> Groups:
    groups = _crossed([_groups(values, name) for name, values in columns.items()])
    if len(groups.labels) == 1 < len(groups.of_row):
        raise ValueError("cluster has a single label, and a standard error needs at least two")
    return groups


def _crossed(parts: list[Groups]) -> Groups:
    if len(parts) == 1:
        return parts[0]
    of_row = parts[0].of_row.astype(np.int64)
    for part in parts[1:]:
        _, firsts, of_row = np.unique(of_row << 32 | part.of_row, True, True)
    labels = zip(*([p.labels[code] for code in p.of_row[firsts]] for p in parts), strict=True)
    return Groups(list(labels), of_row.astype(np.uint32))


def _groups(values: Array, name: str) -> Groups:
    """Labels come out sorted, and text loses its outer spaces."""
    if values.dtype.kind not in "OU":
        levels, codes = np.unique(values, return_inverse=True)
        if levels.dtype.kind in "mM" and np.datetime_data(levels.dtype)[0] == "ns":
            levels = levels.astype(f"{levels.dtype.kind}8[us]")  # tolist() gives integers for ns.
        return Groups(levels.tolist(), codes.astype(np.uint32))

    items = values.tolist()
    try:
        tidy = {item: item.strip() if isinstance(item, str) else item for item in set(items)}
    except TypeError as error:
        raise TypeError(f"{name} must hold one label for each row: {error}") from None
    try:
        labels = sorted(set(tidy.values()))
    except TypeError:
        labels = sorted(set(tidy.values()), key=repr)
    number = {label: code for code, label in enumerate(labels)}
    code_of = {item: number[label] for item, label in tidy.items()}
    return Groups(labels, np.fromiter(map(code_of.__getitem__, items), np.uint32, len(items)))
