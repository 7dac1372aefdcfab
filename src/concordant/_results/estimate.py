"""One estimate with its uncertainty, or one for each of several horizons."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, TypeAlias, TypeVar, cast

import numpy as np

from .. import _core
from .._errors import TooManyCellsError
from .._input import choice, show_time
from .._types import Array, Floats
from .digits import show_interval, show_number
from .intervals import PROPORTION, RATIO, UNBOUNDED, Interval, IntervalSpec, Method, Numbers
from .plain import Json, plain, read_only
from .raw import RawEstimates, count_events, new_records
from .reasons import explain_records
from .result import Number, Result
from .sample_info import MOST_CELLS, SampleInfo
from .strata import strata_table
from .table import Table, table_of

_Self = TypeVar("_Self", bound="AnyEstimate")
_Numbers = TypeVar("_Numbers", float, Floats)

Reasons: TypeAlias = tuple[str | None, ...]
"""For each estimate None, or why it is NaN."""

PublishedScale = Literal["logit", "log", "plain"]
_PUBLISHED = {"logit": PROPORTION, "log": RATIO, "plain": UNBOUNDED}
_WITHOUT_SCALE = IntervalSpec(_core.IntervalRule.NORMAL)


@dataclass(frozen=True, repr=False, eq=False)
class EstimateView(Result, Generic[_Numbers]):
    """A view of raw estimates. Nothing is copied or put into words until it is read."""

    _info: SampleInfo
    _raw: RawEstimates

    _derived: ClassVar[tuple[str, ...]] = ("estimate", "std_error", "influence", "replicates")

    @property
    def estimate(self) -> _Numbers:
        """NaN where it has no definition."""
        return cast(_Numbers, self._raw.field("estimate"))

    @property
    def std_error(self) -> _Numbers | None:
        """None if it was not computed. With `n_resamples`, the replicates' standard deviation."""
        return self._raw.field("std_error") if self._raw.has_errors else None

    @property
    def influence(self) -> Floats | None:
        """If requested, each input row's first-order effect (R's dfbeta), with a column for each
        estimate; 0 for a dropped row. With clusters it is still by row: sum it within them."""
        return None if self._raw.by_row is None else read_only(self._raw.by_row.T)

    @property
    def replicates(self) -> Floats | None:
        """With `n_resamples`, the estimate in each resample that has one. For several estimates
        it has a row for every resample, with NaN where there is none."""
        if (found := self._raw.replicates) is None:
            return None
        return read_only(found[np.isfinite(found)] if found.ndim == 1 else found.view())

    def confidence_interval(
        self, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[_Numbers]:
        """The interval, which unpacks as `low, high`. "adjusted" also covers in small studies;
        "normal" is R's estimate ± z standard errors; "percentile" needs a bootstrap."""
        return self._raw.interval(confidence_level, method)

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each estimate, with its interval if it has a standard error."""
        return table_of(self._keys() | self._columns(confidence_level, method))

    def to_dict(self) -> dict[str, Json]:
        """Plain values, ready for `json.dumps`, with the 95% interval as `low` and `high`."""
        return dict(plain(self._columns(0.95, "adjusted"))) | super().to_dict()

    @property
    def _name(self) -> str:
        return self._raw.scale.name

    @property
    def _statistic(self) -> str:
        """What it estimates."""
        at = self._info.at
        return self._name if at is None else f"{self._name} at {', '.join(map(show_time, at))}"

    def _events(self) -> Floats:
        """For each estimate, the events or cases that it rests on; NaN if they are not known."""
        return count_events(self._raw.overall)

    def _adjusted_error(self) -> tuple[Floats, Floats]:
        """The standard error that the default interval takes, and its degrees of freedom."""
        return _core.adjusted_errors(self._raw.overall, self._raw.scale.rule)

    def _keys(self) -> dict[str, Array]:
        """The columns that tell its estimates apart."""
        return {}

    def _columns(self, confidence_level: float, method: Method) -> dict[str, Numbers]:
        if not self._raw.has_errors:
            return {"estimate": self.estimate}
        low, high = self.confidence_interval(confidence_level, method)
        return {"estimate": self.estimate, "std_error": self.std_error, "low": low, "high": high}

    def _changed(
        self: _Self, info: SampleInfo, change: Callable[[RawEstimates], RawEstimates]
    ) -> _Self:
        """A copy with this info, and with all its raw estimates changed."""
        other = copy.copy(self)
        fields = vars(other)
        fields.pop("by_stratum", None)
        fields |= {
            name: change(each) for name, each in fields.items() if isinstance(each, RawEstimates)
        }
        fields["_info"] = info
        return other

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        within = self._in_strata(self._info.in_stratum(stratum), stratum)
        if not np.isnan(within._raw.overall["estimate"]).any():
            return within
        reasons = explain_records(within._raw.overall, np.array(within.n), self._lack())
        vars(within)["_info"] = within._info.noting(*dict.fromkeys(filter(None, reasons.flat)))
        return within

    def _in_strata(self: _Self, info: SampleInfo, strata: int | slice) -> _Self:
        if self._raw.strata is None:
            raise TooManyCellsError(
                f"a table by stratum takes at most {MOST_CELLS:,} cells, and this one would have "
                "more: ask for fewer strata, periods, groups, columns or models at a time"
            )
        return self._changed(info, lambda raw: raw.in_strata(strata))

    def _lack(self) -> str:
        """Why a stratum has no estimate, if its record does not tell."""
        return "no comparable pair" if self._raw.scale.of_pairs else "no finite estimate"

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        assert self._info.strata is not None
        every, n = self._in_strata(self._info, slice(None)), self._info.strata.n
        records = every._raw.overall
        reasons = explain_records(records, n.reshape(-1, *[1] * (records.ndim - 1)), self._lack())
        columns = self._keys() | every._columns(confidence_level, method) | every._stratum_columns()
        return strata_table(len(n), columns | {"reason": reasons})

    def _stratum_columns(self) -> dict[str, Array]:
        """What a table by stratum has besides."""
        return {}


AnyEstimate: TypeAlias = EstimateView[Numbers]
"""For code that serves for one number and for arrays alike."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Estimate(Number, EstimateView[float]):
    """A number and its uncertainty. It formats, rounds and compares as that number.

    Build one for a published figure, as `Estimate(0.71, 0.02, scale="logit")`, to pass to `pool`.
    The standard error is that of the figure itself. `scale` is where its interval is symmetric, and
    where it is pooled: "logit" for C, an AUC or a Brier score, "log" for a ratio, and "plain" for a
    slope or a difference. Without one, its interval is plain.
    """

    _at: Array | None = field(default=None, kw_only=True)
    """The horizon, if it has one."""

    def __init__(
        self, estimate: float, std_error: float | None, *, scale: PublishedScale | None = None
    ) -> None:
        if scale is not None:
            choice(scale, "scale", _PUBLISHED)
        kind = _WITHOUT_SCALE if scale is None else _PUBLISHED[scale]
        if scale in ("logit", "log") and (estimate <= kind.least or estimate >= kind.most):
            values = "between 0 and 1" if scale == "logit" else "above 0"
            raise ValueError(f'scale="{scale}" takes an estimate {values}; got {estimate!r}')
        if std_error is not None and std_error < 0:
            raise ValueError(f"std_error must not be negative; got {std_error!r}")
        records = new_records(estimate, np.nan if std_error is None else std_error)
        raw = RawEstimates(
            records, has_errors=std_error is not None, scale=kind, for_errors="give it one"
        )
        super().__init__(SampleInfo(0), raw)

    @classmethod
    def _of(
        cls: type[_Self], info: SampleInfo, raw: RawEstimates, at: Array | None = None
    ) -> _Self:
        result = object.__new__(cls)
        vars(result).update(_info=info, _raw=raw, _at=at)
        return result

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        table, strata = super()._table_by_stratum(confidence_level, method), self._raw.strata
        if self._at is None or strata is None:
            return table
        roles = {"n_cases": strata["n_cases"], "n_controls": strata["n_controls"]}
        return Table({"at": np.broadcast_to(self._at, len(strata))} | table | roles)

    def _number(self) -> float:
        return float(self._raw.overall["estimate"])

    def _identity(self) -> object:
        return self.estimate, self.std_error

    def _headline(self) -> str:
        if self.std_error is None or math.isnan(self.estimate):
            return show_number(self.estimate)
        estimate, low, high = show_interval(self.estimate, *self.confidence_interval())
        return f"{estimate} (95% CI {low} to {high}, standard error {self.std_error:.2g})"

    def __repr__(self) -> str:
        reasons = self.notes if math.isnan(self.estimate) else ()
        return ": ".join([self._headline(), *reasons[-1:]])


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Number, EstimateView[Floats]):
    """An estimate at each of several horizons, as arrays. Intervals are pointwise. With a single
    horizon it also serves as that number.

    Attributes:
        at: The horizons, in the order asked.
    """

    at: Array
    _explain: Callable[[RawEstimates, SampleInfo], Reasons]

    _derived: ClassVar[tuple[str, ...]] = ("reasons",)

    @property
    def reasons(self) -> Reasons:
        """For each horizon None, or why its estimate is NaN."""
        return self._explain(self._raw, self._info)

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each horizon, with its interval if there are standard errors."""
        table = super().table(confidence_level, method)
        if any(reasons := self.reasons):
            table["reason"] = np.array([reason or "" for reason in reasons], object)
        return table

    def _keys(self) -> dict[str, Array]:
        return {"at": self.at}

    def _in_strata(self: _Self, info: SampleInfo, strata: int | slice) -> _Self:
        within = EstimateView._in_strata(self, info, strata)
        vars(within)["_explain"] = _explain_stratum
        return within

    def _number(self) -> float | None:
        return float(self.estimate[0]) if len(self.at) == 1 else None

    def __repr__(self) -> str:
        table = Table(at=self.at, **self._columns(0.95, "adjusted"))
        return "\n".join([repr(table), *dict.fromkeys(filter(None, self.reasons))])


def _explain_stratum(raw: RawEstimates, info: SampleInfo) -> Reasons:
    reasons = explain_records(raw.overall, np.array(info.n), "no finite estimate")
    return tuple(reason or None for reason in reasons)
