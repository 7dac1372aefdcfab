"""Type names that the package shares."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Positions: TypeAlias = NDArray[np.uint32]
Marks: TypeAlias = NDArray[np.uint8]

# A list, array, series or tensor, or a column's name in `data`. None of those libraries is
# imported here, so their types cannot be named.
Column: TypeAlias = Any
NanPolicy: TypeAlias = Literal["raise", "omit"]
