"""A whole validation from held-out predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import numpy as np

from .._calibration.calibration import with_estimates
from .._calibration.ranked import Ranked, read_risks
from .._calibration.validate import Validation, validation_of
from .._inference import Inference
from .._input import Call, Rows, whole_number
from .._input.call import CountedRows
from .._input.libraries import library_of
from .._input.options import CalibrationOptions, CrossValidationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._input.row_labels import check_row_labels
from .._input.rows import ExtraColumns, check_lengths
from .._input.sources import COLLECT
from .._progress import tracked
from .._results import RawEstimates, counted, read_only
from .._sample.reading import read_outcome
from .._types import Array, Column, Floats, Frame, Label, Name, Value
from .folds import Units
from .learners import Learner, Learners
from .repeats import mean_comparison, mean_estimates, variance_factor
from .within_folds import within_folds

_COPIES = "copies of a row would have to be split between folds, so pass the rows themselves"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossValidation(Validation):
    """A `Validation` whose measures and decision curves are means over the repeats. Its ROC and
    calibration curves are those of the first repeat. It has no results by stratum.

    Attributes:
        n_folds: In each repeat.
        n_repeats: How often the rows were dealt to folds.
    """

    n_folds: int
    n_repeats: int
    _predictions: dict[Label, Floats] | None = field(default=None)
    _folds: Array | None = field(default=None)

    _title: ClassVar[str] = "Cross-validation"

    @property
    def predictions(self) -> dict[Label, Floats] | None:
        """If requested, each model's held-out predictions as it gave them: input rows by repeats,
        with NaN for a dropped row. `to_dict` does not have them."""
        return self._predictions and {k: read_only(v.view()) for k, v in self._predictions.items()}

    @property
    def folds(self) -> Array | None:
        """Beside `predictions`, the fold in which each row was held out. Folds count from 0, and a
        dropped row has -1."""
        return None if self._folds is None else read_only(self._folds.view())


class _HeldOut(NamedTuple):
    """One repeat, by the user's rows."""

    folds: Array
    predictions: dict[Label, Array]


@lists_options
def cross_validate(
    time: Column,
    event: Column = None,
    *,
    risk: Learner | Mapping[Name, Learner] | None = None,
    survival: Learner | Mapping[Name, Learner] | None = None,
    at: Value,
    folds: int = 10,
    repeats: int = 5,
    thresholds: Value = None,
    predictions: bool = False,
    **options: Unpack[CrossValidationOptions],
) -> CrossValidation:
    """How models that are fitted to these rows will do in new ones: `validate`'s table, from
    repeated cross-validation, with the variance of Nadeau and Bengio (2003).

    All models get the same folds, which are balanced on cases and keep a cluster's rows together.
    The concordances and the AUC pair rows within a fold. Other options are as for `validate`.

    Args:
        risk: A function of `(train, test)`, or a dict of them. It fits on the rows `train`, with
            all its preprocessing and tuning, and returns the probability of the event by the
            horizon for each row of `test`.
        survival: The same, for a function that returns one minus that.
        predictions: Keep the held-out predictions and the folds in the result.
        rng: Seeds the folds.
        data: A pandas or polars frame, an Arrow table or a dict of arrays. The functions get their
            rows in the same form. With `nan_policy="omit"`, they get no row that lacks its outcome.

    Raises:
        RuntimeError: If a function fails. This and a `ValueError` for what it returns name the
            model, the repeat and the fold.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> def cox(train, test):
        ...     return cc.cox("time", "event", "age", data=train).survival(test, at=20)
        >>> result = cc.cross_validate("time", "event", survival=cox, at=20, data=cohort, rng=0)
        >>> result.n_folds, result.n_repeats, result.n
        (10, 5, 500)
    """
    _refuse_unsplittable(options)
    call = Call(CrossValidationOptions, options, time, event, risk, survival)
    folds, repeats = whole_number(folds, "folds", least=2), whole_number(repeats, "repeats")
    thresholds = np.empty(0) if thresholds is None else read_thresholds(thresholds)
    # Faults of the outcome, the options and the horizon show before any model is fitted.
    rows, codes = read_outcome(call, ExtraColumns())[1:]
    _check_lined_up(rows, call.options["data"])
    horizon = _read(call, {"risk": {"constant": np.full(rows.n_given, 0.5)}}, at).weighted.at
    learners, units = Learners.of(call, horizon), Units.of(rows, *codes, horizon)
    units.refuse_too_many(folds)

    generator = np.random.default_rng(call.options["rng"])
    inference = Inference() if call.options["n_resamples"] is None else Inference.of(call.options)
    results: list[Validation] = []
    kept, grid = [], None
    for held_out in _hold_out(learners, units, folds, repeats, generator):
        given = {learners.keyword: held_out.predictions}
        stacked = _read(call, given, at)
        pairs = within_folds(call, given, stacked.weighted, held_out.folds, units)
        result = validation_of(stacked, pairs, thresholds, inference, grid)
        grid = next(iter(result.net_benefit.values())).thresholds
        results.append(replace(result, roc={}) if results else result)
        kept += [held_out] if predictions else []
    return _mean_of(results, folds, kept)


