"""Points on a ROC curve, with their uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from .._input import choice
from .._results import Interval, Method, Numbers, RawEstimates, Result, SampleInfo, Table, table_of
from .._results.digits import show_number
from .._results.intervals import of_risk
from .._results.reasons import explain_records
from .._types import Array, Floats, Value

Measure = Literal["sensitivity", "specificity", "ppv", "npv"]
MEASURES: tuple[Measure, ...] = ("sensitivity", "specificity", "ppv", "npv")


class PointErrors(Protocol):
    """Works out points' uncertainty for each of `MEASURES`, in a pass over the rows for each."""

    def __call__(self, cuts: Array) -> list[RawEstimates]: ...


class Roles(NamedTuple):
    """The counts are effective ones."""

    cases: Numbers
    controls: Numbers
    share_of_cases: Numbers


def accuracy(
    sensitivity: Numbers, specificity: Numbers, share_of_cases: float
) -> dict[Measure, Numbers]:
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


@dataclass(frozen=True, repr=False)
class OperatingPoint(Result):
    """How a marker performs at a threshold, or at each of several.

    Attributes:
        threshold: As given.
        sensitivity: The share of cases that are positive.
        specificity: The share of controls that are negative.
        ppv: The positive predictive value: the share of positives that are cases.
        npv: The negative predictive value: the share of negatives that are controls.
    """

    threshold: Value
    sensitivity: Numbers
    specificity: Numbers
    ppv: Numbers = field(default=np.nan, compare=False)
    npv: Numbers = field(default=np.nan, compare=False)
    _info: SampleInfo = field(default=SampleInfo(0), compare=False)
    _roles: Roles = field(default=Roles(np.nan, np.nan, np.nan), compare=False)
    _cuts: Array | None = field(default=None, compare=False)
    _errors: PointErrors | None = field(default=None, compare=False)
    _of_stratum: "Callable[[int], OperatingPoint] | None" = field(default=None, compare=False)

    def std_error(self, measure: Measure) -> Numbers:
        """Of "sensitivity", "specificity", "ppv" or "npv"; None for a "km" or "nne" curve
        without a bootstrap."""
        raw = self._raw(measure)
        return self._shaped(raw.overall["std_error"]) if raw.has_errors else None

    def confidence_interval(
        self, measure: Measure, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        """For one of those measures, taking the threshold as fixed beforehand."""
        ends = self._interval(measure, self._raw(measure), confidence_level, method)
        return Interval(*map(self._shaped, ends))

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each measure at each threshold, with its interval."""
        parts = [self._columns(measure, confidence_level, method) for measure in MEASURES]
        columns = {name: np.column_stack([part[name] for part in parts]) for name in parts[0]}
        thresholds = np.ravel(self.threshold)[:, None]
        return table_of({"threshold": thresholds, "measure": np.array(MEASURES, object)} | columns)

    def _in_stratum(self, stratum: int) -> "OperatingPoint":
        assert self._of_stratum is not None
        return self._of_stratum(stratum)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        """Every stratum's points are taken as further thresholds of one curve."""
        assert self._info.strata is not None
        n, count = self._info.strata.n, np.size(self.threshold)
        self._info.require_room_for(count, "thresholds")
        in_strata = [raw.in_strata(slice(None)) for raw in self._by_measure.values()]
        measures = [raw._replace(overall=raw.overall.flatten()) for raw in in_strata]
        records = measures[0].overall
        with np.errstate(invalid="ignore"):
            share = records["case_weight"] / (records["case_weight"] + records["control_weight"])
        points = OperatingPoint(
            np.tile(np.ravel(self.threshold), len(n)),
            **{
                str(name): raw.field("estimate")
                for name, raw in zip(MEASURES, measures, strict=True)
            },
            _roles=Roles(records["effective_cases"], records["effective_controls"], share),
            _cuts=self._cuts,
            _errors=lambda cuts: measures,
        )
        reasons = [
            explain_records(raw.overall, n.repeat(count), "no one is called so") for raw in measures
        ]
        strata = np.arange(len(n)).repeat(count * len(MEASURES))
        return Table(
            points.table(confidence_level, method), stratum=strata, reason=np.ravel(reasons, "F")
        )

    def _columns(
        self, measure: Measure, confidence_level: float, method: Method
    ) -> dict[str, Array]:
        raw = self._raw(measure)
        columns = {"estimate": raw.overall["estimate"]}
        if raw.has_errors:
            low, high = self._interval(measure, raw, confidence_level, method)
            columns |= {"std_error": raw.overall["std_error"], "low": low, "high": high}
        return columns

    def _raw(self, measure: Measure) -> RawEstimates:
        choice(measure, "measure", MEASURES)
        return self._by_measure[measure]

    @cached_property
    def _by_measure(self) -> dict[Measure, RawEstimates]:
        if self._errors is None or self._cuts is None:
            raise ValueError("this curve keeps no rows to find a point's errors from: use time_roc")
        by_name = dict(zip(MEASURES, self._errors(self._cuts.ravel()), strict=True))
        for measure, raw in by_name.items():
            raw.overall["estimate"] = np.ravel(getattr(self, measure))
        by_name["sensitivity"].overall["events"] = self._roles.cases
        by_name["specificity"].overall["events"] = self._roles.controls
        return by_name

    def _interval(
        self, measure: Measure, raw: RawEstimates, confidence_level: float, method: Method
    ) -> Interval[Floats]:
        """A predictive value that rests on none of a few controls shows too little variance, so
        it reaches as far as the intervals of sensitivity and specificity would take it."""
        interval = raw.interval(confidence_level, method)
        if method != "adjusted" or measure in ("sensitivity", "specificity"):
            return interval
        cases, controls, share = self._roles
        sensitivity, specificity = np.ravel(self.sensitivity), np.ravel(self.specificity)
        sensitivities = of_risk(sensitivity.clip(0, 1), cases, cases, confidence_level)
        specificities = of_risk(specificity.clip(0, 1), controls, controls, confidence_level)
        points = [(each, specificity) for each in sensitivities]
        points += [(sensitivity, each) for each in specificities]
        reach = np.clip([accuracy(*point, share)[measure] for point in points], 0, 1)
        low = np.minimum(interval.low, np.fmin.reduce(reach))
        return Interval(low, np.maximum(interval.high, np.fmax.reduce(reach)))

    def _shaped(self, values: Floats) -> Numbers:
        shape = np.shape(self.sensitivity)
        return values.reshape(shape).copy() if shape else values.item()

    def __repr__(self) -> str:
        measures = {measure: getattr(self, measure) for measure in MEASURES}
        if np.ndim(self.sensitivity):
            return repr(table_of({"threshold": self.threshold} | measures))
        shown = ", ".join(
            f"{measure} {show_number(value, 3)}" for measure, value in measures.items()
        )
        return f"At the threshold {show_threshold(self.threshold)}: {shown}"


def show_threshold(threshold: Value) -> str:
    return f"{threshold:.6g}" if isinstance(threshold, float) else str(threshold)
