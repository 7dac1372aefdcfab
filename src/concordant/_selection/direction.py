"""What scorers and boosting metrics share: which way predictions point, and folds without pairs."""

from collections.abc import Callable
from typing import NamedTuple

from .._errors import NoComparablePairsError, warn
from .._results import Estimate, Estimates
from .._types import Columns


def score_or_chance(statistic: Callable[[], float], chance: float = 0.5) -> float:
    """A fold without a pair says nothing about any candidate. As NaN it would spoil every mean."""
    try:
        return statistic()
    except NoComparablePairsError as error:
        warn(
            f"this fold scores {chance} for every candidate: {error}. Folds as small as those of "
            "leave-one-out cannot be scored; cc.cross_validate makes folds that each have cases"
        )
        return chance


OF_OBJECTIVE = {"survival:cox": "risk", "survival:aft": "time"}

_CLEARLY = 0.99


def unclear_direction(cause: str, function: str) -> ValueError:
    return ValueError(
        f'{cause}: pass predicts="risk" to {function} if a higher prediction means an earlier '
        'event, or predicts="time" if a later one'
    )


class Direction(NamedTuple):
    predicts: str
    assumed_by: str | None = None
    """The function that had to assume it, as no one said."""

    def as_risk_or_survival(self, prediction: Columns) -> tuple[Columns, Columns]:
        return (prediction, None) if self.predicts == "risk" else (None, prediction)

    def checked(self, statistic: Callable[[bool], Estimate | Estimates]) -> float:
        """The value of a C or an AUC, which is told whether to find its standard error."""
        value = float(statistic(False))
        if self.assumed_by is None or not value < 0.5:
            return value
        if statistic(True).confidence_interval(_CLEARLY).high < 0.5:
            cause = f"read as {self.predicts}, the predictions score {value:.3f}, clearly below 0.5"
            raise unclear_direction(cause, self.assumed_by)
        return value
