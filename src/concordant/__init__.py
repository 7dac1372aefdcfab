"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from . import compat, distributed, hazards, plot
from ._errors import NoComparablePairsError
from ._inference import (
    ByStratum,
    Comparison,
    Difference,
    Differences,
    Estimate,
    Estimates,
    Interval,
)
from ._metrics.antolini import antolini
from ._metrics.auc import compare_auc, time_auc
from ._metrics.auc_result import AucOverTime
from ._metrics.concordance import compare, concordance
from ._metrics.concordance_result import ConcordanceResult
from ._metrics.outcome import Outcome
from ._metrics.roc import time_roc
from ._metrics.roc_result import OperatingPoint, RocCurve
from ._models.cox import CoxFit, cox
from ._models.cpe import CPEResult, cpe
from ._models.curves import CumulativeIncidence, KaplanMeier, cumulative_incidence, kaplan_meier
from ._selection import scorer, xgboost_metric
from ._simulation.censoring import censor
from ._simulation.cohort import Cohort
from ._simulation.cohort_oracle import oracle_concordance
from ._simulation.scenario import Scenario
from ._simulation.sweep import sweep
from ._table import Table

__all__ = [
    "AucOverTime",
    "ByStratum",
    "CPEResult",
    "Cohort",
    "Comparison",
    "ConcordanceResult",
    "CoxFit",
    "CumulativeIncidence",
    "Difference",
    "Differences",
    "Estimate",
    "Estimates",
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
    "cumulative_incidence",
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
