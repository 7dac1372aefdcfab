"""An outcome sorted once, with its weights, strata, entries, clusters and causes."""

from .axis import Axis
from .sample import MarkerOrder, Sample
from .timefix import with_close_times_merged

__all__ = ["Axis", "MarkerOrder", "Sample", "with_close_times_merged"]
