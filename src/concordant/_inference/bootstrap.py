"""The one bootstrap. A resample is the same sorted sample with other weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .._input import Call, whole_number
from .._progress import tracked
from .._results import read_only
from .._sample import Sample
from .._types import Floats
from .estimate import Uncertain

_Result = TypeVar("_Result", bound=Uncertain)


@dataclass(frozen=True)
class Bootstrap:
    n_resamples: int
    seed: int
    """Drawn once from the caller's `rng`, so that every statistic meets the same resamples."""
    progress: bool

    @classmethod
    def of(cls, call: Call) -> "Bootstrap | None":
        if call["n_resamples"] is None:
            if call["rng"] is not None:
                raise ValueError("rng seeds the bootstrap: pass n_resamples= as well")
            return None
        count = whole_number(call["n_resamples"], "n_resamples", least=2)
        seed = int(np.random.default_rng(call["rng"]).integers(2**63))
        return cls(count, seed, bool(call["progress"]))

    def replicates(self, sample: Sample, statistic: Callable[[Sample], Any]) -> Floats:
        """Resamples clusters, or rows if there are none. One that the statistic refuses is NaN."""
        generator = np.random.default_rng(self.seed)
        units = np.arange(sample.unit_count)
        if sample.units is not None and sample.n_clusters not in (None, sample.unit_count):
            units = np.unique(sample.units)  # Some clusters have lost all their rows.
        found: list[Any] = []
        for _ in tracked(range(self.n_resamples), "bootstrap", self.progress):
            drawn = units[generator.integers(len(units), size=len(units))]
            counts = np.bincount(drawn, minlength=sample.unit_count).astype(float)
            try:
                found.append(statistic(sample.reweighted(counts)))
            except ValueError:
                found.append(np.nan)
        replicates = np.array(np.broadcast_arrays(*found), float)
        if np.isfinite(replicates).sum(axis=0).max() < 2:
            raise ValueError("fewer than two resamples have an estimate: raise n_resamples")
        return replicates


def deviations(replicates: Floats) -> Floats:
    """Scaled so that their squares sum to the variance, as influences do; 0 where undefined."""
    defined = np.isfinite(replicates)
    count = defined.sum(axis=0)
    mean = np.where(defined, replicates, 0).sum(axis=0) / np.maximum(count, 1)
    scale = np.sqrt(np.where(count > 1, count - 1, np.nan))
    return np.asarray(np.where(defined, replicates - mean, 0) / scale)


def std_error_of(replicates: Floats) -> Any:
    return np.sqrt(np.square(deviations(replicates)).sum(axis=0))


def with_replicates(result: _Result, replicates: Floats) -> _Result:
    """The result with the bootstrap's standard error in place of the formula's."""
    if replicates.ndim == 1:
        error: Any = float(std_error_of(replicates))
        replicates = replicates[np.isfinite(replicates)]
    else:
        error = read_only(np.where(np.isnan(result.estimate), np.nan, std_error_of(replicates)))
    return replace(result, std_error=error, replicates=read_only(replicates.copy()))
