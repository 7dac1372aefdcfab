"""A whole validation in one call."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, NoReturn

import numpy as np

from .._concordance.concordance import ConcordanceResult, compare_concordances
from .._concordance.pairs import PairOptions
from .._errors import TooManyCellsError
from .._horizon.auc import compare_aucs, compared_at_only_horizon
from .._horizon.brier import brier_scores
from .._horizon.horizons import AtHorizons
from .._horizon.roc import KeptRows, ipcw_curve
from .._horizon.roc_result import RocCurve
from .._inference import (
    Inference,
    RawByName,
    Request,
    Statistic,
    covariance_of,
    run,
)
from .._input import Call, show_time
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.predictions import are_models
from .._input.probabilities import read_thresholds
from .._results import Comparison, Estimate, Method, SampleInfo, Table, counted, read_only
from .._results.intervals import OBSERVED_OVER_EXPECTED
from .._results.plain import Json
from .._results.reasons import explain_records
from .._results.result import overall_only
from .._results.sample_info import MOST_CELLS
from .._sample import Prediction, Sample
from .._sample.censoring import WAYS_OF_CENSORING, CensoringModel
from .._types import Array, Column, Columns, Label, Value
from .calibration import Calibration, calibrate, with_estimates
from .calibration_curve import DISTANCES
from .measure_table import MeasureTable
from .net_benefit import NetBenefit, benefits, decision_curve, default_thresholds, nearly_highest
from .ranked import Ranked, read_risks

_BY_STRATUM = (
    "stratum",
    "measure",
    "model",
    "minus",
    "estimate",
    "std_error",
    "low",
    "high",
    "pvalue",
)


def benefit_name(threshold: float) -> str:
    return f"net_benefit_{threshold:.6g}"


def benefit_title(threshold: float) -> str:
    return f"Net benefit at {100 * threshold:.6g}%"


def titles_of(measures: Mapping[str, Comparison[Estimate]]) -> dict[str, str]:
    def title(first: Estimate) -> str:
        if isinstance(first, ConcordanceResult):
            return first._pairs.short_title(first._cause)
        return first._name

    return {name: title(each[next(iter(each))]) for name, each in measures.items()}


class _NotKept(dict[Label, Value]):
    def __missing__(self, model: Label) -> NoReturn:
        raise TooManyCellsError(
            f"the strata's decision and ROC curves would take over {MOST_CELLS:,} cells, and were "
            "not kept: call net_benefit or time_roc with strata, for one model"
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(MeasureTable):
    """Discrimination, accuracy, calibration and net benefit at one horizon.
    `validation[name]` is one model's estimates, by measure.

    Attributes:
        measures: A `Comparison` of the models for each of "harrell", "uno", "auc", "brier",
            "scaled_brier", "ratio", "intercept", "slope", "ici", "e50", "e90", and for each
            threshold a name such as "net_benefit_0.2". A model without a name is called "model".
        calibration: Each model's `Calibration`.
        net_benefit: Each model's `NetBenefit`, over the whole range of thresholds.
        roc: Each model's `RocCurve`, at up to 1,000 thresholds. From 1,000 rows on it keeps no
            rows: it is known at those thresholds alone, which include `net_benefit`'s, and has no
            intervals for its points.
        thresholds: Those at which `measures` has the net benefit.
        at: The horizon.
    """

    calibration: dict[Label, Calibration]
    net_benefit: dict[Label, NetBenefit]
    roc: dict[Label, RocCurve]

    _title: ClassVar[str] = "Validation"
    _derived = ("n_cases", "n_controls")

    @property
    def n_cases(self) -> int:
        """Subjects with the event by the horizon."""
        return self._first.n_cases

    @property
    def n_controls(self) -> int:
        """Subjects known to be without the event at the horizon."""
        return self._first.n_controls

    @property
    def notes(self) -> tuple[str, ...]:
        """What else it rests on, and then what is particular to a model, as printed."""
        return self._info.notes + self._remarks()

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`. The strata's curves are left out."""
        benefit = {label: overall_only(each) for label, each in self.net_benefit.items()}
        roc = {label: overall_only(each) for label, each in self.roc.items()}
        return MeasureTable.to_dict(replace(self, net_benefit=benefit, roc=roc))

    @property
    def _first(self) -> Calibration:
        return next(iter(self.calibration.values()))

    def _remarks(self) -> tuple[str, ...]:
        remarks: list[str] = []
        for label, each in self.calibration.items():
            texts: list[str | None] = [*each.notes, *each.reasons.values()]
            if len(self.thresholds) and (curve := self.net_benefit.get(label)) is not None:
                reasons = curve.reasons
                texts += [reasons[at] for at in curve.thresholds.searchsorted(self.thresholds)]
            remarks += [
                f"{label}: {text}" for text in texts if text and text not in self._info.notes
            ]
        return tuple(dict.fromkeys(remarks))

    def _in_stratum(self, stratum: int) -> "Validation":
        if next(iter(self.net_benefit.values()))._raw.strata is not None:
            within = super()._in_stratum(stratum)
        else:
            within = MeasureTable._in_stratum(replace(self, net_benefit={}, roc={}), stratum)
            within = replace(within, net_benefit=_NotKept(), roc=_NotKept())
        return replace(within, _info=within.measures["auc"]._info)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self._with_sizes(super()._table_by_stratum(confidence_level, method))

    def _differences_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table = super()._differences_by_stratum(confidence_level, method)
        return self._with_sizes(table) if table else table

    def _with_sizes(self, table: Table) -> Table:
        """In place of the columns that only some measures have."""
        records, strata = self._first.ratio._raw.strata, table["stratum"]
        assert records is not None
        assert self._info.strata is not None
        lost = explain_records(records, self._info.strata.n, "")[strata]
        columns: dict[str, Array] = {name: table[name] for name in _BY_STRATUM if name in table}
        columns |= {name: records[name][strata] for name in ("n_cases", "n_controls")}
        return Table(
            columns, reason=np.where(records["is_followed"][strata], table["reason"], lost)
        )

    def __repr__(self) -> str:
        roles = counted(self.n_cases, "case"), counted(self.n_controls, "control")
        heading = f"{self._title} at {show_time(self.at)}, with 95% intervals; "
        return "\n".join([heading + self._info.describe(*roles), *self._lines(), *self._remarks()])


