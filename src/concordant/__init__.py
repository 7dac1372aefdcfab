"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from . import compat, distributed, hazards, plot
from ._errors import NoComparablePairsError
from ._models.cox import CoxFit, cox
from ._models.cpe import CPEResult, cpe
from ._models.curves import cumulative_incidence, kaplan_meier
from ._outcome import Outcome
from ._pooling import Pooled, PooledComparison, PooledEstimates, PooledValidation, pool
from ._results import (
    ByStratum,
    Comparison,
    Difference,
    Differences,
    Estimate,
    Estimates,
    Interval,
    Table,
)
from ._results.curves import CumulativeIncidence, KaplanMeier
from ._selection import lightgbm_metric, scorer, xgboost_metric
from ._simulation.censoring import censor
from ._simulation.cohort import Cohort
from ._simulation.cohort_oracle import oracle_concordance
from ._simulation.planned import SampleSize
from ._simulation.sample_size import sample_size
from ._simulation.scenario import Scenario
from ._simulation.sweep import sweep
from ._statistics.antolini import antolini
from ._statistics.auc import compare_auc, time_auc
from ._statistics.auc_result import AucOverTime
from ._statistics.brier import brier, compare_brier
from ._statistics.brier_result import BrierComparison, BrierOverTime, BrierScore
from ._statistics.calibration import calibration
from ._statistics.calibration_curve import CalibrationCurve
from ._statistics.calibration_result import Calibration
from ._statistics.concordance import compare, concordance
from ._statistics.concordance_result import ConcordanceResult
from ._statistics.groups import concordance_by_group
from ._statistics.groups_result import GroupConcordance
from ._statistics.net_benefit import NetBenefit, net_benefit
from ._statistics.periods import PeriodConcordance, concordance_by_period
from ._statistics.roc import time_roc
from ._statistics.roc_points import OperatingPoint
from ._statistics.roc_result import RocCurve
from ._statistics.screen import Screening, screen
from ._statistics.validate import validate
from ._statistics.validation_result import Validation

__version__ = "0.3.0"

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
    "Pooled",
    "PooledComparison",
    "PooledEstimates",
    "PooledValidation",
    "RocCurve",
    "SampleSize",
    "Scenario",
    "Screening",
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
    "pool",
    "sample_size",
    "scorer",
    "screen",
    "sweep",
    "time_auc",
    "time_roc",
    "validate",
    "xgboost_metric",
]
