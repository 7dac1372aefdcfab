"""A ROC curve, and points on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from .._inference import ByStratum, Estimate, Interval, Method, intervals
from .._inference.estimate import Uncertain
from .._input import choice, listing, on_one_axis, show_time, time_points
from .._results import Result, counted, describe_size, read_only
from .._table import Table
from .._types import Array, Floats

_Value = TypeVar("_Value", float, Floats)

Measure = Literal["sensitivity", "specificity", "ppv", "npv"]
MEASURES: tuple[Measure, ...] = ("sensitivity", "specificity", "ppv", "npv")


class Ingredients(NamedTuple):
    """Of a predictive value."""

    measure: Measure
    sensitivity: Floats
    specificity: Floats
    share_of_cases: float
    cases: float
    controls: float

    def reach(self, confidence_level: float) -> Floats:
        """Its values with the sensitivity, or the specificity, at each end of its interval."""
        cases, controls = self.cases, self.controls
        sensitivities = intervals.of_risk(
            self.sensitivity.clip(0, 1), cases, cases, confidence_level
        )
        specificities = intervals.of_risk(
            self.specificity.clip(0, 1), controls, controls, confidence_level
        )
        points = [(each, self.specificity) for each in sensitivities]
        points += [(self.sensitivity, each) for each in specificities]
        return np.array([accuracy(*point, self.share_of_cases)[self.measure] for point in points])


@dataclass(frozen=True, repr=False, eq=False)
class Proportions(Uncertain):
    _scale: intervals.Scale = field(default=intervals.PROPORTION, kw_only=True)
    _ingredients: Ingredients | None = field(default=None, kw_only=True)

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Any]:
        """A predictive value that rests on none of a few controls shows too little spread."""
        low, high = super().confidence_interval(confidence_level, method)
        if method != "adjusted" or self._ingredients is None:
            return Interval(low, high)
        reach = self._ingredients.reach(confidence_level).clip(0, 1)
        return Interval(
            np.minimum(low, np.fmin.reduce(reach)), np.maximum(high, np.fmax.reduce(reach))
        )


class PointErrors(Protocol):
    """Works out the uncertainty of points, which costs a pass over the rows for each."""

    def __call__(self, measure: Measure, cuts: Array, estimates: Floats) -> Proportions: ...

    @property
    def cases(self) -> float: ...

    @property
    def controls(self) -> float: ...


def accuracy(sensitivity: Any, specificity: Any, share_of_cases: float) -> dict[Measure, Any]:
    """All four measures. A predictive value is NaN if no one is called so."""
    true_positive = share_of_cases * sensitivity
    true_negative = (1 - share_of_cases) * specificity
    positive = true_positive + (1 - share_of_cases) * (1 - specificity)
    negative = true_negative + share_of_cases * (1 - sensitivity)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": true_positive / np.where(positive > 0, positive, np.nan),
        "npv": true_negative / np.where(negative > 0, negative, np.nan),
    }


@dataclass(frozen=True)
class OperatingPoint(Result, Generic[_Value]):
    """How a marker performs at a threshold, or at each of several.

    Attributes:
        threshold: As given.
        sensitivity: The share of cases that are positive.
        specificity: The share of controls that are negative.
        ppv: The positive predictive value: the share of positives that are cases.
        npv: The negative predictive value: the share of negatives that are controls.
    """

    threshold: Any
    sensitivity: _Value
    specificity: _Value
    ppv: Any = field(default=np.nan, compare=False)
    npv: Any = field(default=np.nan, compare=False)
    _cuts: Any = field(default=None, compare=False, repr=False)
    _errors: Any = field(default=None, compare=False, repr=False)
    _share_of_cases: float = field(default=np.nan, compare=False, repr=False)

    def std_error(self, measure: Measure) -> Any:
        """Of "sensitivity", "specificity", "ppv" or "npv"; None for a "km" or "nne" curve
        without a bootstrap."""
        errors = self._uncertain(measure).std_error
        return None if errors is None else self._shaped(errors)

    def confidence_interval(
        self, measure: Measure, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Any]:
        """For one of those measures, taking the threshold as fixed beforehand."""
        ends = self._uncertain(measure).confidence_interval(confidence_level, method)
        return Interval(*map(self._shaped, ends))

    def table(self) -> Table:
        """A row for each measure at each threshold, with its 95% interval."""
        thresholds = np.ravel(self.threshold)
        parts = [self._uncertain(measure)._columns() for measure in MEASURES]
        return Table(
            threshold=np.repeat(thresholds, len(MEASURES)),
            measure=np.tile(np.array(MEASURES, object), len(thresholds)),
            **{name: np.column_stack([part[name] for part in parts]).ravel() for name in parts[0]},
        )

    def _uncertain(self, measure: Measure) -> Proportions:
        choice(measure, "measure", MEASURES)
        errors: PointErrors = self._errors
        found = errors(measure, np.ravel(self._cuts), np.ravel(getattr(self, measure)))
        if measure in ("sensitivity", "specificity"):
            trials = errors.cases if measure == "sensitivity" else errors.controls
            return replace(found, _support=found._support._replace(events=trials))
        parts = np.ravel(self.sensitivity), np.ravel(self.specificity), self._share_of_cases
        return replace(
            found, _ingredients=Ingredients(measure, *parts, errors.cases, errors.controls)
        )

    def _shaped(self, values: Floats) -> Any:
        return values.reshape(self._cuts.shape) if self._cuts.ndim else values.item()


@dataclass(frozen=True)
class Scale:
    """A marker's distinct values from low risk to high. Cut k calls the first k negative."""

    levels: Array
    sign: int
    categories: list[Any] | None
    """If the marker is an ordered category, the levels are places among these."""

    def cuts(self, thresholds: Any, name: str) -> tuple[Array, Array]:
        """The thresholds as an array, and their cuts."""
        if self.categories is None:
            given = asked = time_points(thresholds, name)
        else:
            given = np.array(thresholds, object)
            asked = np.array(list(self._places(given.ravel(), name))).reshape(given.shape)
        if asked.dtype.kind == "m":
            raise TypeError(f"{name} must be a plain number, as the marker is")
        levels, points = on_one_axis(self.levels, asked, name)
        if self.sign > 0:
            return given, np.asarray(levels.searchsorted(points, "right"))
        return given, np.asarray(len(levels) - levels[::-1].searchsorted(points, "left"))

    def _places(self, labels: Array, name: str) -> Iterator[float]:
        categories = self.categories or []
        for label in labels:
            if label is not None and label not in categories:
                raise ValueError(f"{name} must be one of {listing(categories)}; got {label!r}")
            yield -self.sign * np.inf if label is None else categories.index(label)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RocCurve(Result):
    """The ROC curve for an event by one horizon.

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
        n: Rows used.
        n_cases: Those with the event by the horizon.
        n_controls: Those known to be without it.
        n_dropped: Rows left out for missing values.
        n_clusters: None without clusters.
        by_stratum: With strata, each one's own curve.
        notes: What else it rests on, as printed.
    """

    thresholds: Array
    sensitivity: Floats
    specificity: Floats
    auc: Estimate
    at: Any
    method: str
    n: int
    n_cases: int
    n_controls: int
    n_dropped: int
    n_clusters: int | None
    by_stratum: "ByStratum[RocCurve] | None"
    notes: tuple[str, ...]
    _scale: Scale
    _at_every_cut: tuple[Floats, Floats]
    _share_of_cases: float
    _errors: PointErrors

    @property
    def influence(self) -> Floats | None:
        """If requested, each input row's effect on the area."""
        return self.auc.influence

    def at_threshold(self, z: Any) -> OperatingPoint[Any]:
        """Sensitivity, specificity and predictive values at a threshold, or at an array of them."""
        given, cuts = self._scale.cuts(z, "threshold")
        sensitivity, specificity = (each[cuts] for each in self._at_every_cut)
        measures: dict[Any, Any] = accuracy(sensitivity, specificity, self._share_of_cases)
        measures = {k: read_only(v) if cuts.ndim else float(v) for k, v in measures.items()}
        threshold = read_only(given.copy()) if cuts.ndim else given.item()
        return OperatingPoint(
            threshold,
            **measures,
            _cuts=cuts,
            _errors=self._errors,
            _share_of_cases=self._share_of_cases,
        )

    @property
    def youden(self) -> OperatingPoint[float]:
        """The first of `thresholds` with the largest sensitivity + specificity."""
        total = self.sensitivity + self.specificity
        return self.at_threshold(self.thresholds[np.argmax(total >= total.max() - 1e-12)])

    def table(self) -> Table:
        """A row for each threshold. `at_threshold(z).table()` has intervals."""
        measures: dict[Any, Any] = accuracy(
            self.sensitivity, self.specificity, self._share_of_cases
        )
        return Table(threshold=self.thresholds, **measures)

    def __float__(self) -> float:
        return self.auc.estimate

    def __repr__(self) -> str:
        best = self.youden
        shown = f"{best.threshold:.6g}" if isinstance(best.threshold, float) else best.threshold
        roles = counted(self.n_cases, "case"), counted(self.n_controls, "control")
        n_strata = None if self.by_stratum is None else len(self.by_stratum)
        lines = [
            f"AUC at {show_time(self.at)} ({self.method}): {self.auc}",
            describe_size(
                self.n, self.n_dropped, *roles, n_clusters=self.n_clusters, n_strata=n_strata
            ),
            *self.notes,
            f"Youden's best: marker {'>' if self._scale.sign > 0 else '<'} {shown}, sensitivity "
            f"{best.sensitivity:.3f}, specificity {best.specificity:.3f}",
        ]
        return "\n".join(lines)
