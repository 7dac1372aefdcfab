"""A ROC curve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .._errors import TooManyCellsError
from .._input import listing, on_one_axis, show_time, time_points
from .._results import Estimate, Method, Number, Result, SampleInfo, Table, counted, read_only
from .._results.digits import show_number
from .._types import Array, Floats, Label, Value
from .roc_points import MEASURES, OperatingPoint, PointErrors, Roles, accuracy, show_threshold

_MOST_ROWS_BY_THRESHOLDS = 10**9


def plain_horizon(at: Value) -> Value:
    return at.item() if isinstance(at, np.number) and at.dtype.kind != "m" else at


class Levels(NamedTuple):
    """A marker's distinct values from low risk to high. Cut k calls the first k negative."""

    values: Array
    high_is_risk: bool
    categories: list[Label] | None
    """If the marker is an ordered category, the values are places among these."""
    are_all: bool = True
    """If not, the curve is known at these values alone."""

    @property
    def below_all(self) -> float:
        """The threshold that calls everyone positive."""
        return -np.inf if self.high_is_risk else np.inf

    def cuts(self, thresholds: Value, name: str) -> tuple[Array, Array]:
        """The thresholds as an array, and their cuts."""
        if self.categories is None:
            given = asked = time_points(thresholds, name)
        else:
            given = np.array(thresholds, object)
            asked = np.array(list(self._places(given.ravel(), name))).reshape(given.shape)
        if asked.dtype.kind == "m":
            raise TypeError(f"{name} must be a plain number, as the marker is")
        values, points = on_one_axis(self.values, asked, name)
        if not (self.are_all or np.isin(points, values).all()):
            raise ValueError("this curve is kept at its own thresholds alone: use time_roc")
        if self.high_is_risk:
            return given, np.asarray(values.searchsorted(points, "right"))
        return given, np.asarray(len(values) - values[::-1].searchsorted(points, "left"))

    def _places(self, labels: Array, name: str) -> Iterator[float]:
        categories = self.categories or []
        for label in labels:
            if label is not None and label not in categories:
                raise ValueError(f"{name} must be one of {listing(categories)}; got {label!r}")
            yield self.below_all if label is None else categories.index(label)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RocCurve(Number, Result):
    """The ROC curve for an event by one horizon. As a number it is its area.

    A subject is positive if the marker is above the threshold (with `survival=`, below it).

    Attributes:
        thresholds: Minus infinity and each distinct marker, or else the grid given; in order of
            fewer and fewer positives. For an ordered category they are None and its labels.
        sensitivity: At each threshold.
        specificity: At each threshold.
        auc: The area, as an `Estimate`. With strata it compares cases and controls within them,
            while the curve is that of one threshold for all.
        at: The horizon.
        method: "ipcw", "km" or "nne".
        n_cases: Those with the event by the horizon.
        n_controls: Those known to be without it.
    """

    thresholds: Array
    sensitivity: Floats
    specificity: Floats
    auc: Estimate
    at: Value
    method: str
    n_cases: int
    n_controls: int
    _info: SampleInfo
    _levels: Levels
    _at_every_cut: tuple[Floats, Floats]
    _roles: Roles
    _errors: PointErrors | None
    _of_stratum: "Callable[[int], RocCurve] | None" = None
    _rows: int = 0
    """Each point's errors take a pass over so many rows."""

    @property
    def influence(self) -> Floats | None:
        """If requested, each input row's effect on the area."""
        return self.auc.influence

    def at_threshold(self, z: Value) -> OperatingPoint:
        """Sensitivity, specificity and predictive values at a threshold, or at an array of them."""
        given, cuts = self._levels.cuts(z, "threshold")
        at_cuts = [each[cuts] for each in self._at_every_cut]
        measures = accuracy(at_cuts[0], at_cuts[1], self._roles.share_of_cases).values()
        sensitivity, specificity, ppv, npv = [
            read_only(each) if cuts.ndim else float(each) for each in measures
        ]
        return OperatingPoint(
            read_only(given.copy()) if cuts.ndim else given.item(),
            sensitivity,
            specificity,
            ppv,
            npv,
            _info=self._info,
            _roles=self._roles,
            _cuts=cuts,
            _errors=self._errors,
            _of_stratum=self._of_stratum and partial(_point_of, self._of_stratum, given),
        )

    @property
    def youden(self) -> OperatingPoint:
        """The first of `thresholds` with the largest sensitivity + specificity."""
        total = self.sensitivity + self.specificity
        return self.at_threshold(self.thresholds[np.argmax(total >= total.max() - 1e-12)])

    def table(self, confidence_level: float | None = None, method: Method = "adjusted") -> Table:
        """A row for each threshold. With a level it has each measure's interval too, which takes
        a pass over the rows for each threshold."""
        measures = accuracy(self.sensitivity, self.specificity, self._roles.share_of_cases)
        table = Table(threshold=self.thresholds)
        table.update(measures.items())
        if confidence_level is None or self.auc.std_error is None:
            return table
        if len(self.thresholds) > (most := max(_MOST_ROWS_BY_THRESHOLDS // max(self._rows, 1), 1)):
            raise ValueError(
                f"each interval takes a pass over the rows: ask for at most {most:,} thresholds"
            )
        points = self.at_threshold(self.thresholds)
        for measure in MEASURES:
            ends = points.confidence_interval(measure, confidence_level, method)
            table[f"{measure}_low"], table[f"{measure}_high"] = ends
        return table

    @classmethod
    def _at_thresholds(cls, points: Array, strata: Array | None, auc: Estimate) -> "RocCurve":
        """A curve that keeps no rows. The points are as in cpp/calibration/net_benefit.hpp."""
        assert auc._at is not None
        thresholds, firsts = np.unique(points["threshold"][:-1], return_index=True)
        cases, controls = (points[name][[*firsts, -1]] for name in ("cases", "controls"))
        with np.errstate(invalid="ignore"):
            sensitivity, specificity = cases[:-1] / cases[-1], 1 - controls[:-1] / controls[-1]
        sizes, share = auc._raw.field, cases[-1] / (cases[-1] + controls[-1])
        return cls(
            thresholds=read_only(thresholds),
            sensitivity=read_only(sensitivity),
            specificity=read_only(specificity),
            auc=auc,
            at=plain_horizon(auc._at[0]),
            method="ipcw",
            n_cases=sizes("n_cases"),
            n_controls=sizes("n_controls"),
            _info=auc._info,
            _levels=Levels(thresholds, True, None, are_all=False),
            _at_every_cut=(np.append(1, sensitivity), np.append(0, specificity)),
            _roles=Roles(sizes("effective_cases"), sizes("effective_controls"), share),
            _errors=None,
            _of_stratum=None if strata is None else partial(_kept_curve, strata, auc),
        )

    def _in_stratum(self, stratum: int) -> "RocCurve":
        if self._of_stratum is None:
            raise TooManyCellsError("the strata's curves were not kept: call time_roc with strata")
        return self._of_stratum(stratum)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self.auc._table_by_stratum(confidence_level, method)

    def _number(self) -> float:
        return float(self.auc)

    def __repr__(self) -> str:
        best, sign = self.youden, ">" if self._levels.high_is_risk else "<"
        roles = counted(self.n_cases, "case"), counted(self.n_controls, "control")
        lines = [
            f"AUC at {show_time(self.at)} ({self.method}): {self.auc}",
            self._info.describe(*roles),
            f"Youden's best: marker {sign} {show_threshold(best.threshold)}, sensitivity "
            f"{show_number(best.sensitivity, 3)}, specificity {show_number(best.specificity, 3)}",
        ]
        return "\n".join(lines)


def _kept_curve(strata: Array, auc: Estimate, stratum: int) -> RocCurve:
    return RocCurve._at_thresholds(strata[stratum], None, auc._in_stratum(stratum))


def _point_of(
    curve_of: Callable[[int], RocCurve], threshold: Array, stratum: int
) -> OperatingPoint:
    return curve_of(stratum).at_threshold(threshold if threshold.ndim else threshold.item())
