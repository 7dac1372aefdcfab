"""What every result has in common."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import numpy as np

from ._types import Array

_Array = TypeVar("_Array", bound=Array)


def read_only(values: _Array) -> _Array:
    values.flags.writeable = False
    return values


def plain(value: Any) -> Any:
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


class Result:
    """The base of the frozen dataclasses that functions return."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _derived: ClassVar[tuple[str, ...]] = ()
    """Properties that belong in `to_dict`."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, ready for `json.dumps`. NaN becomes None."""
        names = [each.name for each in dataclasses.fields(self) if not each.name.startswith("_")]
        return {name: plain(getattr(self, name)) for name in (*names, *self._derived)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickled arrays would be writeable."""
        for name, value in state.items():
            self.__dict__[name] = read_only(value) if isinstance(value, np.ndarray) else value


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def describe_size(
    n: int,
    n_dropped: int,
    *details: str,
    n_clusters: int | None = None,
    n_strata: int | None = None,
) -> str:
    dropped = f" ({n_dropped:,} dropped for missing values)" if n_dropped else ""
    parts = [counted(n, "row") + dropped, *details]
    if n_clusters is not None:
        parts.append(counted(n_clusters, "cluster"))
    if n_strata is not None:
        parts.append(f"within {counted(n_strata, 'stratum', 'strata')}")
    return ", ".join(parts)
