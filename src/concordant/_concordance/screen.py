"""Many scores, each on its own."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._inference import Inference, RawByName, Request, run
from .._input import Call, thread_count
from .._input.options import ScreenOptions, Unpack, lists_options
from .._input.rows import ExtraColumns, describe_rows, missing_error
from .._input.wide import WideScores
from .._progress import tracked
from .._results import EstimateView, Method, Numbers, RawEstimates, Table
from .._results.result import Sized
from .._sample import Sample, read_sample
from .._types import Array, Column, Columns, Floats
from .pairs import PairOptions

# With these, a score that does not rank could not as well have fallen to any other row.
_RULE_OUT_SHUFFLING = {"weights", "entry", "cluster", "censoring_covariates"}


@dataclass(frozen=True, repr=False, eq=False)
class _Scores(EstimateView[Floats]):
    _names: Array

    def _keys(self) -> dict[str, Array]:
        return {"name": self._names}

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        records, columns = self._raw.overall, super()._columns(confidence_level, method)
        if self._raw.has_errors:
            columns["pvalue"] = records["pvalue"]
        strata = self._info.strata
        n = self.n if strata is None or records.ndim == 1 else strata.n[:, None]
        return columns | {"n": n - records["missing"]}


class Screening(Sized, Table):
    """The `Table` that `screen` returns. Its column "n" has the rows that each score uses."""

    def __init__(self, scores: _Scores) -> None:
        self._scores, self._info = scores, scores._info
        super().__init__(self.table())

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """The same columns, with intervals at this level."""
        return self._scores.table(confidence_level, method)

    def _in_stratum(self, stratum: int) -> "Screening":
        return Screening(self._scores._in_stratum(stratum))

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self._scores._table_by_stratum(confidence_level, method)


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
    call = Call(ScreenOptions, options, time, event, risk, survival)
    name, given, high_is_risk = call.prediction()
    pairs, scores = PairOptions.of(call.options), WideScores(given, name, call)
    sample, rows = read_sample(call, ExtraColumns())
    for_core = pairs.for_core(sample)
    if sample.info.n < 2 or not sample.core.count_events(for_core[1]).to_tau:
        raise pairs.no_pairs(sample)
    kept = None if rows.kept is None else np.flatnonzero(rows.kept).astype(np.int64)

    def score(sample: Sample, block: Array, request: Request) -> RawEstimates:
        found = _core.screen(
            sample=sample.core,
            pairs=for_core,
            matrix=block,
            kept=kept,
            high_is_risk=high_is_risk,
            request=request,
            can_shuffle=not sample.options & _RULE_OUT_SHUFFLING,
            threads=thread_count(call.options["workers"], block.size),
        )
        return RawEstimates(*found, request.errors)

    def statistic(sample: Sample, request: Request) -> RawByName:
        done, parts = 0, []
        for block in scores.blocks(rows):
            raw = score(sample, block, request)
            with_gaps = np.flatnonzero(raw.overall["missing"]).tolist()
            if with_gaps and call.options["nan_policy"] == "raise":
                where = describe_rows(np.isnan(rows.keep(block[:, with_gaps[0]])), rows.kept)
                raise missing_error(scores.key(done + with_gaps[0]), where, True)
            # The weights of event times must come from the rows that a column has.
            reweighted = with_gaps if pairs.weighting != "harrell" else []
            for column in tracked(reweighted, "columns", call.options["progress"]):
                if (present := ~np.isnan(rows.keep(block[:, column]))).any():
                    of_column = score(sample.among(present), block[:, [column]], request).pick(0)
                    raw.overall[column] = of_column.overall
                    if raw.strata is not None:
                        raw.strata[:, column] = of_column.strata
            done += len(raw.overall)
            parts.append(raw)
        records = np.concatenate([each.overall for each in parts])
        strata = [each.strata for each in parts if each.strata is not None]
        return {
            "scores": RawEstimates(
                records, np.hstack(strata) if strata else None, None, request.errors
            )
        }

    inference = Inference.of(call.options)
    if not sample.info.has_room_for(len(scores.names)):
        inference = inference.overall_only()
    raw = run(sample, statistic, inference)["scores"]
    names = np.fromiter(scores.names, object, len(scores.names))
    return Screening(_Scores(pairs.info(sample).resting_on(raw), raw, names))
