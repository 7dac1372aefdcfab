"""Rows grouped by their labels: strata, clusters and groups."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .._types import Array, Codes, Floats
from .categories import Coded
from .labels import read_clusters, read_strata
from .rows import Rows


class Groups(NamedTuple):
    labels: Array
    of_row: Codes
    n_dropped: Array | None = None
    """For strata, how many rows each has lost to missing values; None if no row was dropped."""


def groups_of(rows: Rows, names: Collection[str], workers: int | None) -> Groups:
    """Of the rows that agree in all these columns of labels."""
    coded = read_strata(_coded(rows, names), workers)
    if rows.kept is None:
        return Groups(coded.levels, coded.codes)
    sizes = np.ones(len(coded.codes)) if rows.copies is None else rows.copies.copy()
    if coded.missing is not None:
        sizes[coded.missing] = 0
    count = len(coded.levels)
    every, n_dropped = (
        np.bincount(coded.codes, each, count)[:count] for each in (sizes, sizes * ~rows.kept)
    )
    occurs = every > 0
    codes = (np.cumsum(occurs) - 1).astype(np.uint32)[coded.codes[rows.kept]]
    return Groups(coded.levels[occurs], codes, n_dropped[occurs].astype(np.int64))


def _coded(rows: Rows, names: Collection[str]) -> dict[str, Coded]:
    return {name: rows.labels[name] for name in names}


def clusters_of(
    rows: Rows, names: Collection[str], weights: Floats | None, workers: int | None, in_order: bool
) -> Groups:
    coded = read_clusters(_coded(rows, names), workers, in_order)
    of_row = rows.keep(coded.codes)
    weighing = of_row if weights is None or weights.all() else of_row[weights > 0]
    if len(weighing) > 1 and weighing.min() == weighing.max():
        among = "" if len(weighing) == len(coded.codes) else " among the rows that count"
        raise ValueError(
            f"cluster has a single label{among}, and a standard error needs at least two"
        )
    if rows.kept is None:
        return Groups(coded.levels, of_row)
    has_rows = np.bincount(of_row, minlength=len(coded.levels)) > 0
    return Groups(coded.levels[has_rows], (np.cumsum(has_rows) - 1).astype(np.uint32)[of_row])
