"""scikit-survival's metrics, on our own statistics."""

import functools
import sys

import numpy as np

from .. import _core
from .._concordance.pairs import no_pairs_error
from .._errors import NoComparablePairsError
from .._horizon.auc import auc_statistic, mean_auc
from .._horizon.brier import brier_statistic
from .._horizon.horizons import AtHorizons, Horizons
from .._inference import ESTIMATES_ONLY, Inference
from .._input import Call, Caller, Rows, real_number, show_time, time_point, time_points
from .._input.options import NoOptions
from .._input.outcomes import split_outcome
from .._input.predictions import PredictionColumns
from .._input.rows import ExtraColumns
from .._models.curves import kaplan_meier
from .._results.curves import KaplanMeier
from .._sample import Prediction, Sample, read_sample
from .._sample.axis import next_number
from .._sample.censoring import inverse_of_curve, reciprocal
from .._types import Array, Column, Columns, Flags, Floats, Frame, Value

_Counts = tuple[float, int, int, int, int]
_WITHOUT_ERRORS = Inference(ESTIMATES_ONLY)


def concordance_index_censored(
    event_indicator: Column, event_time: Column, estimate: Column, tied_tol: float = 1e-8
) -> _Counts:
    """Harrell's C (1982) as (cindex, concordant, discordant, tied_risk, tied_time).

    Here tied_time counts pairs of an event and a censoring at one time.

    Example:
        >>> concordance_index_censored([True, True, False, True], [1, 2, 3, 4], [4, 2, 3, 1])
        (0.8, 4, 1, 0, 0)
    """
    names = {"time": "event_time", "event": "event_indicator"}
    call = Call(NoOptions, {}, event_time, event_indicator, names=names)
    return _concordance(*_read(call, {"estimate": estimate}), tied_tol)


def concordance_index_ipcw(
    survival_train: Frame,
    survival_test: Frame,
    estimate: Column,
    tau: Value = None,
    tied_tol: float = 1e-8,
) -> _Counts:
    """Uno's C (2011) for events before tau. The four counts that follow are unweighted and ignore
    tau.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> concordance_index_ipcw(y, y, [4, 2, 3, 1], tau=3)
        (0.8, 4, 1, 0, 0)
    """
    sample, rows = _read(_outcome(survival_test, "survival_test"), {"estimate": estimate})
    last = None
    if tau is not None:
        first, _ = sample.axis.locate(time_point(tau, "tau")[None], "tau")
        last = next_number(first, -1)
    weighted = _weighted_by(_training_curve(survival_train), sample, last, "pass a smaller tau")
    return _concordance(weighted, rows, tied_tol, last, is_weighted=True)


def cumulative_dynamic_auc(
    survival_train: Frame,
    survival_test: Frame,
    estimate: Columns,
    times: Value,
    tied_tol: float = 1e-8,
) -> tuple[Floats, float]:
    """The AUC (Uno and colleagues, 2007) at each distinct time in ascending order, and its
    survival-weighted mean.

    `estimate` is one risk score, or a column of them for each time.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> cumulative_dynamic_auc(y, y, [4, 2, 3, 1], times=[1, 2])[0].tolist()
        [1.0, 0.75]
    """
    sample, rows, names, at = _read_by_time(survival_test, estimate, times)
    horizons, _ = _outlived(sample, Horizons.of(sample, at, "times"))
    own_cases = AtHorizons(sample, horizons, {})
    sizes = own_cases.sizes()
    _refuse(own_cases.diagnose(sizes).without_pairs(sizes, sample.info))
    curve = _training_curve(survival_train)
    weighted = _weighted_by(curve, sample, horizons.last[-1:], "pass earlier times")
    # Controls all have one weight, which cancels.
    alike = horizons._replace(inverse=np.ones(len(at)))
    scores = [np.ascontiguousarray(rows.finite(name)) for name in names]
    model = [Prediction(each, True, "estimate", each) for each in scores]
    rows_at = AtHorizons(weighted, alike, {"estimate": model}, _tolerance(tied_tol))
    (raw,) = rows_at.run(auc_statistic, _WITHOUT_ERRORS).values()
    areas = raw.overall["estimate"].copy()
    return areas, mean_auc(at, areas, sizes)


def brier_score(
    survival_train: Frame, survival_test: Frame, estimate: Columns, times: Value
) -> tuple[Array, Floats]:
    """The distinct times in ascending order, and the Brier score (Graf and colleagues, 1999) at
    each.

    `estimate` has a column of predicted survival probabilities for each time.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> brier_score(y, y, [0, 0.5, 0.5, 1], times=2)[1].tolist()
        [0.125]
    """
    at, scores = _brier_scores(survival_train, survival_test, estimate, times)
    return at, scores[: len(at)]


def integrated_brier_score(
    survival_train: Frame, survival_test: Frame, estimate: Columns, times: Value
) -> float:
    """The trapezoid mean of `brier_score` over two or more times (Graf and colleagues, 1999).

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> float(integrated_brier_score(y, y, np.full((4, 2), 0.5), times=[1, 2]))
        0.25
    """
    at, scores = _brier_scores(survival_train, survival_test, estimate, times)
    if len(scores) == len(at):
        raise ValueError("times must hold at least two distinct times to integrate over")
    return float(scores[-1])


