"""How simulated data arise."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import cast

import numpy as np

from .._input import real_number, whole_number
from .._input.containers import check_row_limit
from .._types import Column, Seed, Value
from ..hazards import Constant, Custom, Hazard
from .censoring import check_dropout_rate, check_tmax, draw_dropout
from .cohort import Cohort
from .covariates import Ages, age_distribution
from .pair_quadrature import check_spread
from .population_oracle import population_concordance

_MAX_LOG_HAZARD = 700


@dataclass(frozen=True)
class Scenario:
    """A proportional hazards population: hazard(t) = baseline(t) exp(log_base_rate + beta x).

    Use `dataclasses.replace` for a variation.

    Attributes:
        beta: The log hazard ratio for one unit of x.
        log_base_rate: The log of the factor on the baseline at x = 0. Set it to 0 to use a
            baseline just as it is written.
        tmax: The end of follow-up, or None.
        groups: Put age in this many equally large groups, each at its middle (median) age.
        baseline: One of `concordant.hazards`, or your own function h(t), which becomes a
            `hazards.Custom`.
        covariate: The distribution of age: "uniform" on [30, 90], "normal" with mean 60 and
            standard deviation 10, or your own values, drawn with replacement.
        age_step: Round age to a multiple of this.
        standardize: Whether x is age standardised to mean 0 and standard deviation 1 (after any
            grouping or rounding), or age itself.
        dropout_rate: The constant hazard of dropping out, so 1 / the mean time to dropout.

    Example:
        >>> round(cc.Scenario(beta=2, tmax=None).oracle_concordance(), 3)
        0.834
    """

    beta: float = 2.0
    log_base_rate: float = -4.0
    tmax: float | None = 100.0
    groups: int | None = None
    _: KW_ONLY
    baseline: Hazard | Callable[[Value], Value] = field(default_factory=Constant)
    covariate: Value = "uniform"
    age_step: float | None = None
    standardize: bool = True
    dropout_rate: float = 0.0
    _ages: Ages = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        real_number(self.beta, "beta")
        real_number(self.log_base_rate, "log_base_rate")
        check_tmax(self.tmax)
        check_dropout_rate(self.dropout_rate)
        if isinstance(self.baseline, type) or not (
            isinstance(self.baseline, Hazard) or callable(self.baseline)
        ):
            raise TypeError(
                "baseline must be a function of time, or a hazard such as "
                f"concordant.hazards.Weibull(1.5); got {self.baseline!r}"
            )
        baseline = self.baseline if isinstance(self.baseline, Hazard) else Custom(self.baseline)
        baseline.cumulative(min(check_tmax(self.tmax), 1))  # A faulty function is refused at once.
        ages = age_distribution(self.covariate, self.age_step, self.groups)
        object.__setattr__(self, "baseline", baseline)
        object.__setattr__(self, "_ages", ages)
        ends = self._linear_predictor(np.array(ages.span))
        check_spread(np.ptp(ends), "beta x")
        if np.abs(self.log_base_rate + ends).max() > _MAX_LOG_HAZARD:
            raise ValueError(f"log_base_rate + beta x must stay within ±{_MAX_LOG_HAZARD}")

    @property
    def _baseline(self) -> Hazard:
        return cast(Hazard, self.baseline)

    def _linear_predictor(self, age: Column) -> Value:
        return self.beta * ((age - self._ages.mean) / self._ages.sd if self.standardize else age)

    def simulate(self, n: int, rng: Seed = None) -> Cohort:
        """Draws n subjects. `rng` is a seed or a NumPy generator."""
        n = whole_number(n, "n")
        check_row_limit(n, "the cohort")
        generator = np.random.default_rng(rng)
        age = self._ages.draw(n, generator)
        linear_predictor = self._linear_predictor(age)
        hazard = np.exp(self.log_base_rate + linear_predictor)
        drawn = {
            "age": age,
            "linear_predictor": linear_predictor,
            "hazard": hazard,
            "_exposure": generator.standard_exponential(n) / hazard,
            "dropout_time": draw_dropout(n, self.dropout_rate, generator),
        }
        return Cohort._observed(drawn, self._baseline, self.tmax)

    def oracle_concordance(self) -> float:
        """The large-sample Harrell's C of the true hazard under this censoring, to 1e-8."""
        return population_concordance(
            self._ages,
            slope=self.beta * (1 if self.standardize else self._ages.sd),
            log_rate=self.log_base_rate + self._linear_predictor(self._ages.mean),
            baseline=self._baseline,
            tmax=check_tmax(self.tmax),
            dropout_rate=self.dropout_rate,
        )
