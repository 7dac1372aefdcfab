"""The result of a concordance, and how it follows from sums over pairs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._errors import NoComparablePairsError
from .._results import Estimate, describe_size
from .._types import Array, Floats
from .options import Options

_ROUNDING = 2.0**-48

# Sums over rows of net^2, net * comparable and comparable^2.
Moments = tuple[float, float, float]


class PairTotals(NamedTuple):
    """As the core reports them: `net` is concordant minus discordant."""

    comparable: float
    net: float
    tied_risk: float
    tied_events: float
    tied_both: float

    def fields(self, exponent: int | None = None) -> dict[str, Any]:
        """The estimate and the five counts: whole numbers, or else floats times 2**exponent."""
        untied = self.comparable - self.tied_risk
        doubled = {
            "concordant": untied + self.net,
            "discordant": untied - self.net,
            "tied_risk": 2 * self.tied_risk,
            "tied_time": 2 * (self.tied_events - self.tied_both),
            "tied_both": 2 * self.tied_both,
        }
        if exponent is None:
            counts = {kind: value // 2 for kind, value in doubled.items()}
        else:
            # What is left of a subtraction at the level of its rounding is really nothing.
            scales = [self.comparable] * 2 + [0, self.tied_events, 0]
            for kind, scale in zip(doubled, scales, strict=True):
                doubled[kind] = doubled[kind] if doubled[kind] > _ROUNDING * abs(scale) else 0.0
            with np.errstate(over="ignore"):
                counts = {k: float(np.ldexp(value, exponent - 1)) for k, value in doubled.items()}
        pairs = doubled["concordant"] + doubled["discordant"] + doubled["tied_risk"]
        scored = 2 * doubled["concordant"] + doubled["tied_risk"]
        return {"estimate": scored / (2 * pairs) if pairs else math.nan, **counts}

    def result(
        self,
        sign: int,
        moments: Moments | None,
        n: int,
        n_events: int,
        n_dropped: int,
        statistic: str,
        exponent: int | None = None,
    ) -> "ConcordanceResult":
        return ConcordanceResult(
            **self._replace(net=sign * self.net).fields(exponent),
            std_error=None if moments is None else std_error_from(self, moments),
            n=n,
            n_events=n_events,
            n_dropped=n_dropped,
            statistic=statistic,
        )


def std_error_from(totals: PairTotals, moments: Moments) -> float:
    """Rounds whole numbers only at the end, so it does not matter how they were summed.

    A row's influence is (its net - D * its comparable) / (2 * all comparable).
    """
    pairs, net = totals.comparable, totals.net
    squares = moments[0] * pairs**2 - 2 * moments[1] * pairs * net + moments[2] * net**2
    return math.sqrt(max(squares, 0) / (4 * pairs**4))


def no_pairs_error(n: int, n_events: int, options: Options) -> NoComparablePairsError:
    if n < 2:
        cause = f"a pair needs two rows, and there {'is one' if n else 'are none'}"
    elif n_events == 0:
        cause = "every row is censored (check the coding of event)"
    else:
        cause = "no one is known to outlive an event" + " up to tau" * (options.tau is not None)
        cause += " (among rows that weigh something, share a stratum and are at risk together)"
    return NoComparablePairsError(f"no comparable pairs: {cause}")


@dataclass(frozen=True, repr=False, kw_only=True)
class ConcordanceResult(Estimate):
    """A concordance, with the pair counts behind it.

    The counts are exact integers, unless weights or a weighting make them sums of weights.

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
            dfbeta); 0 for a dropped row. With clusters it is still by row: sum it within them.
        by_stratum: With strata, each one's own result by label, without influence. A stratum
            with no comparable pair has the estimate NaN, and one with a single cluster has
            the standard error NaN.
        statistic: The name of what was computed.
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
    by_stratum: "ByStratum | None" = field(default=None, compare=False)
    statistic: str = field(default="Harrell's C", compare=False)

    @property
    def somers_d(self) -> float:
        """2C - 1, known in credit scoring as the Gini coefficient or accuracy ratio."""
        return 2 * self.estimate - 1

    def __repr__(self) -> str:
        def shown(count: float) -> str:
            return f"{count:,}" if isinstance(count, int) else f"{count:,.8g}"

        strata = "" if self.by_stratum is None else f", in {len(self.by_stratum):,} strata"
        return (
            f"{self.statistic}: {self._headline()}\n"
            f"{describe_size(self.n, self.n_dropped, self.n_events)}{strata}\n"
            f"pairs: {shown(self.concordant)} concordant, {shown(self.discordant)} discordant; "
            f"tied: {shown(self.tied_risk)} risk, {shown(self.tied_time)} time, "
            f"{shown(self.tied_both)} both"
        )


@dataclass(frozen=True, repr=False, eq=False)
class ByStratum(Mapping[Any, ConcordanceResult]):
    """Builds each stratum's result when it is asked for, as there may be very many."""

    _labels: list[Any]
    _totals: Array
    _std_errors: Floats | None
    _sizes: tuple[Array, Array]
    _exponent: int | None
    _statistic: str

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {label: number for number, label in enumerate(self._labels)}

    def __getitem__(self, label: Any) -> ConcordanceResult:
        number = self._numbers[label.strip() if isinstance(label, str) else label]
        n, n_events = (int(sizes[number]) for sizes in self._sizes)
        return ConcordanceResult(
            **PairTotals(*self._totals[number].tolist()).fields(self._exponent),
            std_error=None if self._std_errors is None else float(self._std_errors[number]),
            n=n,
            n_events=n_events,
            statistic=self._statistic,
        )

    def __iter__(self) -> Iterator[Any]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def __repr__(self) -> str:
        lines = [f"{label}: {self[label]._headline()}" for label in self._labels[:20]]
        return "\n".join(lines + [f"... ({len(self):,} strata)"] * (len(self) > len(lines)))
