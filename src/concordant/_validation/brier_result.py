"""What the Brier score's functions return."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inference import ByStratum, Comparison, Estimate, Estimates
from .._inference.estimate import Uncertain
from .._inference.intervals import MEAN_LOSS, SKILL
from .._metrics.horizon_ratios import Ratios
from .._metrics.horizons import effective_events, weight_of_one
from .._metrics.over_time import OverTime, size_fields
from .._results import read_only
from .._types import Array, Floats


@dataclass(frozen=True, repr=False, kw_only=True)
class BrierScore(Estimate):
    """A Brier score at one horizon, or integrated over several. Lower is better.

    Attributes:
        null: The `Estimate` for predicting the observed incidence for everyone.
        scaled: The `Estimate` of 1 - score / null: 1 is perfect, and 0 no better than that.
    """

    null: Estimate
    scaled: Estimate


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BrierOverTime(OverTime):
    """`Estimates` of the Brier score. Lower is better.

    Attributes:
        null: The `Estimates` for predicting the observed incidence for everyone.
        scaled: The `Estimates` of 1 - score / null; NaN where all rows have the same outcome.
        integrated: The trapezoid mean over the horizons, as a `BrierScore`. It is NaN if any of
            them is, and None for a single horizon.
        n: Rows used.
        n_dropped: Rows left out for missing values.
        n_clusters: None without clusters.
        notes: What else it rests on, as printed.
    """

    null: Estimates
    scaled: Estimates
    integrated: BrierScore | None

    def _columns(self) -> dict[str, Any]:
        return super()._columns() | {"null": self.null.estimate, "scaled": self.scaled.estimate}

    def __repr__(self) -> str:
        lines = self._lines("Brier score")
        lines += [reason for reason in self.scaled.reasons if reason and reason not in self.reasons]
        if self.integrated is not None:
            lines.append(f"integrated: {self.integrated}")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False, eq=False)
class BrierComparison(Comparison[Any]):
    """A `Comparison` of Brier scores.

    Attributes:
        integrated: The `Comparison` of the integrated scores; None for a single horizon.
    """

    integrated: Comparison[BrierScore] | None

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.integrated is None else f"\n{self.integrated}")


@dataclass(frozen=True)
class Losses:
    """Each has a line for every horizon, and a last one for the integral."""

    score: Ratios
    null: Ratios
    relative: Ratios
    has_integral: bool
    notes: tuple[str, ...] = ()
    stratum: int | None = None

    def in_stratum(self, stratum: int) -> "Losses":
        score, null, relative = (
            each.in_stratum(stratum) for each in (self.score, self.null, self.relative)
        )
        return Losses(score, null, relative, self.has_integral, stratum=stratum)

    def estimates(self) -> list[Floats]:
        """Of the score, the null model and the scaled score."""
        return [self.score.estimates, self.null.estimates, 1 - self.relative.estimates]

    def uncertain(self, *, by_stratum: bool = False) -> list[Uncertain]:
        """The same three, with their errors."""
        sizes = self.score.sizes

        def total(field: str) -> Any:
            return sizes[field] if by_stratum else sizes[field].sum(axis=1)

        events = effective_events(total)
        everyone = total("case_weight") + total("control_weight")
        heaviest = np.maximum(weight_of_one(total, "case"), weight_of_one(total, "control"))
        heaviest /= np.where(everyone > 0, everyone, np.inf)
        found = []
        for ratios, scale in (
            (self.score, MEAN_LOSS),
            (self.null, MEAN_LOSS),
            (self.relative, SKILL),
        ):
            ratio = ratios.estimates_by_stratum if by_stratum else ratios.estimates
            error, support = ratios.spread(events, by_stratum=by_stratum)
            support = support._replace(rows=total("rows"), heaviest=heaviest)
            estimate = 1 - ratio if scale is SKILL else ratio
            found.append(Uncertain(estimate, error, _support=support, _scale=scale))
        return found

    def single(self, line: int = 0) -> BrierScore:
        score, null, scaled = (_fields(each, line) for each in self.uncertain())
        return BrierScore(
            **score,
            null=Estimate(**null),
            scaled=Estimate(**scaled),
            influence=self._influence(line),
            by_stratum=self._by_stratum(line),
        )

    def over_time(self) -> BrierOverTime:
        horizons, lines = self.score.horizons, np.s_[:-1]
        score, null, scaled = (_fields(each, lines) for each in self.uncertain())
        at, reasons = read_only(horizons.at[lines]), horizons.unfollowed(self.score.sizes)[lines]
        alike = "the scaled score needs both a case and a control at its horizon"
        scaled["reasons"] = tuple(
            reason or (alike if np.isnan(value) else None)
            for reason, value in zip(reasons, scaled["estimate"], strict=True)
        )
        return BrierOverTime(
            **score,
            at=at,
            reasons=reasons,
            null=Estimates(**null, at=at, reasons=reasons),
            scaled=Estimates(**scaled, at=at),
            integrated=self.single(-1) if self.has_integral else None,
            **size_fields(horizons.sample, self.stratum),
            notes=self.notes,
            influence=self._influence(lines),
            by_stratum=self._by_stratum(lines),
        )

    def _influence(self, lines: Any) -> Floats | None:
        influence = self.score.influence(lines)
        return None if influence is None else read_only(influence)

    def _by_stratum(self, lines: Any) -> ByStratum[Any] | None:
        labels = self.score.horizons.sample.stratum_labels
        if labels is None or self.stratum is not None:
            return None
        # Results travel by pickle, and need no row's influence for their strata.
        without_rows = replace(self, score=replace(self.score, by_row=None))
        return ByStratum(labels, _LossesByStratum(without_rows, lines))


def _fields(values: Uncertain, lines: Any) -> dict[str, Any]:
    def pick(array: Floats | None) -> Any:
        if array is None:
            return None
        return float(array[lines]) if isinstance(lines, int) else read_only(array[lines])

    return {
        "estimate": pick(values.estimate),
        "std_error": pick(values.std_error),
        "_support": values._support.pick(lines),
        "_scale": values._scale,
    }


@dataclass(frozen=True)
class _LossesByStratum:
    losses: Losses
    lines: Any

    def result(self, stratum: int) -> Any:
        own = self.losses.in_stratum(stratum)
        return own.single(self.lines) if isinstance(self.lines, int) else own.over_time()

    def columns(self) -> dict[str, Array]:
        score, null, scaled = self.losses.uncertain(by_stratum=True)
        horizons = self.losses.score.horizons
        columns = score._columns() | {"null": null.estimate, "scaled": scaled.estimate}
        if self.lines != -1:
            columns = {"at": np.broadcast_to(horizons.at[:, None], score.estimate.shape)} | columns
        used, dropped = horizons.sample.rows_by_stratum()
        by_stratum = {name: each[self.lines].T for name, each in columns.items()}
        return by_stratum | {"n": used, "n_dropped": dropped}
