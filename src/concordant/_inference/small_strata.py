"""The share of a pair statistic's variance that the jackknife counts twice.

Each pair's own square enters through both of its rows. In one large sample that is negligible, and
in matched pairs it is half of the variance. The rule for intervals suits a single stratum as it is,
so it is taken off for all strata but one.
"""

from typing import Any

import numpy as np

# Between two pairs with a row in common. For C it is that of a score that does not rank. In an AUC
# they also share that row's estimated weight, which in a small stratum is noisy.
CORRELATION_IN_C = 1 / 3
CORRELATION_IN_AUC = 1.0


def counted_twice(own_squares: Any, variance: Any, strata: int) -> Any:
    return np.minimum(own_squares / np.where(variance > 0, variance, np.inf), 0.5) * (
        1 - 1 / strata
    )


def typically_counted_twice(of_pairs: Any, of_rows: Any, strata: int, correlation: float) -> Any:
    """Where the pairs are not counted by kind: from the sums of the pairs' and the rows' squared
    shares of all pairs' weight."""
    variance = 2 * of_pairs + correlation * np.maximum(of_rows - 2 * of_pairs, 0)
    return counted_twice(of_pairs, variance, strata)
