"""The Brier score: over time, and between models."""

from collections.abc import Iterable, Iterator

import numpy as np

from .. import _core
from .._inference import Fits, Inference, Request, run, run_paired, side_by_side
from .._input import Call, show_time, with_unit
from .._input.options import HorizonOptions, Unpack, lists_options
from .._input.times import horizons as read_horizons
from .._results import Comparison, Fit, Numbers
from .._results.intervals import MEAN_LOSS, SKILL
from .._sample import Prediction, Sample
from .._types import Array, Column, Columns, Floats, Label, Value
from .brier_result import BrierComparison, BrierOverTime, BrierScore
from .horizons import Horizons, horizon_basis, require_one
from .weighting import read_at_horizons

_SCALES = {"score": MEAN_LOSS, "null": MEAN_LOSS._replace(name="Null Brier score"), "scaled": SKILL}
_PAIRED_AT_ONCE = 4  # Horizons whose influences are held together. They fill one vector.


class Brier:
    """The statistic. It has a cell for each horizon, and then one for their integral if any."""

    def __init__(self, horizons: Horizons, model: list[Prediction], pairs_scaled: bool = False):
        self._horizons, self._model, self._pairs_scaled = horizons, model, pairs_scaled
        self._shares = _trapezoid_shares(horizons.at)

    def __call__(self, sample: Sample, request: Request) -> Iterator[Fits]:
        count, has_integral = len(self._model), bool(self._shares.any())
        if count <= _PAIRED_AT_ONCE or not request.by_unit:
            yield self._fit(sample, request, slice(None), has_integral)
            return
        parts = [
            slice(start, start + _PAIRED_AT_ONCE) for start in range(0, count, _PAIRED_AT_ONCE)
        ]
        of_integral: dict[str, Numbers] = {}

        def part(sample: Sample, some: slice) -> Fits:
            fits = self._fit(sample, request, some, with_integral=False)
            for name in ("by_unit", "by_position"):
                if (influence := getattr(fits["score"], name)) is not None:
                    own = np.einsum("h,hu", self._shares[some], influence)[None]
                    of_integral[name] = of_integral.get(name, 0) + own
            return fits

        yield from (part(sample, some) for some in parts)
        if not has_integral:
            return
        whole = self._fit(sample, request._replace(by_unit=False), slice(None), has_integral)
        fits = {name: fit.pick(slice(count, None)) for name, fit in whole.items()}
        if (strata := fits["score"].strata) is not None and not strata["is_followed"].all():
            of_integral.clear()  # It rests on fewer strata than the early horizons do.
            for some in parts:
                part(sample.leaving_out(~strata["is_followed"][:, 0]), some)
        yield fits | {"score": fits["score"]._replace(**of_integral)}

    def _fit(self, sample: Sample, request: Request, some: slice, with_integral: bool) -> Fits:
        of_null = Request(request.errors, request.by_stratum)
        of_scaled = of_null._replace(by_unit=request.by_unit and self._pairs_scaled)
        columns = [each.values for each in self._model[some]]
        found = _core.brier(
            sample.core,
            self._horizons.pick(some).for_core,
            columns,
            not self._model[0].high_is_risk,
            self._shares[some],
            len(columns) + with_integral,
            (request, of_null, of_scaled),
        )
        return {
            name: Fit(*arrays, request.errors, scale)
            for (name, scale), arrays in zip(_SCALES.items(), found, strict=True)
        }


def _trapezoid_shares(at: Array) -> Floats:
    """All 0 if the horizons span no time, and NaN if an endless one."""
    if len(at) == 1:
        return np.zeros(1)
    order, shares = np.argsort(at, kind="stable"), np.zeros(len(at))
    times = with_unit(at[order])[0]
    if times[-1] > times[0]:
        if not np.isfinite(times).all():
            return np.full(len(at), np.nan)
        halves = np.diff(times) / (times[-1] - times[0]) / 2
        shares[order] = np.append(halves, 0) + np.append(0, halves)
    return shares


