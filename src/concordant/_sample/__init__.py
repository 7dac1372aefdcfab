"""An outcome with its options, and predictions for its rows."""

from .axis import Axis
from .predictions import Models, Prediction, read_predictions, read_score
from .reading import read_sample
from .sample import Sample

__all__ = [
    "Axis",
    "Models",
    "Prediction",
    "Sample",
    "read_predictions",
    "read_sample",
    "read_score",
]
