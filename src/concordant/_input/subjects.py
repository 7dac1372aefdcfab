"""An outcome, and the columns that go with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._types import Array, Column, Flags, Floats, NanPolicy
from .events import EventCoding
from .numbers import ordered, sampling_weights
from .rows import Rows, read_rows


@dataclass(frozen=True)
class Subjects:
    rows: Rows
    time: Array
    event: Flags
    weights: Floats | None
    """Divided by 2**weight_exponent, so that their products neither overflow nor vanish."""
    weight_exponent: int


def read_subjects(
    time: Column,
    event: Column,
    columns: Mapping[str, Column],
    *,
    weights: Column = None,
    data: Any,
    censor_codes: Any,
    nan_policy: NanPolicy,
) -> Subjects:
    if event is None and censor_codes is not None:
        raise TypeError("censor_codes needs event; without event, no one is censored")
    coding = EventCoding(censor_codes)
    optional = {"event": event, "weights": weights}
    given = {"time": time} | {name: c for name, c in optional.items() if c is not None}
    rows = read_rows({**given, **columns}, data, nan_policy, {"event": coding.blanks})
    times = ordered(rows.columns["time"], "time")
    flags = np.ones(rows.n, bool) if event is None else coding.read(rows.columns["event"])
    if weights is None:
        return Subjects(rows, times, flags, None, 0)
    sizes = sampling_weights(rows.columns["weights"])
    exponent = math.frexp(sizes.max(initial=0))[1]
    return Subjects(rows, times, flags, np.ldexp(sizes, -exponent), exponent)


def pick_score(risk: Column, survival: Column) -> tuple[str, Column, int]:
    """The score's argument name, the score, and its sign as a risk."""
    if (risk is None) == (survival is None):
        raise TypeError(
            "pass exactly one of risk= (higher means an earlier event) and survival= (higher "
            "means a later one)"
        )
    return ("risk", risk, 1) if survival is None else ("survival", survival, -1)
