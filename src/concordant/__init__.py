"""How well a survival model ranks its subjects, how sure that is, and how well it could."""

from ._cpe import CPEResult, cpe
from ._errors import NoComparablePairsError
from ._pairs.concordance import concordance
from ._pairs.result import ConcordanceResult
from ._results import Estimate, Interval

__all__ = [
    "CPEResult",
    "ConcordanceResult",
    "Estimate",
    "Interval",
    "NoComparablePairsError",
    "concordance",
    "cpe",
]
