"""From influence to standard errors, intervals and tests; and the bootstrap."""

from .bootstrap import Bootstrap, with_replicates
from .comparison import Comparison, Difference, Differences, compare_estimates, covariance_of
from .estimate import Estimate, Estimates
from .influence import InfluenceRequest, effective_count, spread_of
from .intervals import Interval, Method, Support
from .strata import ByStratum

__all__ = [
    "Bootstrap",
    "ByStratum",
    "Comparison",
    "Difference",
    "Differences",
    "Estimate",
    "Estimates",
    "InfluenceRequest",
    "Interval",
    "Method",
    "Support",
    "compare_estimates",
    "covariance_of",
    "effective_count",
    "spread_of",
    "with_replicates",
]
