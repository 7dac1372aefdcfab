"""What every result has in common."""

import dataclasses
import math
import numbers
from typing import ClassVar

import numpy as np

from .basis import Basis
from .plain import Json, plain, read_only
from .table import Table


class Record:
    """The base of the frozen dataclasses that users are given."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[object]]]
    _derived: ClassVar[tuple[str, ...]] = ()
    """The properties that this class adds to `to_dict`."""

    def to_dict(self) -> dict[str, Json]:
        """The result as plain values, ready for `json.dumps`. NaN becomes None."""
        names = [each.name for each in dataclasses.fields(self) if not each.name.startswith("_")]
        for kind in reversed(type(self).__mro__):
            names += vars(kind).get("_derived", ())
        return {name: plain(getattr(self, name)) for name in names}

    def __setstate__(self, state: dict[str, object]) -> None:
        """Unpickled arrays would be writeable."""
        for name, value in state.items():
            vars(self)[name] = read_only(value) if isinstance(value, np.ndarray) else value


class Sized:
    """What a statistic rests on."""

    _basis: Basis
    _derived: ClassVar[tuple[str, ...]] = ("n", "n_dropped", "n_clusters", "notes")

    @property
    def n(self) -> int:
        """Rows used."""
        return self._basis.n

    @property
    def n_dropped(self) -> int:
        """Rows left out for missing values."""
        return self._basis.n_dropped

    @property
    def n_clusters(self) -> int | None:
        """None without clusters."""
        return self._basis.n_clusters

    @property
    def notes(self) -> tuple[str, ...]:
        """What else it rests on, as printed."""
        return self._basis.notes


class Result(Sized, Record):
    """What every statistic returns. One that `float` takes also formats, rounds and compares as
    that number."""

    def table(self, confidence_level: float = 0.95) -> Table:
        """Its numbers as a `Table`, with their intervals if they have any."""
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
