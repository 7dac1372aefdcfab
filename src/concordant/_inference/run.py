"""The one driver of every statistic."""

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._errors import UndefinedError
from .._input.options import Options
from .._results.raw import RawEstimates
from .._sample import Sample
from .._types import Label
from .bootstrap import Bootstrap, with_replicates


class Request(NamedTuple):
    """What a statistic is to find besides its estimates, in cpp/bindings/estimates.hpp's order."""

    errors: bool = False
    by_stratum: bool = False
    by_row: bool = False
    paired: bool = False
    """The covariance between its models."""
    paired_in_strata: bool = False


ESTIMATES_ONLY = Request()

RawByName: TypeAlias = dict[Label, RawEstimates]
"""A statistic's measures or models, by name."""

Statistic: TypeAlias = Callable[[Sample, Request], RawByName]


class Inference(NamedTuple):
    """What the caller asked for."""

    request: Request = Request(errors=True, by_stratum=True)
    bootstrap: Bootstrap | None = None

    def overall_only(self) -> "Inference":
        return self._replace(request=self.request._replace(by_stratum=False))

    def pairing(self, sample: Sample, models: int, estimates: int = 1) -> "Inference":
        """Strata are paired by formula, even beside a bootstrap. Each model has so many
        `estimates`."""
        if models == 1:
            return self
        has_strata = sample.info.strata is not None
        paired = self.bootstrap is None or has_strata
        in_strata = has_strata and sample.info.has_room_for(models**2 * max(estimates, 1))
        return self._replace(
            request=self.request._replace(paired=paired, paired_in_strata=in_strata)
        )

    @classmethod
    def of(cls, options: Options) -> "Inference":
        if options["n_resamples"] is None and options["rng"] is None:
            return _by_formula(bool(options["std_error"]), bool(options["influence"]))
        # An interval needs to know what its standard error rests on, whichever way that is found.
        return cls(_by_formula(True, bool(options["influence"])).request, Bootstrap.of(options))


@functools.cache
def _by_formula(errors: bool, by_row: bool) -> Inference:
    return Inference(Request(errors, by_stratum=True, by_row=by_row))


def run(sample: Sample, statistic: Statistic, inference: Inference) -> RawByName:
    """An estimate that has no definition is NaN, and it is for the caller to say why."""
    request, bootstrap = inference
    try:
        by_name = statistic(sample, request)
    except _core.Undefined as fault:
        raise sample.explain(fault) from None
    if request.by_row:
        by_name = {name: _for_the_users_rows(raw, sample) for name, raw in by_name.items()}
    if bootstrap is None or all(
        np.isnan(raw.overall["estimate"]).all() for raw in by_name.values()
    ):
        return by_name

    count = bootstrap.n_resamples
    replicates = {
        name: np.full((count, *raw.overall.shape), np.nan) for name, raw in by_name.items()
    }
    for index, resample in enumerate(bootstrap.resamples(sample)):
        try:
            found = statistic(resample, ESTIMATES_ONLY)
        except (UndefinedError, _core.Undefined):
            continue
        for name, raw in found.items():
            replicates[name][index] = raw.overall["estimate"]
    if max(np.isfinite(each).sum(axis=0).max() for each in replicates.values()) < 2:
        raise ValueError("fewer than two resamples have an estimate: raise n_resamples")
    return {name: with_replicates(raw, replicates[name]) for name, raw in by_name.items()}


def _for_the_users_rows(raw: RawEstimates, sample: Sample) -> RawEstimates:
    return raw if raw.by_row is None else raw._replace(by_row=sample.rows.restore(raw.by_row, 0))
