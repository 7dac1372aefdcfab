"""Numbers as text, with enough digits to read."""

import math

_MOST_DECIMALS = 12
_ROUNDING = 1e-12


def decimals(estimate: float, low: float = math.nan, high: float = math.nan, least: int = 4) -> int:
    """Enough to tell the estimate from both ends of its interval, or without one from 0 and 1."""
    reaches = [each for each in (estimate - low, high - estimate) if _ROUNDING < each < math.inf]
    if reaches:
        # An end that all but touches the estimate does not ask for endless digits.
        size = max(2 * min(reaches), max(reaches) / 50)
    else:
        size = min(abs(estimate), abs(1 - estimate))
    if not _ROUNDING < size < math.inf:
        return least
    return min(max(least, 1 - math.floor(math.log10(size))), _MOST_DECIMALS)


def fixed(number: float, digits: int) -> str:
    """With so many decimals, and no sign on a zero."""
    return f"{round(number, digits) + 0.0:.{digits}f}"


def show_number(number: float, least: int = 4) -> str:
    return fixed(number, decimals(number, least=least))


def show_interval(estimate: float, low: float, high: float, least: int = 4) -> list[str]:
    """All three, with the same decimals."""
    digits = decimals(estimate, low, high, least)
    return [fixed(each, digits) for each in (estimate, low, high)]


def describe_interval(estimate: float, low: float, high: float, digits: int) -> str:
    """The estimate alone if it has no interval."""
    ends = "" if math.isnan(low) else f" ({fixed(low, digits)} to {fixed(high, digits)})"
    return fixed(estimate, digits) + ends


def readable(number: float, least_decimals: int = 0) -> str:
    """To four digits or so, and without an exponent unless it is extreme."""
    shown_decimals = 3 - math.floor(math.log10(abs(number))) if 0 < abs(number) < math.inf else 0
    if least_decimals > max(shown_decimals, 0) and 0 < abs(number) < math.inf:
        return fixed(number, least_decimals)
    return f"{number:,.0f}" if 9999.5 <= abs(number) < 1e15 else f"{number + 0.0:.4g}"
