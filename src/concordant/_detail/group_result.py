"""What `concordance_by_group` returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._inference import Difference, Estimate, Interval, Method, Support
from .._inference.comparison import rows_of
from .._inference.estimate import Uncertain
from .._input import listing
from .._input.labels import tidy_label
from .._results import Result
from .._table import Table, stacked
from .._types import Floats

MOST_GROUPS = 100
_MOST_SHOWN = 8


class Matrix(NamedTuple):
    cells: Uncertain
    pairs: Floats
    of_difference: Floats | None
    """The standard error of each cell minus its mirror image."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupConcordance(Result):
    """C by the groups of a pair's two rows. Cell (a, b) has the event in a and the partner in b.

    If (a, b) is above (b, a), the score errs mostly by putting a above b. The matrix is there for
    up to 100 groups.

    Attributes:
        labels: The groups, sorted. Arrays are in this order.
        within: The `Estimate` for all pairs within a group.
        between: The `Estimate` for all other pairs.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    labels: tuple[Any, ...]
    within: Estimate
    between: Estimate
    n: int
    n_dropped: int
    _matrix: Matrix | None
    _heading: str

    @property
    def estimate(self) -> Floats:
        """The matrix; NaN where a cell has no comparable pair."""
        return np.asarray(self._require().cells.estimate)

    @property
    def std_error(self) -> Any:
        """Of each cell; None if it was not computed."""
        return self._require().cells.std_error

    @property
    def pairs(self) -> Floats:
        """The comparable ones in each cell. Weighted by these, the cells' mean is the overall C."""
        return self._require().pairs

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Floats]:
        """Of each cell, as for `Estimate`."""
        return self._require().cells.confidence_interval(confidence_level, method)

    def difference(self, first: Any, second: Any) -> Difference:
        """Cell (first, second) minus cell (second, first), by label, with the test of that."""
        first, second = tidy_label(first), tidy_label(second)
        for label in (first, second):
            if label not in self.labels:
                raise ValueError(f"there is no group {label!r}; they are {listing(self.labels)}")
        cells, _, errors = self._require()
        one = self.labels.index(first), self.labels.index(second)
        other = one[::-1]
        gap = float(cells.estimate[one] - cells.estimate[other])
        supports = zip(cells._support.pick(one), cells._support.pick(other), strict=True)
        replicates = cells.replicates
        if replicates is not None:
            replicates = replicates[:, one[0], one[1]] - replicates[:, other[0], other[1]]
        return Difference(
            gap,
            None if errors is None else float(errors[one]) if np.isfinite(gap) else np.nan,
            replicates=None if replicates is None else replicates[np.isfinite(replicates)],
            _support=Support(*map(min, supports)),
            _scale=cells._scale.of_differences(),
        )

    def table(self) -> Table:
        """A row for each cell, with the 95% interval if there are standard errors."""
        matrix, count = self._require(), len(self.labels)
        labels = np.fromiter(self.labels, object, count)
        columns = {"event": labels.repeat(count), "partner": np.tile(labels, count)}
        columns |= {name: each.ravel() for name, each in matrix.cells._columns().items()}
        return Table(columns, pairs=matrix.pairs.ravel())

    def differences(self) -> Table:
        """A row for each two groups, with the p-value of (event, partner) against its mirror."""
        self._require()
        pairs = [(a, b) for index, a in enumerate(self.labels) for b in self.labels[:index]]
        return stacked([rows_of(self.difference(a, b), event=a, partner=b) for a, b in pairs])

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for `json.dumps`, with the columns of `table()` as "cells"."""
        cells = None if self._matrix is None else self.table().to_dict()
        return super().to_dict() | {"cells": cells}

    def _require(self) -> Matrix:
        if self._matrix is None:
            raise ValueError(
                f"the matrix takes at most {MOST_GROUPS} groups, and there are "
                f"{len(self.labels):,}: use .within and .between, or merge groups"
            )
        return self._matrix

    def __repr__(self) -> str:
        lines = [self._heading, f"within   {self.within}", f"between  {self.between}"]
        if len(self.labels) <= _MOST_SHOWN:
            lines.append(self.table().to_text())
        return "\n".join(lines)
