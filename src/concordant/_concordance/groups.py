"""Concordance within and between groups."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, run
from .._input import Call, listing, sortable
from .._input.groups import groups_of
from .._input.labels import label_columns, python_labels, tidy_label
from .._input.options import PairScoreOptions, Unpack, lists_options
from .._input.rows import ExtraColumns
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
from .._results.intervals import RANKING
from .._results.plain import Json
from .._sample import Sample, read_sample
from .._types import Array, Column, Columns, Floats, Label
from .pairs import PairOptions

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


@lists_options
def concordance_by_group(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    groups: Columns,
    **options: Unpack[PairScoreOptions],
) -> GroupConcordance:
    """C by the group of a pair's event and that of its partner (within groups, van Klaveren and
    colleagues, 2014), under any options of `concordance`.

    Args:
        groups: Labels, given as `strata` are. Unlike strata, they share one censoring curve.
        influence: Whether `within` and `between` have each row's influence.

    Example:
        >>> groups = ["b", "a", "b", "a"]
        >>> result = cc.concordance_by_group([1, 2, 3, 4], risk=[9, 1, 8, 2], groups=groups)
        >>> result.estimate.tolist(), result.within.estimate, result.between.estimate
        ([[0.0, 0.0], [1.0, 1.0]], 0.5, 0.75)
    """
    columns = {"groups": groups}
    call = Call(PairScoreOptions, options, time, event, risk, survival, other_columns=columns)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    name, column, high_is_risk = call.prediction()
    if groups is None:
        raise TypeError("groups must hold a label for each row; got None")
    labels = label_columns(groups, "groups", call)
    sample, rows = read_sample(call, ExtraColumns({name: column}, labels=labels))
    for_core, score = pairs.for_core(sample), sortable(rows.columns[name], name)
    grouping = groups_of(rows, labels, sample.core.threads)
    count = len(grouping.labels)
    ranked = _core.RankedGroups(sample.core, grouping.of_row, count, score, high_is_risk)

    title, has_matrix = pairs.title(sample.cause), count <= MOST_GROUPS
    if not sample.info.has_room_for(count**2 if has_matrix else count):
        inference = inference.overall_only()

    def statistic(sample: Sample, request: Request) -> RawByName:
        pooled, matrix, gaps = _core.groups(sample.core, for_core, ranked, has_matrix, request)
        by_name: RawByName = {"pooled": RawEstimates(*pooled, request.errors)}
        if has_matrix:
            of_gaps = RANKING.of_differences(f"{title}, less its mirror image")
            by_name["matrix"] = _square(
                RawEstimates(*matrix, request.errors).named(f"{title} by group"), count
            )
            by_name["gaps"] = _square(RawEstimates(*gaps, request.errors, of_gaps), count)
        return by_name

    by_name = run(sample, statistic, inference)
    if not by_name["pooled"].overall["pairs"].any():
        raise pairs.no_pairs(sample)
    info = pairs.info(sample)
    within, between = (
        by_name["pooled"].pick(index).named(f"{title} {where} groups")
        for index, where in enumerate(("within", "between"))
    )
    return GroupConcordance(
        labels=tuple(python_labels(grouping.labels)),
        within=Estimate._of(info.resting_on(within), within),
        between=Estimate._of(info.resting_on(between), between),
        _info=info.resting_on(by_name["pooled"]),
        _matrix=by_name.get("matrix"),
        _gaps=by_name.get("gaps"),
        _title=title,
    )


def _square(raw: RawEstimates, count: int) -> RawEstimates:
    strata = None if raw.strata is None else raw.strata.reshape(-1, count, count)
    return raw._replace(overall=raw.overall.reshape(count, count), strata=strata)
