"""CPE: each range of scores is summarised where it lies, and the summaries are joined."""

import numpy as np

from .. import _core
from .._input import choice
from .._input.call import NO_CALL
from .._input.numbers import for_core
from .._models.cpe import CPEResult, Ties, mean_over_pairs, raw_cpe
from .._types import Floats, Frame, NanPolicy
from ._ranges import Ranges
from ._reader import Reader, refuse_options
from ._survey import Rereader, Survey
from ._tasks import compute, exchange, pack, partitions_of, task, unpack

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
    reader = Reader.of(NO_CALL, linear_predictor=linear_predictor)
    frame = reader.select(data)
    survey = Survey.of(frame, reader, nan_policy)
    n = survey.info.n
    sums = _sum_over_pairs(frame, survey.rereader, survey.ranges(_NAME)) if n else (0.0, 0.0)
    return CPEResult(survey.info, raw_cpe(mean_over_pairs(*sums, n, ties)), ties)


def _sum_over_pairs(frame: Frame, rereader: Rereader, ranges: Ranges) -> tuple[float, float]:
    def packed(partition: Frame, number: int) -> Frame:
        scores = for_core(rereader.read(partition, number).numbers[_NAME], np.float64)
        return pack(ranges.locate(scores), len(ranges), {_NAME: scores})

    def summarise(blocks: Frame) -> Floats:
        return _core.cpe_run(scores=unpack(blocks, {_NAME: np.dtype(float)})[_NAME], threads=1)

    by_score = partitions_of(exchange(frame, packed, len(ranges)))
    joined = _core.cpe_join(
        runs=np.concatenate(compute(*(task(summarise, each) for each in by_score)))
    )
    return joined.untied_sum, joined.untied_pairs
