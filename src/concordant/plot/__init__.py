"""Pictures, drawn with matplotlib (extra `plot`). Each function takes `ax=` and returns it, except
`validation`, which makes a figure."""

from ._curves import cumulative_incidence, kaplan_meier
from ._discrimination import auc, concordance_by_group, concordance_by_period, roc
from ._forest import forest
from ._simulation import cohort, sample_size, sweep
from ._validation import brier, calibration, net_benefit, validation

__all__ = [
    "auc",
    "brier",
    "calibration",
    "cohort",
    "concordance_by_group",
    "concordance_by_period",
    "cumulative_incidence",
    "forest",
    "kaplan_meier",
    "net_benefit",
    "roc",
    "sample_size",
    "sweep",
    "validation",
]
