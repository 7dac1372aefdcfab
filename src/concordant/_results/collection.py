"""Results that are made of labelled results: by model, measure or group."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import TypeAlias, TypeVar

from .._types import Label, Value
from .intervals import Method
from .raw import Covariance, RawEstimates
from .result import Result, Sized
from .sample_info import SampleInfo
from .table import Table, labelled, stacked

_Self = TypeVar("_Self", bound="Collection")

Parts: TypeAlias = Iterable[tuple[dict[str, Label], Result]]
"""Each with the labels that name it in a table, by column."""


class Collection(Result):
    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each estimate, behind the columns that name it, with its interval."""
        return _stack(self._parts(), lambda part: part.table(confidence_level, method))

    def _parts(self) -> Parts:
        raise NotImplementedError

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return _stack(self._parts(), lambda part: part._table_by_stratum(confidence_level, method))

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        def of_stratum(value: Value) -> Value:
            if isinstance(value, Sized):
                return value._in_stratum(stratum)
            if isinstance(value, SampleInfo | Covariance):
                return value.in_stratum(stratum)
            if isinstance(value, dict):
                return {key: of_stratum(each) for key, each in value.items()}
            return value.in_strata(stratum) if isinstance(value, RawEstimates) else value

        changed = {each.name: of_stratum(getattr(self, each.name)) for each in fields(self)}
        return replace(self, **changed)


class Contrasted(Collection):
    """One whose parts are also compared, two at a time."""

    def differences(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each later model minus each earlier one, or for groups each cell minus its
        mirror image, with its p-value. ICI, E50 and E90 have no p-value, and an interval only from
        a bootstrap."""
        return _stack(self._differences(), lambda gap: gap.table(confidence_level, method))

    def _differences(self) -> Parts:
        raise NotImplementedError

    def _differences_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return _stack(
            self._differences(), lambda gap: gap._table_by_stratum(confidence_level, method)
        )


def _stack(parts: Parts, table_of: Callable[[Result], Table]) -> Table:
    return stacked([labelled(table_of(part), **labels) for labels, part in parts])