def _brier_scores(
    survival_train: Frame, survival_test: Frame, estimate: Columns, times: Value
) -> tuple[Array, Floats]:
    """The times, and the score at each, followed by its integral if it has one."""
    sample, rows, names, at = _read_by_time(survival_test, estimate, times)
    model = [Prediction.of_probabilities(rows, name, False) for name in names]
    if len(model) != len(at):
        raise ValueError(f"estimate has one column for {len(at):,} times: pass one for each")
    curve = _training_curve(survival_train)
    horizons, is_outlived = _outlived(sample, Horizons.of(sample, at.copy(), "times"))
    before, after = (inverse_of_curve(curve, at, "times", just_before=b) for b in (True, False))
    if not before.all():
        last = show_time(curve.time[-1])
        raise ValueError(
            f"survival_train has no one under observation after {last}: pass earlier times"
        )
    weighted = _weighted_by(curve, sample, horizons.last[-1:], "pass earlier times")
    horizons = horizons._replace(inverse=np.where(is_outlived & (after > 0), after, before))
    rows_at = AtHorizons(weighted, horizons, {"estimate": model})
    score = rows_at.run(brier_statistic, _WITHOUT_ERRORS)["estimate", "score"]
    pointwise = score.pick(slice(len(at)))
    _refuse(rows_at.diagnose(pointwise).unfollowed(pointwise, sample.info))
    return at, score.overall["estimate"].copy()


def _outlived(sample: Sample, horizons: Horizons) -> tuple[Horizons, Flags]:
    """scikit-survival's controls outlive the horizon. Where follow-up ends just there it refuses,
    and we take those censored there. The flags are for the other horizons."""
    end = sample.core.follow_up().end
    is_outlived = (horizons.last < end) | (horizons.first > end)
    first = np.where(is_outlived, next_number(horizons.last, 1), horizons.first)
    return horizons._replace(first=first), is_outlived


def _refuse(reasons: tuple[str | None, ...]) -> None:
    if reason := next(filter(None, reasons), None):
        raise NoComparablePairsError(reason)


def _read_by_time(
    survival_test: Frame, estimate: Columns, times: Value
) -> tuple[Sample, Rows, list[str], Array]:
    asked = time_points(times, "times").ravel()
    at = np.unique(asked)
    if not at.size:
        raise ValueError("times must hold at least one time")
    columns = PredictionColumns(estimate, "estimate", None).at_horizons(asked).columns
    if len(columns) > 1 and not np.array_equal(asked, at):
        raise ValueError("estimate has several columns, so times must increase, one for each")
    return *_read(_outcome(survival_test, "survival_test"), columns), list(columns), at


def _training_curve(survival_train: Frame) -> KaplanMeier:
    sample, _ = read_sample(_outcome(survival_train, "survival_train"), ExtraColumns())
    return kaplan_meier(Caller((), prepared=sample), reverse=True)


def _outcome(y: Frame, name: str) -> Call:
    names = {"time": f"the time in {name}", "event": f"the event in {name}"}
    return Call(NoOptions, {}, *split_outcome(y, name), names=names)


def _read(call: Call, scores: dict[str, Column]) -> tuple[Sample, Rows]:
    sample, rows = read_sample(call, ExtraColumns(scores), allow_signed_times=True)
    if not rows.n:
        raise _no_pairs(str(no_pairs_error(0, 0)))
    return sample, rows


def _tolerance(tied_tol: float) -> float:
    if real_number(tied_tol, "tied_tol") < 0:
        raise ValueError(f"tied_tol must not be negative; got {tied_tol!r}")
    return tied_tol


def _weighted_by(curve: KaplanMeier, sample: Sample, up_to: Array | None, advice: str) -> Sample:
    """With each event weighted by 1 / G(t), which must be known up to that time."""
    first, last = sample.axis.locate(curve.time, "survival_train")
    steps = np.append(next_number(first, -1), last[-1]), np.append(reciprocal(curve.survival), 0)
    weighted = sample._replace(core=sample.core.with_curve(steps))
    if (time := _core.event_without_weight(weighted.core, up_to)) is not None:
        raise ValueError(
            "survival_train has no one under observation at the event time "
            f"{sample.axis.show(time)}: {advice}"
        )
    return weighted


def _concordance(
    sample: Sample, rows: Rows, tied_tol: float, tau: Array | None = None, is_weighted: bool = False
) -> _Counts:
    counts, weighted, shared_times = _core.count_with_tolerance(
        sample=sample.core,
        tau=tau,
        score=np.ascontiguousarray(rows.finite("estimate")),
        tolerance=_tolerance(tied_tol),
        single=rows.columns["estimate"].dtype == np.float32,
    )
    concordant, discordant, tied = weighted if is_weighted else counts
    if not (pairs := concordant + discordant + tied) > 0:
        n_events = sample.core.count_events().total
        raise _no_pairs(str(no_pairs_error(rows.n, n_events, has_tau=sum(counts) > 0)))
    return (concordant + tied / 2) / pairs, *counts, shared_times


def _no_pairs(message: str) -> NoComparablePairsError:
    """Also scikit-survival's own exception, if that is there for a caller to catch."""
    theirs = sys.modules.get("sksurv.exceptions")
    kind = _as_both(theirs.NoComparablePairException) if theirs else NoComparablePairsError
    return kind(message)


@functools.cache
def _as_both(theirs: type) -> type[NoComparablePairsError]:
    members = {"__module__": "concordant", "__reduce__": lambda error: (_no_pairs, error.args)}
    return type("NoComparablePairsError", (NoComparablePairsError, theirs), members)
