"""What a result rests on."""

from typing import NamedTuple

from .._input.labels import python_labels
from .._types import Array
from .plain import counted


class Strata(NamedTuple):
    labels: Array
    n: Array
    n_dropped: Array


class Basis(NamedTuple):
    n: int
    n_dropped: int = 0
    n_clusters: int | None = None
    notes: tuple[str, ...] = ()
    strata: Strata | None = None

    @property
    def has_several_strata(self) -> bool:
        return self.strata is not None and len(self.strata.labels) > 1

    def noting(self, *notes: str) -> "Basis":
        return self._replace(notes=self.notes + notes) if notes else self

    def in_stratum(self, stratum: int) -> "Basis":
        assert self.strata is not None
        return Basis(int(self.strata.n[stratum]), int(self.strata.n_dropped[stratum]))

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
            parts.append(f"within {counted(len(self.strata.labels), 'stratum', 'strata')}")
        return ", ".join(parts)
