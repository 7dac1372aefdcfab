"""Scoring inside other libraries' searches and training loops, which are imported only on use."""

from .boosting import xgboost_metric
from .scorer import scorer

__all__ = ["scorer", "xgboost_metric"]
