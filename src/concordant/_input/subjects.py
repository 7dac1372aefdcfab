"""An outcome, and the columns that go with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._types import Array, Column, Flags, Floats, NanPolicy
from .events import EventCoding
from .labels import Groups, label_columns, read_clusters, read_strata
from .numbers import ordered, sampling_weights
from .rows import Rows, describe_rows, read_rows
from .times import on_one_axis


@dataclass(frozen=True)
class Subjects:
    rows: Rows
    time: Array
    event: Flags
    """With a cause, events of that cause alone."""
    competing: Flags | None
    weights: Floats | None
    """Divided by 2**weight_exponent, so that their products neither overflow nor vanish."""
    weight_exponent: int
    entry: Array | None
    strata: Groups | None
    cluster: Groups | None


def read_subjects(
    time: Column,
    event: Column,
    columns: Mapping[str, Column],
    *,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    cause: Any = None,
    data: Any,
    censor_codes: Any,
    nan_policy: NanPolicy,
) -> Subjects:
    check_event_options(event, censor_codes, cause)
    coding = EventCoding(censor_codes, cause)
    optional = {"event": event, "weights": weights, "entry": entry}
    given = {"time": time} | {name: c for name, c in optional.items() if c is not None}
    by_stratum = label_columns(strata, "strata", data)
    by_cluster = label_columns(cluster, "cluster", data)
    given |= by_stratum | by_cluster
    rows = read_rows({**given, **columns}, data, nan_policy, {"event": coding.blanks})
    read = rows.columns

    times, entries = ordered(read["time"], "time"), None
    if entry is not None:
        times, entries = on_one_axis(times, ordered(read["entry"], "entry"), "entry")
        if rows.n and (late := entries >= times).any():
            raise ValueError(
                f"entry must come before time, but does not in {describe_rows(late, rows.kept)}: "
                "correct or drop those rows"
            )
    events, competing = (
        (np.ones(rows.n, bool), None) if event is None else coding.read(read["event"])
    )
    sizes, exponent = (None, 0) if weights is None else _rescaled(sampling_weights(read["weights"]))
    return Subjects(
        rows,
        times,
        events,
        competing,
        sizes,
        exponent,
        entries,
        read_strata({name: read[name] for name in by_stratum}) if by_stratum else None,
        read_clusters({name: read[name] for name in by_cluster}) if by_cluster else None,
    )


def check_event_options(event: Column, censor_codes: Any, cause: Any) -> None:
    for name, value in (("censor_codes", censor_codes), ("cause", cause)):
        if event is None and value is not None:
            raise TypeError(f"{name} needs event; without event, every row has the one event")


def _rescaled(weights: Floats) -> tuple[Floats, int]:
    exponent = scale_exponent(weights.max(initial=0))
    return weights * 2.0**-exponent, exponent


def scale_exponent(largest_weight: float) -> int:
    return min(max(math.frexp(largest_weight)[1], -1000), 1000)


def pick_score(risk: Column, survival: Column) -> tuple[str, Column, int]:
    """The score's argument name, the score, and its sign as a risk."""
    if (risk is None) == (survival is None):
        raise TypeError(
            "pass exactly one of risk= (higher means an earlier event) and survival= (higher "
            "means a later one)"
        )
    return ("risk", risk, 1) if survival is None else ("survival", survival, -1)
