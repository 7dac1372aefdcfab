"""The result of a concordance."""

from dataclasses import dataclass
from typing import cast

from .._results import Estimate, RawEstimates, SampleInfo, counted
from .._types import Array, Value
from .pairs import PairOptions

_COUNTS = ("concordant", "discordant", "tied_risk", "tied_time", "tied_both")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class ConcordanceResult(Estimate):
    """An `Estimate` of concordance, with the pair counts behind it.

    The estimate is (concordant + tied_risk / 2) / (concordant + discordant + tied_risk), and its
    standard error is by the infinitesimal jackknife, as in R. The counts are exact integers, unless
    weights or a weighting make them sums of weights.
    """

    _pairs: PairOptions
    _cause: Value
    _title: str | None
    """Of the statistic, if its options alone do not tell it."""

    _derived = (*_COUNTS, "n_events", "n_events_to_tau", "statistic", "somers_d")

    def __init__(
        self,
        info: SampleInfo,
        raw: RawEstimates,
        pairs: PairOptions,
        cause: Value = None,
        name: str | None = None,
    ) -> None:
        # A frozen dataclass sets its fields one by one, which is slow beside a small call.
        fields = {"_info": info, "_raw": raw, "_pairs": pairs, "_cause": cause, "_title": name}
        object.__setattr__(self, "__dict__", fields)

    @property
    def concordant(self) -> float:
        """Pairs in which the higher risk had the earlier event."""
        return self._count("concordant")

    @property
    def discordant(self) -> float:
        """Pairs in which it was the other way round."""
        return self._count("discordant")

    @property
    def tied_risk(self) -> float:
        """Comparable pairs with equal scores."""
        return self._count("tied_risk")

    @property
    def tied_time(self) -> float:
        """Pairs of events at one time with different scores; not comparable."""
        return self._count("tied_time")

    @property
    def tied_both(self) -> float:
        """Pairs of events at one time with equal scores; not comparable."""
        return self._count("tied_both")

    @property
    def n_events(self) -> int:
        """Events among the rows used."""
        return self._count("n_events")

    @property
    def n_events_to_tau(self) -> int | None:
        """The events up to `tau`; None without `tau`."""
        return None if self._pairs.tau is None else self._count("n_events_to_tau")

    @property
    def statistic(self) -> str:
        """The name of what was computed."""
        return self._pairs.title(self._cause, self._title)

    @property
    def somers_d(self) -> float:
        """2C - 1. A lender's Gini coefficient is usually 2 AUC - 1 at a horizon instead."""
        return 2 * float(self) - 1

    def _count(self, name: str) -> int:
        count = self._raw.field(name)
        is_whole = self._info.has_counts_alone and self._pairs.weighting == "harrell"
        return round(count) if is_whole else cast(int, count)

    def _identity(self) -> object:
        sizes = self.n, self.n_dropped, self.n_events, self.n_events_to_tau
        return super()._identity(), *map(self._count, _COUNTS), sizes

    @property
    def _name(self) -> str:
        return self.statistic

    def _stratum_columns(self) -> dict[str, Array]:
        assert self._info.strata is not None
        columns = {"n": self._info.strata.n, "n_events": self._raw.overall["n_events"]}
        if self._pairs.tau is not None:
            columns["n_events_to_tau"] = self._raw.overall["n_events_to_tau"]
        return columns

    def _describe(self) -> str:
        events = counted(self.n_events, "event")
        if self.n_events_to_tau is not None:
            events += f" ({self.n_events_to_tau:,} up to tau)"
        return self._info.describe(events)

    def __repr__(self) -> str:
        shown = [_shown(self._count(name)) for name in _COUNTS]
        pairs = "pairs: {} concordant, {} discordant; tied: {} risk, {} time, {} both".format(
            *shown
        )
        return "\n".join([f"{self.statistic}: {self._headline()}", self._describe(), pairs])


def _shown(count: float) -> str:
    if isinstance(count, int):
        return f"{count:,}"
    return f"{count:,.0f}" if 1000 <= count < 1e18 else f"{count:.4g}"
