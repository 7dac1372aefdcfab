"""Type names that the package shares."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.uint32]

# What users pass may come from any library. None of those is imported here, so their types cannot
# be named.
Column: TypeAlias = Any
"""A list, array, series or tensor, or a column's name in `data`."""
Columns: TypeAlias = Any
"""One column or several: a matrix, a frame, a dict, or names in `data`."""
Frame: TypeAlias = Any
Value: TypeAlias = Any
"""One cell of a column, or a few: a time, an event code, a threshold."""
Foreign: TypeAlias = Any
"""Any other object of such a library: an estimator, a booster's dataset, a figure."""

Label: TypeAlias = Hashable
Name = TypeVar("Name", bound=Label)
"""For the keys of a user's dict, which type checkers would not widen to `Label`."""
Seed: TypeAlias = (
    "int | Sequence[int] | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence"
    " | None"
)
NanPolicy: TypeAlias = Literal["raise", "omit"]
Weighting: TypeAlias = Literal["harrell", "uno", "peto", "logrank"]
CalibrationMethod: TypeAlias = Literal["weighted", "guide"]
