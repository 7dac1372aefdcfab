"""Runs statistics: with their errors, a bootstrap, or several models side by side."""

from .bootstrap import Bootstrap
from .paired import Paired, run_paired, side_by_side
from .run import ESTIMATES_ONLY, Fits, Inference, Request, Statistic, run

__all__ = [
    "ESTIMATES_ONLY",
    "Bootstrap",
    "Fits",
    "Inference",
    "Paired",
    "Request",
    "Statistic",
    "run",
    "run_paired",
    "side_by_side",
]
