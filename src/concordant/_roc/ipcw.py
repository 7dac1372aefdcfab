"""Cases and controls weighted by the inverse probability of being uncensored."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import show_time
from .._kaplan_meier import KaplanMeier, check_censoring_curve
from .._timeline import Timeline, reciprocal
from .._types import Array, Floats
from .follow_up import FollowUp


class Areas(NamedTuple):
    estimates: Floats
    std_errors: Floats | None
    influence: Floats | None
    """For a single horizon, scaled so that its squares sum to the variance."""


@dataclass(frozen=True)
class Ipcw:
    follow_up: FollowUp
    exit_weights: Floats
    """By position: weight / G(T-), positive for a case and negative for a competing event."""
    horizons: list[tuple[int, float]]
    """The rows ended by each, and 1 / G there."""
    incidence: Floats
    """In proportion to the cumulative incidence of cases at each horizon."""
    censoring_estimated: bool

    @classmethod
    def of(cls, follow_up: FollowUp, at: Array, curve: KaplanMeier | None) -> "Ipcw":
        timeline, ended = follow_up.timeline, follow_up.rows_ended(at)
        own = timeline.per_position(timeline.risk_sets(follow_up.weights).censoring_before)
        competing = follow_up.is_competing
        signed = follow_up.weights * (follow_up.is_case.view(np.int8) - competing.view(np.int8))
        exit_weights = signed * reciprocal(own)
        incidence = np.cumsum(np.maximum(exit_weights[: ended.max()], 0))[ended - 1]
        at_horizon = own[np.minimum(ended, len(own) - 1)]
        # Survivors' common factor cancels, except beside controls with a competing event.
        factor_matters = (ended < len(own)) & (ended > competing.argmax()) & competing.any()
        if curve is not None:
            check_censoring_curve(curve)
            before, at_horizon = curve.before(follow_up.time), curve(at)
            needed = timeline.is_event[: ended.max()]
            if not (before[: ended.max()][needed].all() and at_horizon[factor_matters].all()):
                raise ValueError(
                    f"censoring_curve is 0 from {show_time(curve.time[curve.survival == 0][0])} "
                    "on, so a weight would be infinite: choose at before that"
                )
            exit_weights = signed * reciprocal(before)
        factors = np.where(factor_matters, reciprocal(at_horizon), 1)
        horizons = list(zip(ended.tolist(), factors.tolist(), strict=True))
        return cls(follow_up, exit_weights, horizons, incidence, curve is None)

    def order_by(self, marker: Array, threads: int) -> Timeline:
        """Positions by ascending marker, which is given by row."""
        return Timeline.of_scores(self.follow_up.timeline.arrange(marker), threads)

    def areas(
        self, by_marker: Timeline, threads: int, std_error: bool, influence: bool = False
    ) -> Areas:
        estimates, variances, effects = _core.ipcw_auc(
            self.follow_up.timeline.marks,
            self.follow_up.weights,
            self.exit_weights,
            self.censoring_estimated,
            by_marker.order,
            by_marker.marks,
            self.horizons,
            std_error,
            influence,
            threads,
        )
        if not std_error:
            return Areas(estimates, None, None)
        n = len(self.exit_weights)
        correction = (n / (n - 1)) ** 0.5
        return Areas(
            estimates, correction * np.sqrt(variances), correction * effects if influence else None
        )

    def mean(self, estimates: Floats) -> float:
        """Weighs each horizon by the cases that arose since the one before it."""
        ascending = np.argsort([ended for ended, _ in self.horizons])
        return float(
            np.average(estimates[ascending], weights=np.diff(self.incidence[ascending], prepend=0))
        )

    def weights_by_value(self, by_marker: Timeline) -> tuple[Floats, Floats]:
        """The weight of cases and of controls at each distinct marker, for the first horizon."""
        ended, factor = self.horizons[0]
        cases, controls = np.zeros(len(self.exit_weights)), self.follow_up.weights * factor
        cases[:ended] = np.maximum(self.exit_weights[:ended], 0)
        controls[:ended] = np.maximum(-self.exit_weights[:ended], 0)
        starts = np.flatnonzero(by_marker.is_new_value)
        return (
            np.add.reduceat(by_marker.arrange(cases), starts),
            np.add.reduceat(by_marker.arrange(controls), starts),
        )