def _refuse_unsplittable(options: Mapping[str, Frame]) -> None:
    data = options.get("data")
    if "counts" in options:
        raise TypeError(f"got an unexpected keyword argument 'counts': {_COPIES}")
    if isinstance(data, CountedRows):
        raise ValueError(f"data is a table of counts: {_COPIES}")
    if data is None:
        raise TypeError("pass data=, the table whose rows are dealt to the folds")
    if library_of(data).is_query(data):
        raise TypeError(f"data is a query or a stream, whose rows cannot be picked: {COLLECT}")


def _check_lined_up(rows: Rows, data: Frame) -> None:
    """The functions' rows are picked by position, so all of `data` must match the outcome."""
    parts = {"data": data}
    if isinstance(data, Mapping):
        parts = {f"data[{name!r}]": each for name, each in data.items()}
    # A sparse matrix has a shape, but no length.
    sizes = {k: v.shape[0] if hasattr(v, "shape") else len(v) for k, v in parts.items()}
    check_lengths({"time": rows.n_given} | sizes)
    indexes = {name: library_of(each).row_labels(each) for name, each in parts.items()}
    check_row_labels({**rows.indexes, **{k: v for k, v in indexes.items() if v is not None}})


def _read(call: Call, given: Mapping[str, Value], at: Value) -> Ranked:
    """The call's rows, with these predictions in the place of its functions."""
    options = {name: each for name, each in call.given.items() if name != "grid"}
    risks = Call(CalibrationOptions, options, call.time, call.event, **given)
    return read_risks(risks, at, None)


def _hold_out(
    learners: Learners, units: Units, folds: int, repeats: int, generator: np.random.Generator
) -> Iterator[_HeldOut]:
    rows = units.rows
    numbers = rows.keep(np.arange(rows.n_given))
    for step in tracked(range(repeats * folds), "folds", learners.call.options["progress"]):
        repeat, fold = divmod(step, folds)
        if fold == 0:
            fold_of_row = units.deal(folds, generator)
            parts: dict[Label, list[Array]] = {model: [] for model in learners.by_model}
        train, test = (np.flatnonzero(each) for each in (fold_of_row != fold, fold_of_row == fold))
        if rows.kept is not None:
            train, test = numbers[train], numbers[test]
        for model, found in parts.items():
            found.append(learners.predict(model, train, test, f"repeat {repeat}, fold {fold}"))
        if fold == folds - 1:
            places = numbers[np.argsort(fold_of_row, kind="stable")]
            stacked = {k: _spread(v, places, rows.n_given) for k, v in parts.items()}
            yield _HeldOut(rows.restore(fold_of_row, -1).astype(np.int64), stacked)


def _spread(parts: list[Array], places: Array, size: int) -> Array:
    values = np.concatenate(parts)
    column = np.full(size, np.nan, values.dtype)
    column[places] = values
    return column


def _describe(results: list[Validation], folds: int) -> Iterator[str]:
    strata = results[0]._info.strata
    within = "a fold" if strata is None else "a fold and a stratum"
    repeats = counted(len(results), "repeat")
    yield f"{folds:,} folds, {repeats}; C and the AUC pair rows within {within}"
    fewest = min(each.measures["auc"].n_strata or 0 for each in results)
    if strata is None and fewest < folds:
        yield f"in some repeat, only {fewest:,} of the folds have both a case and a control"


def _mean_of(results: list[Validation], folds: int, kept: list[_HeldOut]) -> CrossValidation:
    first, factor = results[0], variance_factor(folds, len(results))
    notes = (*_describe(results, folds), *first._info.notes)
    info = first._info._replace(strata=None, notes=notes)
    measures = {
        name: mean_comparison([each.measures[name] for each in results], factor, info, title)
        for name, title in first._titles.items()
    }
    calibrations, benefits, curves = {}, {}, {}
    for model, calibration in first.calibration.items():
        means: dict[Label, RawEstimates] = {
            k: measures[k][model]._raw for k in calibration.estimates
        }
        own_info = calibration._info._replace(strata=None)
        curve = replace(calibration.curve, _info=own_info, _strata=None)
        calibrations[model] = with_estimates(
            replace(calibration, curve=curve, _info=own_info), means
        )
        mean = mean_estimates([each.net_benefit[model]._raw for each in results], factor)
        benefits[model] = replace(first.net_benefit[model], _info=info, _raw=mean)
        area = measures["auc"][model]
        curves[model] = replace(first.roc[model], auc=area, _info=info, _of_stratum=None)
    by_model = {k: np.transpose([each.predictions[k] for each in kept]) for k in first.calibration}
    return CrossValidation(
        measures=measures,
        calibration=calibrations,
        net_benefit=benefits,
        roc=curves,
        thresholds=first.thresholds,
        at=first.at,
        n_folds=folds,
        n_repeats=len(results),
        _predictions=by_model if kept else None,
        _folds=np.transpose([each.folds for each in kept]) if kept else None,
        _titles=first._titles,
        _info=info,
    )
