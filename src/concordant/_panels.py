"""Piecewise polynomial interpolation and integration, on Chebyshev points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from ._errors import UnusableHazardError
from ._types import Array, Floats

Function = Callable[[Floats], Floats]

# Sixteen points give exp(-exp(y)) to about 1e-13 on a panel of width 1. They include both ends,
# so a jump cannot hide between two panels.
POINTS = 16
NODES = (1 - np.cos(np.linspace(0, np.pi, POINTS))) / 2
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(2 * NODES - 1, POINTS - 1))
_TO_INTEGRAL = chebyshev.chebint(_TO_SERIES, lbnd=-1, scl=0.5)
# Row p weighs values at the nodes to give their integral from 0 to node p.
RUNNING_WEIGHTS = chebyshev.chebvander(2 * NODES - 1, POINTS) @ _TO_INTEGRAL

BLOCK = 16_384  # Rows at a time, so that temporaries stay in cache.
MAX_PANELS = 1_000_000
_TOLERANCE = 1e-13


def at_nodes(sums: Floats) -> Floats:
    """From sums of Chebyshev polynomials, or of their products, to weights on the nodes."""
    weights = sums @ _TO_SERIES
    return weights if sums.ndim == 1 else _TO_SERIES.T @ weights


def unit_panels(ascending: Floats) -> list[tuple[float, slice]]:
    """Each whole number that is the floor of some values, and where those values stand."""
    floors = np.arange(np.floor(ascending[0]), np.floor(ascending[-1]) + 2)
    edges = ascending.searchsorted(floors)
    return [(floors[i], slice(edges[i], edges[i + 1])) for i in np.flatnonzero(np.diff(edges))]


@dataclass(frozen=True)
class Integral:
    """The running integral of a non-negative function; constant outside its edges."""

    edges: Floats
    at_edges: Floats
    samples: Floats
    """The function at each panel's nodes, times the panel's width."""

    @classmethod
    def of_samples(cls, edges: Floats, samples: Floats) -> "Integral":
        totals = np.cumsum(samples @ RUNNING_WEIGHTS[-1])
        return cls(edges, np.concatenate([[0], totals]), samples)

    @classmethod
    def of(cls, function: Function, edges: Floats, scale: float) -> "Integral":
        """Halves panels until each one's error is negligible beside `scale` plus its own area."""
        low, high = edges[:-1], edges[1:]
        lows: list[Floats] = []
        samples: list[Floats] = []
        while len(low):
            if sum(map(len, lows)) + len(low) > MAX_PANELS:
                raise UnusableHazardError(
                    f"the hazard is too irregular to integrate between t = {edges[0]:g} and "
                    f"{edges[-1]:g} in {MAX_PANELS:,} pieces: smooth it or level it off"
                )
            width = (high - low)[:, None]
            values = function((low[:, None] + width * NODES).ravel()).reshape(-1, POINTS) * width
            error = np.abs(values @ _TO_SERIES[-3:].T).sum(axis=1)
            done = error <= _TOLERANCE * (scale + values.max(axis=1))
            done |= high - low <= 8 * np.spacing(high)
            lows.append(low[done])
            samples.append(values[done])
            middle = (low + high)[~done] / 2
            low, high = np.append(low[~done], middle), np.append(middle, high[~done])
        starts = np.concatenate(lows)
        order = np.argsort(starts)
        return cls.of_samples(np.append(starts[order], edges[-1]), np.concatenate(samples)[order])

    @property
    def total(self) -> float:
        return float(self.at_edges[-1])

    def followed_by(self, other: "Integral") -> "Integral":
        return Integral(
            np.append(self.edges, other.edges[1:]),
            np.append(self.at_edges, self.total + other.at_edges[1:]),
            np.concatenate([self.samples, other.samples]),
        )

    def up_to(self, edge: float) -> "Integral":
        panels = int(self.edges.searchsorted(edge, "right")) - 1
        return Integral(
            self.edges[: panels + 1], self.at_edges[: panels + 1], self.samples[:panels]
        )

    def __call__(self, x: Floats) -> Floats:
        return _in_blocks(self._evaluate, np.clip(x, self.edges[0], self.edges[-1]))

    def inverse(self, levels: Floats) -> Floats:
        """The first x at which the integral reaches each level; infinite past its total."""
        found = np.full(levels.shape, np.inf)
        reached = levels <= self.total
        found[reached] = _in_blocks(self._solve, levels[reached])
        return found

    def _panel(self, limits: Floats, values: Floats) -> Array:
        return np.clip(limits.searchsorted(values) - 1, 0, len(self.samples) - 1)

    def _evaluate(self, x: Floats) -> Floats:
        panel = self._panel(self.edges, x)
        share = (x - self.edges[panel]) / (self.edges[panel + 1] - self.edges[panel])
        gained = _series(share, _TO_INTEGRAL @ self.samples[panel].T)
        return np.asarray(self.at_edges[panel] + np.maximum(gained, 0))

    def _solve(self, levels: Floats) -> Floats:
        """Newton's method, which bisects whenever a step would leave the bracket."""
        panel = self._panel(self.at_edges, levels)
        samples = self.samples[panel].T
        area, slope = _TO_INTEGRAL @ samples, _TO_SERIES @ samples
        wanted = levels - self.at_edges[panel]
        found = np.empty(len(levels))
        active = np.arange(len(levels))
        low, high = np.zeros(len(levels)), np.ones(len(levels))
        with np.errstate(divide="ignore", invalid="ignore"):
            share = np.nan_to_num(wanted / (self.at_edges[panel + 1] - self.at_edges[panel]))
            for _ in range(60):
                excess = _series(share, area) - wanted
                low, high = np.where(excess < 0, share, low), np.where(excess < 0, high, share)
                newton = share - excess / _series(share, slope)
                inside = (low <= newton) & (newton <= high)
                unsettled = ~(inside & (np.abs(newton - share) < 1e-7))
                found[active] = share = np.where(inside, newton, (low + high) / 2)
                if not unsettled.any():
                    break
                if unsettled.mean() < 0.5:
                    state: list[Array] = [active, share, low, high, wanted, area, slope]
                    active, share, low, high, wanted, area, slope = (
                        s[..., unsettled] for s in state
                    )
        return np.asarray(self.edges[panel] + found * (self.edges[panel + 1] - self.edges[panel]))


def _series(share: Floats, coefficients: Floats) -> Floats:
    return np.asarray(chebyshev.chebval(2 * share - 1, coefficients, tensor=False))


def _in_blocks(function: Function, values: Floats) -> Floats:
    flat = np.ravel(values)
    result = np.empty(len(flat))
    for start in range(0, len(flat), BLOCK):
        block = slice(start, start + BLOCK)
        result[block] = function(flat[block])
    return result.reshape(np.shape(values))
