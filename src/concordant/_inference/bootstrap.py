"""The one bootstrap. A resample is the same sorted sample with other weights."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._input import whole_number
from .._input.options import Options
from .._progress import tracked
from .._results import RawEstimates
from .._sample import Sample
from .._types import Array, Floats

_FEW_COPIES = 50_000


class Bootstrap(NamedTuple):
    n_resamples: int
    seed: int
    """Drawn once from the caller's `rng`, so that every statistic meets the same resamples."""
    progress: bool

    @classmethod
    def of(cls, options: Options) -> "Bootstrap":
        if options["n_resamples"] is None:
            raise ValueError("rng seeds the bootstrap: pass n_resamples= as well")
        count = whole_number(options["n_resamples"], "n_resamples", least=2)
        seed = int(np.random.default_rng(options["rng"]).integers(2**63))
        return cls(count, seed, bool(options["progress"]))

    def resamples(self, sample: Sample) -> Iterator[Sample]:
        """Of the clusters, or of the rows if there are none."""
        generator = np.random.default_rng(self.seed)
        units = sample.info.n_clusters or sample.info.n
        counts = None if sample.info.n_clusters else sample.rows.counts
        for _ in tracked(range(self.n_resamples), "bootstrap", self.progress):
            if counts is None:
                yield sample.resampled(generator.integers(units, size=units, dtype=np.uint32))
            else:
                yield sample.recounted(_draw_copies(counts, units, generator).astype(float))


def _draw_copies(counts: Floats, total: int, generator: np.random.Generator) -> Array:
    """Where there are few, they are drawn one by one, just as repeated rows would be."""
    if total > max(4 * len(counts), _FEW_COPIES):
        return generator.multinomial(total, counts / total)
    rows = np.arange(len(counts), dtype=np.uint32).repeat(counts.astype(np.int64))
    drawn = generator.integers(total, size=total, dtype=np.uint32)
    return np.bincount(rows[drawn], minlength=len(counts))


def deviations(replicates: Floats) -> Floats:
    """Scaled so that their squares sum to the variance, as influences do; 0 where undefined."""
    defined = np.isfinite(replicates)
    count = defined.sum(axis=0)
    mean = np.where(defined, replicates, 0).sum(axis=0) / np.maximum(count, 1)
    scale = np.sqrt(np.where(count > 1, count - 1, np.nan))
    return np.asarray(np.where(defined, replicates - mean, 0) / scale)


def with_replicates(raw: RawEstimates, replicates: Floats) -> RawEstimates:
    """With the bootstrap's standard error in place of the formula's."""
    estimate = raw.overall["estimate"]
    std_error = np.sqrt(np.square(deviations(replicates)).sum(axis=0))
    resampled = raw.with_values(estimate, np.where(np.isnan(estimate), np.nan, std_error))
    return resampled._replace(has_errors=True, replicates=replicates)
