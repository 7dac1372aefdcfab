"""Measures by models, as a validation shows them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from operator import methodcaller
from typing import TypeAlias

import numpy as np

from .._input import listing
from .._results import (
    AnyEstimate,
    Comparison,
    Estimate,
    Interval,
    Method,
    Numbers,
    SampleInfo,
    Table,
)
from .._results.collection import Contrasted, Parts
from .._results.comparison import MOST_SHOWN_DIFFERENCES
from .._results.digits import decimals, describe_interval
from .._results.table import aligned
from .._types import Array, Label, Value

# The best value of these is 1 or 0, so their difference does not tell which model is better.
_WITHOUT_DIFFERENCE = ("ratio", "intercept", "slope")

Ends: TypeAlias = Callable[[AnyEstimate], Interval[Numbers]]

_DEFAULT_INTERVAL: Ends = methodcaller("confidence_interval")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MeasureTable(Contrasted):
    """What a validation shares with a pooled one."""

    measures: dict[str, Comparison[Estimate]]
    thresholds: Array
    at: Value
    _info: SampleInfo
    _titles: dict[str, str]

    def __getitem__(self, model: Label) -> dict[str, Estimate]:
        return {name: comparison[model] for name, comparison in self.measures.items()}

    def formatted(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """The printed table as text, for a paper or a spreadsheet: a row for each measure, and a
        column for each model and each difference."""
        ends = methodcaller("confidence_interval", confidence_level, method)
        columns = self._text_columns(list(combinations(self._models, 2)), ends)
        names = ["measure", *(heading for heading, *_ in columns[1:])]
        if len(set(names)) < len(names):
            raise ValueError(f"the columns {listing(names)} are not distinct: rename the models")
        cells = (np.array(column[1:], object) for column in columns)
        return Table(zip(names, cells, strict=True))

    @property
    def _models(self) -> list[Label]:
        return list(next(iter(self.measures.values())))

    def _parts(self) -> Parts:
        return (({"measure": name}, each) for name, each in self.measures.items())

    def _differences(self) -> Parts:
        paired = (name for name in self.measures if name not in _WITHOUT_DIFFERENCE)
        return (
            ({"measure": name} | models, gap)
            for name in paired
            for models, gap in self.measures[name]._differences()
        )

    def _lines(self, ends: Ends = _DEFAULT_INTERVAL) -> list[str]:
        lines = []
        pairs = list(combinations(self._models, 2))
        shown = pairs if len(pairs) <= MOST_SHOWN_DIFFERENCES else []
        titles, *columns = self._text_columns(shown, ends)
        models, gaps = columns[: len(self._models)], columns[len(self._models) :]
        if len(gaps) > 1:  # Side by side they would be too wide.
            lines += [*side_by_side(titles, *models), "", *side_by_side(titles, *gaps)]
        else:
            lines += side_by_side(titles, *columns)
        if pairs and not shown:
            lines.append(f"differences() has all {len(pairs):,} differences")
        ici = self.measures.get("ici")
        if shown and ici and ici.difference(*shown[0]).std_error is None:
            lines.append("differences of ICI, E50 and E90 have an interval only with n_resamples=")
        return lines

    def _text_columns(self, pairs: list[tuple[Label, Label]], ends: Ends) -> list[list[str]]:
        """Each begins with its heading."""
        lines = [["", *map(str, self._models), *(f"{new} - {old}" for old, new in pairs)]]
        for name, models in self.measures.items():
            gaps = [""] * len(pairs)
            if pairs and name not in _WITHOUT_DIFFERENCE:
                gaps = _cells([models.difference(new, old) for old, new in pairs], ends)
            estimates = _cells(list(models.estimates.values()), ends)
            lines.append([self._titles[name], *estimates, *gaps])
        return list(map(list, zip(*lines, strict=True)))


def side_by_side(*columns: list[str]) -> list[str]:
    return aligned(zip(*columns, strict=True))


def _cells(results: list[AnyEstimate], ends: Ends) -> list[str]:
    """With the same decimals: three, or as many more as any of them needs."""
    numbers = []
    for each in results:
        has_interval = each.std_error is not None and not math.isnan(each.std_error)
        low, high = ends(each) if has_interval else (math.nan, math.nan)
        numbers.append((each.estimate, low, high))
    digits = max(decimals(*each, least=3) for each in numbers)
    return [describe_interval(*each, digits) for each in numbers]
