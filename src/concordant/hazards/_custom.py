"""Integrates a hazard that the user wrote, one doubling of time after another."""

from collections.abc import Callable

import numpy as np

from .._errors import UnusableHazardError
from .._panels import MAX_PANELS, Integral
from .._types import Flags, Floats, Value

# Starting this early copes with a pole at 0, as in a Weibull hazard of small shape.
_FIRST_EDGES = np.ldexp(1.0, np.arange(-340, -19))
_END = 2.0**340
_PANELS_PER_DOUBLING = 32
_CERTAIN = 1e60  # No one survives this cumulative hazard, and going on could overflow.
_NEGLIGIBLE = 1e-9


class IntegratedHazard:
    def __init__(self, function: Callable[[Value], Value], breaks: Floats) -> None:
        self._function = function
        self._breaks = breaks
        self._integral = self._integrate(_FIRST_EDGES, 0)
        if self._integral(_FIRST_EDGES[1]) > _NEGLIGIBLE:
            raise ValueError("the hazard's integral from t = 0 is infinite, or too nearly so")

    def hazard(self, t: Floats) -> Floats:
        with np.errstate(all="ignore"):
            try:
                values = np.asarray(self._function(t.copy()), float)
            except (TypeError, ValueError, LookupError):
                values = None
            # A single number back may be a constant, or a max() over the whole array.
            if values is None or values.shape != t.shape:
                values = np.array([self._at_one_time(each) for each in t.tolist()])
        self._refuse(~(values >= 0), values, t)
        return values

    def _at_one_time(self, t: float) -> float:
        try:
            return float(self._function(t))
        except (ArithmeticError, ValueError, LookupError) as error:
            raise UnusableHazardError(f"the hazard fails at t = {t:g}: {error!r}") from error

    def cumulative(self, t: Floats) -> Floats:
        integral = self._reach(time=t.max(initial=0))
        beyond = (t > integral.edges[-1]) & (integral.total > _CERTAIN)
        return np.where(beyond, np.inf, integral(t))

    def inverse(self, cumulative: Floats, end: float = np.inf) -> Floats:
        """Infinite where the level is not reached by `end`."""
        return self._reach(end, cumulative.max(initial=0)).inverse(cumulative)

    def _refuse(self, faulty: Flags, values: Floats, t: Floats) -> None:
        if faulty.any():
            at = faulty.argmax()
            raise UnusableHazardError(
                f"a hazard must be finite and not negative, but h({t[at]:g}) = {values[at]:g}"
            )

    def _integrate(self, edges: Floats, so_far: float) -> Integral:
        def finite_hazard(t: Floats) -> Floats:
            values = self.hazard(t)
            self._refuse(np.isinf(values), values, t)
            return values

        inside = self._breaks[(self._breaks > edges[0]) & (self._breaks < edges[-1])]
        return Integral.of(finite_hazard, np.union1d(edges, inside), so_far + _NEGLIGIBLE)

    def _reach(self, time: float = np.inf, level: float = np.inf) -> Integral:
        """The function is not called past `time`. Only whole doublings are kept, which are always
        the same, so earlier calls never change an answer."""
        integral = self._integral
        while (end := integral.edges[-1]) < min(time, _END):
            if integral.total >= min(level, _CERTAIN) or _has_ended(integral):
                return integral
            if 2 * end > time:
                break
            self._integral = integral = self._extended(integral, 2 * end)
        if not _FIRST_EDGES[-1] < time < _END:
            return integral
        integral = integral.up_to(np.ldexp(0.5, np.frexp(time)[1]))
        return self._extended(integral, time) if integral.edges[-1] < time else integral

    def _extended(self, integral: Integral, end: float) -> Integral:
        start = integral.edges[-1]
        if len(integral.samples) > MAX_PANELS:
            raise UnusableHazardError(
                f"the hazard is too irregular to integrate past t = {start:g}: level it off"
            )
        edges = np.unique(np.linspace(start, end, _PANELS_PER_DOUBLING + 1))
        return integral.followed_by(self._integrate(edges, integral.total))


def _has_ended(integral: Integral) -> bool:
    end = integral.edges[-1]
    earlier = integral.at_edges[integral.edges.searchsorted(end / 4096)]
    return bool(end > 1e6 and 0 < integral.total <= earlier)
