"""CPE: each range of scores is summarised where it lies, and the summaries are joined."""

import numpy as np

from .. import _core
from .._input import choice
from .._input.call import NO_CALL
from .._input.events import EventCoding
from .._input.numbers import for_core
from .._models.cpe import CPEResult, Ties, cpe_fit, mean_over_pairs
from .._results import Basis
from .._types import Floats, Frame, NanPolicy
from ._ranges import Ranges
from ._reader import Reader, dask_module, refuse_if_changed, refuse_options, row_fingerprints
from ._survey import Survey

_NAME = "linear_predictor"


def cpe(
    linear_predictor: str,
    *,
    data: Frame,
    ties: Ties = "include",
    nan_policy: NanPolicy = "raise",
    **unsupported: object,
) -> CPEResult:
    """`concordant.cpe`'s estimate (Gönen and Heller, 2005) for a column of a Dask frame. It has no
    standard error.

    Example:
        >>> import dask.dataframe as dd
        >>> frame = dd.from_dict({"predictor": np.log([1, 3])}, npartitions=2)
        >>> round(cc.distributed.cpe("predictor", data=frame).estimate, 3)
        0.75
    """
    refuse_options(unsupported)
    choice(ties, "ties", ("include", "exclude"))
    reader = Reader({_NAME: linear_predictor}, EventCoding(NO_CALL))
    frame = reader.select(data)
    survey = Survey.of(frame, reader, nan_policy)
    sums = 0.0, 0.0
    if survey.n:
        ranges = survey.ranges(_NAME)
        meta = {"score": np.float64, "target": np.int16}
        by_score = ranges.shuffle(frame.map_partitions(_route, reader, ranges, meta=meta))
        dask = dask_module("dask")
        runs, fingerprints = zip(
            *dask.compute(*map(dask.delayed(_summarise), by_score.to_delayed())), strict=True
        )
        refuse_if_changed(survey.fingerprints()[:1], (sum(fingerprints),))
        joined = _core.cpe_join(runs=np.concatenate(runs))
        sums = joined.untied_sum, joined.untied_pairs
    estimate = mean_over_pairs(*sums, survey.n, ties)
    return CPEResult(Basis(survey.n, survey.n_dropped), cpe_fit(estimate, None, survey.n), ties)


def _route(partition: Frame, reader: Reader, ranges: Ranges) -> Frame:
    scores = reader.read(partition).numbers[_NAME]
    return dask_module("pandas").DataFrame({"score": scores, "target": ranges.locate(scores)[1]})


def _summarise(partition: Frame) -> tuple[Floats, int]:
    scores = for_core(partition["score"].to_numpy(), np.float64)
    return _core.cpe_run(scores=scores, threads=1), int(row_fingerprints([scores]).sum())
