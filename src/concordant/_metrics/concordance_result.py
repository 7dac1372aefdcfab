"""The result of a concordance."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._errors import NoComparablePairsError
from .._inference import Estimate, Support
from .._inference.estimate import Uncertain
from .._results import counted, describe_size
from .._types import Array
from .pair_totals import PairTotals


@dataclass(frozen=True, repr=False, kw_only=True)
class ConcordanceResult(Estimate):
    """An `Estimate` of concordance, with the pair counts behind it.

    The counts are exact integers, unless weights or a weighting make them sums of weights.

    Attributes:
        estimate: (concordant + tied_risk / 2) / (concordant + discordant + tied_risk).
        std_error: By the infinitesimal jackknife, as in R; None if not requested.
        concordant: Pairs in which the higher risk had the earlier event.
        discordant: Pairs in which it was the other way round.
        tied_risk: Comparable pairs with equal scores.
        tied_time: Pairs of events at one time with different scores; not comparable.
        tied_both: Pairs of events at one time with equal scores; not comparable.
        n: Rows used.
        n_events: Events among them.
        n_events_to_tau: Those up to tau; None without it.
        n_dropped: Rows left out for missing values.
        n_clusters: None without clusters.
        statistic: The name of what was computed.
        notes: What else it rests on, as printed.
    """

    concordant: float
    discordant: float
    tied_risk: float
    tied_time: float
    tied_both: float
    n: int
    n_events: int
    n_events_to_tau: int | None = None
    n_dropped: int = 0
    n_clusters: int | None = field(default=None, compare=False)
    statistic: str = field(default="Harrell's C", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)

    _derived = ("somers_d",)

    @property
    def somers_d(self) -> float:
        """2C - 1. A lender's Gini coefficient is usually 2 AUC - 1 at a horizon instead."""
        return 2 * self.estimate - 1

    def _size(self) -> str:
        events = counted(self.n_events, "event")
        if self.n_events_to_tau is not None:
            events += f" ({self.n_events_to_tau:,} up to tau)"
        n_strata = None if self.by_stratum is None else len(self.by_stratum)
        return describe_size(
            self.n, self.n_dropped, events, n_clusters=self.n_clusters, n_strata=n_strata
        )

    def __repr__(self) -> str:
        def shown(count: float) -> str:
            return f"{count:,}" if isinstance(count, int) else f"{count:,.8g}"

        pairs = (
            f"pairs: {shown(self.concordant)} concordant, {shown(self.discordant)} discordant; "
            f"tied: {shown(self.tied_risk)} risk, {shown(self.tied_time)} time, "
            f"{shown(self.tied_both)} both"
        )
        return "\n".join(
            [f"{self.statistic}: {self._headline()}", self._size(), *self.notes, pairs]
        )


@dataclass(frozen=True)
class ConcordanceByStratum:
    """The arrays behind `by_stratum`."""

    totals: PairTotals
    exponent: int | None
    std_error: Array | None
    support: Support
    sizes: dict[str, Array]
    """The fields of a result that count rows."""
    statistic: str

    def result(self, stratum: int) -> ConcordanceResult:
        totals = PairTotals(*(each[stratum].item() for each in self.totals))
        sizes: dict[str, Any] = {name: int(each[stratum]) for name, each in self.sizes.items()}
        return ConcordanceResult(
            **totals.counts(self.exponent),
            **sizes,
            std_error=None if self.std_error is None else float(self.std_error[stratum]),
            statistic=self.statistic,
            _support=self.support.pick(stratum),
        )

    def columns(self) -> dict[str, Array]:
        estimates = self.totals.counts(self.exponent)["estimate"]
        columns = Uncertain(estimates, self.std_error, _support=self.support)._columns()
        return columns | {name: each.astype(np.int64) for name, each in self.sizes.items()}


def no_pairs_error(
    n: int, n_events: int, *, has_tau: bool = False, has_options: bool = False
) -> NoComparablePairsError:
    if n < 2:
        cause = f"a pair needs two rows, and there {'is one' if n else 'are none'}"
    elif n_events == 0:
        cause = "every row is censored (check how events are coded)"
    else:
        cause = "no one is known to outlive an event"
        if has_tau:
            cause += " up to tau"
        if has_options:
            cause += " (among rows that weigh something, share a stratum and are at risk together)"
    return NoComparablePairsError(f"no comparable pairs: {cause}")
