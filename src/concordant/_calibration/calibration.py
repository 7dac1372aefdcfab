"""Whether predicted probabilities match what happened."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, run
from .._input import Call, show_time
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._results import Estimate, Method, RawEstimates, SampleInfo, Table, counted, table_of
from .._results.collection import Collection, Parts
from .._results.digits import show_number
from .._results.intervals import DISTANCE, OBSERVED_OVER_EXPECTED, UNBOUNDED
from .._results.plain import Json
from .._results.result import overall_only
from .._results.table import aligned
from .._sample import Sample
from .._sample.predictions import THE_MODEL
from .._types import Array, Column, Columns, Floats, Label, Value
from .calibration_curve import (
    DISTANCES,
    CalibrationCurve,
    DistanceInterval,
    Distances,
    in_use,
    interval_of_groups,
)
from .ranked import Ranked, read_risks

_NONE_EXPECTED = "every prediction is 0, so no event is expected"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Collection):
    """How predicted risk compares with the risk observed by a horizon.

    Attributes:
        curve: The smooth `CalibrationCurve`.
        estimates: The six measures by name, each an `Estimate` with its interval.
        at: The horizon.
    """

    curve: CalibrationCurve
    estimates: dict[str, Estimate]
    at: Value
    _info: SampleInfo
    _no_fit: str
    """Why a model may be lacking."""

    _derived = (
        *("observed", "expected", "ratio", "intercept", "slope", *DISTANCES, "reasons"),
        *("n_cases", "n_controls", "n_certain", "n_certain_wrong"),
    )

    @property
    def observed(self) -> float:
        """The incidence by the horizon, with rows weighted for censoring."""
        return float(_incidence(self.ratio._raw.overall))

    @property
    def expected(self) -> float:
        """The mean prediction."""
        return float(self.curve._record["expected"])

    @property
    def ratio(self) -> Estimate:
        """Observed over expected. Above 1, the model predicts too little."""
        return self.estimates["ratio"]

    @property
    def intercept(self) -> Estimate:
        """With the slope held at 1. Above 0, the model predicts too little."""
        return self.estimates["intercept"]

    @property
    def slope(self) -> Estimate:
        """On the scale of log(-log(1 - risk)). Below 1, predictions are too extreme."""
        return self.estimates["slope"]

    @property
    def ici(self) -> float:
        """The integrated calibration index: the mean distance from prediction to curve."""
        return float(self.estimates["ici"])

    @property
    def e50(self) -> float:
        """The median distance."""
        return float(self.estimates["e50"])

    @property
    def e90(self) -> float:
        """The distance that nine in ten rows stay within."""
        return float(self.estimates["e90"])

    @property
    def reasons(self) -> dict[str, str]:
        """For each measure that is NaN, why."""
        undefined = [name for name, each in self.estimates.items() if math.isnan(each.estimate)]
        if math.isnan(self.observed):
            return dict.fromkeys(undefined, self.ratio.notes[-1])
        return {name: _NONE_EXPECTED if name == "ratio" else self._no_fit for name in undefined}

    @property
    def n_cases(self) -> int:
        """Subjects with the event by the horizon."""
        return int(self.ratio._raw.overall["n_cases"])

    @property
    def n_controls(self) -> int:
        """Subjects known to be without the event at the horizon."""
        return int(self.ratio._raw.overall["n_controls"])

    @property
    def n_certain(self) -> int:
        """Predictions of exactly 0 or 1. They take no part in the intercept or the slope."""
        return int(self.curve._record["n_certain"])

    @property
    def n_certain_wrong(self) -> int:
        """Predictions of exactly 0 or 1 that proved wrong."""
        return int(self.curve._record["n_wrong"])

    def grouped(self, confidence_level: float = 0.95) -> Table:
        """A row for each tenth of the predictions, ties kept together: their mean, their share of
        the subjects, and the observed risk with its interval."""
        groups = in_use(self.curve._record["tenths"])
        low, high = interval_of_groups(groups, confidence_level)
        known = {"predicted": groups["predicted"], "share": groups["share"]}
        return table_of(known | {"estimate": groups["observed"], "low": low, "high": high})

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`. The strata's curves are left out."""
        return Collection.to_dict(replace(self, curve=overall_only(self.curve)))

    @property
    def _histogram(self) -> tuple[Floats, Floats]:
        """Shares of the predictions, and their bars' edges."""
        shares = self.curve._record["histogram"]
        return shares, np.linspace(0, self.curve._record["reach"], len(shares) + 1)

    def _parts(self) -> Parts:
        return (({"measure": name}, each) for name, each in self.estimates.items())

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table = super()._table_by_stratum(confidence_level, method)
        records, curves = self.ratio._raw.strata, self.curve._strata
        assert records is not None
        assert curves is not None
        columns = {"observed": _incidence(records), "expected": curves["expected"]}
        columns |= {"n_cases": records["n_cases"], "n_controls": records["n_controls"]}
        return Table(table | {name: each[table["stratum"]] for name, each in columns.items()})

    def _in_stratum(self, stratum: int) -> "Calibration":
        within = super()._in_stratum(stratum)
        return replace(within, _info=within._info.noting(*describe_record(within.curve._record)))

    def __repr__(self) -> str:
        size = self._info.describe(
            counted(self.n_cases, "case"), counted(self.n_controls, "control")
        )
        return "\n".join(
            [
                f"Calibration at {show_time(self.at)}; {size}",
                f"observed {show_number(self.observed)}, expected {show_number(self.expected)}",
                *aligned((name, each._headline()) for name, each in self.estimates.items()),
                *dict.fromkeys(self.reasons.values()),
            ]
        )


