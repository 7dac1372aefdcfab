"""Folds that are balanced on cases and keep each cluster's rows together."""

from typing import NamedTuple

import numpy as np

from .._input import Rows, on_one_axis
from .._input.categories import read_coded
from .._input.numbers import ordered
from .._results import counted
from .._types import Array, Flags


class Units(NamedTuple):
    """What is dealt to the folds: clusters, or else rows."""

    rows: Rows
    of_row: Array
    stratum_of_row: Array
    kinds: Array
    """By unit. Those of one kind agree in their cases, their rows that are followed to the horizon,
    and their size. Kinds are numbered in that order. Strata play no part: with a stratum's few
    cases spread evenly, no two of them would meet in a fold, and C would be too high."""
    n_followed: int
    noun: str

    @classmethod
    def of(
        cls, rows: Rows, is_event: Flags, strata: Array | None, clusters: Array | None, at: Array
    ) -> "Units":
        time, horizon = on_one_axis(ordered(rows.columns["time"], "time"), at, "at")
        is_case = is_event & (time <= horizon)
        is_followed = ~is_case & (time >= horizon)
        strata = np.zeros(rows.n, np.int64) if strata is None else strata.astype(np.int64)
        followed = int(is_followed.sum())
        if clusters is None:
            kinds = _kinds(is_case, is_followed)
            return cls(rows, np.arange(rows.n), strata, kinds, followed, "row")
        kinds = _kinds(*(np.bincount(clusters, each) for each in (is_case, is_followed, None)))
        return cls(rows, clusters, strata, kinds, followed, "cluster")

    @property
    def size(self) -> int:
        return len(self.kinds)

    def refuse_too_many(self, folds: int) -> None:
        if folds > self.size:
            raise ValueError(
                f"folds={folds:,} is more than the {counted(self.size, self.noun)}: use fewer"
            )
        if 0 < self.n_followed < folds:
            raise ValueError(
                f"each of the {folds:,} folds needs a row that is followed to the horizon, but the "
                f"data have only {self.n_followed:,}: use fewer folds, or an earlier horizon"
            )

    def deal(self, folds: int, generator: np.random.Generator) -> Array:
        """Each row's fold. Like units stand side by side, and each run of as many as there are
        folds goes to all the folds in a random order."""
        shuffled = generator.permutation(self.size)
        order = shuffled[np.argsort(self.kinds[shuffled], kind="stable")][::-1]
        runs = generator.permuted(np.tile(np.arange(folds), (-(-self.size // folds), 1)), axis=1)
        fold_of_unit = np.empty(self.size, np.min_scalar_type(folds))
        fold_of_unit[order] = runs.ravel()[: self.size]
        return np.asarray(fold_of_unit[self.of_row])


def _kinds(*traits: Array) -> Array:
    """In the smallest type, which sorts quickest."""
    kinds = np.zeros(len(traits[0]), np.int64)
    for trait in traits:
        keys = kinds * (int(trait.max()) + 1) + trait.astype(np.int64)
        kinds = read_coded(keys, "folds", None).codes.astype(np.int64)
    return kinds.astype(np.min_scalar_type(kinds.max()))
