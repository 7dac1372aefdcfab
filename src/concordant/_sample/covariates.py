"""Columns for a Cox model, of events or of censoring."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._input import Rows, listing
from .._types import Floats, Label

_FAILURES = {
    "constant": "{name} {columns} is constant among those at risk at the {events}: leave it out",
    "collinear": "{name} {columns} is a linear combination of those before it: leave one out",
    "no maximum": (
        "the likelihood has no maximum: {columns} separates {events} from those who outlive them, "
        "so a coefficient is infinite. Leave that {name} out or merge rare categories"
    ),
}
_ENOUGH_FOR_A_MEDIAN = 1000
# A column that others explain to this share of its usual range is their linear combination.
_RESOLUTION = 1e-9


class Covariate(NamedTuple):
    """As cpp/cox/model.hpp describes it."""

    values: Floats
    centre: float
    noise: float

    @classmethod
    def of(cls, values: Floats, rounding: float = float(np.finfo(float).eps)) -> "Covariate":
        """Medians keep the other rows precise even beside a wild outlier."""
        centre = _rough_median(values)
        distance = _rough_median(np.abs(values[values != centre] - centre))
        return cls(values, centre, _RESOLUTION * distance + rounding * (abs(centre) + distance))

    @classmethod
    def read(cls, rows: Rows, name: str) -> "Covariate":
        given = rows.columns[name].dtype
        precision = np.finfo(given if given.kind == "f" else float)
        return cls.of(np.array(rows.finite(name)), float(precision.eps))


def _rough_median(values: Floats) -> float:
    some = np.sort(values[:: len(values) // _ENOUGH_FOR_A_MEDIAN + 1])
    return float(some[len(some) // 2]) if len(some) else 0.0


def refuse_too_many(covariates: int, rows: int, name: str) -> None:
    if covariates >= rows:
        raise ValueError(f"{covariates:,} {name}s need more than {rows:,} rows")


def describe_failure(cause: str, columns: Sequence[Label], *, of_censoring: bool) -> str:
    name, events = (
        ("censoring covariate", "censorings") if of_censoring else ("covariate", "events")
    )
    return _FAILURES[cause].format(name=name, columns=listing(columns), events=events)
