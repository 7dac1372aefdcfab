"""Several models' statistics as one, with the covariance between them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._results import Fit
from .._results.comparison import Covariance
from .._sample import Sample
from .._types import Array, Floats, Label
from .bootstrap import deviations
from .run import Fits, Inference, Request, Statistic, run

_Matrices: TypeAlias = tuple[Floats, Floats]


class Paired(NamedTuple):
    models: dict[Label, Fits]
    covariances: dict[Label, Covariance]
    """For each measure that has standard errors to pair."""


def _needs_influence(sample: Sample, models: int, inference: Inference) -> bool:
    """Strata are paired by formula, even beside a bootstrap."""
    return models > 1 and (inference.bootstrap is None or sample.basis.strata is not None)


def side_by_side(models: Mapping[Label, Statistic]) -> Statistic:
    """As one statistic, whose fits are named (model, measure)."""

    def together(*parts: Fits) -> Fits:
        return {
            (label, measure): fit
            for label, part in zip(models, parts, strict=True)
            for measure, fit in part.items()
        }

    def statistic(sample: Sample, request: Request) -> Iterator[Fits]:
        return map(together, *(model(sample, request) for model in models.values()))

    return statistic


def run_paired(sample: Sample, statistic: Statistic, models: int, inference: Inference) -> Paired:
    """The statistic names its fits (model, measure)."""
    parts_by_measure: dict[Label, list[Covariance]] = {}
    pairs_strata = sample.basis.strata is not None and sample.basis.has_room_for(models**2)

    def paired(part: Fits) -> Fits:
        """The part's influences are let go before the next is made."""
        by_model = list(_by_model(part).values())
        for measure in by_model[0]:
            fits = [each[measure] for each in by_model]
            if fits[0].by_unit is not None:
                covariance = _by_formula(sample, fits, pairs_strata)
                parts_by_measure.setdefault(measure, []).append(covariance)
        return {key: fit.without_influence() for key, fit in part.items()}

    def with_pairing(sample: Sample, request: Request) -> Iterator[Fits]:
        by_unit = request.errors and _needs_influence(sample, models, inference)
        return map(paired, statistic(sample, request._replace(by_unit=by_unit)))

    by_model = _by_model(run(sample, with_pairing, inference))
    covariances = {}
    for measure, fit in next(iter(by_model.values())).items():
        covariance = _joined(parts_by_measure[measure]) if measure in parts_by_measure else None
        resampled = [r for fits in by_model.values() if (r := fits[measure].replicates) is not None]
        if models == 1 and fit.has_errors:
            own = None if fit.strata is None else _of_one(fit.strata)
            covariance = Covariance(*_of_one(fit.cells), own)
        elif resampled:
            drawn = [np.moveaxis(deviations(each), 0, -1) for each in resampled]
            found = _each_cell(drawn, partial(_core.covariance, threads=1))
            covariance = Covariance(*found, covariance and covariance.strata)
        if covariance is not None:
            covariance.matrix[np.isnan(fit.cells["std_error"])] = np.nan
            covariances[measure] = covariance
    return Paired(by_model, covariances)


def _by_model(fits: Fits) -> dict[Label, Fits]:
    by_model: dict[Label, Fits] = {}
    for key, fit in fits.items():
        assert isinstance(key, tuple)
        by_model.setdefault(key[0], {})[key[1]] = fit
    return by_model


def _by_formula(sample: Sample, fits: list[Fit], pairs_strata: bool) -> Covariance:
    by_unit = [fit.by_unit for fit in fits if fit.by_unit is not None]
    matrix, of_difference = _each_cell(
        by_unit, partial(_core.covariance, threads=sample.core.threads)
    )
    if not pairs_strata or fits[0].strata is None:
        return Covariance(matrix, of_difference)
    strata = matrix[None].copy(), of_difference[None]
    if by_position := [fit.by_position for fit in fits if fit.by_position is not None]:
        one, other = _each_cell(by_position, partial(_core.covariances_by_stratum, sample.core))
        strata = np.moveaxis(one, -3, 0), np.moveaxis(other, -3, 0)
    strata[0][np.isnan(fits[0].strata["std_error"])] = np.nan
    return Covariance(matrix, of_difference, strata)


def _each_cell(
    influences: Sequence[Floats], pair: Callable[[list[Floats]], _Matrices]
) -> _Matrices:
    """Each model's influences are cells by independent units."""
    cells = influences[0].shape[:-1]
    found = [
        pair([np.ascontiguousarray(each[cell]) for each in influences])
        for cell in np.ndindex(cells)
    ]
    one, other = (np.reshape(each, cells + each[0].shape) for each in zip(*found, strict=True))
    return one, other


def _of_one(cells: Array) -> _Matrices:
    variance = np.square(cells["std_error"])[..., None, None]
    return variance, np.zeros_like(variance)


def _joined(parts: list[Covariance]) -> Covariance:
    if len(parts) == 1:
        return parts[0]
    matrix, of_difference = (
        np.concatenate(each) for each in zip(*(part[:2] for part in parts), strict=True)
    )
    if not (strata := [part.strata for part in parts if part.strata]):
        return Covariance(matrix, of_difference)
    one, other = (np.concatenate(each, axis=1) for each in zip(*strata, strict=True))
    return Covariance(matrix, of_difference, (one, other))
