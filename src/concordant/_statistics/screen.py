"""Many scores, each on its own."""

from collections.abc import Iterator

import numpy as np

from .. import _core
from .._inference import Fits, Inference, Request, run
from .._input import Call, thread_count
from .._input.options import ScreenOptions, Unpack, lists_options
from .._input.rows import Beside, describe_rows, missing_error
from .._input.wide import WideScores
from .._progress import tracked
from .._results import Fit, Table, Uncertain, table_of
from .._results.result import Sized
from .._sample import Sample, read_sample
from .._types import Array, Column, Columns
from .pairs import PairOptions

# With these, a score that does not rank could not as well have fallen to any other row.
_RULE_OUT_SHUFFLING = {"weights", "entry", "cluster", "censoring_covariates"}


class Screening(Sized, Table):
    """The `Table` that `screen` returns. Its column "n" has the rows that each score uses."""

    def __init__(self, names: Array, scores: Uncertain) -> None:
        self._names, self._scores, self._basis = names, scores, scores._basis
        super().__init__(self.table())

    def table(self, confidence_level: float = 0.95) -> Table:
        """The same columns, with intervals at this level."""
        fit = self._scores._fit
        columns = {"name": self._names} | self._scores._columns(confidence_level)
        if fit.has_errors:
            columns["pvalue"] = fit.cells["pvalue"]
        return table_of(columns | {"n": self.n - fit.cells["missing"]})


@lists_options
def screen(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    **options: Unpack[ScreenOptions],
) -> Screening:
    """The C of each column on its own (Harrell and colleagues, 1982), under the options of
    `concordance`, with a p-value against 0.5 that is not adjusted for their number.

    The p-value is that of shuffling the column within strata, which holds for rare markers too.
    With `weights`, `entry`, `cluster` or `censoring_covariates` it is that of the interval, and
    falls below 0.01 only as far as the other does.

    With `nan_policy="omit"`, each column drops only its own rows. A constant column scores 0.5, and
    one without a comparable pair NaN. A matrix of floats is never copied.

    Args:
        risk: Rows by columns: a matrix, a frame, a dict, or a list of column names in `data`.
        survival: The same, for scores that are higher for a later event.

    Returns:
        A `Table` of name, estimate, std_error, low, high, pvalue and n, in the columns' order. The
        columns of a matrix are named by their numbers.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> genes = {"a": [4, 2, 3, 1], "b": [1, 1, 1, 1]}
        >>> cc.screen(time, event, risk=genes)["estimate"].tolist()
        [0.8, 0.5]
    """
    return estimate_screening(Call(ScreenOptions, options, time, event, risk, survival))


def estimate_screening(call: Call, prepared: Sample | None = None) -> Screening:
    name, given, high_is_risk = call.prediction()
    pairs, scores = PairOptions.of(call.options), WideScores(given, name, call)
    sample, rows = read_sample(call, Beside(), prepared)
    for_core = pairs.for_core(sample)
    if rows.n < 2 or not sample.core.count_events(for_core[1]).to_tau:
        raise pairs.no_pairs(sample)
    kept = None if rows.kept is None else np.flatnonzero(rows.kept).astype(np.int64)

    def score(sample: Sample, block: Array, request: Request) -> Array:
        return _core.screen(
            sample=sample.core,
            pairs=for_core,
            matrix=block,
            kept=kept,
            high_is_risk=high_is_risk,
            with_errors=request.errors,
            can_shuffle=not sample.options & _RULE_OUT_SHUFFLING,
            threads=thread_count(call.options["workers"], block.size),
        )

    def statistic(sample: Sample, request: Request) -> Iterator[Fits]:
        done = 0
        for block in scores.blocks(rows):
            cells = score(sample, block, request)
            with_gaps = np.flatnonzero(cells["missing"]).tolist()
            if with_gaps and call.options["nan_policy"] == "raise":
                where = describe_rows(np.isnan(rows.keep(block[:, with_gaps[0]])), rows.kept)
                raise missing_error(scores.key(done + with_gaps[0]), where, True)
            # The weights of event times must come from the rows that a column has.
            reweighted = with_gaps if pairs.weighting != "harrell" else []
            for column in tracked(reweighted, "columns", call.options["progress"]):
                if (present := ~np.isnan(rows.keep(block[:, column]))).any():
                    (cells[column],) = score(sample.among(present), block[:, [column]], request)
            done += len(cells)
            yield {"scores": Fit(cells, has_errors=request.errors)}

    fit = run(sample, statistic, Inference.of(call.options))["scores"]
    names = np.fromiter(scores.names, object, len(scores.names))
    return Screening(names, Uncertain(pairs.basis(sample), fit))
