"""The distributions of a scenario's covariate: drawn for a cohort, integrated for the oracle."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol

import numpy as np

from .._input import choice, read_numbers, real_number, whole_number
from .._types import Floats, Value
from .pair_quadrature import PairQuadrature

_MAX_LEVELS = 1_000_000
_NORMAL_TAIL = 7.0  # Standard deviations; 1e-12 of the mass lies beyond.


class Ages(Protocol):
    @property
    def mean(self) -> float: ...
    @property
    def sd(self) -> float: ...
    @property
    def span(self) -> tuple[float, float]: ...
    def draw(self, n: int, rng: np.random.Generator) -> Floats: ...
    def quantiles(self, shares: Floats) -> Floats: ...
    def rounded(self, step: float) -> "Ages": ...
    def rule(self, slope: float, log_exposure: float) -> PairQuadrature:
        """For the score slope * (age - mean) / sd, when the mean age meets this log hazard."""


class _Continuous(ABC):
    mean = 60.0
    span: tuple[float, float]

    @abstractmethod
    def cdf(self, ages: Floats) -> Floats: ...

    def rounded(self, step: float) -> Ages:
        first, last = (round(end / step) for end in self.span)
        if last - first >= _MAX_LEVELS:
            raise ValueError(f"age_step={step!r} gives over {_MAX_LEVELS:,} ages: leave it out")
        levels = step * np.arange(first, last + 1.0)
        shares = self.cdf(levels + step / 2) - self.cdf(levels - step / 2)
        return Discrete.of(levels[shares > 0], shares[shares > 0])


class Uniform(_Continuous):
    span = (30.0, 90.0)
    sd = 60 / 12**0.5

    def cdf(self, ages: Floats) -> Floats:
        return np.interp(ages, self.span, (0, 1))

    def quantiles(self, shares: Floats) -> Floats:
        return np.interp(shares, (0, 1), self.span)

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.uniform(*self.span, n)

    def rule(self, slope: float, log_exposure: float) -> PairQuadrature:
        return PairQuadrature.of_density(np.ones_like, -(3**0.5), 3**0.5, abs(slope))


class Normal(_Continuous):
    sd = 10.0
    span = (60 - _NORMAL_TAIL * sd, 60 + _NORMAL_TAIL * sd)

    def cdf(self, ages: Floats) -> Floats:
        return np.array(list(map(NormalDist(self.mean, self.sd).cdf, ages)))

    def quantiles(self, shares: Floats) -> Floats:
        return np.array(list(map(NormalDist(self.mean, self.sd).inv_cdf, shares.tolist())))

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.normal(self.mean, self.sd, n)

    def rule(self, slope: float, log_exposure: float) -> PairQuadrature:
        # When events are rare they come from far up the tail, so the range must follow them.
        slope = abs(slope)
        shift = min(slope, max(0, -log_exposure) / slope)
        return PairQuadrature.of_density(
            lambda x: np.exp(-(x**2) / 2), -_NORMAL_TAIL, _NORMAL_TAIL + shift, slope
        )


@dataclass(frozen=True)
class Discrete:
    levels: Floats
    shares: Floats
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Discrete":
        levels, level_of_value = np.unique(values, return_inverse=True)
        totals = np.bincount(level_of_value, weights)
        shares = totals / totals.sum()
        mean = float(np.sum(shares * levels))
        return cls(levels, shares, mean, float(np.sum(shares * (levels - mean) ** 2)) ** 0.5 or 1.0)

    @property
    def span(self) -> tuple[float, float]:
        return float(self.levels[0]), float(self.levels[-1])

    def quantiles(self, shares: Floats) -> Floats:
        return self.levels[np.cumsum(self.shares[:-1]).searchsorted(shares, "right")]

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        # Counting and shuffling beats a search for each subject when there are many levels.
        return rng.permutation(np.repeat(self.levels, rng.multinomial(n, self.shares)))

    def rounded(self, step: float) -> Ages:
        return Discrete.of(step * np.round(self.levels / step), self.shares)

    def rule(self, slope: float, log_exposure: float) -> PairQuadrature:
        way = slice(None, None, 1 if slope > 0 else -1)
        scores, shares = slope * (self.levels[way] - self.mean) / self.sd, self.shares[way]
        return PairQuadrature.of_values(scores, shares)


def age_distribution(covariate: Value, age_step: float | None, groups: int | None) -> Ages:
    ages: Ages
    if isinstance(covariate, str):
        choice(covariate, "covariate", ("uniform", "normal"))
        ages = Uniform() if covariate == "uniform" else Normal()
    else:
        rows = read_numbers({"covariate": covariate})
        if rows.n == 0:
            raise ValueError("covariate must hold at least one value")
        ages = Discrete.of(rows.finite("covariate"))
    if age_step is not None and groups is not None:
        raise ValueError("age_step and groups both coarsen age: pass one of them")
    if age_step is not None:
        return ages.rounded(real_number(age_step, "age_step", above=0))
    if groups is not None:
        count = whole_number(groups, "groups")
        if count > _MAX_LEVELS:
            raise ValueError(f"groups must be at most {_MAX_LEVELS:,}; got {count:,}")
        return Discrete.of(ages.quantiles((np.arange(count) + 0.5) / count))
    return ages
