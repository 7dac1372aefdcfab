"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from . import compat, distributed, hazards, plot
from ._comparison import Comparison, Difference
from ._errors import NoComparablePairsError
from ._kaplan_meier import KaplanMeier, kaplan_meier
from ._model.cox import CoxFit, cox
from ._model.cpe import CPEResult, cpe
from ._pairs.antolini import antolini
from ._pairs.concordance import compare, concordance
from ._pairs.outcome import Outcome
from ._pairs.result import ConcordanceResult
from ._results import Estimate, Interval
from ._roc.auc import compare_auc, time_auc
from ._roc.result import AucOverTime, OperatingPoint, RocCurve
from ._roc.roc import time_roc
from ._selection import scorer, xgboost_metric
from ._simulation.censoring import censor
from ._simulation.cohort import Cohort
from ._simulation.cohort_oracle import oracle_concordance
from ._simulation.scenario import Scenario
from ._simulation.sweep import sweep
from ._table import Table

__all__ = [
    "AucOverTime",
    "CPEResult",
    "Cohort",
    "Comparison",
    "ConcordanceResult",
    "CoxFit",
    "Difference",
    "Estimate",
    "Interval",
    "KaplanMeier",
    "NoComparablePairsError",
    "OperatingPoint",
    "Outcome",
    "RocCurve",
    "Scenario",
    "Table",
    "antolini",
    "censor",
    "compare",
    "compare_auc",
    "compat",
    "concordance",
    "cox",
    "cpe",
    "distributed",
    "hazards",
    "kaplan_meier",
    "oracle_concordance",
    "plot",
    "scorer",
    "sweep",
    "time_auc",
    "time_roc",
    "xgboost_metric",
]
