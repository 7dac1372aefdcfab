"""Several models' statistics as one, with the covariance between them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._results.comparison import Covariance
from .._sample import Sample
from .._types import Floats, Label
from .bootstrap import deviations
from .run import Fits, Inference, Request, Statistic, in_one_piece, run


class Paired(NamedTuple):
    models: dict[Label, Fits]
    covariances: dict[Label, Covariance]
    """For each measure that has standard errors to pair."""


def run_paired(sample: Sample, models: Mapping[Label, Statistic], inference: Inference) -> Paired:
    parts_by_measure: dict[Label, list[Covariance]] = {}

    def paired(*parts: Fits) -> Fits:
        """Each model's part, whose influences are let go before the next is made."""
        for measure in parts[0]:
            influences = [each for part in parts if (each := part[measure].by_unit) is not None]
            if influences:
                covariance = _covariance(influences, sample.core.threads)
                parts_by_measure.setdefault(measure, []).append(covariance)
        return {
            (label, measure): fit._replace(by_unit=None)
            for label, part in zip(models, parts, strict=True)
            for measure, fit in part.items()
        }

    def side_by_side(sample: Sample, request: Request) -> Iterator[Fits]:
        needs_pairing = request.errors and inference.bootstrap is None and len(models) > 1
        request = request._replace(by_unit=needs_pairing)
        streams = [model(sample, request) for model in models.values()]
        if not needs_pairing:  # Each model may then cut its cells into parts as it likes.
            streams = [[in_one_piece(each)] for each in streams]
        return map(paired, *streams)

    by_model: dict[Label, Fits] = {label: {} for label in models}
    for key, fit in run(sample, side_by_side, inference).items():
        assert isinstance(key, tuple)
        by_model[key[0]][key[1]] = fit

    covariances = {}
    for measure, fit in next(iter(by_model.values())).items():
        resampled = [r for fits in by_model.values() if (r := fits[measure].replicates) is not None]
        if resampled:
            covariance = _covariance([np.moveaxis(deviations(r), 0, -1) for r in resampled], 1)
        elif measure in parts_by_measure:
            covariance = _joined(parts_by_measure[measure])
        elif len(models) == 1 and fit.has_errors:
            variance = np.square(fit.cells["std_error"])[..., None, None]
            covariance = Covariance(variance, np.zeros_like(variance))
        else:
            continue
        covariance.matrix[np.isnan(fit.cells["std_error"])] = np.nan
        covariances[measure] = covariance
    return Paired(by_model, covariances)


def _covariance(influences: Sequence[Floats], threads: int) -> Covariance:
    """Each model's influences are cells by independent units."""
    shape = (*influences[0].shape[:-1], len(influences), len(influences))
    found = Covariance(np.empty(shape), np.empty(shape))
    for cell in np.ndindex(shape[:-2]):
        vectors = [np.ascontiguousarray(each[cell]) for each in influences]
        found.matrix[cell], found.of_difference[cell] = _core.covariance(vectors, threads)
    return found


def _joined(parts: list[Covariance]) -> Covariance:
    if len(parts) == 1:
        return parts[0]
    return Covariance(*(np.concatenate(each) for each in zip(*parts, strict=True)))
