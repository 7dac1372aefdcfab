"""Several models' estimates on the same subjects, and the covariance between them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from .. import _core
from .._results import AnyEstimate, RawEstimates
from .._results.intervals import IntervalSpec
from .._results.raw import Covariance
from .._types import Array, Floats
from .bootstrap import deviations
from .run import Request

if TYPE_CHECKING:
    from .._core import _Models


def raw_by_model(found: "_Models", request: Request, scale: IntervalSpec) -> list[RawEstimates]:
    """From what the core returns for several models."""
    models, overall, strata = found
    strata = strata and (np.moveaxis(strata[0], -3, 0), np.moveaxis(strata[1], -3, 0))
    covariance = overall and Covariance(*overall, strata)
    return [RawEstimates(*each, request.errors, scale, covariance=covariance) for each in models]


def covariance_of(models: Iterable[AnyEstimate]) -> Covariance | None:
    """From their bootstrap if they have one, and otherwise by formula."""
    first, *others = by_name = [each._raw for each in models]
    covariance = first.covariance
    if not others and first.has_errors:
        strata = None if first.strata is None else _of_one(first.strata)
        covariance = Covariance(*_of_one(first.overall), strata)
    elif replicates := [raw.replicates for raw in by_name if raw.replicates is not None]:
        covariance = Covariance(*_of_resamples(replicates), covariance and covariance.strata)
    if covariance is not None:
        covariance.matrix[np.isnan(first.overall["std_error"])] = np.nan
        if covariance.strata and first.strata is not None:
            covariance.strata[0][np.isnan(first.strata["std_error"])] = np.nan
    return covariance


def _of_resamples(replicates: list[Floats]) -> tuple[Floats, Floats]:
    """Each model's replicates are resamples by estimates."""
    by_cell = np.stack([deviations(each).T for each in replicates], axis=-2)
    matrices = np.empty((2, *by_cell.shape[:-1], len(replicates)))
    for index in np.ndindex(by_cell.shape[:-2]):
        matrices[(slice(None), *index)] = _core.covariance(list(by_cell[index].copy()), 1)
    return matrices[0], matrices[1]


def _of_one(records: Array) -> tuple[Floats, Floats]:
    variance = np.square(records["std_error"])[..., None, None]
    return variance, np.zeros_like(variance)
