"""The user's functions, which fit on some rows and predict others."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from .._input import Call
from .._input.libraries import library_of
from .._input.options import WeightedOptions
from .._input.tables import take_rows
from .._sample.predictions import THE_MODEL, read_probabilities
from .._types import Array, Columns, Frame, Label, Value

Learner: TypeAlias = Callable[[Frame, Frame], Columns]


class Learners(NamedTuple):
    by_model: dict[Label, Learner]
    keyword: str
    """Whether they give "risk" or "survival"."""
    call: Call
    at: Array

    @classmethod
    def of(cls, call: Call, at: Array) -> "Learners":
        keyword, given, _ = call.prediction()
        by_model = dict(given) if isinstance(given, Mapping) else {THE_MODEL: given}
        if not (by_model and all(map(callable, by_model.values()))):
            raise TypeError(
                f"{keyword} must be a function of (train, test), or a dict of them. For "
                "predictions that are already made, use validate"
            )
        return cls(by_model, keyword, call, at)

    def predict(self, model: Label, train: Array, test: Array, where: str) -> Array:
        """`train` and `test` are row numbers. Each model gets copies, which it may change."""
        data = self.call.options["data"]
        test_rows = take_rows(data, test)
        labels = library_of(test_rows).row_labels(test_rows)
        try:
            found = self.by_model[model](take_rows(data, train), test_rows)
        except Exception as error:
            raise RuntimeError(
                f"model {model!r} failed in {where}: {type(error).__name__}: {error}"
            ) from error
        try:
            return self._read(found, len(test), labels)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"model {model!r} in {where}: {error}") from None

    def _read(self, found: Columns, rows: int, labels: Value) -> Array:
        if found is None:
            raise TypeError("it returned None: return the test rows' probabilities")
        options = {"grid": self.call.options["grid"], "nan_policy": self.call.options["nan_policy"]}
        given = (found, None) if self.keyword == "risk" else (None, found)
        values = read_probabilities(
            Call(WeightedOptions, options, None, None, *given), self.at, labels
        )
        if len(values) != rows:
            raise ValueError(f"it returned {len(values):,} values for {rows:,} test rows")
        return np.asarray(values)
