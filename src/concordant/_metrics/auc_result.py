"""What the AUC's functions return."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._inference import ByStratum, Estimate, Support
from .._inference.estimate import Uncertain
from .._inference.small_strata import CORRELATION_IN_AUC, typically_counted_twice
from .._results import read_only
from .._types import Array, Floats
from .horizon_ratios import Ratios
from .horizons import effective_events, has_pairs
from .over_time import OverTime, size_fields


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AucOverTime(OverTime):
    """`Estimates` of the AUC.

    Attributes:
        mean: The mean over the distinct horizons that have an AUC, each weighted by the estimated
            share of subjects who became cases since the one before.
        n_cases: At each horizon.
        n_controls: At each horizon.
        n: Rows used.
        n_dropped: Rows left out for missing values.
        n_clusters: None without clusters.
        notes: What else it rests on, as printed.
    """

    mean: float
    n_cases: Array
    n_controls: Array

    def _columns(self) -> dict[str, Any]:
        return super()._columns() | {"n_cases": self.n_cases, "n_controls": self.n_controls}

    def __repr__(self) -> str:
        return "\n".join(self._lines(f"Mean AUC {self.mean:.4f}"))


@dataclass(frozen=True)
class Areas:
    """AUCs at horizons, from which each kind of result is built."""

    ratios: Ratios
    incidence: Floats
    """Horizons by strata: the weight of those who have become cases."""
    notes: tuple[str, ...] = ()
    stratum: int | None = None

    def in_stratum(self, stratum: int) -> "Areas":
        return Areas(self.ratios.in_stratum(stratum), self.incidence[:, [stratum]], (), stratum)

    @cached_property
    def _pooled_sizes(self) -> Array:
        """By horizon. Strata count only where they have a pair, unless none has."""
        sizes = self.ratios.sizes
        if sizes.shape[1] == 1:
            return sizes[:, 0]
        counts = has_pairs(sizes)
        counts |= ~counts.any(axis=1, keepdims=True)
        pooled = np.empty(len(sizes), sizes.dtype)
        for field in sizes.dtype.names or ():
            pooled[field] = (sizes[field] * counts).sum(axis=1)
        return pooled

    def total(self, field: str, *, by_stratum: bool = False) -> Array:
        return (self.ratios.sizes if by_stratum else self._pooled_sizes)[field]

    def spread(self, *, by_stratum: bool = False) -> tuple[Any, Support]:
        events = effective_events(partial(self.total, by_stratum=by_stratum))
        std_error, support = self.ratios.spread(events, by_stratum=by_stratum)
        if std_error is None or by_stratum:
            return std_error, support
        return std_error, support._replace(counted_twice=self._counted_twice())

    def _counted_twice(self) -> Any:
        sizes, spread = self.ratios.sizes, self.ratios.pooled_spread
        if (
            sizes.shape[1] == 1
            or spread is None
            or self.ratios.horizons.sample.enclosed is not None
        ):
            return 0.0
        pairs = self.ratios.totals["denominator"].sum(axis=1)
        squared = sizes["squared_case_weight"] * sizes["squared_control_weight"] * sizes["followed"]
        of_pairs = squared.sum(axis=1) / np.where(pairs > 0, pairs, np.inf) ** 2
        return typically_counted_twice(
            of_pairs, spread["squared_shares"], sizes.shape[1], CORRELATION_IN_AUC
        )

    def rows(self) -> tuple[int, int]:
        """Used and dropped."""
        return self.ratios.horizons.sample.rows_of(self.stratum)

    def over_time(self) -> AucOverTime:
        horizons, estimates = self.ratios.horizons, self.ratios.estimates
        std_error, support = self.spread()
        influence = self.ratios.influence()
        return AucOverTime(
            at=read_only(horizons.at),
            estimate=read_only(estimates),
            std_error=None if std_error is None else read_only(std_error),
            reasons=horizons.reasons(self.ratios.sizes),
            mean=self._mean(estimates),
            n_cases=read_only(self.total("cases").astype(np.int64)),
            n_controls=read_only(self.total("controls").astype(np.int64)),
            **size_fields(horizons.sample, self.stratum),
            notes=self.notes,
            influence=None if influence is None else read_only(influence),
            by_stratum=self.by_stratum(Areas.over_time),
            _support=support,
        )

    def single(self) -> Estimate:
        """For the only horizon."""
        std_error, support = self.spread()
        influence = self.ratios.influence()
        return Estimate(
            self.ratios.estimates.item(),
            None if std_error is None else std_error.item(),
            influence=None if influence is None else read_only(influence[:, 0]),
            by_stratum=self.by_stratum(Areas.single),
            _support=support.pick(0),
        )

    def by_stratum(self, build: Any) -> ByStratum[Any] | None:
        """`build` makes a stratum's result from its own areas."""
        labels = self.ratios.horizons.sample.stratum_labels
        if labels is None or self.stratum is not None:
            return None
        return ByStratum(labels, _AreasByStratum(self, build))

    def _mean(self, estimates: Floats) -> float:
        defined = np.flatnonzero(np.isfinite(estimates))
        if len(defined) < 2:
            return float(estimates[defined[0]]) if len(defined) else np.nan
        ascending = defined[np.argsort(self.ratios.horizons.at[defined])]
        new_cases = np.diff(self.incidence.sum(axis=1)[ascending], prepend=0)
        return float(np.average(estimates[ascending], weights=new_cases))


@dataclass(frozen=True)
class _AreasByStratum:
    areas: Areas
    build: Any

    def result(self, stratum: int) -> Any:
        return self.build(self.areas.in_stratum(stratum))

    def columns(self) -> dict[str, Array]:
        ratios = self.areas.ratios
        std_error, support = self.areas.spread(by_stratum=True)
        estimates = Uncertain(ratios.estimates_by_stratum, std_error, _support=support)
        columns = {"at": np.broadcast_to(ratios.horizons.at[:, None], ratios.sizes.shape)}
        columns |= estimates._columns()
        columns |= {
            f"n_{role}": ratios.sizes[role].astype(np.int64) for role in ("cases", "controls")
        }
        used, dropped = ratios.horizons.sample.rows_by_stratum()
        return {name: each.T for name, each in columns.items()} | {"n": used, "n_dropped": dropped}