_ROC_POINTS = 1000
_ROC_POINTS_OF_STRATA = 100_000  # Between them, besides the decision curve's.
_BY_FORMULA = Inference()


@lists_options
def validate(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    thresholds: Value = None,
    **options: Unpack[CalibrationOptions],
) -> Validation:
    """Harrell's and Uno's C up to a horizon, and the AUC, Brier score, calibration and net benefit
    there, with paired differences (McLernon and colleagues, 2023).

    Options are as for `calibration`. One set of weights for censoring serves every model, in every
    measure but Harrell's C. With `nan_policy="omit"`, a row that any model lacks is dropped for all
    of them.

    Args:
        risk: Each subject's probability of the event by the horizon; for several models, a dict or
            frame of them, or a list of column names in `data`.
        survival: One minus that.
        thresholds: The risks at which the table gives the net benefit; by default none.
        n_resamples: Take the standard errors of ICI, E50, E90 and net benefit from a bootstrap.
            Differences of the first three have an interval only then.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.validate("time", "event", survival=survival, at=20, data=cohort)
        >>> result.table()["measure"][:3].tolist()
        ['harrell', 'uno', 'auc']
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    inference = Inference.of(call.options)
    thresholds = np.empty(0) if thresholds is None else read_thresholds(thresholds)
    name, given, _ = call.prediction()
    has_grid = call.options["grid"] is not None
    has_models = are_models(given, name, call.options["data"], has_grid=has_grid)
    ranked = read_risks(call, at, None if has_models else "validate")
    areas = compared_at_only_horizon(compare_aucs(ranked.weighted, _BY_FORMULA))
    return validation_of(ranked, _concordances(ranked) | {"auc": areas}, thresholds, inference)


def validation_of(
    ranked: Ranked,
    of_pairs: Mapping[str, Comparison[Estimate]],
    thresholds: Array,
    inference: Inference,
    grid: Array | None = None,
) -> Validation:
    """`of_pairs` has the concordances and the AUC. `grid` has the thresholds of the decision
    curves, if they are not to be chosen here."""
    weighted, sample = ranked.weighted, ranked.sample
    models, horizon = list(weighted.models), weighted.at[0]
    sample.info.require_room_for(len(thresholds), "thresholds", len(models))
    info = weighted.info(ranked.sizes._replace(scale=OBSERVED_OVER_EXPECTED))
    where = f"at {show_time(horizon)}, {info.describe_size()}"

    measures = {**of_pairs, **_accuracy(weighted, info, where)}
    calibrations = {label: calibrate(ranked, label, inference.request) for label in models}
    for measure in ("ratio", "intercept", "slope"):
        estimates = {label: each.estimates[measure] for label, each in calibrations.items()}
        measures[measure] = Comparison(info, estimates, None, f"{measure} {where}")
    statistic = _distances_and_benefits(ranked, calibrations, thresholds)
    by_name = run(sample, statistic, inference.pairing(sample, len(models), len(thresholds)))
    for measure in (*DISTANCES, *map(benefit_name, thresholds)):
        estimates = {label: Estimate._of(info, by_name[label, measure]) for label in models}
        measures[measure] = _comparison(estimates, info, f"{measure} {where}")

    if grid is None:
        grid = np.union1d(_curve_thresholds(ranked), thresholds)
    by_stratum = sample.info.has_room_for(len(grid) * len(models))
    of_curves = _BY_FORMULA if by_stratum else _BY_FORMULA.overall_only()
    curves = {label: decision_curve(ranked, label, grid, of_curves) for label in models}
    return Validation(
        measures=measures,
        calibration={
            label: with_estimates(each, {name: by_name[label, name] for name in DISTANCES})
            for label, each in calibrations.items()
        },
        net_benefit=curves,
        roc=_roc_curves(ranked, measures["auc"], grid, by_stratum),
        thresholds=read_only(thresholds),
        at=horizon,
        _titles=titles_of(measures),
        _info=info,
    )


def _concordances(ranked: Ranked) -> dict[str, Comparison[Estimate]]:
    sample, models, tau = ranked.sample, ranked.weighted.models, ranked.weighted.at.reshape(())
    if (strata := ranked.sizes.strata) is not None:
        sample = sample.leaving_out(~strata["is_followed"][:, 0])
    harrell, uno = PairOptions("harrell", tau), PairOptions("uno", tau)
    return {
        "harrell": compare_concordances(_unweighted(sample), models, harrell, _BY_FORMULA),
        "uno": compare_concordances(sample, models, uno, _BY_FORMULA, ranked.weighted),
    }


def _unweighted(sample: Sample) -> Sample:
    """For Harrell's C, which has no weights for censoring."""
    notes = tuple(note for note in sample.info.notes if note not in sample.censoring.notes)
    return sample._replace(
        info=sample.info._replace(notes=notes),
        options=sample.options.difference(WAYS_OF_CENSORING),
        censoring=CensoringModel(),
    )


