"""Which events a concordance counts and how it weighs them: all that the outcome alone decides."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _core
from .._censoring import Observation, describe_end, observe_from_sample
from .._input import Call, choice, show_time, time_point
from .._models.curves import emptied_risk_set
from .._sample import Sample
from .._types import Array, Flags, Floats, Positions
from .study import Study

Weighting = Literal["harrell", "uno", "peto", "logrank"]

_NAMES = {
    "harrell": "Harrell's C",
    "uno": "Uno's C",
    "peto": "Peto-weighted C",
    "logrank": "Log-rank-weighted C",
}
_WEIGHTINGS_OF_OPTION = {
    "censoring_curve": ("uno", "peto"),
    "censoring_covariates": ("uno",),
    "cause": ("harrell", "uno"),
}


class PairOptions(NamedTuple):
    weighting: Weighting = "harrell"
    tau: Array | None = None

    @classmethod
    def of(cls, call: Call) -> "PairOptions":
        weighting: Any = call["weighting"] if call.takes("weighting") else "harrell"
        choice(weighting, "weighting", _NAMES)
        return cls(
            weighting, None if call["tau"] is None else time_point(call["tau"], "tau").copy()
        )

    def check_with(self, keyword: str | None, name: str = "weighting") -> None:
        allowed = _WEIGHTINGS_OF_OPTION.get(keyword or "", tuple(_NAMES))
        if self.weighting not in allowed:
            verb = "is not defined with" if keyword == "cause" else "uses no"
            choices = " or ".join(f'"{each}"' for each in allowed)
            raise ValueError(f"{name}={self.weighting!r} {verb} {keyword}: use {choices}")

    def title(self, cause: Any = None, name: str | None = None) -> str:
        if name is None and cause is not None:
            name = "Wolbers' C"
        title = name or _NAMES[self.weighting]
        if name and self.weighting != "harrell":
            title += f" ({self.weighting.capitalize()} weights)"
        if cause is not None:
            title += f" for cause {cause}"
        return title if self.tau is None else f"{title} up to {show_time(self.tau[()])}"


class RowSums(NamedTuple):
    """By position, over the pairs that its row is in."""

    comparable: Array
    net: Array


@dataclass(frozen=True, eq=False)
class PairRule:
    study: Study
    options: PairOptions
    last: Positions
    """For each stratum, the position before which its events count."""
    time_weights: Floats | None = None
    uno: Observation | None = None

    @classmethod
    def of(cls, study: Study, options: PairOptions) -> "PairRule":
        sample, weighting = study.sample, options.weighting
        options.check_with(study.censoring.keyword)
        options.check_with(None if sample.cause is None else "cause")
        last = sample.ends
        if options.tau is not None:
            last = sample.positions_after(options.tau[None], "tau")[0]
        if weighting == "harrell" or sample.n == 0:
            return cls(study, options, last)
        if weighting == "uno" or study.censoring.curve is not None:
            observation = study.observation
        else:
            observation = observe_from_sample(sample, weighting)
        _refuse_events_without_weight(cls(study, options, last), observation)
        if weighting == "uno":
            return cls(study, options, last, uno=observation)
        return cls(study, options, last, time_weights=observation.inverse)

    def resampled(self, sample: Sample, enclosed: Flags | None = None) -> "PairRule":
        """`enclosed` takes the place of the sample's own, for the pairs within groups."""
        rule = PairRule.of(self.study.resampled(sample), self.options)
        enclosed = sample.enclosed if enclosed is None else enclosed
        if self.options.weighting == "logrank" and sample.enclosed is not None:
            # Dividing by the number at risk already takes one factor off a whole stratum's pairs.
            assert enclosed is not None
            enclosed = enclosed & ~sample.enclosed
        return replace(rule, study=self.study.resampled(sample.with_pairs_drawn_once(enclosed)))

    @cached_property
    def typical_pair_weight(self) -> float:
        return _core.typical_pair_weight(rule=self)

    @property
    def exponent(self) -> int | None:
        """The true counts are 2**this times the core's; None if they are whole numbers."""
        sample = self.study.sample
        if sample.weights is None and self.time_weights is None and self.uno is None:
            return None
        return sample.weight_exponent * (1 if self.options.weighting == "logrank" else 2)

    def empty_sums(self) -> RowSums:
        dtype = np.int32 if self.exponent is None else np.float64
        size = len(self.study.sample.order)
        return RowSums(np.empty(size, dtype), np.empty(size, dtype))

    def add_pairs(
        self,
        score: Array,
        sums: RowSums | None,
        stretch: tuple[Positions, Positions] | None = None,
        sign: int = 1,
        overwrite: bool = True,
    ) -> Array:
        """Each stratum's totals, for the events in a stretch of its positions or else for all.

        The rows' parts go to `sums`, or unless `overwrite` are added to them.
        """
        sample = self.study.sample
        first, last = (
            (sample.starts, self.last) if stretch is None else np.minimum(stretch, self.last)
        )
        return _core.add_pairs(
            sample=sample,
            score=score,
            high_is_risk=sign > 0,
            first=first,
            last=last,
            time_weights=self.time_weights,
            uno=self.uno,
            sums=sums,
            overwrite=overwrite,
            threads=sample.threads,
        )

    @property
    def event_weights(self) -> Floats | None:
        """By position. An event's say in Uno's C grows about as 1 / K, as its partners dwindle."""
        if self.uno is not None:
            return self.uno.inverse
        return self.time_weights if self.options.weighting == "peto" else None

    def events_before(self, last: Positions) -> Array:
        """By stratum, the sizes of the events that count before these positions."""
        sample, last = self.study.sample, np.minimum(last, self.last)
        return _core.event_sizes(
            sample=sample, last=last, time_weights=self.event_weights, threads=sample.threads
        )

    @cached_property
    def event_sizes(self) -> Array:
        return self.events_before(self.last)

    def last_events(self) -> tuple[Array, Array, Array]:
        """The strata that have an event with a partner; the last one's position; who is at risk."""
        sample = self.study.sample
        found = _core.last_events(sample=sample, last=self.last, threads=sample.threads)
        strata = np.flatnonzero(found["position"] < sample.ends)
        return strata, found["position"][strata], found["at_risk"][strata]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        if self.uno is None:
            return self.study.notes
        sample = self.study.sample
        strata, positions, at_risk = self.last_events()
        if not strata.size:
            return self.study.notes
        latest = int(sample.sorted_time[positions].argmax())
        when = show_time(sample.axis.restore(sample.sorted_time[positions])[latest])
        where = sample.in_stratum(strata[latest])
        return (
            *self.study.notes,
            f"last time used: {when}, with {at_risk[latest]:,} at risk{where}",
        )


def _refuse_events_without_weight(rule: PairRule, observation: Observation) -> None:
    sample, curve = rule.study.sample, rule.study.censoring.curve
    if curve is None and not (sample.has_entry and observation.emptied is not None):
        return
    strata, positions, _ = rule.last_events()
    lacking = np.flatnonzero(observation.inverse[positions] == 0)
    if not lacking.size:
        return
    stratum, position = strata[lacking[0]], positions[lacking[0]]
    if curve is not None:
        raise ValueError(
            f"{describe_end(curve)}, so the event at {show_time(sample.time[position])} has no "
            "weight: pass a tau no later than that end, or leave censoring_curve out"
        )
    assert observation.emptied is not None
    raise ValueError(emptied_risk_set(sample, observation.emptied[stratum], stratum))
