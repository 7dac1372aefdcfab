"""The concordance that a Cox model would be expected to score if it were the truth."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import _core
from .._censoring import observe_from_sample
from .._errors import NoComparablePairsError
from .._input import Call, read_subjects
from .._panels import NODES, basis, blocks, unit_panels
from .._sample import Sample
from .._types import Column, Floats, NanPolicy
from .pair_rule import PairRule, check_spread


def oracle_concordance(
    linear_predictor: Column,
    time: Column,
    event: Column = None,
    *,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> float:
    """The Harrell's C to expect on this cohort if this Cox model were the truth.

    It is expected concordant over expected comparable pairs, with event times from the model and
    its Breslow baseline, and censoring from the Kaplan-Meier censoring curve. It bounds nothing
    for a model with other covariates: a better marker can score higher.

    Args:
        linear_predictor: Log hazard ratios, spanning at most 600.
    """
    call, name = Call(locals()), "linear_predictor"
    subjects = read_subjects(call, numbers={name: linear_predictor})
    scores = subjects.rows.finite(name)
    if len(scores) < 2 or not subjects.event.any():
        raise NoComparablePairsError("no comparable pairs: the oracle needs two rows and an event")
    check_spread(float(scores.max()) - float(scores.min()), name)
    scores = scores - scores.max()

    sample = Sample.of(subjects, call)
    followed = observe_from_sample(sample).inverse
    steps = _core.breslow_steps(
        sample=sample, scores=scores, inverse=followed, threads=sample.threads
    )
    clock, both_followed = np.log(steps.cumulative_hazard), steps.followed**2

    levels, counts = np.unique(scores, return_counts=True)
    rule = PairRule.of_values(levels, counts.astype(float), counts * (counts - 1.0))
    concordant, comparable = sum(_expected_pairs(rule, clock, both_followed), np.zeros(2))
    return float(concordant / comparable)


def _expected_pairs(rule: PairRule, clock: Floats, weights: Floats) -> Iterator[Floats]:
    """Sums over the baseline's steps of the chance that one fails in the step and one outlives it.

    Survival is smooth in the clock (the log of the cumulative baseline), so all the steps within
    one unit of it reduce to one small matrix.
    """

    def survival(at: Floats) -> Floats:
        return np.exp(-rule.cumulative_hazards(at))

    before = np.append(-np.inf, clock[:-1])
    for floor, span in unit_panels(clock):
        entering = slice(span.start, span.start + 1)
        after = survival(clock[entering])
        yield weights[span.start] * rule.pair_sums(survival(before[entering]) - after, after)[:, 0]

        at_nodes = survival(floor + NODES)
        for block in blocks(slice(span.start + 1, span.stop)):
            ends = basis(clock[block.start - 1 : block.stop] - floor)
            falls = (ends[1:].T * weights[block]) @ (ends[:-1] - ends[1:])
            yield rule.pair_sums(falls @ at_nodes, at_nodes).sum(axis=1)
