"""A study seen from horizons: who is a case, who is a control, and where neither can be told."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._censoring import Observation, describe_end, inverse_of_curve
from .._errors import NoComparablePairsError
from .._inference import effective_count
from .._input import show_time
from .._models.curves import emptied_risk_set
from .._sample import Sample
from .._types import Array, Floats, Positions
from .study import Study


@dataclass(frozen=True, eq=False)
class Horizons:
    """As cpp/horizon/horizon.hpp reads it."""

    sample: Sample
    observation: Observation
    at: Array
    name: str
    reached: Positions
    passed: Positions
    inverse: Floats | None
    obstacles: tuple[str | None, ...]
    """For each horizon None, or why rows cannot be weighted up to it."""

    @classmethod
    def of(cls, study: Study, at: Array, name: str = "at") -> "Horizons":
        sample, curve = study.sample, study.censoring.curve
        if sample.n == 0:
            raise NoComparablePairsError("no horizon has a case: there are no rows")
        reached = sample.positions_after(at, name, before=True)
        passed = sample.positions_after(at, name)
        obstacles: list[str | None] = [None] * len(at)
        inverse = None
        if curve is not None:
            inverse = inverse_of_curve(curve, at, name, just_before=True)
            for index in np.flatnonzero(inverse == 0):
                obstacles[index] = (
                    f"{describe_end(curve)}, before {name}={show_time(at[index])}: choose a "
                    "horizon no later than that, or leave censoring_curve out"
                )
        elif sample.has_entry and (emptied := study.observation.emptied) is not None:
            for index, stratum in np.argwhere(emptied < passed):
                obstacles[index] = emptied_risk_set(sample, emptied[stratum], stratum)
        return cls(sample, study.observation, at, name, reached, passed, inverse, tuple(obstacles))

    def only(self, chosen: int | Array) -> "Horizons":
        some = np.atleast_1d(chosen)
        return Horizons(
            self.sample,
            self.observation,
            self.at[some],
            self.name,
            self.reached[some],
            self.passed[some],
            None if self.inverse is None else self.inverse[some],
            tuple(self.obstacles[index] for index in some),
        )

    def sizes(self) -> Array:
        """Horizons by strata."""
        return _core.horizon_sizes(horizons=self, threads=self.sample.threads)

    def reasons(self, sizes: Array) -> tuple[str | None, ...]:
        """For each horizon, why no stratum has both a case and a control; None if one has."""
        is_usable = has_pairs(sizes).any(axis=1)
        if all(is_usable):
            return self.obstacles
        has_case, advice = sizes["cases"].sum(axis=1) > 0, self._usable_range()
        reasons = list(self.obstacles)
        for index in np.flatnonzero(~is_usable):
            lacking = "control who is followed to it" if has_case[index] else "case"
            if has_case[index] and sizes.shape[1] > 1:
                lacking = "stratum with both a case and a control"
            reason = f"{self.name}={show_time(self.at[index])} has no {lacking}{advice}"
            reasons[index] = reasons[index] or reason
        return tuple(reasons)

    def unfollowed(self, sizes: Array) -> tuple[str | None, ...]:
        """For each horizon, why it is unknown who is free of events there; None if it is known."""
        reasons = list(self.obstacles)
        for index, is_lost in enumerate(lost_before(sizes)):
            if is_lost.any() and not reasons[index]:
                where = self.sample.in_stratum(int(is_lost.argmax())) if len(is_lost) > 1 else ""
                reasons[index] = (
                    f"no one{where} is under observation at {self.name}="
                    f"{show_time(self.at[index])}: choose a horizon within follow-up"
                )
        return tuple(reasons)

    def require_one(self, reasons: tuple[str | None, ...]) -> None:
        if all(reasons):
            raise (ValueError if self.obstacles[0] else NoComparablePairsError)(reasons[0])

    def _usable_range(self) -> str:
        sample = self.sample
        if len(sample.starts) > 1 or sample.has_entry:
            return ""
        counts = np.ones(sample.n, bool) if sample.weights is None else sample.weights > 0
        cases = sample.time[counts & (sample.marks & _core.EVENT > 0)]
        if not cases.size:
            return ": there is no event"
        censored = sample.time[counts & (sample.marks & (_core.EVENT | _core.COMPETING) == 0)]
        last = sample.time[counts][-1]
        is_cut = censored.size and censored[-1] == last
        if cases[0] == last and not is_cut:
            return ": no horizon is usable, as no one outlives an event"
        return (
            f": {self.name} must be at least {show_time(cases[0])} (the first event) and "
            f"{'at most' if is_cut else 'below'} {show_time(last)} (the last time observed)"
        )


def has_pairs(sizes: Array) -> Any:
    return sizes["followed"] * sizes["cases"] * sizes["controls"] > 0


def lost_before(sizes: Array) -> Any:
    """Horizons by strata: those not followed so far. One without rows counts only if all are."""
    has_rows = sizes["rows"] > 0
    return (sizes["followed"] == 0) & (has_rows | ~has_rows.any(axis=1, keepdims=True))


def effective_events(total: Callable[[str], Array]) -> Any:
    """The fewer of cases and controls, as effective counts. `total` gives a field of the sizes."""
    cases, controls = (
        effective_count(total(f"{role}_weight"), total(f"squared_{role}_weight"))
        for role in ("case", "control")
    )
    return np.minimum(cases, controls)


def weight_of_one(total: Callable[[str], Array], role: str) -> Any:
    """What a "case" or a "control" typically stands for."""
    weight = total(f"{role}_weight")
    return total(f"squared_{role}_weight") / np.where(weight > 0, weight, np.inf)
