"""What calibration and net benefit share: one horizon, and one population."""

import numpy as np

from .. import _core
from .._input import Call, time_point
from .._results import Numbers
from .._sample import Prediction, Sample, read_predictions
from .._types import Array, Floats, Label, Value
from .horizons import Horizons


def read_at_horizon(
    call: Call, at: Value, prepared: Sample | None, for_models: str | None = "validate"
) -> tuple[Sample, Horizons, dict[Label, Prediction]]:
    times = np.array(time_point(at[0] if np.shape(at) == (1,) else at, "at"), ndmin=1)
    sample, models = read_predictions(
        call, prepared, at=times, probabilities=True, for_models=for_models
    )
    sample.refuse_options(
        "calibration and net benefit are", {"weights", "entry", "cause", "cluster"}
    )
    return sample, Horizons.of(sample, times), {label: each for label, (each,) in models.items()}


def group_risks(
    sample: Sample, horizons: Horizons, score: Floats, above: Numbers, up_to: Numbers
) -> Array:
    """For each group of rows with above < score <= up_to: its size, incidence and follow-up."""
    above, up_to = (np.array(each, float, ndmin=1) for each in np.broadcast_arrays(above, up_to))
    return _core.group_risks(sample.core, horizons.for_core, score, above, up_to)
