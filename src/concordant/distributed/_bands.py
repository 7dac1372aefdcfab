"""Sums over all pairs, from rows that have been sent to bands of scores.

cpp/distributed/bands.hpp counts the pairs within a band, and then those across bands.
"""

from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from .. import _core
from .._concordance.pairs import CorePairs
from .._types import Array, Flags, Floats, Frame
from ._cells import Cells, add_tables
from ._ranges import Ranges
from ._tasks import compute, partitions_of, shared, summed, task, unpack

TIES_IN_TIME = slice(3, 5)  # Among a stratum's sums.


class Bands(NamedTuple):
    scores: Ranges
    cells: Cells
    pairs: CorePairs
    table: Floats | None = None
    """Of all rows, if the weights of pairs depend on it."""
    has_one_time: Flags | None = None
    """By cell, where some hold events of several times. Their rows' pairs with each other must
    then have been counted: those sums come with the rows, and their totals as notes."""

    def sum_over_pairs(self, bands: Frame) -> tuple[Floats, Floats]:
        """The sums by stratum, and the table of all rows."""
        plan = shared(self)
        counted = [task(Bands._within, plan, each) for each in partitions_of(bands)]
        table = summed([task(Bands._table, plan, each) for each in counted], add_tables)
        # To start from the table keeps these running sums from piling up before they are needed.
        sums, below = [], task(np.zeros_like, task(itemgetter((..., 0)), table))
        for run in self.scores.runs():
            weights = summed([task(Bands._weights, plan, counted[at]) for at in run], add_tables)
            sums += [task(Bands._across, plan, counted[at], table, below, weights) for at in run]
            below = task(np.add, below, weights)
        found, table = compute(summed(sums, _core.add_sums), table)
        return found, table

    @property
    def types(self) -> "dict[str, np.dtype[np.generic]]":
        """Of the columns that travel, in their order."""
        cell, real = np.dtype(np.uint32), np.dtype(float)
        is_weighted = self.cells.weight_exponent is not None
        types = {"score": self.scores.cuts.dtype, "exit": cell}
        types |= {"entry": cell} if self.cells.has_entry else {}
        types |= {"weight": real} if is_weighted else {}
        if self.has_one_time is not None:
            types |= dict.fromkeys(
                ("comparable", "net"), real if is_weighted else np.dtype(np.int32)
            )
        return types

    def _within(self, blocks: Frame) -> tuple[Floats, Array]:
        rows = unpack(blocks, self.types)
        sums, groups = self._count(rows)
        if self.has_one_time is None:
            return sums, groups
        may_tie = np.flatnonzero(self.has_one_time.take(rows["exit"]))
        among_those, _ = self._count({name: each[may_tie] for name, each in rows.items()})
        sums[:, TIES_IN_TIME] = among_those[:, TIES_IN_TIME]
        notes = [np.frombuffer(each) for each in blocks["note"] if each]
        return _core.add_sums([sums, *notes]), groups

    def _count(self, rows: Mapping[str, Array]) -> tuple[Floats, Array]:
        table = np.ones((self.cells.size, 4)) if self.table is None else self.table
        return _core.count_within_band(
            self.cells.life_table(table),
            self.pairs,
            rows["exit"],
            rows.get("entry"),
            rows["score"],
            rows.get("weight"),
            rows.get("comparable"),
            rows.get("net"),
        )

    def _table(self, counted: tuple[Floats, Array]) -> Floats:
        return self.cells.table_of_groups(counted[1])

    def _weights(self, counted: tuple[Floats, Array]) -> Floats:
        return self.cells.total(counted[1], counted[1]["rows"]["weight"])

    def _across(
        self, counted: tuple[Floats, Array], table: Floats, below: Floats, of_run: Floats
    ) -> Floats:
        (sums, groups), in_band = counted, self._weights(counted)
        may_tie = np.ones(len(in_band), bool) if self.has_one_time is None else self.has_one_time
        across = _core.count_across_bands(
            self.cells.life_table(table),
            self.pairs,
            groups,
            in_band,
            below,
            of_run - in_band,
            may_tie,
        )
        return _core.add_sums([sums, across])