def _accuracy(
    weighted: AtHorizons, info: SampleInfo, where: str
) -> dict[str, Comparison[Estimate]]:
    scores = brier_scores(weighted, _BY_FORMULA, pairs_scaled=True)
    plain = {label: each._at_only_horizon() for label, each in scores.items()}
    scaled = {label: each.scaled for label, each in plain.items()}
    return {
        "brier": _comparison(dict(plain), info, f"Brier score {where}"),
        "scaled_brier": _comparison(scaled, info, f"Scaled Brier score {where}"),
    }


def _distances_and_benefits(
    original: Ranked, calibrations: Mapping[Label, Calibration], thresholds: Array
) -> Statistic:
    def statistic(sample: Sample, request: Request) -> RawByName:
        by_name: RawByName = {}
        ranked = original.within(sample)
        for label, known in calibrations.items():
            calibration = known if ranked is original else calibrate(ranked, label, request)
            by_name |= {(label, name): calibration.estimates[name]._raw for name in DISTANCES}
        if not len(thresholds):
            return by_name
        for label, worth in benefits(ranked, list(calibrations), thresholds, request).items():
            for index, each in enumerate(thresholds):
                by_name[label, benefit_name(each)] = worth.pick(index).named(benefit_title(each))
        return by_name

    return statistic


def _comparison(
    estimates: dict[Label, Estimate], info: SampleInfo, heading: str
) -> Comparison[Estimate]:
    return Comparison(info, estimates, covariance_of(estimates.values()), heading)


def _curve_thresholds(ranked: Ranked) -> Array:
    """The default ones, and finer ones where few of those would treat anyone."""
    highest = nearly_highest(ranked)
    usual = default_thresholds(highest)
    return usual if highest > usual[-1] / 3 else np.union1d(usual, default_thresholds(highest, 2))


def _roc_curves(
    ranked: Ranked, areas: Comparison[Estimate], grid: Array, by_stratum: bool
) -> dict[Label, RocCurve]:
    """On the scale of risk. For a large sample they keep no rows, and so are known at some
    thresholds alone."""
    info = ranked.sample.info
    if info.n < _ROC_POINTS:
        risks = {
            label: [Prediction(model.risk, True, model.name, model.risk)]
            for label, (model,) in ranked.weighted.models.items()
        }
        kept = KeptRows.of(ranked.sample, ranked.weighted.horizons, risks)
        return {
            label: ipcw_curve(kept, label, areas[label], risks[label][0].values) for label in risks
        }
    count, thresholds, curves = max(_ROC_POINTS - len(grid), 2), grid.astype(float), {}
    for label, rows in ranked.models.items():
        points, strata = rows.roc_points(np.linspace(0, 1, count), thresholds, False), None
        if info.strata is not None and by_stratum:
            in_each = min(count, max(_ROC_POINTS_OF_STRATA // len(info.strata.labels), 2))
            strata = rows.roc_points(np.linspace(0, 1, in_each), thresholds, True)
        curves[label] = RocCurve._at_thresholds(points, strata, areas[label])
    return curves
