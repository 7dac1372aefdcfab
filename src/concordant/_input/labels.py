"""Columns that name groups: strata and clusters."""

from typing import Any, NamedTuple

import numpy as np

from .._types import Array, Positions


class Groups(NamedTuple):
    labels: list[Any]
    of_row: Positions


def read_groups(values: Array, name: str) -> Groups:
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


def read_strata(values: Array) -> Groups:
    """Unlike identifiers, categories that differ only in case are probably typing slips."""
    groups = read_groups(values, "strata")
    seen: dict[str, str] = {}
    for label in groups.labels:
        if isinstance(label, str) and seen.setdefault(label.casefold(), label) != label:
            raise ValueError(
                f"strata holds both {seen[label.casefold()]!r} and {label!r}: spell them alike "
                "if they are one stratum, or use codes if they are two"
            )
    return groups
