"""A sample seen from horizons, and why a statistic may have no definition at one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError, UndefinedError
from .._inference import Fits, Inference, Request, run
from .._input import show_time
from .._results import Fit, Reasons, SampleInfo, counted, read_only
from .._sample import Sample
from .._sample.censoring import describe_end, inverse_of_curve
from .._types import Array, Flags, Floats

CoreHorizons: TypeAlias = tuple[Array, Array, Floats | None, Sequence[_core.ScoreGroups]]


class Horizons(NamedTuple):
    at: Array
    name: str
    """Of the argument."""
    first: Array
    """This and the next three are as in cpp/horizon/at_horizons.hpp."""
    last: Array
    inverse: Floats | None = None
    groups: tuple[_core.ScoreGroups, ...] = ()
    """They hold for one sample, and not for its resamples."""

    @classmethod
    def of(cls, sample: Sample, at: Array, name: str = "at") -> "Horizons":
        if not sample.info.n:
            raise NoComparablePairsError("no horizon has a case: there are no rows")
        sample.info.require_room_for(len(at), "horizons")
        first, last = sample.axis.locate(read_only(at), name)
        if (curve := sample.censoring.curve) is None:
            return cls(at, name, first, last)
        return cls(at, name, first, last, inverse_of_curve(curve, at, name, just_before=True))

    @property
    def for_core(self) -> CoreHorizons:
        return self.first, self.last, self.inverse, self.groups

    def grouped(self, sample: Sample, markers: Collection[_core.SortedMarker]) -> "Horizons":
        """If censoring goes by score, with the groups that these models share at one horizon."""
        if not sample.censoring.by_score:
            return self
        groups = _core.ScoreGroups(sample.core, self._replace(groups=()).for_core, list(markers))
        return self._replace(groups=(groups,))

    def only(self, index: int) -> "Horizons":
        one = slice(index, index + 1)
        inverse = None if self.inverse is None else self.inverse[one]
        return Horizons(
            self.at[one], self.name, self.first[one], self.last[one], inverse, self.groups[one]
        )

    def sizes(self, sample: Sample) -> Fit:
        """Cells that count the cases and controls, and have no estimate."""

        def statistic(sample: Sample, request: Request) -> Fits:
            return {"sizes": Fit(*_core.horizon_sizes(sample.core, self.for_core, request))}

        return run(sample, statistic, Inference(Request(by_stratum=True)))["sizes"]

    def diagnose(self, sample: Sample, fit: Fit) -> "Diagnosis":
        """`fit` has a cell for each horizon."""
        obstacles: Reasons = (None,) * len(self.at)
        if np.count_nonzero(fit.cells["lacks_weights"]):
            obstacles = self._obstacles(sample)
        advice = "" if all(_has_pairs(fit.cells)) else _usable_range(sample, self.name)
        return Diagnosis(self.at, self.name, obstacles, advice)

    def _obstacles(self, sample: Sample) -> Reasons:
        horizons = [f"{self.name}={show_time(at)}" for at in self.at]
        if (curve := sample.censoring.curve) is not None:
            return tuple(
                f"{describe_end(curve)}, before {horizon}: choose a horizon no later than that, or "
                "leave censoring_curve out"
                for horizon in horizons
            )
        found = zip(_core.obstacles(sample.core, self.for_core), horizons, strict=True)
        if sample.censoring.strata is not None:
            return tuple(each and sample.describe_lost(*each, horizon) for each, horizon in found)
        return tuple(each and sample.describe_emptied(*each) for each, _ in found)


class Diagnosis(NamedTuple):
    """What a result needs, without the rows, to say why it is NaN."""

    at: Array
    name: str
    obstacles: Reasons
    """For each horizon, why rows cannot be weighted up to it, should that be so."""
    advice: str

    def without_pairs(self, fit: Fit, info: SampleInfo) -> Reasons:
        """Where no stratum has both a case and a control."""
        cells, has_strata = fit.cells, info.has_several_strata
        has_case = cells["n_cases"] > 0
        reasons: dict[int, str] = {}
        for index in _where(np.isnan(cells["estimate"]) if has_strata else ~_has_pairs(cells)):
            lacking = "control who is followed to it" if has_case[index] else "case"
            if has_case[index] and has_strata:
                lacking = "stratum with both a case and a control"
            reasons[index] = f"{self._horizon(index)} has no {lacking}{self.advice}"
        return self._unless_weights_lack(fit, reasons)

    def unfollowed(self, fit: Fit, info: SampleInfo) -> Reasons:
        """Where it is unknown who is free of events."""
        reasons = {
            index: f"no one is under observation at {self._horizon(index)}: choose a horizon "
            "within follow-up"
            for index in _where(~fit.cells["is_followed"])
        }
        return self._unless_weights_lack(fit, reasons)

    def _horizon(self, index: int) -> str:
        return f"{self.name}={show_time(self.at[index])}"

    def _unless_weights_lack(self, fit: Fit, reasons: dict[int, str]) -> Reasons:
        obstacles = {index: self.obstacles[index] for index in _where(fit.cells["lacks_weights"])}
        return tuple(map((reasons | obstacles).get, range(len(self.at))))


def _has_pairs(cells: Array) -> Flags:
    return np.asarray(cells["is_followed"] & (cells["n_cases"] > 0) & (cells["n_controls"] > 0))


def _where(flags: Flags) -> list[int]:
    return list(flags.nonzero()[0].tolist())


def require_one(fit: Fit, reasons: Reasons) -> None:
    """A statistic that is defined at none of its horizons is an error."""
    if all(reasons):
        kind = UndefinedError if fit.cells["lacks_weights"][0] else NoComparablePairsError
        raise kind(reasons[0])


def _usable_range(sample: Sample, name: str) -> str:
    if sample.info.has_several_strata or "entry" in sample.options:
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


def horizon_info(sample: Sample, horizons: Horizons, fit: Fit) -> SampleInfo:
    notes = sample.info.notes
    if sample.cause is not None:
        notes = (f"cases: cause {sample.cause}", *notes)
    zero, _ = sample.axis.locate(np.zeros(1, sample.axis.dtype), "time")
    if negative := sample.core.rows_before(zero):
        notes += (f"negative times: {counted(negative, 'row')}",)
    return sample.info._replace(notes=notes, at=horizons.at).resting_on(fit)


def describe_roles(fit: Fit) -> list[str]:
    """At the only horizon."""
    return [counted(fit.cells[f"n_{role}s"].item(), role) for role in ("case", "control")]
