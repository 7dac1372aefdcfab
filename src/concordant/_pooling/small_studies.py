"""Many small studies, such as the segments of a loan book.

A small study's variance goes with the chance in its estimate, so weights from the variances pull
the mean one way. Its log or logit is biased too. Neither error shrinks as studies are added, while
the interval does.
"""

import numpy as np

from .._core import IntervalRule
from .._results.intervals import Scale
from .._types import Array, Floats
from .links import link_of, to_link
from .rules import Combined, by_random_effects

_FEWEST_STUDIES = 20

TOO_SMALL_TO_SCALE = (
    "the scaled Brier score of so many small studies is too low, as each one's null model fits its "
    "own few events: pool the Brier score, or a difference between models"
)


def are_too_small_to_scale(cells: Array, scale: Scale) -> bool:
    """No weights can take out a bias that all the studies share."""
    if scale.rule != IntervalRule.SKILL or len(cells) < _FEWEST_STUDIES:
        return False
    return bool(len(cells) > cells["events"].mean())


def are_many_and_small(cells: Array, scale: Scale) -> bool:
    """Whether the usual interval would cover less than about 92%."""
    if scale.bias is None or len(cells) < _FEWEST_STUDIES:
        return False
    studies_to_an_event = 3 if scale.of_pairs else 0.5
    has_spread = cells["std_error"].any()
    return bool(has_spread and len(cells) > studies_to_an_event * cells["events"].mean())


def by_sizes(cells: Array, rows: Floats, scale: Scale) -> Combined:
    """Random effects on the estimates as they are, with variances from the studies' sizes alone.
    Only the result is carried to the scale of the link."""
    assert scale.bias is not None
    sizes = _sizes(cells, rows, scale)
    variances = np.sum(np.square(sizes * cells["std_error"])) / sizes.sum() / sizes
    bias = scale.bias * (1 - 2 * cells["events"].sum() / rows.sum())
    found = by_random_effects(cells["estimate"] - bias * variances, variances)
    # Their noise often hides all that lies between them, so a new study is allowed some more.
    at_most = float(np.hypot(found.between, 1 / np.linalg.norm(1 / (variances + found.between))))

    link = link_of(scale)
    mean, unit = map(float, to_link(link, np.float64(found.mean)))
    variance, between = found.variance / unit**2, found.between / unit**2
    curvature = {"logit": 2 * found.mean - 1, "log": -1, "log of one minus": 1}.get(link, 0)
    mean += curvature * between / 2
    return Combined(mean, variance, found.freedom, between, variance + at_most / unit**2)


def _sizes(cells: Array, rows: Floats, scale: Scale) -> Floats:
    """What a study's precision goes with, but not its estimate."""
    if scale.rule != IntervalRule.OBSERVED_OVER_EXPECTED:
        return rows
    ratio = cells["estimate"]
    with np.errstate(divide="ignore", invalid="ignore"):
        expected: Floats = np.where(ratio > 0, cells["events"] / ratio, 1 / cells["rise"])
    return expected
