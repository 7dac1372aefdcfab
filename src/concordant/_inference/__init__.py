"""Runs statistics: with their errors or a bootstrap, and finds the covariance of models."""

from .bootstrap import Bootstrap
from .paired import covariance_of, fits_of_models
from .run import ESTIMATES_ONLY, Fits, Inference, Request, Statistic, run

__all__ = [
    "ESTIMATES_ONLY",
    "Bootstrap",
    "Fits",
    "Inference",
    "Request",
    "Statistic",
    "covariance_of",
    "fits_of_models",
    "run",
]
