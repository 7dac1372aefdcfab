"""Values as they are handed to users."""

import contextlib
import dataclasses
import math
from collections.abc import Mapping
from typing import ClassVar, TypeAlias, TypeVar

import numpy as np

from .._errors import TooManyCellsError
from .._types import Array, Value

Json: TypeAlias = Value
_Array = TypeVar("_Array", bound=Array)


def read_only(values: _Array) -> _Array:
    values.flags.writeable = False
    return values


def plain(value: object) -> Json:
    """As JSON holds it: None for NaN and infinities, and text for what is no number."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        finite = np.isfinite(value)
        return (value if finite.all() else np.where(finite, value, np.array(None))).tolist()
    if isinstance(value, np.ndarray | list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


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
        found = dict.fromkeys(names)
        for name in names:
            with contextlib.suppress(TooManyCellsError):
                found[name] = plain(getattr(self, name))
        return found

    def __setstate__(self, state: dict[str, object]) -> None:
        """Unpickled arrays would be writeable."""
        for name, value in state.items():
            vars(self)[name] = read_only(value) if isinstance(value, np.ndarray) else value


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
