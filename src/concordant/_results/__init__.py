"""What statistics return: `RawEstimates` within the package, and results to users."""

from .comparison import Comparison, Difference, Differences
from .estimate import AnyEstimate, Estimate, Estimates, EstimateView, Reasons
from .intervals import Interval, Method, Numbers
from .plain import counted, read_only
from .raw import RawEstimates, new_records, without_formula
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
    "Interval",
    "Method",
    "Number",
    "Numbers",
    "RawEstimates",
    "Reasons",
    "Result",
    "SampleInfo",
    "Table",
    "counted",
    "labelled",
    "new_records",
    "read_only",
    "stacked",
    "table_of",
    "without_formula",
]
