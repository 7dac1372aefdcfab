"""Rows match by position. Where pandas objects carry labels, those must not say otherwise."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from .._types import Value


def check_row_labels(indexes: Mapping[str, Value]) -> None:
    if len(set(map(id, indexes.values()))) < 2:
        return
    distinct: dict[str, Value] = {}
    for name, index in indexes.items():
        if not any(index is known or index.equals(known) for known in distinct.values()):
            distinct[name] = index
    for (name, index), (other_name, other) in combinations(distinct.items(), 2):
        if len(index) == len(other) and (fault := _disagreement(index, other)):
            raise ValueError(
                f"{name} and {other_name} have {fault}, so matching by label and by position "
                "would differ: align them by their index, or pass .to_numpy() to match by position"
            )


def _disagreement(index: Value, other: Value) -> str | None:
    if index.nlevels != other.nlevels:
        # groupby().apply() puts the groups' keys in front of the rows' own labels.
        index, longer = sorted((index, other), key=lambda each: each.nlevels)
        if any(index.equals(longer.get_level_values(i)) for i in range(longer.nlevels)):
            return None
        other = longer.droplevel(list(range(longer.nlevels - index.nlevels)))
    if index.equals(other):
        return None
    shared = index.isin(other)
    if shared.all() and other.isin(index).all():
        return "the same index labels in different orders"
    if is_fresh(index) or is_fresh(other):
        return None
    if not shared.any() and index.inferred_type != other.inferred_type:
        return None  # Identifiers beside row numbers say nothing about each other.
    at = int(np.argmax(index.to_numpy() != other.to_numpy()))
    first, second = (each[at : at + 1].tolist()[0] for each in (index, other))
    return f"different index labels ({first!r} and {second!r} at position {at})"


def is_fresh(index: Value) -> bool:
    """Whether it is the 0, 1, 2, ... that pandas gives to rows that came without labels."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
