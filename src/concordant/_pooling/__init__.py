"""Results of several studies, or of several imputations, as one."""

from .pool import pool
from .results import Pooled, PooledComparison, PooledEstimates, PooledValidation

__all__ = ["Pooled", "PooledComparison", "PooledEstimates", "PooledValidation", "pool"]
