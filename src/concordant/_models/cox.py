"""A plain Cox model, enough to take raw columns to predictions and to CPE."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._inference import Interval, Support, intervals
from .._input import (
    Call,
    Rows,
    choice,
    on_one_axis,
    read_numbers,
    read_subjects,
    show_time,
    time_points,
)
from .._input.matrices import keyed, matrix_columns
from .._input.tables import column_names, listing
from .._results import Result, counted, describe_size, read_only
from .._sample import Sample
from .._table import Table
from .._types import Array, Column, Floats, NanPolicy
from .cox_fitting import Covariate, covariance_of_coefficients, fit_cox
from .cpe import CPEResult, Method, Ties, estimate_cpe
from .curves import step_function


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CoxFit(Result):
    """A fitted Cox model.

    Attributes:
        names: The covariates' names; x0, x1, ... if they had none.
        coef: Log hazard ratios, in that order.
        covariance: Of the coefficients: the inverse of the information, or with weights the
            sandwich estimate.
        log_likelihood: The partial log-likelihood at its maximum.
        linear_predictor: For each input row, with covariates centred at their means; NaN for a
            dropped row. Equal rows get exactly equal values.
        n: Rows used.
        n_events: Events among them.
        n_dropped: Rows left out for missing values.
        notes: How event codes were read.
    """

    names: tuple[Any, ...]
    coef: Floats
    covariance: Floats
    log_likelihood: float
    linear_predictor: Floats
    n: int
    n_events: int
    n_dropped: int
    notes: tuple[str, ...]
    _means: Floats
    _covariates: list[Floats] | None
    """For CPE; None if the fit was weighted."""
    _last_time: Array
    """As a list of one."""
    _event_times: Array
    _log_baseline: Floats
    """The log cumulative hazard at each of those times, for a linear predictor of 0."""

    _derived = ("std_error",)

    @property
    def std_error(self) -> Floats:
        """The coefficients' standard errors."""
        return np.sqrt(np.diag(self.covariance))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[Floats]:
        """Normal intervals for the coefficients."""
        return intervals.Scale(intervals.normal).interval(
            self.coef, self.std_error, Support(), confidence_level
        )

    def table(self) -> Table:
        """A row for each coefficient, with its 95% interval, hazard ratio and p-value."""
        low, high = self.confidence_interval()
        with np.errstate(over="ignore"):
            ratios = np.exp(self.coef)
        return Table(
            covariate=np.fromiter(self.names, object),
            estimate=self.coef,
            std_error=self.std_error,
            low=low,
            high=high,
            hazard_ratio=ratios,
            pvalue=intervals.normal_pvalue(self.coef, self.std_error),
        )

    def cpe(
        self, *, ties: Ties = "include", method: Method = "auto", workers: int | None = None
    ) -> CPEResult:
        """The model's CPE, with a standard error that includes the coefficients' uncertainty."""
        if self._covariates is None:
            raise ValueError("CPE is not defined with weights: it would count every row alike")
        arguments = {
            "linear_predictor": self.linear_predictor,
            "covariates": dict(enumerate(self._covariates)),
            "covariance": self.covariance,
            "nan_policy": "omit",
        }
        options = {"ties": ties, "method": method, "workers": workers}
        return estimate_cpe(Call(arguments | options), events=self.n_events)

    def predict(self, covariates: Any) -> Floats:
        """The linear predictor of new rows; NaN where a covariate is missing.

        A table's columns are picked by name, an array's by position.
        """
        columns = matrix_columns(covariates, "covariates")
        if column_names(covariates) is not None:
            if lacking := [name for name in self.names if name not in columns]:
                raise ValueError(f"covariates lacks {listing(lacking)}; it has {listing(columns)}")
            columns = {name: columns[name] for name in self.names}
        if len(columns) != len(self.names):
            raise ValueError(f"the model has {len(self.names)} covariates; got {len(columns)}")
        given = keyed(columns, "covariates")
        rows = read_numbers(given, Call({"nan_policy": "omit"}))
        return _predictor(rows, [rows.finite(name) for name in given], self._means, self.coef)

    def survival(self, covariates: Any, *, at: Any) -> Floats:
        """Predicted survival of new rows: rows by times, or for a single time one value a row.

        It is exp(-cumulative hazard). A time past all follow-up is refused.
        """
        end, times = on_one_axis(self._last_time, time_points(at, "at"), "at")
        if (times > end[0]).any():
            raise ValueError(
                f"at={show_time(times.max())} is past all follow-up, which ends at "
                f"{show_time(self._last_time[0])}: check its unit, or choose a time within it"
            )
        log_baseline = step_function(self._event_times, self._log_baseline, -np.inf, at, "at")
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(-np.exp(np.add.outer(self.predict(covariates), log_baseline))))

    def __repr__(self) -> str:
        table = self.table()
        shown = Table(covariate=table["covariate"], coef=self.coef)
        shown.update({name: table[name] for name in ("std_error", "hazard_ratio", "pvalue")})
        size = describe_size(self.n, self.n_dropped, counted(self.n_events, "event"))
        heading = f"Cox model: {size}, log-likelihood {self.log_likelihood:.2f}"
        return "\n".join([heading, *self.notes, shown.to_text()])


