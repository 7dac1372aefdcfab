"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from . import compat, distributed, hazards, plot
from ._calibration.calibration import Calibration, calibration
from ._calibration.calibration_curve import CalibrationCurve
from ._calibration.net_benefit import NetBenefit, net_benefit
from ._calibration.validate import Validation, validate
from ._concordance.antolini import antolini
from ._concordance.concordance import ConcordanceResult, compare, concordance
from ._concordance.groups import GroupConcordance, concordance_by_group
from ._concordance.periods import PeriodConcordance, concordance_by_period
from ._concordance.screen import Screening, screen
from ._cross_validation.cross_validate import CrossValidation, cross_validate
from ._errors import NoComparablePairsError
from ._horizon.auc import AucOverTime, compare_auc, time_auc
from ._horizon.brier import BrierComparison, BrierOverTime, BrierScore, brier, compare_brier
from ._horizon.roc import time_roc
from ._horizon.roc_points import OperatingPoint
from ._horizon.roc_result import RocCurve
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
from ._results.quantiles import Quantiles
from ._selection import lightgbm_metric, scorer, xgboost_metric
from ._simulation.censoring import censor
from ._simulation.cohort import Cohort
from ._simulation.cohort_oracle import oracle_concordance
from ._simulation.planned import SampleSize
from ._simulation.sample_size import sample_size
from ._simulation.scenario import Scenario
from ._simulation.sweep import sweep

__version__ = "0.4.0"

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
    "CrossValidation",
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
    "Quantiles",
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
    "cross_validate",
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
