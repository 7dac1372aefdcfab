"""Which values lie within a distance of one another, as rounded subtraction sees it."""

import numpy as np

from ._types import Array, Floats


def neighbours(levels: Floats, radius: Floats | float) -> tuple[Array, Array]:
    """For each of the ascending levels, the range of those with |other - level| <= radius.

    Searching for level - radius would round differently, and other packages subtract this way.
    """
    own = np.arange(len(levels))

    def reach(direction: int) -> Array:
        limit = own if direction < 0 else own[::-1]
        steps = np.zeros(len(levels), np.intp)

        def within(distance: Array) -> Array:
            other = levels[own + direction * np.minimum(distance, limit)]
            return np.asarray((distance <= limit) & (np.abs(other - levels) <= radius))

        bits = 0
        while within(steps + (1 << bits)).any():
            bits += 1
        for bit in reversed(range(bits)):
            steps += within(steps + (1 << bit)) * (1 << bit)
        return steps

    with np.errstate(over="ignore", invalid="ignore"):
        return own - reach(-1), own + reach(1) + 1
