"""An outcome in time order, as horizons see it."""

from dataclasses import dataclass

import numpy as np

from .._errors import NoComparablePairsError
from .._input import Subjects, on_one_axis, show_time
from .._timeline import Timeline
from .._types import Array, Flags, Floats


@dataclass(frozen=True)
class FollowUp:
    """Arrays are by position. Rows that weigh nothing are left out; any cause is an event."""

    timeline: Timeline
    time: Array
    is_case: Flags
    weights: Floats

    @classmethod
    def of(cls, subjects: Subjects, threads: int) -> "FollowUp":
        exits = (
            subjects.event if subjects.competing is None else subjects.event | subjects.competing
        )
        if subjects.weights is None or subjects.weights.all():
            timeline = Timeline.of(subjects.time, exits, threads)
        else:
            rows = np.flatnonzero(subjects.weights).astype(np.uint32)
            timeline = Timeline.of(subjects.time[rows], exits[rows], threads)
            timeline = timeline._replace(order=rows[timeline.order])
        return cls(
            timeline,
            timeline.arrange(subjects.time),
            timeline.is_event if subjects.competing is None else timeline.arrange(subjects.event),
            np.ones(len(exits)) if subjects.weights is None else timeline.arrange(subjects.weights),
        )

    @property
    def is_competing(self) -> Flags:
        return self.timeline.is_event & ~self.is_case

    def rows_ended(self, horizons: Array) -> Array:
        """How many rows end by each horizon, every one of which must have a case and a control."""
        if not self.is_case.any():
            raise NoComparablePairsError("no horizon has a case: there is no event")
        time, at = on_one_axis(self.time, horizons, "at")
        ended = time.searchsorted(at, "right")
        first_case = self.is_case.argmax()
        # Competing events can be the only controls, unless censoring hides who else would be one.
        open_ended = self.is_competing.any() and self.timeline.is_event[-1]
        no_case = ended <= first_case
        faulty = no_case | ((ended == len(time)) & (not open_ended))
        if not faulty.any():
            return ended
        start, stop = time[first_case], time[-1]
        usable = f"at must be at least {show_time(start)} (the first event)"
        if not open_ended:
            usable += f" and below {show_time(stop)} (the last time observed)"
            usable = usable if start < stop else "no horizon is usable, as no one outlives an event"
        lacking = "case" if no_case[faulty][0] else "control who outlives it"
        raise NoComparablePairsError(f"at={show_time(at[faulty][0])} has no {lacking}: {usable}")
