"""What a result rests on."""

from typing import NamedTuple

import numpy as np

from .._errors import TooManyCellsError
from .._input.labels import python_labels
from .._types import Array, Floats, Label
from .plain import counted
from .raw import RawEstimates

MOST_CELLS = 5_000_000


class Strata(NamedTuple):
    labels: Array
    keys: tuple[Label, ...]
    """If there are several, each label is a tuple with a value for each."""
    n: Array
    n_dropped: Array
    used: Array | None = None
    """How many strata each of a result's estimates rests on."""


class SampleInfo(NamedTuple):
    n: int
    n_dropped: int = 0
    n_clusters: int | None = None
    notes: tuple[str, ...] = ()
    strata: Strata | None = None
    at: Array | None = None
    """The horizons, for a statistic that has any."""
    has_counts_alone: bool = False
    """With counts and no weights, sums of weights are numbers of rows."""
    censoring_weights: Floats | None = None

    @property
    def has_several_strata(self) -> bool:
        return self.strata is not None and len(self.strata.labels) > 1

    def noting(self, *notes: str) -> "SampleInfo":
        return self._replace(notes=self.notes + notes) if notes else self

    def resting_on(self, raw: RawEstimates) -> "SampleInfo":
        if self.strata is None or raw.strata is None:
            return self
        return self._replace(strata=self.strata._replace(used=raw.count_strata()))

    def has_room_for(self, cells: int) -> bool:
        """In a table with so many for each stratum."""
        return self.strata is None or cells == 1 or len(self.strata.labels) * cells <= MOST_CELLS

    def require_room_for(self, cells: int, of_what: str, models: int = 1) -> None:
        if self.strata is not None and not self.has_room_for(cells * models):
            names, sizes = ["strata", of_what], [len(self.strata.labels), cells]
            if models > 1:
                names, sizes = [*names, "models"], [*sizes, models]
            raise TooManyCellsError(
                f"a table of {' by '.join(names)} takes at most {MOST_CELLS:,} cells; got "
                f"{' by '.join(f'{size:,}' for size in sizes)}: ask for fewer of them at a time"
            )

    def in_stratum(self, stratum: int) -> "SampleInfo":
        assert self.strata is not None
        n, n_dropped = int(self.strata.n[stratum]), int(self.strata.n_dropped[stratum])
        return SampleInfo(n, n_dropped, at=self.at, has_counts_alone=self.has_counts_alone)

    def name_stratum(self, stratum: int) -> str:
        """For messages: where something happened, if there are strata."""
        if self.strata is None:
            return ""
        (label,) = python_labels(self.strata.labels[stratum : stratum + 1])
        return f" in stratum {label!r}"

    def describe(self, *details: str) -> str:
        """A line of sizes with these details, and then a line for each note."""
        return "\n".join([self.describe_size(*details), *self.notes])

    def describe_size(self, *details: str) -> str:
        dropped = f" ({self.n_dropped:,} dropped for missing values)" if self.n_dropped else ""
        parts = [counted(self.n, "row") + dropped, *details]
        if self.n_clusters is not None:
            parts.append(counted(self.n_clusters, "cluster"))
        if self.strata is not None:
            parts.append(f"within {_describe_strata(self.strata)}")
        return ", ".join(parts)


def _describe_strata(strata: Strata) -> str:
    every = counted(len(strata.labels), "stratum", "strata")
    if strata.used is None or not strata.used.any():
        return every
    fewest, most = np.min(strata.used[strata.used > 0]), np.max(strata.used)
    if fewest == len(strata.labels):
        return every
    return f"{fewest:,} of {every}" if fewest == most else f"{fewest:,} to {most:,} of {every}"
