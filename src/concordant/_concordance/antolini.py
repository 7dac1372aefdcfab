"""Antolini's concordance, for survival curves that may cross."""

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, run
from .._input import Call, sortable, with_unit
from .._input.containers import to_numpy
from .._input.options import PairScoreOptions, Unpack, lists_options
from .._input.predictions import PredictionColumns
from .._input.rows import ExtraColumns
from .._results import RawEstimates
from .._sample import Sample, read_sample
from .._types import Array, Column, Columns, Value
from .concordance import ConcordanceResult, concordance_result
from .pairs import PairOptions


@lists_options
def antolini(
    time: Column,
    event: Column = None,
    *,
    survival: Columns,
    grid: Value,
    **options: Unpack[PairScoreOptions],
) -> ConcordanceResult:
    """C with each pair ranked by predicted survival at the earlier one's event time (Antolini,
    Boracchi and Biganzoli, 2005), under any options of `concordance`.

    Equal predictions count half. The matrix is read one column at a time and never copied.

    Args:
        survival: Predicted survival probabilities, subjects by times: an array or a frame. With
            `cause`, one minus that cause's cumulative incidence.
        grid: The ascending times of its columns. A column holds from its time until the next.
            Before the grid, and where a whole stratum ties in a column, the nearest column that
            tells subjects apart is used.

    Example:
        >>> curves = [[0.5, 0.4], [0.9, 0.1], [0.8, 0.7], [0.4, 0.3]]
        >>> cc.antolini([1, 2, 3, 3], [1, 1, 0, 0], survival=curves, grid=[1, 2]).estimate
        0.8
    """
    call = Call(PairScoreOptions, options, time, event, None, survival)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    given = PredictionColumns(
        survival, "survival", call.options["data"], "antolini for each in turn"
    )
    curves = given.survival_curves(grid)
    sample, rows = read_sample(call, ExtraColumns({"survival": curves.gaps}))
    for_core = pairs.for_core(sample)
    starts, _ = sample.axis.locate(curves.grid, "grid")
    times, _ = with_unit(curves.grid)

    def column(step: int) -> Array:
        if curves.are_plain and rows.kept is None:
            return np.asarray(curves.columns[step])
        values, _ = to_numpy(curves.columns[step], "survival")
        return sortable(rows.keep(values), "survival")

    def statistic(sample: Sample, request: Request) -> RawByName:
        found = _core.antolini(sample.core, for_core, starts, times, column, request)
        return {"concordance": RawEstimates(*found, request.errors)}

    by_name = run(sample, statistic, inference)
    return concordance_result(
        by_name["concordance"], sample.noting(*curves.notes), pairs, "Antolini's C"
    )
