"""PyTorch."""

import numpy as np
import torch

from ..._types import Array, Column, Flags, Frame, Value
from .base import Library


class Torch(Library):
    def is_sliced_by_position(self, table: Frame) -> bool:
        """Half precision is checked column by column, so it is not converted as a whole."""
        return isinstance(table, torch.Tensor) and table.ndim == 2 and table.element_size() <= 2

    def values(self, column: Column) -> tuple[Array, Flags | None]:
        return np.asarray(self.plain(column, "")), None

    def plain(self, value: Value, name: str) -> Value:
        if not isinstance(value, torch.Tensor):
            return value
        if value.dtype == torch.bfloat16:  # NumPy has no such type.
            value = value.float()
        return value.numpy(force=True)


LIBRARY = Torch()
