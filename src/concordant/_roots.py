"""Where a rising function passes 0."""

from collections.abc import Callable

_MOST_STEPS = 100


def find_root(
    function: Callable[[float], float],
    below: tuple[float, float],
    above: tuple[float, float],
    tolerance: float,
) -> float:
    """Between two points (x, value), by false position with the Illinois rule. The tolerance is
    that of the value."""
    (low, at_low), (high, at_high), moved = below, above, 0
    for x, value in (below, above):
        if abs(value) <= tolerance:
            return x
    for _ in range(_MOST_STEPS):
        x = low - at_low * (high - low) / (at_high - at_low)
        if abs(value := function(x)) <= tolerance or not low < x < high:
            break
        if value < 0:
            low, at_low, at_high, moved = x, value, at_high / (2 if moved < 0 else 1), -1
        else:
            high, at_high, at_low, moved = x, value, at_low / (2 if moved > 0 else 1), 1
    return x
