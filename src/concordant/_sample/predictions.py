"""Models' predictions for a sample's rows, read once."""

from typing import NamedTuple, TypeAlias

import numpy as np

from .._input import Call, Rows, on_one_axis, sortable
from .._input.matrices import keyed, model_columns
from .._input.predictions import PredictionColumns, Selected
from .._input.probabilities import checked_probabilities
from .._input.rows import ExtraColumns, RowReader
from .._types import Array, Columns, Floats, Label, Value
from .reading import read_if_clean, read_sample
from .sample import Sample
from .start_stop import refuse_changing_scores

THE_MODEL = "model"
"""The name of a model that comes without one."""


class Prediction(NamedTuple):
    """One column, by row."""

    values: Array
    """As the core takes them. Probabilities are float64."""
    high_is_risk: bool
    name: str
    """As errors show it."""
    given: Array
    """In the user's own type."""
    categories: list[Label] | None = None
    """For ordered categories, what the values 0, 1, 2, ... stand for."""

    @classmethod
    def of_scores(cls, rows: Rows, name: str, high_is_risk: bool) -> "Prediction":
        given = rows.columns[name]
        return cls(sortable(given, name), high_is_risk, name, given, rows.categories.get(name))

    @classmethod
    def of_probabilities(cls, rows: Rows, name: str, high_is_risk: bool) -> "Prediction":
        return cls(checked_probabilities(rows, name), high_is_risk, name, rows.columns[name])

    @property
    def risk(self) -> Floats:
        """For probabilities, that of the event."""
        return self.values if self.high_is_risk else 1 - self.values

    def cuts(self, thresholds: Array) -> Floats:
        """Thresholds of risk as the core compares them: as risks, or as minus survivals. A
        survival of 0.7 is a risk of just 0.3."""
        typed = thresholds if self.high_is_risk else np.round(1 - thresholds, 15)
        given_as = self.given.dtype if self.given.dtype.kind == "f" else float
        _, cuts = on_one_axis(np.zeros(1, given_as), typed, "thresholds")
        return np.asarray(cuts if self.high_is_risk else -cuts, float)


Models: TypeAlias = dict[Label, list[Prediction]]
"""Each has one column, or one for each horizon."""


def read_score(call: Call, *, allow_signed_times: bool = False) -> tuple[Sample, Array, bool]:
    """The sample, a single score as the core takes it, and whether a high one is a risk."""
    name, column, high_is_risk = call.prediction()
    if (clean := read_if_clean(call, column)) is not None:
        return *clean, high_is_risk
    sample, rows = read_sample(
        call, ExtraColumns({name: column}), allow_signed_times=allow_signed_times
    )
    return sample, sortable(rows.columns[name], name), high_is_risk


def read_predictions(
    call: Call,
    *,
    at: Array | None = None,
    probabilities: bool = False,
    for_models: str | None = None,
) -> tuple[Sample, Models]:
    """Several models by name; or one, if `for_models` names the function that takes several."""
    name, given, high_is_risk = call.prediction()
    read = Prediction.of_probabilities if probabilities else Prediction.of_scores
    may_be_one_column = for_models and (not probabilities or (at is not None and len(at) == 1))
    if may_be_one_column and (clean := read_if_clean(call, given)):
        sample, column = clean
        return sample, {THE_MODEL: [read(Rows(len(column), {name: column}), name, high_is_risk)]}

    named: dict[Label, Columns] = {THE_MODEL: given} if for_models else model_columns(given, name)
    arguments = {name: given} if for_models else keyed(named, name)
    layouts = {
        key: _layout(each, key, at, call, probabilities, for_models)
        for key, each in arguments.items()
    }
    columns = {key: column for each in layouts.values() for key, column in each.columns.items()}
    sample, rows = read_sample(call, ExtraColumns(columns))

    models: Models = {}
    for label, (key, layout) in zip(named, layouts.items(), strict=True):
        if layout.in_place is not None:
            kept = rows.keep(layout.in_place).T
            models[label] = [Prediction(each, high_is_risk, key, each) for each in kept]
        else:
            models[label] = [read(rows, each, high_is_risk) for each in layout.columns]
        sample = sample.noting(*(note for note in layout.notes if note not in sample.info.notes))
    if at is not None and "entry" in sample.options:
        scores = [(each.name, each.given) for model in models.values() for each in model]
        refuse_changing_scores(sample, scores, at)
    return sample, models


def read_probabilities(call: Call, at: Array, row_labels: Value) -> Array:
    """One model's at one horizon, for rows that have these labels if any, and without an outcome.
    They keep their precision, and are NaN where the call lets them be missing."""
    name, given, _ = call.prediction()
    ((key, column),) = _layout(given, name, at, call, True, None).columns.items()
    reader = RowReader(call)
    reader.add_score(key, column)
    if row_labels is not None:
        reader.indexes["test"] = row_labels
    rows = reader.rows()
    dtype = rows.columns[key].dtype
    return rows.restore(checked_probabilities(rows, key), np.nan).astype(
        dtype if dtype == np.float32 else float
    )


def _layout(
    given: Columns,
    name: str,
    at: Array | None,
    call: Call,
    probabilities: bool,
    for_models: str | None,
) -> Selected:
    if at is None:
        return Selected({name: given})
    columns = PredictionColumns(given, name, call.options["data"], for_models)
    if (grid := call.options["grid"]) is not None:
        return columns.on_grid_at(grid, at, are_risks=call.survival is None)
    return columns.at_horizons(at, probabilities=probabilities)
