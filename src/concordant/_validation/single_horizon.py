"""What calibration and net benefit share: one horizon, and one population."""

from typing import Any

import numpy as np

from .. import _core
from .._input import Call, pick_score, time_point
from .._input.probabilities import Probabilities, probability_columns
from .._metrics.horizons import Horizons
from .._metrics.study import Study, read_study_at_horizon
from .._types import Array, Floats


def read_prediction(call: Call, prepared: Study | None) -> tuple[Study, Array, Probabilities]:
    name, given, sign = pick_score(call)
    at = read_horizon(call)
    columns, _ = probability_columns(given, name, at, "validate")
    study, rows = read_study_at_horizon(call, columns, prepared)
    refuse_other_options(study)
    return study, at, Probabilities.of(rows, name, sign)


def read_horizon(call: Call) -> Array:
    """As a list of one."""
    at: Any = call["at"]
    return np.array(time_point(at[0] if np.shape(at) == (1,) else at, "at"), ndmin=1)


def refuse_other_options(study: Study) -> None:
    if other := study.options_given - {"weights", "entry", "cause"}:
        raise ValueError(
            f"calibration and net benefit are not defined with {min(other)}: prepare an Outcome "
            "without it"
        )


def group_risks(horizons: Horizons, score: Floats, above: Any, up_to: Any) -> Array:
    """For each group of rows with above < score <= up_to: its size, incidence and follow-up."""
    above, up_to = (np.array(each, float) for each in np.broadcast_arrays(above, up_to))
    return _core.group_risks(
        horizons=horizons, score=score, above=above, up_to=up_to, threads=horizons.sample.threads
    )
