"""In place of `sksurv.metrics`, with its conventions: a tie tolerance, G(t) and a strict tau."""

import importlib

from .._extras import require
from ._sksurv_metrics import (
    brier_score,
    concordance_index_censored,
    concordance_index_ipcw,
    cumulative_dynamic_auc,
    integrated_brier_score,
)

__all__ = [
    "brier_score",
    "concordance_index_censored",
    "concordance_index_ipcw",
    "cumulative_dynamic_auc",
    "integrated_brier_score",
]

_WRAPPERS = (
    "as_concordance_index_ipcw_scorer",
    "as_cumulative_dynamic_auc_scorer",
    "as_integrated_brier_score_scorer",
)


def __getattr__(name: str) -> object:
    """The wrappers load scikit-learn, which the functions do without."""
    if name not in _WRAPPERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("sklearn", "sklearn", "scikit-learn")
    return getattr(importlib.import_module("._sksurv_scorers", __package__), name)
