"""Why a statistic has no definition at a horizon."""

from typing import NamedTuple

import numpy as np

from .._errors import NoComparablePairsError, UndefinedError
from .._input import show_time
from .._results import RawEstimates, Reasons, SampleInfo
from .._sample import Sample
from .._types import Array, Flags


class Diagnosis(NamedTuple):
    """What a result needs, without the rows, to say why it is NaN."""

    at: Array
    name: str
    obstacles: Reasons
    """For each horizon, why rows cannot be weighted up to it, should that be so."""
    advice: str

    def without_pairs(self, raw: RawEstimates, info: SampleInfo) -> Reasons:
        """Where no stratum has both a case and a control."""
        records, has_strata = raw.overall, info.has_several_strata
        has_case = records["n_cases"] > 0
        reasons: dict[int, str] = {}
        for index in _where(np.isnan(records["estimate"]) if has_strata else ~_has_pairs(records)):
            lacking = "control who is followed to it" if has_case[index] else "case"
            if has_case[index] and has_strata:
                lacking = "stratum with both a case and a control"
            reasons[index] = f"{self._horizon(index)} has no {lacking}{self.advice}"
        return self._unless_weights_lack(raw, reasons)

    def unfollowed(self, raw: RawEstimates, info: SampleInfo) -> Reasons:
        """Where it is unknown who is free of events."""
        reasons = {
            index: f"no one is under observation at {self._horizon(index)}: choose a horizon "
            "within follow-up"
            for index in _where(~raw.overall["is_followed"])
        }
        return self._unless_weights_lack(raw, reasons)

    def _horizon(self, index: int) -> str:
        return f"{self.name}={show_time(self.at[index])}"

    def _unless_weights_lack(self, raw: RawEstimates, reasons: dict[int, str]) -> Reasons:
        obstacles = {index: self.obstacles[index] for index in _where(raw.overall["lacks_weights"])}
        return tuple(map((reasons | obstacles).get, range(len(self.at))))


def _has_pairs(records: Array) -> Flags:
    return np.asarray(
        records["is_followed"] & (records["n_cases"] > 0) & (records["n_controls"] > 0)
    )


def _where(flags: Flags) -> list[int]:
    return list(flags.nonzero()[0].tolist())


def require_one(raw: RawEstimates, reasons: Reasons) -> None:
    """A statistic that is defined at none of its horizons is an error."""
    if all(reasons):
        kind = UndefinedError if raw.overall["lacks_weights"][0] else NoComparablePairsError
        raise kind(reasons[0])


def advise_on_range(sample: Sample, raw: RawEstimates, name: str) -> str:
    """Which horizons would have a case and a control, if one of these lacks either."""
    if all(_has_pairs(raw.overall)) or sample.info.has_several_strata or "entry" in sample.options:
        return ""
    span = sample.core.follow_up()
    if span.first_event is None or span.end is None:
        return ": there is no event"
    if span.first_event == span.end and not span.ends_in_censoring:
        return ": no horizon is usable, as no one outlives an event"
    first, last = sample.axis.show(span.first_event), sample.axis.show(span.end)
    return (
        f": {name} must be at least {first} (the first event) and "
        f"{'at most' if span.ends_in_censoring else 'below'} {last} (the last time observed)"
    )
