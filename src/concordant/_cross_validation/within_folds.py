"""The concordances and the AUC of held-out predictions, from pairs within a fold.

Each fold's model has a baseline of its own, so pairs across folds would be ranked by how many cases
each training set happened to lose. Censoring is still estimated from all the rows: a fold has too
few to show how it depends on the predictions.
"""

from collections.abc import Mapping
from functools import partial
from typing import cast

import numpy as np

from .._concordance.concordance import compare
from .._errors import NoComparablePairsError
from .._horizon.auc import compare_auc
from .._horizon.horizons import AtHorizons
from .._input import Call
from .._results import Comparison, Estimate
from .._types import Array, Value
from .folds import Units

_OF_THE_OUTCOME = ("data", "censor_codes", "event_codes", "cause", "cluster", "timefix", "workers")


def within_folds(
    call: Call, predictions: Mapping[str, Value], stacked: AtHorizons, folds: Array, units: Units
) -> dict[str, Comparison[Estimate]]:
    """`stacked` has the predictions of all the `folds` as one sample."""
    rows, at = units.rows, stacked.at.reshape(())
    weights = stacked.censoring_weights()[:, 0]
    strata = rows.restore(units.stratum_of_row, 0).astype(np.int64)
    # As in `validate`, a stratum that is not followed to the horizon counts in no measure.
    is_left_out = (np.bincount(strata, weights) == 0)[strata]
    if "weights" in rows.columns:
        weights = weights * rows.restore(rows.finite("weights"), 0)

    options = {name: call.given[name] for name in _OF_THE_OUTCOME if name in call.given}
    options["strata"] = np.ma.array(strata * len(folds) + folds, mask=is_left_out)
    given = {**predictions, **options, "nan_policy": "omit"}
    concordance = partial(compare, call.time, call.event, tau=at, **given)
    area = partial(compare_auc, call.time, call.event, at=at, **given)
    try:
        return {
            "harrell": concordance(weights=call.options["weights"], entry=call.options["entry"]),
            "uno": concordance(weights=weights, weighting="uno"),
            "auc": cast(Comparison[Estimate], area(weights=weights, censoring_by_score=False)),
        }
    except NoComparablePairsError as error:
        raise NoComparablePairsError(
            "no fold has a case and a control to compare: use fewer folds, or an earlier horizon"
        ) from error