def describe_record(record: Array) -> list[str]:
    notes = []
    if record["lacks_spline"]:
        notes.append("the curve lacks its spline term, which has no finite fit")
    if certain := int(record["n_certain"]):
        rows = f"{counted(certain, 'row')}, of which {record['n_wrong']:,} proved wrong"
        notes.append(f"predictions of 0 or 1, which take no part in the fits: {rows}")
    return notes


def _incidence(records: Array) -> Floats:
    weight = np.where(
        records["is_followed"], records["case_weight"] + records["control_weight"], np.nan
    )
    return np.asarray(records["case_weight"] / weight)


_NO_PSEUDO_VALUES = 'method="guide" has no calibration with both entry and cause: leave it out'
_NO_FIT = (
    "no calibration model has a finite fit: the predictions between 0 and 1 do not vary, or they "
    "separate cases from controls"
)

_INTERCEPT = UNBOUNDED._replace(name="Calibration intercept", bias=-0.5)
_SLOPE = UNBOUNDED._replace(name="Calibration slope", bias=None)


@lists_options
def calibration(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[CalibrationOptions],
) -> Calibration:
    """Observed against predicted risk at a horizon, for any model's probabilities (Van Calster and
    colleagues, 2019; Austin, Harrell and van Klaveren, 2020).

    Other options are as for `time_auc`.

    Args:
        risk: Each subject's probability of the event by the horizon.
        survival: One minus that.
        method: "weighted" regresses the outcome by the horizon on the prediction, with weights for
            censoring, and assumes nothing of the hazards. "guide" is the recipe of McLernon and
            colleagues (2023), by a Cox model, or with competing events that of van Geloven and
            colleagues (2022), with one censoring curve.
        strata: Censoring is estimated within each, and the overall result takes together the rows
            of those that are followed to the horizon.
        n_resamples: Take all standard errors from a bootstrap.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.calibration("time", "event", survival=survival, at=20, data=cohort)
        >>> print(f"{result.observed:.2f} observed, {result.expected:.2f} expected")
        0.39 observed, 0.39 expected
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    inference = Inference.of(call.options)
    ranked = read_risks(call, at)
    result = calibrate(ranked, THE_MODEL, inference.request)
    if result._no_fit == _NO_PSEUDO_VALUES:
        raise ValueError(_NO_PSEUDO_VALUES)

    def statistic(sample: Sample, request: Request) -> RawByName:
        is_original = sample is ranked.sample
        found = result if is_original else calibrate(ranked.within(sample), THE_MODEL, request)
        return {name: each._raw for name, each in found.estimates.items()}

    return with_estimates(result, run(ranked.sample, statistic, inference))


def with_estimates(result: Calibration, by_name: RawByName) -> Calibration:
    estimates = {
        name: Estimate._of(result._info, by_name.get(name, each._raw))
        for name, each in result.estimates.items()
    }
    return replace(result, estimates=estimates)


def calibrate(ranked: Ranked, model: Label, request: Request) -> Calibration:
    arrays, record, strata = _core.calibration(ranked.models[model], request)
    measures = RawEstimates(*arrays, for_errors="pass n_resamples=")
    distances = Distances(record, strata, ranked.sample.core.threads)
    scales = {"ratio": OBSERVED_OVER_EXPECTED, "intercept": _INTERCEPT, "slope": _SLOPE}
    for place, (name, title) in enumerate(DISTANCES.items()):
        scales[name] = DISTANCE._replace(name=title, special=DistanceInterval(distances, place))
    by_name = {name: measures.pick(k)._replace(scale=scales[name]) for k, name in enumerate(scales)}
    info = ranked.weighted.info(by_name["ratio"]).noting(*describe_record(record))
    return Calibration(
        curve=CalibrationCurve(info, record, strata, by_name["ratio"]),
        estimates={name: Estimate._of(info, each) for name, each in by_name.items()},
        at=ranked.weighted.at[0],
        _info=info,
        _no_fit=_NO_PSEUDO_VALUES if record["lacks_recipe"] else _NO_FIT,
    )
