"""From sums over pairs to the five counts, the estimate and its exact standard error."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._inference import Support

_ROUNDING = 2.0**-48


class Moments(NamedTuple):
    """Sums over rows, of the products of each row's own `net` and `comparable`."""

    net_squared: Any
    net_by_comparable: Any
    comparable_squared: Any

    @classmethod
    def of(cls, fields: Any) -> "Moments":
        return cls(fields.net_squared, fields.net_by_comparable, fields.comparable_squared)


class PairTotals(NamedTuple):
    """Numbers, or arrays with one for each stratum."""

    comparable: Any
    net: Any
    """Concordant minus discordant."""
    tied_risk: Any
    tied_events: Any
    """Pairs of events at one time, whatever their scores."""
    tied_both: Any

    def counts(self, exponent: int | None, sign: int = 1) -> dict[str, Any]:
        """The estimate and the five counts: whole numbers, or else floats times 2**exponent.

        A `sign` of -1 turns the score round.
        """
        comparable, net, tied_risk, tied_events, tied_both = self
        untied, tied_time = comparable - tied_risk, tied_events - tied_both
        if exponent is None:
            concordant = (untied + sign * net) // 2
            discordant = untied - concordant
        else:
            concordant = _unless_rounding((untied + sign * net) / 2, comparable)
            discordant = _unless_rounding((untied - sign * net) / 2, comparable)
            tied_risk = _unless_rounding(tied_risk, 0)
            tied_time = _unless_rounding(tied_time, tied_events)
        counts = {
            "concordant": concordant,
            "discordant": discordant,
            "tied_risk": tied_risk,
            "tied_time": tied_time,
            "tied_both": tied_both,
        }
        if exponent is not None:
            with np.errstate(over="ignore"):
                scaled = {kind: np.ldexp(value, exponent) for kind, value in counts.items()}
            counts = {kind: value if value.ndim else float(value) for kind, value in scaled.items()}
        pairs = concordant + discordant + tied_risk
        counts["estimate"] = _ratio(2 * concordant + tied_risk, 2 * pairs)
        return counts

    def spread(self, moments: Moments, events: float) -> tuple[float, Support]:
        """The standard error for independent rows, and what it rests on.

        A row's influence is (its net - D * its comparable) / (2 * all comparable), D being Somers'.
        Whole numbers are rounded only at the end, so it does not matter how they were summed.
        """
        pairs, net = self.comparable, self.net
        squares = (
            moments.net_squared * pairs**2
            - 2 * moments.net_by_comparable * pairs * net
            + moments.comparable_squared * net**2
        )
        rows = 4 * pairs**2 / moments.comparable_squared
        return math.sqrt(max(squares, 0) / (4 * pairs**4)), Support(
            events_or_partners(events, rows)
        )


def events_or_partners(events: Any, effective_rows: Any) -> Any:
    """The fewer of the two, as effective counts.

    Pairs that all have one row in common amount to four effective rows, and to one event. Where E
    events share P partners, 4 / rows = 1 / E + 1 / P. A row is often both, so the bound from that
    is eased until it binds only where the effective rows are fewer than the events.
    """
    excess = (events - effective_rows) * (events > effective_rows)
    divisor = effective_rows + 4 * excess
    by_partners = events * effective_rows / (divisor + (divisor <= 0))
    if type(by_partners) is float:
        return min(by_partners, effective_rows - 3)
    return np.minimum(by_partners, effective_rows - 3)


def _unless_rounding(difference: Any, scale: Any) -> Any:
    """What is left of a subtraction at the level of its rounding is really nothing."""
    return abs(difference) * (difference > _ROUNDING * abs(scale))


def _ratio(top: Any, bottom: Any) -> Any:
    if type(bottom) is np.ndarray:
        return top / np.where(bottom > 0, bottom, np.nan)
    return float(top / bottom) if bottom > 0 else math.nan
