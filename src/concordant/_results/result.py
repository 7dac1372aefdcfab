"""What every result has in common."""

import copy
import math
import numbers
from functools import cached_property
from typing import ClassVar, TypeVar, cast

from .._types import Floats
from .intervals import Method
from .plain import Record, read_only
from .sample_info import SampleInfo
from .strata import ByStratum, Stratified
from .table import Table

_Self = TypeVar("_Self", bound="Sized")


class Sized:
    """What a statistic rests on."""

    _info: SampleInfo
    _derived: ClassVar[tuple[str, ...]] = (
        "n",
        "n_dropped",
        "n_clusters",
        "n_strata",
        "notes",
        "by_stratum",
    )

    @property
    def n(self) -> int:
        """Rows used."""
        return self._info.n

    @property
    def n_dropped(self) -> int:
        """Rows left out for missing values."""
        return self._info.n_dropped

    @property
    def n_clusters(self) -> int | None:
        """None without clusters."""
        return self._info.n_clusters

    @property
    def notes(self) -> tuple[str, ...]:
        """What else it rests on, as printed."""
        return self._info.notes

    @property
    def n_strata(self) -> int | None:
        """How many strata it rests on, where it rests on most; None without strata."""
        if (strata := self._info.strata) is None:
            return None
        return len(strata.labels) if strata.used is None else int(strata.used.max())

    @property
    def censoring_weights(self) -> Floats | None:
        """If requested, each input row's weight for censoring, with a column for each of several
        horizons. It is 0 for a row that is neither a case nor a control, and leaves out `weights`
        and `counts`. `to_dict` does not have it."""
        found = self._info.censoring_weights
        return None if found is None else read_only(found.view())

    @cached_property
    def by_stratum(self: _Self) -> ByStratum[_Self] | None:
        """With strata, each one's own result."""
        if self._info.strata is None:
            return None
        twin = copy.copy(self)  # Itself would make a cycle.
        return ByStratum(self._info.strata, cast(Stratified[_Self], twin))

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        raise NotImplementedError

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        """All strata in one table, whose column "stratum" has their numbers."""
        raise NotImplementedError


def overall_only(result: _Self) -> _Self:
    """For `to_dict` of a curve within another result. The strata's curves would swamp the rest."""
    twin = copy.copy(result)
    vars(twin)["by_stratum"] = None
    return twin


class Result(Sized, Record):
    """What every statistic returns. One that `float` takes also formats, rounds and compares as
    that number."""

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """The result as a `Table`, with their intervals if they have any. `method` is as for
        `confidence_interval`, and a p-value goes with its interval."""
        raise NotImplementedError


class Number:
    """For a result that `float` takes."""

    def _number(self) -> float | None:
        """None if it holds several."""
        raise NotImplementedError

    def _identity(self) -> object:
        """What another result must share to equal it."""
        return id(self)

    def __float__(self) -> float:
        if (number := self._number()) is None:
            raise TypeError("this result holds several numbers: use .estimate")
        return number

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            return self is other or self._identity() == other._identity()
        return self._number() == other if isinstance(other, numbers.Real) else NotImplemented

    def __hash__(self) -> int:
        number = self._number()
        return hash(None if number is None or math.isnan(number) else number)

    def __lt__(self, other: "float | Number") -> bool:
        return float(self) < _plain(other)

    def __le__(self, other: "float | Number") -> bool:
        return float(self) <= _plain(other)

    def __gt__(self, other: "float | Number") -> bool:
        return float(self) > _plain(other)

    def __ge__(self, other: "float | Number") -> bool:
        return float(self) >= _plain(other)


def _plain(other: float | Number) -> float:
    return float(other) if isinstance(other, Number) else other