@lists_options
def brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> BrierOverTime:
    """The mean squared error of predicted probabilities (Graf and colleagues, 1999; Gerds and
    Schumacher, 2006), under any options of `time_auc`.

    Args:
        risk: Each subject's probability of the event by the horizon; for several horizons, a
            matrix or frame with a column for each.
        survival: One minus that.
        at: One horizon or several. One past the end of follow-up is NaN, with its reason; if all
            are, that is an error.
        strata: Censoring and the null model are estimated within each. The score is the mean over
            the rows of those that are followed to the horizon, and the null score allows for each
            stratum's incidence being fitted to its own events.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> float(cc.brier(time, event, risk=[1, 0.5, 0.5, 0], at=2))
        0.125
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    sample, horizons, markers = read_at_horizons(
        call, times, probabilities=True, for_models="compare_brier"
    )
    (model,) = markers.models.values()

    def statistic(sample: Sample, request: Request) -> Iterator[Fits]:
        return Brier(markers.grouping(sample, horizons), model)(sample, request)

    return brier_result(run(sample, statistic, inference), sample, horizons)


def brier_result(fits: Fits, sample: Sample, horizons: Horizons) -> BrierOverTime:
    count, integrals = len(horizons.at), []
    score, null, scaled = measures = [fits[name] for name in _SCALES]
    if len(score.cells) > count:
        score, null, scaled = (each.pick(slice(count)) for each in measures)
        integrals = [each.pick(count).named(f"{each.scale.name}, integrated") for each in measures]
    explain = horizons.diagnose(sample, score).unfollowed
    require_one(score, explain(score, sample.basis))
    return BrierOverTime(
        horizon_basis(sample, horizons, score),
        score,
        horizons.at,
        explain,
        null,
        scaled,
        *integrals,
    )


@lists_options
def compare_brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
) -> BrierComparison:
    """The paired test of models' Brier scores (Gerds and Kattan, 2021), under any options of
    `brier`.

    For a single `at`, each model's result is a `BrierScore`; for a list, a `BrierOverTime`.

    Args:
        risk: The models: a dict or frame of probabilities, or a list of column names in `data`.
            For several horizons, a dict of matrices.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> models = {"old": [0.5, 0.5, 0.5, 0.5], "new": [1, 0.5, 0.5, 0]}
        >>> float(cc.compare_brier(time, event, risk=models, at=2).difference("new", "old"))
        -0.125
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    sample, horizons, markers = read_at_horizons(call, times, probabilities=True)

    def statistic(sample: Sample, request: Request) -> Iterable[Fits]:
        grouped = markers.grouping(sample, horizons)
        models = {label: Brier(grouped, model) for label, model in markers.models.items()}
        return side_by_side(models)(sample, request)

    fits, covariances = run_paired(sample, statistic, len(markers.models), inference)
    results = {label: brier_result(each, sample, horizons) for label, each in fits.items()}
    basis, covariance = next(iter(results.values()))._basis, covariances.get("score")

    if not np.ndim(at):
        heading = f"Brier score at {show_time(times[0])}, {basis.describe()}"
        singles: dict[Label, BrierScore | BrierOverTime]
        singles = {label: each._at_only_horizon() for label, each in results.items()}
        return BrierComparison(basis, singles, covariance and covariance.pick(0), heading, None)
    integrated = None
    integrals = {label: mean for label, each in results.items() if (mean := each.integrated)}
    if integrals:
        integrated = Comparison(
            next(iter(integrals.values()))._basis,
            integrals,
            covariance and covariance.pick(-1),
            "Integrated",
        )
    pointwise = covariance and covariance.pick(slice(len(times)))
    heading = f"Brier score, {basis.describe()}"
    return BrierComparison(basis, dict(results), pointwise, heading, integrated)
