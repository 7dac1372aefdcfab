"""From the core's ratios at horizons to estimates, overall and by stratum."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._inference import InfluenceRequest, Support, covariance_of, spread_of
from .._types import Array, Floats
from .horizons import Horizons

# Runs the core for some horizons, given the first one's index among all that were asked for.
Evaluate = Callable[[Horizons, int, InfluenceRequest | None], "_core.AtHorizons"]


@dataclass(frozen=True)
class Ratios:
    """Arrays are by horizon, or horizons by strata."""

    horizons: Horizons
    sizes: Array
    totals: Array
    pooled_spread: Array | None
    stratum_spread: Array | None
    by_row: Floats | None
    most: float = 1
    """What rounding must not take a ratio past."""

    @classmethod
    def joined(cls, horizons: Horizons, parts: "list[_core.AtHorizons]") -> "Ratios":
        def join(arrays: list[Any]) -> Any:
            if arrays[0] is None or len(arrays) == 1:
                return arrays[0]
            return np.concatenate(arrays)

        def of_influence(field: str) -> Any:
            return join([part.influence and getattr(part.influence, field) for part in parts])

        sizes, totals = join([p.sizes for p in parts]), join([p.totals for p in parts])
        spreads = of_influence("pooled"), of_influence("by_stratum")
        return cls(horizons, sizes, totals, *spreads, of_influence("by_row"))

    @cached_property
    def estimates(self) -> Floats:
        return self._ratio(
            *(self.totals[sum_of].sum(axis=1) for sum_of in ("numerator", "denominator"))
        )

    @property
    def estimates_by_stratum(self) -> Floats:
        return self._ratio(self.totals["numerator"], self.totals["denominator"])

    def _ratio(self, top: Floats, bottom: Floats) -> Floats:
        estimates = np.minimum(top / np.where(bottom > 0, bottom, np.nan), self.most)
        if any(self.horizons.obstacles):
            estimates[[obstacle is not None for obstacle in self.horizons.obstacles]] = np.nan
        return np.asarray(estimates)

    def spread(self, events: Any = None, *, by_stratum: bool = False) -> tuple[Any, Support]:
        """Standard errors, or None, and what they rest on."""
        sums = self.stratum_spread if by_stratum else self.pooled_spread
        if sums is None:
            return None, Support()
        rows = self.sizes["rows"] if by_stratum else self.sizes["rows"].sum(axis=1)
        std_error, support = spread_of(sums, self.horizons.sample, events)
        if self.horizons.observation.hazard_ratio is not None:
            support = support._replace(unaccounted=self._unaccounted(by_stratum))
        is_defined = np.isfinite(self.estimates_by_stratum if by_stratum else self.estimates)
        return np.where(is_defined, std_error * _correction(rows), np.nan), support

    def _unaccounted(self, by_stratum: bool) -> Any:
        """As a share of the smaller of cases and controls. Kaplan-Meier weights leave none."""
        fields = ("weight", "case_weight", "control_weight")
        weights = [self.sizes[field] * self.sizes["followed"] for field in fields]
        everyone, cases, controls = (w if by_stratum else w.sum(axis=1) for w in weights)
        lacking = np.maximum(everyone - cases - controls, 0)
        return lacking / np.maximum(lacking + np.minimum(cases, controls), np.finfo(float).tiny)

    def influence(self, horizons: Any = np.s_[:]) -> Floats | None:
        """The user's rows by horizons."""
        if self.by_row is None:
            return None
        scale = np.where(
            np.isfinite(self.estimates), _correction(self.sizes["rows"].sum(1)), np.nan
        )
        return self.horizons.sample.rows.restore(self.by_row[horizons] * scale[horizons, None], 0).T

    def in_stratum(self, stratum: int) -> "Ratios":
        one = np.s_[:, stratum : stratum + 1]
        spread = None if self.stratum_spread is None else self.stratum_spread[:, stratum]
        return replace(
            self, sizes=self.sizes[one], totals=self.totals[one], pooled_spread=spread, by_row=None
        )


def _correction(rows: Array) -> Any:
    """riskRegression divides the influences' squares by n - 1."""
    return np.sqrt(rows / np.maximum(rows - 1, 1))


def take_by_unit(part: "_core.AtHorizons") -> Floats:
    """Horizons by units: influences for covariances, which `part` then no longer holds."""
    assert part.influence is not None
    assert part.influence.by_unit is not None
    by_unit, part.influence.by_unit = part.influence.by_unit, None
    by_unit *= _correction(part.sizes["rows"][0].sum())
    return by_unit


def evaluate(
    horizons: Horizons, run: Evaluate, request: InfluenceRequest | None, *, one_by_one: bool
) -> Ratios:
    if not one_by_one:
        return Ratios.joined(horizons, [run(horizons, 0, request)])
    indices = range(len(horizons.at))
    return Ratios.joined(horizons, [run(horizons.only(i), i, request) for i in indices])


def evaluate_paired(
    horizons: Horizons, models: Mapping[Any, Evaluate], request: InfluenceRequest | None
) -> "tuple[dict[Any, Ratios], list[_core.Covariance]]":
    """Horizon by horizon, so that only one horizon's influences are held at a time."""
    request = None if request is None else request._replace(by_unit=True)
    parts: dict[Any, list[_core.AtHorizons]] = {name: [] for name in models}
    covariances = []
    for index in range(len(horizons.at)):
        influences = []
        for name, run in models.items():
            parts[name].append(part := run(horizons.only(index), index, request))
            if part.influence is not None and part.influence.by_unit is not None:
                influences.append(take_by_unit(part)[0])
        if influences:
            covariances.append(covariance_of(influences, horizons.sample.threads))
    return {name: Ratios.joined(horizons, each) for name, each in parts.items()}, covariances
