"""The options that say which events a concordance counts, and how it weighs them."""

from typing import NamedTuple, TypeAlias

from .. import _core
from .._errors import NoComparablePairsError
from .._input import choice, show_time, time_point
from .._input.options import Options
from .._results import SampleInfo
from .._sample import Sample
from .._types import Array, Value, Weighting

CorePairs: TypeAlias = tuple[Weighting, Array | None]

_NAMES = {
    "harrell": "Harrell's C",
    "uno": "Uno's C",
    "peto": "Peto-weighted C",
    "logrank": "Log-rank-weighted C",
}
_IN_GROUPS = {"censoring_strata", "censoring_by_score"}
_WEIGHTINGS_OF_OPTION = {
    "censoring_curve": ("uno", "peto"),
    "censoring_covariates": ("uno",),
    "censoring_strata": ("uno",),
    "censoring_by_score": ("uno",),
    "cause": ("harrell", "uno"),
}


class PairOptions(NamedTuple):
    weighting: Weighting = "harrell"
    tau: Array | None = None
    censoring_within: str | None = None
    """For a title, the groups within which censoring is estimated, if any."""

    @classmethod
    def of(cls, options: Options) -> "PairOptions":
        weighting, tau = options["weighting"], options["tau"]
        if tau is None and weighting == "harrell":
            return _HARRELL
        choice(weighting, "weighting", _NAMES)
        return cls(weighting, None if tau is None else time_point(tau, "tau").copy())

    def check_with(self, keyword: str, name: str = "weighting") -> None:
        allowed = _WEIGHTINGS_OF_OPTION[keyword]
        if self.weighting not in allowed:
            verb = "is not defined with" if keyword == "cause" else "uses no"
            choices = " or ".join(f'"{each}"' for each in allowed)
            raise ValueError(f"{name}={self.weighting!r} {verb} {keyword}: use {choices}")

    def within_groups(self, sample: Sample) -> "PairOptions":
        """For a sample whose censoring is estimated within groups."""
        keyword = "censoring_by_score" if sample.censoring.by_score else "censoring_strata"
        self.check_with(keyword)
        if self.tau is None:
            raise ValueError(f"{keyword} weights rows at a horizon: pass that as tau=")
        return self._replace(censoring_within="score" if sample.censoring.by_score else "strata")

    def for_core(self, sample: Sample) -> CorePairs:
        if sample.options:
            if self.censoring_within is None:
                sample.refuse_options("this concordance is", sample.options - _IN_GROUPS)
            for keyword in filter(sample.options.__contains__, _WEIGHTINGS_OF_OPTION):
                self.check_with(keyword)
        if not sample.info.n:
            raise no_pairs_error(0, 0)
        if self.tau is None:
            return self.weighting, None
        _, last = sample.axis.locate(self.tau[None], "tau")
        return self.weighting, last

    def info(self, sample: Sample, table: _core.LifeTable | None = None) -> SampleInfo:
        """Uno's C gives late events much weight, so its result says how late they are. The `table`
        is for rows that are on other machines."""
        if self.weighting != "uno" or self.censoring_within:
            return sample.info
        if (latest := _core.latest_event(table or sample.core, self.for_core(sample))) is None:
            return sample.info
        time, at_risk, stratum = latest
        when, where = sample.axis.show(time), sample.info.name_stratum(stratum)
        return sample.info.noting(f"last time used: {when}, with {at_risk:,} at risk{where}")

    def no_pairs(self, sample: Sample) -> NoComparablePairsError:
        has_options = sample.info.has_several_strata or bool({"weights", "entry"} & sample.options)
        n_events = sample.core.count_events().total
        return no_pairs_error(
            sample.info.n, n_events, has_tau=self.tau is not None, has_options=has_options
        )

    def short_title(self, cause: Value = None, name: str | None = None) -> str:
        if name is None and cause is not None:
            name = "Wolbers' C"
        details = []
        if name and self.weighting != "harrell":
            details.append(f"{self.weighting.capitalize()} weights")
        if self.censoring_within:
            details.append(f"censoring by {self.censoring_within}")
        title = name or _NAMES[self.weighting]
        return f"{title} ({', '.join(details)})" if details else title

    def title(self, cause: Value = None, name: str | None = None) -> str:
        title = self.short_title(cause, name)
        if cause is not None:
            title += f" for cause {cause}"
        return title if self.tau is None else f"{title} up to {show_time(self.tau[()])}"


_HARRELL = PairOptions()


def no_pairs_error(
    n: int, n_events: int, *, has_tau: bool = False, has_options: bool = False
) -> NoComparablePairsError:
    if n < 2:
        cause = f"a pair needs two rows, and there {'is one' if n else 'are none'}"
    elif n_events == 0:
        cause = "every row is censored (check how events are coded)"
    else:
        cause = "no one is known to outlive an event"
        if has_tau:
            cause += " up to tau"
        if has_options:
            cause += " (among rows that weigh something, share a stratum and are at risk together)"
    return NoComparablePairsError(f"no comparable pairs: {cause}")
