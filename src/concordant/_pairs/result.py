"""The result of a concordance, and how it follows from sums over pairs."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .._errors import NoComparablePairsError
from .._results import Estimate, describe_size
from .._types import Floats


class PairTotals(NamedTuple):
    """As the core reports them: `net` is concordant minus discordant."""

    comparable: float
    net: float
    tied_risk: float
    tied_events: float
    tied_both: float

    def somers_d(self) -> float:
        return self.net / self.comparable

    def fields(self) -> dict[str, float]:
        """The estimate and the five counts."""
        untied = self.comparable - self.tied_risk
        return {
            "estimate": (self.comparable + self.net) / (2 * self.comparable),
            "concordant": (untied + self.net) // 2,
            "discordant": (untied - self.net) // 2,
            "tied_risk": self.tied_risk,
            "tied_time": self.tied_events - self.tied_both,
            "tied_both": self.tied_both,
        }


def exact_std_error(totals: PairTotals, moments: tuple[int, int, int]) -> float:
    """From the rows' sums of net^2, net * comparable and comparable^2, rounding only at the end.

    A row's influence is (its net - D * its comparable) / (2 * all comparable).
    """
    pairs, net = int(totals.comparable), int(totals.net)
    squares = moments[0] * pairs**2 - 2 * moments[1] * pairs * net + moments[2] * net**2
    return math.sqrt(squares / (4 * pairs**4))


def no_pairs_error(n: int, n_events: int) -> NoComparablePairsError:
    if n < 2:
        cause = f"a pair needs two rows, and there {'is one' if n else 'are none'}"
    elif n_events == 0:
        cause = "every row is censored (check the coding of event)"
    else:
        cause = "no one is known to outlive an event"
    return NoComparablePairsError(f"no comparable pairs: {cause}")


@dataclass(frozen=True, repr=False, kw_only=True)
class ConcordanceResult(Estimate):
    """A concordance, with the pair counts behind it.

    Attributes:
        estimate: (concordant + tied_risk / 2) / (concordant + discordant + tied_risk).
        std_error: By the infinitesimal jackknife; None if not requested.
        concordant: Pairs in which the higher risk had the earlier event.
        discordant: Pairs in which it was the other way round.
        tied_risk: Comparable pairs with equal scores.
        tied_time: Pairs of events at one time with different scores; not comparable.
        tied_both: Pairs of events at one time with equal scores; not comparable.
        n: Rows used.
        n_events: Events among them.
        n_dropped: Rows left out for missing values.
        influence: If requested, each input row's first-order effect on the estimate (R's
            dfbeta); 0 for a dropped row.
    """

    concordant: float
    discordant: float
    tied_risk: float
    tied_time: float
    tied_both: float
    n: int
    n_events: int
    n_dropped: int = 0
    influence: Floats | None = field(default=None, compare=False)

    @property
    def somers_d(self) -> float:
        """2C - 1, known in credit scoring as the Gini coefficient or accuracy ratio."""
        return 2 * self.estimate - 1

    def __repr__(self) -> str:
        return (
            f"Harrell's C {self._headline()}\n"
            f"{describe_size(self.n, self.n_dropped, self.n_events)}\n"
            f"pairs: {self.concordant:,} concordant, {self.discordant:,} discordant; tied: "
            f"{self.tied_risk:,} risk, {self.tied_time:,} time, {self.tied_both:,} both"
        )