def cox(
    time: Column,
    event: Column,
    covariates: Any,
    *,
    ties: Literal["efron", "breslow"] = "efron",
    weights: Column = None,
    entry: Column = None,
    timefix: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CoxFit:
    """Fits a proportional hazards model (Cox, 1972), without strata or penalties.

    Args:
        covariates: One numeric column or several: an array of rows by columns, a frame, a dict,
            or column names in `data`. Code categories as 0/1 columns first.
        ties: How events at one time share their risk set.

    Raises:
        ValueError: Naming the column, if one is constant or collinear, or has no finite
            coefficient.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> fit = cc.cox("time", "event", "linear_predictor", data=cohort)
        >>> fit.coef.round(2).tolist()
        [1.02]
    """
    call = Call(locals())
    choice(ties, "ties", ("efron", "breslow"))
    named = matrix_columns(covariates, "covariates")
    given = keyed(named, "covariates")
    subjects = read_subjects(call, numbers=given)
    rows, sample = subjects.rows, Sample.of(subjects, call)
    sizes = _core.event_sizes(sample=sample, last=sample.ends, time_weights=None, threads=1)[0]
    if rows.n < 2 or sizes["weight"] == 0:
        raise NoComparablePairsError("a Cox model needs at least two rows and one event")

    columns = [Covariate.of(rows, key) for key in given]
    is_weighted = sample.weights is not None
    by_name = dict(zip(named, columns, strict=True))
    fit = fit_cox(sample, by_name, efron=ties == "efron", sandwich=is_weighted)

    values = [column.values for column in columns]
    scaled = (
        None if subjects.weights is None else np.ldexp(subjects.weights, -sample.weight_exponent)
    )
    means = np.array([np.average(each, weights=scaled) for each in values])
    centres = np.array([column.centre for column in columns])
    log_scale = sample.weight_exponent * math.log(2)
    return CoxFit(
        names=tuple(named),
        coef=read_only(fit.coef),
        covariance=read_only(covariance_of_coefficients(fit)),
        log_likelihood=2.0**sample.weight_exponent
        * (fit.log_likelihood - fit.failing_weight * log_scale),
        linear_predictor=read_only(_predictor(rows, values, means, fit.coef)),
        n=rows.n,
        n_events=int(sizes["events"]),
        n_dropped=rows.n_dropped,
        notes=sample.notes,
        _means=means,
        _covariates=None if is_weighted else [rows.restore(each, np.nan) for each in values],
        _last_time=_last_time(sample),
        _event_times=sample.time[fit.positions],
        _log_baseline=fit.log_cumulative_hazard + ((means - centres) * fit.coef).sum(),
    )


def _last_time(sample: Sample) -> Array:
    return sample.time[[-1] if sample.weights is None else np.flatnonzero(sample.weights)[-1:]]


def _predictor(rows: Rows, columns: list[Floats], means: Floats, coef: Floats) -> Floats:
    """Column by column: a matrix product can round equal rows differently, breaking ties."""
    total = np.zeros(rows.n)
    for x, mean, slope in zip(columns, means, coef, strict=True):
        total += (x - mean) * slope
    return rows.restore(total, np.nan)
