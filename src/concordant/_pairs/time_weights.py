"""The weight that Uno's, Peto's and the log-rank C give to each event time."""

import numpy as np

from .._input import Subjects, show_time
from .._kaplan_meier import KaplanMeier
from .._timeline import Timeline, reciprocal
from .._types import Flags, Floats


def inverse_censoring(
    timeline: Timeline, subjects: Subjects, weights: Floats, curve: KaplanMeier | None
) -> Floats:
    """1 / G(t-) at each position. Every cause counts as an event, not as censoring."""
    competing = None if subjects.competing is None else timeline.arrange(subjects.competing)
    if curve is None:
        exits = (
            timeline if competing is None else timeline.with_events(timeline.is_event | competing)
        )
        return timeline.per_position(reciprocal(exits.risk_sets(weights).censoring_before))

    time = timeline.arrange(subjects.time)
    followed = curve.before(time)
    if not followed.all():
        lacking = (followed == 0) & _has_a_pair(timeline, weights, competing)
        if lacking.any():
            raise ValueError(
                f"censoring_curve is 0 after {show_time(curve.time[curve.survival == 0][0])}, so "
                f"the event at {show_time(time[lacking].min())} would weigh infinitely: pass a "
                "tau before that event"
            )
    return reciprocal(followed)


def _has_a_pair(timeline: Timeline, weights: Floats, competing: Flags | None) -> Flags:
    partnered = timeline.is_outlived(weights)
    if competing is not None:
        so_far = np.append(0, np.cumsum(competing & (weights > 0)))
        partnered |= so_far[1:] > timeline.per_stratum(so_far[timeline.bounds[:-1]])
    return np.asarray(partnered & timeline.is_event & (weights > 0))


def inverse_risk_set(timeline: Timeline, weights: Floats) -> Floats:
    return timeline.per_position(reciprocal(timeline.risk_sets(weights).at_risk))


def peto_with_entry(timeline: Timeline, weights: Floats) -> Floats:
    """N S(t-) / Y(t), which without entry is 1 / G(t-)."""
    sets = timeline.risk_sets(weights)
    # Once a risk set has emptied, S is exactly 0; cancelling weights would leave a trace.
    alive = timeline.risk_sets(np.sign(weights)).survival_before > 0
    totals = np.add.reduceat(np.maximum(weights, 0), timeline.bounds[:-1])
    by_time = alive * sets.survival_before * reciprocal(sets.at_risk)
    return np.asarray(timeline.per_stratum(totals) * timeline.per_position(by_time))
