"""A simulated cohort."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .._results import read_only
from .._table import Table
from .._types import Array, Flags, Floats
from ..hazards import Hazard
from .censoring import check_tmax, observe


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """Subjects drawn from a `Scenario`. It works as `data=`, its arrays being the columns.

    Attributes:
        age: The covariate, before it is standardised.
        linear_predictor: beta x, the true log hazard ratio. Rank by this.
        hazard: exp(log_base_rate + beta x), which multiplies the baseline. With the default
            baseline it is the subject's hazard at all times.
        event_time: Uncensored; infinite for a subject who never has the event.
        dropout_time: Infinite without dropout.
        time: The observed time.
        event: Whether the event was observed.
        baseline: The scenario's baseline hazard.
        tmax: The end of follow-up, or None.
    """

    age: Floats
    linear_predictor: Floats
    hazard: Floats
    event_time: Floats
    dropout_time: Floats
    time: Floats
    event: Flags
    baseline: Hazard
    tmax: float | None

    @classmethod
    def _observed(cls, drawn: dict[str, Array], baseline: Hazard, tmax: float | None) -> "Cohort":
        end = np.minimum(drawn["dropout_time"], check_tmax(tmax))
        time, event = observe(drawn["event_time"], end)
        columns = drawn | {"time": time, "event": event}
        return cls(**{k: read_only(v) for k, v in columns.items()}, baseline=baseline, tmax=tmax)

    def censor(self, tmax: float | None) -> "Cohort":
        """The same subjects, dropouts included, followed until another tmax."""
        return Cohort._observed(dict(self), self.baseline, tmax)

    def survival_at(self, t: Any) -> Floats:
        """Each subject's true chance of surviving past t; for several times, subjects by times."""
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(-np.multiply.outer(self.hazard, self.baseline.cumulative(t))))

    def to_dataframe(self) -> Any:
        """The columns as a pandas frame."""
        return Table(self).to_dataframe()

    def keys(self) -> list[str]:
        """The names of the columns."""
        return [each.name for each in fields(self) if each.name not in ("baseline", "tmax")]

    def __getitem__(self, name: str) -> Array:
        if name not in self.keys():
            raise KeyError(name)
        return np.asarray(getattr(self, name))

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"Cohort of {len(self):,} subjects, {1 - self.event.mean():.1%} censored"
