"""A simulated cohort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._errors import UnusableHazardError
from .._results import Table, read_only
from .._types import Array, Flags, Floats, Frame, Value
from ..hazards import Hazard
from .censoring import observe
from .follow_up import check_tmax

_DRAWN = ("age", "linear_predictor", "hazard", "dropout_time", "entry_time", "_exposure")
_COLUMNS = ("age", "linear_predictor", "hazard", "event_time", "dropout_time", "time", "event")


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """Subjects drawn from a `Scenario`. It works as `data=`, its arrays being the columns.

    Attributes:
        age: The covariate, before it is standardised.
        linear_predictor: beta x, the true log hazard ratio. Rank by this.
        hazard: exp(log_base_rate + beta x), which multiplies the baseline. With the default
            baseline it is the subject's hazard at all times.
        event_time: Uncensored; infinite for a subject who never has the event. It is worked
            out when it is read, which is an error if your own hazard fails after follow-up ends.
        dropout_time: Infinite without dropout.
        entry_time: When each entered the study; 0 without accrual. The other times count from
            there. It is no column, since it is not the `entry` of a statistic.
        time: The observed time.
        event: Whether the event was observed.
        baseline: The scenario's baseline hazard.
        tmax: The end of follow-up, or None.
    """

    age: Floats
    linear_predictor: Floats
    hazard: Floats
    dropout_time: Floats
    entry_time: Floats
    time: Floats
    event: Flags
    baseline: Hazard
    tmax: float | None
    _exposure: Floats
    """The baseline's cumulative hazard at which each subject has the event."""

    @classmethod
    def _observed(cls, drawn: dict[str, Array], baseline: Hazard, tmax: float | None) -> "Cohort":
        end = np.minimum(drawn["dropout_time"], check_tmax(tmax))
        if (latest := drawn["entry_time"].max()) > 0:
            if latest > check_tmax(tmax):
                raise ValueError(
                    f"tmax={tmax!r} is before the last subject enters, at {latest:.4g}"
                )
            end = np.minimum(end, check_tmax(tmax) - drawn["entry_time"])
        time, event = observe(baseline._inverse_by(drawn["_exposure"], end.max()), end)
        columns = drawn | {"time": time, "event": event}
        return cls(**{k: read_only(v) for k, v in columns.items()}, baseline=baseline, tmax=tmax)

    @cached_property
    def event_time(self) -> Floats:
        """The uncensored times, worked out when they are first read."""
        try:
            times = self.baseline.time_to_reach(self._exposure)
        except UnusableHazardError as error:
            raise UnusableHazardError(
                f"event_time is unknown for those who outlast follow-up, since {error}. Use time "
                "and event, or write the hazard so that it holds at all times"
            ) from None
        return read_only(np.where(self.event, self.time, times))

    def censor(self, tmax: float | None) -> "Cohort":
        """The same subjects, dropouts included, followed until another tmax."""
        return Cohort._observed({name: getattr(self, name) for name in _DRAWN}, self.baseline, tmax)

    def survival_at(self, t: Value) -> Floats:
        """Each subject's true chance of surviving past t; for several times, subjects by times."""
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(-np.multiply.outer(self.hazard, self.baseline.cumulative(t))))

    def to_dataframe(self) -> Frame:
        """The columns as a pandas frame. Where `event_time` is unknown, it is NaN."""
        try:
            event_time = self.event_time
        except UnusableHazardError:
            event_time = np.where(self.event, self.time, np.nan)
        columns = {name: event_time if name == "event_time" else self[name] for name in _COLUMNS}
        return Table(columns).to_dataframe()

    def keys(self) -> list[str]:
        """The names of the columns."""
        return list(_COLUMNS)

    def __getitem__(self, name: str) -> Array:
        if name not in self.keys():
            raise KeyError(name)
        return np.asarray(getattr(self, name))

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"Cohort of {len(self):,} subjects, {1 - self.event.mean():.1%} censored"
