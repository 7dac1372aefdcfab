"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from . import compat, distributed, hazards, plot
from ._detail.by_group import concordance_by_group
from ._detail.by_period import PeriodConcordance, concordance_by_period
from ._detail.group_result import GroupConcordance
from ._detail.screen import screen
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
from ._metrics.roc import time_roc
from ._metrics.roc_result import OperatingPoint, RocCurve
from ._models.cox import CoxFit, cox
from ._models.cpe import CPEResult, cpe
from ._models.curves import CumulativeIncidence, KaplanMeier, cumulative_incidence, kaplan_meier
from ._outcome import Outcome
from ._selection import lightgbm_metric, scorer, xgboost_metric
from ._simulation.censoring import censor
from ._simulation.cohort import Cohort
from ._simulation.cohort_oracle import oracle_concordance
from ._simulation.scenario import Scenario
from ._simulation.sweep import sweep
from ._table import Table
from ._validation.brier import brier, compare_brier
from ._validation.brier_result import BrierComparison, BrierOverTime, BrierScore
from ._validation.calibration import calibration
from ._validation.calibration_curve import CalibrationCurve
from ._validation.calibration_result import Calibration
from ._validation.net_benefit import NetBenefit, net_benefit
from ._validation.validate import validate
from ._validation.validation_result import Validation

__version__ = "0.3.0.dev0"

__all__ = [
    "AucOverTime",
    "BrierComparison",
    "BrierOverTime",
    "BrierScore",
    "ByStratum",
    "CPEResult",
    "Calibration",
    "CalibrationCurve",
    "Cohort",
    "Comparison",
    "ConcordanceResult",
    "CoxFit",
    "CumulativeIncidence",
    "Difference",
    "Differences",
    "Estimate",
    "Estimates",
    "GroupConcordance",
    "Interval",
    "KaplanMeier",
    "NetBenefit",
    "NoComparablePairsError",
    "OperatingPoint",
    "Outcome",
    "PeriodConcordance",
    "RocCurve",
    "Scenario",
    "Table",
    "Validation",
    "antolini",
    "brier",
    "calibration",
    "censor",
    "compare",
    "compare_auc",
    "compare_brier",
    "compat",
    "concordance",
    "concordance_by_group",
    "concordance_by_period",
    "cox",
    "cpe",
    "cumulative_incidence",
    "distributed",
    "hazards",
    "kaplan_meier",
    "lightgbm_metric",
    "net_benefit",
    "oracle_concordance",
    "plot",
    "scorer",
    "screen",
    "sweep",
    "time_auc",
    "time_roc",
    "validate",
    "xgboost_metric",
]
