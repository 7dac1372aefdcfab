"""Runs statistics: with their errors or a bootstrap, and finds the covariance of models."""

from .bootstrap import Bootstrap
from .paired import covariance_of, raw_by_model
from .run import ESTIMATES_ONLY, Inference, RawByName, Request, Statistic, run

__all__ = [
    "ESTIMATES_ONLY",
    "Bootstrap",
    "Inference",
    "RawByName",
    "Request",
    "Statistic",
    "covariance_of",
    "raw_by_model",
    "run",
]
