"""How simulated data arise."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import cast

import numpy as np

from .._input import real_number, whole_number
from .._input.containers import check_row_limit
from .._types import Column, Seed, Value
from ..hazards import Constant, Custom, Hazard
from .cohort import Cohort
from .covariates import Ages, age_distribution
from .follow_up import FollowUp, draw_dropout
from .matching import matched
from .pair_quadrature import check_spread
from .population_oracle import Population

_MAX_LOG_HAZARD = 700


@dataclass(frozen=True)
class Scenario:
    """A proportional hazards population: hazard(t) = baseline(t) exp(log_base_rate + beta x).

    Use `dataclasses.replace` for a variation.

    Attributes:
        beta: The log hazard ratio for one unit of x.
        log_base_rate: The log of the factor on the baseline at x = 0. Set it to 0 to use a
            baseline just as it is written.
        tmax: The end of follow-up, or None. With `accrual` it counts from the study's start.
        groups: Put age in this many equally large groups, each at its middle (median) age.
        baseline: One of `concordant.hazards`, or your own function h(t), which becomes a
            `hazards.Custom`.
        covariate: The distribution of age: "uniform" on [30, 90], "normal" with mean 60 and
            standard deviation 10, or your own values, drawn with replacement.
        age_step: Round age to a multiple of this.
        standardize: Whether x is age standardised to mean 0 and standard deviation 1 (after any
            grouping or rounding), or age itself.
        dropout_rate: The constant hazard of dropping out, so 1 / the mean time to dropout.
        accrual: Subjects enter evenly over this long, and so are followed for between
            tmax - accrual and tmax.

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
    accrual: float = 0.0
    _ages: Ages = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        real_number(self.beta, "beta")
        real_number(self.log_base_rate, "log_base_rate")
        follow_up = FollowUp.of(self.tmax, self.dropout_rate, self.accrual)
        if isinstance(self.baseline, type) or not (
            isinstance(self.baseline, Hazard) or callable(self.baseline)
        ):
            raise TypeError(
                "baseline must be a function of time, or a hazard such as "
                f"concordant.hazards.Weibull(1.5); got {self.baseline!r}"
            )
        baseline = self.baseline if isinstance(self.baseline, Hazard) else Custom(self.baseline)
        baseline.cumulative(min(follow_up.tmax, 1))  # A faulty function is refused at once.
        ages = age_distribution(self.covariate, self.age_step, self.groups)
        object.__setattr__(self, "baseline", baseline)
        object.__setattr__(self, "_ages", ages)
        ends = self._linear_predictor(np.array(ages.span))
        check_spread(np.ptp(ends), "beta x")
        if np.abs(self.log_base_rate + ends).max() > _MAX_LOG_HAZARD:
            raise ValueError(f"log_base_rate + beta x must stay within ±{_MAX_LOG_HAZARD}")

    @classmethod
    def matching(
        cls, *, concordance: float | None = None, event_share: float | None = None, **others: Value
    ) -> "Scenario":
        """The scenario with this `oracle_concordance()` and `event_share()`, to 1e-6. The first
        sets `beta` and the second `log_base_rate`; other keywords are as for `Scenario`. Here
        `covariate` is "normal" unless given, as a model's linear predictor nearly is. A target out
        of reach is refused with the range that is possible."""
        for name, target, solved in (
            ("concordance", concordance, "beta"),
            ("event_share", event_share, "log_base_rate"),
        ):
            if target is not None and solved in others:
                raise TypeError(f"{name} sets {solved}: pass one of them")
        if concordance is None and event_share is None:
            raise TypeError("pass concordance=, event_share= or both")
        if concordance is not None:
            others["beta"] = 0.0
        others.setdefault("covariate", "normal")
        start = cls(**others)
        ages, scale = start._ages, 1 if start.standardize else start._ages.sd
        if event_share is None and not start.standardize:
            raise TypeError(
                "with standardize=False, beta moves the rate too: pass event_share= as well"
            )
        found = matched(start._population, concordance, event_share)
        beta = found.slope / scale if concordance is not None else start.beta
        centre = 0 if start.standardize else beta * ages.mean
        return replace(start, beta=float(beta), log_base_rate=float(found.log_rate - centre))

    @property
    def _population(self) -> Population:
        return Population(
            self._ages,
            slope=self.beta * (1 if self.standardize else self._ages.sd),
            log_rate=self.log_base_rate + self._linear_predictor(self._ages.mean),
            baseline=self._baseline,
            follow_up=FollowUp.of(self.tmax, self.dropout_rate, self.accrual),
        )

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
        drawn["entry_time"] = (
            generator.uniform(0, self.accrual, n) if self.accrual else np.broadcast_to(0.0, n)
        )
        return Cohort._observed(drawn, self._baseline, self.tmax)

    def oracle_concordance(self) -> float:
        """The large-sample Harrell's C of the true hazard under this censoring, to 1e-8."""
        return self._population.concordance()

    def event_share(self) -> float:
        """The share of subjects whose event is seen, to 1e-8."""
        return self._population.event_share()
