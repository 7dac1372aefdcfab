"""The cells of a life table that all partitions share: by stratum, time and kind of row."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import sortable
from .._sample import Axis
from .._types import Array, Flags, Floats
from ._reader import Partition
from ._survey import Rereader

MOST_CELLS = 500_000  # Of strata by times.


class Cells(NamedTuple):
    """A table of them has four columns: weight, squared weight, rows, and rows with weight."""

    cuts: Array
    """Times, with every event at one of them."""
    stratum_count: int = 1
    has_entry: bool = False
    has_competing: bool = False
    weight_exponent: int | None = None

    @property
    def size(self) -> int:
        has_other_kinds = self.has_entry or self.has_competing
        return _core.count_cells(len(self.cuts), self.stratum_count, has_other_kinds)

    def of_rows(self, partition: Partition, rereader: Rereader) -> dict[str, Array]:
        """Each row's cell, that of its entry if there is one, and its weight."""
        numbers = partition.numbers
        rows = _core.Sample(
            time=sortable(numbers["time"], "time"),
            event=rereader.flags(partition, rereader.events),
            competing=rereader.flags(partition, rereader.competing) if self.has_competing else None,
            entry=sortable(numbers["entry"], "entry") if self.has_entry else None,
            strata=rereader.strata(partition),
            stratum_count=self.stratum_count,
        )
        exits, entries = _core.find_cells(rows, sortable(self.cuts, "time"))
        found = {"exit": exits} if entries is None else {"exit": exits, "entry": entries}
        return found | self.weights(partition)

    def weights(self, partition: Partition) -> dict[str, Array]:
        if self.weight_exponent is None:
            return {}
        return {"weight": np.ldexp(partition.numbers["weights"], -self.weight_exponent)}

    def total(self, rows: Array | dict[str, Array], values: Floats | Flags | None) -> Floats:
        """Of values by row or by group of rows, in each cell. Without values it counts."""
        sums = np.bincount(rows["exit"], values, self.size).astype(float)
        return sums + np.bincount(rows["entry"], values, self.size) if self.has_entry else sums

    def table_of_rows(self, rows: dict[str, Array]) -> Floats:
        counts = self.total(rows, None)
        if (weights := rows.get("weight")) is None:
            return np.column_stack([counts] * 4)
        sums = [self.total(rows, each) for each in (weights, weights**2, weights > 0)]
        return np.column_stack([*sums[:2], counts, sums[2]])

    def table_of_groups(self, groups: Array) -> Floats:
        pooled = groups["rows"]
        return np.column_stack(
            [self.total(groups, pooled[name]) for name in pooled.dtype.names or ()]
        )

    def life_table(self, table: Floats) -> _core.LifeTable:
        _, (cuts,) = Axis.shared_by(self.cuts)
        kinds = self.has_entry, self.has_competing
        return _core.LifeTable(cuts, self.stratum_count, *kinds, self.weight_exponent, table)


def add_tables(tables: list[Floats]) -> Floats:
    return sum(tables[1:], tables[0])
