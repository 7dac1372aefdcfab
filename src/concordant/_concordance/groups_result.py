"""What `concordance_by_group` returns."""

from dataclasses import dataclass

import numpy as np

from .._input import listing
from .._input.labels import tidy_label
from .._results import (
    Difference,
    Estimate,
    EstimateView,
    Interval,
    Method,
    Numbers,
    RawEstimates,
    SampleInfo,
    Table,
    counted,
)
from .._results.collection import Contrasted, Parts
from .._results.plain import Json
from .._types import Array, Floats, Label

MOST_GROUPS = 100
_MOST_SHOWN = 8


@dataclass(frozen=True, repr=False, eq=False)
class _Matrix(EstimateView[Floats]):
    _labels: tuple[Label, ...]

    def _keys(self) -> dict[str, Array]:
        labels = np.fromiter(self._labels, object, len(self._labels))
        return {"event": labels[:, None], "partner": labels}

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        return super()._columns(confidence_level, method) | {"pairs": self._raw.field("pairs")}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupConcordance(Contrasted):
    """C by the groups of a pair's two rows. Cell (a, b) has the event in a and the partner in b.

    If (a, b) is above (b, a), the score errs mostly by putting a above b. The matrix is there for
    up to 100 groups.

    Attributes:
        labels: The groups, sorted. Arrays are in this order.
        within: The `Estimate` for all pairs within a group.
        between: The `Estimate` for all other pairs.
    """

    labels: tuple[Label, ...]
    within: Estimate
    between: Estimate
    _info: SampleInfo
    _matrix: RawEstimates | None
    _gaps: RawEstimates | None
    """Each cell minus its mirror image."""
    _title: str

    @property
    def estimate(self) -> Floats:
        """The matrix; NaN where a cell has no comparable pair."""
        return self._cells.estimate

    @property
    def std_error(self) -> Floats | None:
        """Of each cell; None if it was not computed."""
        return self._cells.std_error

    @property
    def pairs(self) -> Floats:
        """The comparable ones in each cell. Weighted by these, the cells' mean is the overall C."""
        return self._require(self._matrix).column("pairs")

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Floats]:
        """Of each cell, as for `Estimate`."""
        return self._cells.confidence_interval(confidence_level, method)

    def difference(self, first: Label, second: Label) -> Difference:
        """Cell (first, second) minus cell (second, first), by label, with the test of that."""
        first, second = tidy_label(first), tidy_label(second)
        for label in (first, second):
            if label not in self.labels:
                raise ValueError(f"there is no group {label!r}; they are {listing(self.labels)}")
        index = self.labels.index(first), self.labels.index(second)
        return Difference._of(self._info, self._require(self._gaps).pick(index))

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each cell of the matrix, with its interval if there are standard errors."""
        return self._cells.table(confidence_level, method)

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`, with the columns of `table()` as "cells"."""
        records = None if self._matrix is None else self.table().to_dict()
        return super().to_dict() | {"cells": records}

    @property
    def _cells(self) -> _Matrix:
        return _Matrix(self._info, self._require(self._matrix), self.labels)

    def _parts(self) -> Parts:
        if self._matrix is None:
            return [({"pairs": "within"}, self.within), ({"pairs": "between"}, self.between)]
        return [({}, self._cells)]

    def _differences(self) -> Parts:
        """Each cell minus its mirror image."""
        self._require(self._gaps)
        return (
            ({"event": one, "partner": other}, self.difference(one, other))
            for index, one in enumerate(self.labels)
            for other in self.labels[:index]
        )

    def _require(self, raw: RawEstimates | None) -> RawEstimates:
        if raw is None:
            raise ValueError(
                f"the matrix takes at most {MOST_GROUPS} groups, and there are "
                f"{len(self.labels):,}: use .within and .between, or merge groups"
            )
        return raw

    def __repr__(self) -> str:
        size = self._info.describe(counted(len(self.labels), "group"))
        lines = [f"{self._title} by group; {size}"]
        lines += [f"within   {self.within}", f"between  {self.between}"]
        if len(self.labels) <= _MOST_SHOWN:
            lines.append(self.table().to_text())
        return "\n".join(lines)
