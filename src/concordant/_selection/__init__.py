"""Scoring inside other libraries' searches and training loops, which are imported only on use."""

from .boosting import lightgbm_metric, xgboost_metric
from .scorer import scorer

__all__ = ["lightgbm_metric", "scorer", "xgboost_metric"]
