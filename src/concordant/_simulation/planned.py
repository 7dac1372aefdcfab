"""What `sample_size` returns."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._input import whole_number
from .._results import RawEstimates, Table, counted
from .._results.intervals import normal_limit
from .._results.plain import Record
from .._types import Value
from .scenario import Scenario

_MOST_SUBJECTS = 10**12


class Precision(NamedTuple):
    """How a width or a power follows the size of a study."""

    raw: RawEstimates
    """Of a vast cohort."""
    size: int
    confidence_level: float
    is_test: bool = False
    correction: float = 1
    """A factor on the width, or on the test's standard error."""

    def at(self, n: float) -> float:
        """The width or the power."""
        records, share = self.raw.overall.copy(), n / self.size
        records["std_error"] /= math.sqrt(share)
        if self.is_test:
            distance = float(records["estimate"] / records["std_error"]) / self.correction
            limit, normal = normal_limit(self.confidence_level), NormalDist()
            return normal.cdf(distance - limit) + normal.cdf(-distance - limit)
        for name in ("events", "rows"):
            records[name] *= share
        low, high = self.raw._replace(overall=records).interval(self.confidence_level)
        return float(high - low) * self.correction

    def size_for(self, goal: float) -> int:
        def is_enough(n: int) -> bool:
            return self.at(n) >= goal if self.is_test else self.at(n) <= goal

        too_few, enough = 1, _MOST_SUBJECTS
        if not is_enough(enough):
            raise ValueError(f"that takes over {_MOST_SUBJECTS:.0e} subjects: ask for less")
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
        return enough


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SampleSize(Record):
    """The size of a study, with what that assumes.

    Attributes:
        n: Subjects.
        events: How many of them are expected to have an event that is seen.
        statistic: Its name.
        value: That of the true model.
        width: As asked, or None.
        rival: As asked, or None.
        power: As asked, or None.
        confidence_level: As asked.
    """

    n: int
    events: int
    statistic: str
    value: float
    width: float | None
    rival: float | None
    power: float | None
    confidence_level: float
    _scenario: Scenario
    _precision: Precision

    def table(self, n: Value = None) -> Table:
        """The width or the power for other numbers of subjects; by default from a quarter of this
        one to four times as many."""
        given = (
            np.unique(np.ceil(self.n * 2 ** np.linspace(-2, 2, 33))) if n is None else np.ravel(n)
        )
        sizes = np.array([whole_number(each, "n") for each in given])
        found = np.array(list(map(self._precision.at, sizes)))
        events = np.round(sizes * self._scenario.event_share()).astype(int)
        return Table({"n": sizes, "events": events, "width" if self.width else "power": found})

    def __repr__(self) -> str:
        level = 100 * self.confidence_level
        goal = f"a {level:g}% interval with a median width of {self.width}"
        if self.power is not None:
            test = f"two-sided at {100 - level:.3g}%"
            goal = f"{100 * self.power:g}% power against a rival of {self.rival:g}, {test}"
        size = f"{counted(self.n, 'subject')}, with about {counted(self.events, 'event')}"
        return "\n".join(
            [
                f"{size}, give {goal}",
                f"{self.statistic}: {self.value:.3f} for the true model",
                *self._assumptions(),
            ]
        )

    def _assumptions(self) -> list[str]:
        scenario = self._scenario
        shortest = (
            f"{scenario.tmax - scenario.accrual:g} to "
            if scenario.tmax and scenario.accrual
            else ""
        )
        follow_up = (
            "without end"
            if scenario.tmax in (None, math.inf)
            else f"for {shortest}{scenario.tmax:g}"
        )
        dropout = (
            f"dropout at the rate {scenario.dropout_rate:g}"
            if scenario.dropout_rate
            else "no dropout"
        )
        covariate = scenario.covariate if isinstance(scenario.covariate, str) else "your own"
        if scenario.groups or scenario.age_step:
            covariate += (
                f", in {scenario.groups} groups"
                if scenario.groups
                else f", in steps of {scenario.age_step:g}"
            )
        ratio = math.exp(abs(scenario._population.slope))
        return [
            f"followed {follow_up}, with {dropout}; {scenario.event_share():.1%} have an event",
            f"proportional hazards on the baseline {scenario.baseline!r}",
            f"predictor: {covariate}, with a hazard ratio of {ratio:.3g} for a standard deviation",
        ]
