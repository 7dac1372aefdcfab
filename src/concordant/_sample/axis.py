"""Between the user's kind of number and the core's."""

from typing import Any, NamedTuple

import numpy as np

from .._input import sortable
from .._types import Array


class Axis(NamedTuple):
    """The core sorts plain numbers, and gives them back 64 bits wide. This restores their type."""

    dtype: Any
    levels: Array | None
    """Integers that no machine type holds go to the core as their places among these."""

    @classmethod
    def shared_by(cls, *columns: Array) -> tuple["Axis", list[Array]]:
        """For ordered columns of one type: their axis, and the columns as the core takes them."""
        dtype = columns[0].dtype
        if dtype.kind != "O":
            return cls(dtype, None), [sortable(column, "time") for column in columns]
        levels = np.unique(np.concatenate(columns))
        return cls(dtype, levels), [levels.searchsorted(each).astype(np.int64) for each in columns]

    def restore(self, numbers: Array) -> Array:
        if self.levels is not None:
            return np.asarray(self.levels[numbers])
        if self.dtype.kind == "m":
            return np.asarray(numbers.view(self.dtype))
        return numbers.astype(self.dtype, copy=False) if self.dtype.kind == "f" else numbers
