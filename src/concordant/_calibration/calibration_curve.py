"""Observed risk as a smooth function of predicted risk, and its distance from the diagonal."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import choice
from .._results import (
    Interval,
    Method,
    Numbers,
    RawEstimates,
    Result,
    SampleInfo,
    Table,
    new_records,
    read_only,
)
from .._results.intervals import UNBOUNDED, as_interval, normal_limit, of_risk, tail_share
from .._results.strata import one_by_one
from .._types import Array, Floats

DISTANCES = {"ici": "ICI", "e50": "E50", "e90": "E90"}


class Distances:
    """The intervals of ICI, E50 and E90, which are found together and remembered."""

    def __init__(self, curves: Array, strata: Array | None, threads: int) -> None:
        self._curves, self._threads = curves, threads
        self._strata = None if strata is None else Distances(strata, None, threads)
        self._ends: dict[float, Floats] = {}

    def ends(self, records: Array, level: float) -> Floats:
        """Records by distances by ends."""
        if level not in self._ends:
            confidence = 2 * tail_share(level), normal_limit(level)
            curves = self._curves.reshape(-1)
            found = _core.distance_intervals(curves, records, *confidence, self._threads)
            self._ends[level] = found.reshape(*records.shape, len(DISTANCES), 2)
        return self._ends[level]

    def in_strata(self, strata: int | slice) -> "Distances":
        assert self._strata is not None
        if isinstance(strata, slice):
            return self._strata
        return Distances(self._strata._curves[strata, ...], None, 1)


class DistanceInterval(NamedTuple):
    distances: Distances
    place: int

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers] | None:
        if method != "adjusted":
            return None
        found = self.distances.ends(records, level)
        return as_interval(found[..., self.place, 0], found[..., self.place, 1])

    def in_strata(self, strata: int | slice) -> "DistanceInterval":
        return DistanceInterval(self.distances.in_strata(strata), self.place)


def to_link(risk: Numbers) -> Numbers:
    """log(-log(1 - risk)), on which proportional hazards are linear."""
    with np.errstate(divide="ignore"):
        return np.log(-np.log1p(-risk))


def from_link(link: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        return -np.expm1(-np.exp(link))


class LinkFit(NamedTuple):
    """As in cpp/calibration/link.hpp: the coefficients are 0 for perfect calibration."""

    knots: list[float]
    coef: Floats
    covariance: Floats

    @classmethod
    def of(cls, curve: Array) -> "LinkFit | None":
        if not (width := int(curve["width"])):
            return None
        covariance = curve["covariance"][:width, :width]
        return cls(curve["knots"].tolist(), curve["coefficients"][:width], covariance)

    def design(self, link: Floats) -> Floats:
        """Links by coefficients."""
        return _core.calibration_design(link, len(self.coef), self.knots)[:, : len(self.coef)]


def in_use(groups: Array) -> Array:
    return np.asarray(groups[groups["share"] > 0])


def interval_of_groups(groups: Array, confidence_level: float) -> tuple[Floats, Floats]:
    """For curves as in cpp/calibration/distances.hpp."""
    return of_risk(groups["observed"], groups["trials"], groups["trials"], confidence_level)


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationCurve(Result):
    """Observed against predicted risk. Call it with one predicted risk or several.

    It is NaN if it has no fit.
    """

    _info: SampleInfo
    _record: Array
    """As in cpp/calibration/calibration.hpp."""
    _strata: Array | None
    _sizes: RawEstimates
    """The effective sizes that the band rests on."""
    _derived = ("predicted", "observed")

    @property
    def predicted(self) -> Floats:
        """Ascending risks that span the predictions: all of them if they are few."""
        return read_only(self._record["grid"][: self._record["grid_size"]])

    @property
    def observed(self) -> Floats:
        """The curve at each of `predicted`."""
        return np.asarray(self(self.predicted))

    def __call__(self, risk: Numbers) -> Numbers:
        risks = np.asarray(risk, float)
        if ((risks < 0) | (risks > 1)).any():
            raise ValueError("a calibration curve takes predicted risks from 0 to 1")
        flat, observed = risks.ravel(), np.full(risks.size, np.nan)
        if self._fit is not None:
            link = to_link(flat)
            with np.errstate(invalid="ignore"):
                observed = from_link(link + self._fit.design(link) @ self._fit.coef)
        for point in self._points:
            observed[flat == point["predicted"]] = point["observed"]
        return observed.reshape(risks.shape) if risks.ndim else float(observed[0])

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        """The pointwise band at each of `predicted`. "normal" is z standard errors either way, on
        the scale of log(-log(1 - risk))."""
        choice(method, "method", ("adjusted", "normal"))
        error, points = np.full(len(self.predicted), np.nan), self._points
        of_points = self.predicted.searchsorted(points["predicted"])
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._fit is not None:
                design = self._fit.design(to_link(self.predicted))
                error = np.sqrt(np.sum(design @ self._fit.covariance * design, axis=1))
            slope = (points["observed"] - 1) * np.log1p(-points["observed"])
            error[of_points] = points["std_error"] / slope
        records = new_records(to_link(self.observed), error, like=self._sizes.overall)
        low, high = map(from_link, UNBOUNDED.interval(records, confidence_level, method))
        if method == "adjusted":
            low[of_points], high[of_points] = interval_of_groups(points, confidence_level)
        return as_interval(low, high)

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each of `predicted`, with the band."""
        low, high = self.confidence_interval(confidence_level, method)
        return Table(predicted=self.predicted, estimate=self.observed, low=low, high=high)

    @property
    def _fit(self) -> LinkFit | None:
        return LinkFit.of(self._record["curve"])

    @property
    def _points(self) -> Array:
        """Groups of rows that share a prediction, and for which no fit speaks."""
        return in_use(self._record["curve"]["points"])

    def _in_stratum(self, stratum: int) -> "CalibrationCurve":
        assert self._strata is not None
        info, sizes = self._info.in_stratum(stratum), self._sizes.in_strata(stratum)
        return CalibrationCurve(info, self._strata[stratum, ...], None, sizes)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        assert self._strata is not None
        return one_by_one(
            len(self._strata), lambda s: self._in_stratum(s).table(confidence_level, method)
        )

    def __repr__(self) -> str:
        return repr(self.table())
