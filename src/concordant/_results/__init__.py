"""What statistics return: a `Fit` within the package, and results to users."""

from .basis import Basis
from .comparison import Comparison, Difference, Differences
from .estimate import AnyEstimate, Estimate, Estimates, Reasons, Uncertain
from .fit import Fit, new_cells, without_formula
from .intervals import Interval, Method, Numbers
from .plain import counted, read_only
from .result import Number, Result
from .strata import ByStratum
from .table import Table, labelled, stacked, table_of

__all__ = [
    "AnyEstimate",
    "Basis",
    "ByStratum",
    "Comparison",
    "Difference",
    "Differences",
    "Estimate",
    "Estimates",
    "Fit",
    "Interval",
    "Method",
    "Number",
    "Numbers",
    "Reasons",
    "Result",
    "Table",
    "Uncertain",
    "counted",
    "labelled",
    "new_cells",
    "read_only",
    "stacked",
    "table_of",
    "without_formula",
]
