"""The concordance that a Cox model would be expected to score if it were the truth."""

from collections.abc import Iterator

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._input import Call
from .._input.options import OracleOptions, Unpack, lists_options
from .._input.rows import ExtraColumns
from .._panels import NODES, at_nodes, unit_panels
from .._sample import read_sample
from .._types import Column, Floats
from .pair_quadrature import PairQuadrature, check_spread


@lists_options
def oracle_concordance(
    linear_predictor: Column, time: Column, event: Column = None, **options: Unpack[OracleOptions]
) -> float:
    """The Harrell's C to expect on this cohort if this Cox model were the truth.

    It is expected concordant over expected comparable pairs, with event times from the model and
    its baseline (Breslow, 1972), and censoring from the Kaplan-Meier censoring curve. It bounds
    nothing for a model with other covariates: a better marker can score higher.

    Args:
        linear_predictor: Log hazard ratios, spanning at most 600.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> round(cc.oracle_concordance("linear_predictor", "time", "event", data=cohort), 2)
        0.74
    """
    columns = {"linear_predictor": linear_predictor}
    call = Call(OracleOptions, options, time, event, other_columns=columns)
    name = "linear_predictor"
    sample, rows = read_sample(call, ExtraColumns(numbers={name: linear_predictor}))
    scores = np.ascontiguousarray(rows.finite(name))
    if sample.info.n < 2 or not sample.core.count_events().total:
        raise NoComparablePairsError("no comparable pairs: the oracle needs two rows and an event")
    counts = rows.counts
    ascending = np.sort(scores)
    if counts is not None:
        counts = counts[scores.argsort()]
    highest = float(ascending[-1])
    check_spread(highest - float(ascending[0]), name)
    ascending -= highest

    steps, threads = _core.breslow_steps(sample.core, scores, highest), sample.core.threads
    rule = PairQuadrature.of_values(ascending, counts, are_counts=True, threads=threads)
    pairs = _expected_pairs(rule, np.log(steps.cumulative_hazard), steps.both_followed, threads)
    concordant, comparable = sum(pairs, np.zeros(2))
    return float(concordant / comparable)


def _expected_pairs(
    rule: PairQuadrature, clock: Floats, weights: Floats, threads: int
) -> Iterator[Floats]:
    """Sums over the baseline's steps of the chance that one fails in the step and one outlives it.

    Survival is smooth in the clock (the log of the cumulative baseline), so all the steps within
    one unit of it reduce to one small matrix.
    """

    def survival(at: Floats) -> Floats:
        return np.exp(-rule.cumulative_hazards(at))

    for floor, span in unit_panels(clock):
        before = survival(np.array([clock[span.start - 1] if span.start else -np.inf]))
        after = survival(clock[span][:1])
        yield weights[span.start] * rule.pair_sums(before - after, after)[:, 0]

        sums = _core.sum_steps(
            values=clock[span], floor=floor, weights=weights[span], threads=threads
        )
        surviving = survival(floor + NODES)
        yield rule.pair_sums(at_nodes(sums.products) @ surviving, surviving).sum(axis=1)
