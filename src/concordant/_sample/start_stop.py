"""Refuses, at a horizon, a score that changes between one subject's start-stop rows."""

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._input import sortable
from .._input.rows import describe_rows
from .._types import Array
from .sample import Sample

_LANDMARKS = (
    "score each landmark's rows as a stratum, as docs/options.md shows under "
    '"Scores that change over time", or use concordance'
)


def refuse_changing_scores(sample: Sample, scores: Sequence[tuple[str, Array]], at: Array) -> None:
    """`scores` have the names that errors show. cpp/timeline/start_stop.hpp gives the reason."""
    if (successions := sample.core.successions()) is not None:
        for name, score in scores:
            _refuse_within_subjects(sample, name, score, successions)
        return
    horizons, _ = sample.axis.locate(at, "at")
    handovers = _core.Handovers(sample.core, horizons.max(keepdims=True))
    if not handovers.are_common():
        return
    for name, score in scores:
        if handovers.change(np.array(sortable(score, name), float), *_rounding(score)):
            raise ValueError(
                f"most censored rows end just where others enter with another {name}, as "
                "start-stop rows do, and a score that changes is no prediction for a horizon: "
                f"{_LANDMARKS}. If no subject's score changes, pass the subjects' identifiers as "
                "cluster="
            )


def _refuse_within_subjects(sample: Sample, name: str, score: Array, successions: Array) -> None:
    earlier, later = score[successions["earlier"]], score[successions["later"]]
    tolerance, precision = _rounding(later)
    changes = ~np.isclose(earlier, later, precision, tolerance) if precision else earlier != later
    if changes.any():
        faulty = np.zeros(sample.rows.n, bool)
        faulty[successions["later"][changes]] = True
        raise ValueError(
            f"{name} changes between one subject's start-stop rows, in "
            f"{describe_rows(faulty, sample.rows.kept)}, so it is no prediction for a horizon: "
            + _LANDMARKS
        )


def _rounding(score: Array) -> tuple[float, float]:
    """Absolute and relative. A matrix product can round one subject's equal rows differently."""
    if score.dtype.kind != "f" or score.itemsize <= 2:
        return 0, 0
    precision = 64 * float(np.finfo(score.dtype).eps)
    finite = score[np.isfinite(score)]
    return precision * float(np.abs(finite).mean()) if finite.size else 0, precision
