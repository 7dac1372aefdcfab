"""What the results of statistics at several horizons share."""

from dataclasses import dataclass
from typing import Any

from .._inference import Estimates
from .._results import describe_size
from .._sample import Sample


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OverTime(Estimates):
    n: int
    n_dropped: int
    n_clusters: int | None
    notes: tuple[str, ...]

    def _lines(self, title: str) -> list[str]:
        n_strata = None if self.by_stratum is None else len(self.by_stratum)
        size = describe_size(self.n, self.n_dropped, n_clusters=self.n_clusters, n_strata=n_strata)
        return [f"{title}; {size}", *self.notes, super().__repr__()]


def size_fields(sample: Sample, stratum: int | None) -> dict[str, Any]:
    """For one stratum, or for all."""
    n, n_dropped = sample.rows_of(stratum)
    n_clusters = sample.n_clusters if stratum is None else None
    return {"n": n, "n_dropped": n_dropped, "n_clusters": n_clusters}
