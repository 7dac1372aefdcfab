"""What statistics return: a `Fit` within the package, and results to users."""

from .comparison import Comparison, Difference, Differences
from .estimate import AnyEstimate, Estimate, Estimates, EstimateView, Reasons
from .fit import Fit, new_cells, without_formula
from .intervals import Interval, Method, Numbers
from .plain import counted, read_only
from .result import Number, Result
from .sample_info import SampleInfo
from .strata import ByStratum
from .table import Table, labelled, stacked, table_of

__all__ = [
    "AnyEstimate",
    "ByStratum",
    "Comparison",
    "Difference",
    "Differences",
    "Estimate",
    "EstimateView",
    "Estimates",
    "Fit",
    "Interval",
    "Method",
    "Number",
    "Numbers",
    "Reasons",
    "Result",
    "SampleInfo",
    "Table",
    "counted",
    "labelled",
    "new_cells",
    "read_only",
    "stacked",
    "table_of",
    "without_formula",
]
