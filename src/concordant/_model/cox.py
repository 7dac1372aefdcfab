"""A plain Cox model, enough to take CPE from raw columns to an answer."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._input import Rows, choice, read_rows, read_subjects
from .._input.containers import column_names, listing
from .._input.matrices import covariate_values, keyed, matrix_columns
from .._results import Interval, describe_size, margin, read_only, two_sided_pvalue
from .._table import Table
from .._timeline import Timeline
from .._types import Column, Floats, NanPolicy
from .._workers import thread_count
from .cpe import CPEResult, Method, Ties, cpe

_FAILURES = {
    "constant": "covariate {} is constant among those at risk at the events: leave it out",
    "collinear": "covariate {} is a linear combination of those before it: leave one out",
    "no maximum": (
        "the likelihood has no maximum: {} separates events from those who outlive them, so a "
        "coefficient is infinite. Leave it out or merge rare categories"
    ),
}


@dataclass(frozen=True, repr=False, eq=False)
class CoxFit:
    """A fitted Cox model.

    Attributes:
        names: The covariates' names; x0, x1, ... if they had none.
        coef: Log hazard ratios, in that order.
        covariance: Of the coefficients: the inverse of the information.
        log_likelihood: The partial log-likelihood at its maximum.
        linear_predictor: For each input row, with covariates centred at their means; NaN for a
            dropped row. Equal rows get exactly equal values.
        n: Rows used.
        n_events: Events among them.
        n_dropped: Rows left out for missing values.
    """

    names: tuple[Any, ...]
    coef: Floats
    covariance: Floats
    log_likelihood: float
    linear_predictor: Floats
    n: int
    n_events: int
    n_dropped: int
    _means: Floats
    _covariates: list[Floats]

    @property
    def std_error(self) -> Floats:
        """The coefficients' standard errors."""
        return np.sqrt(np.diag(self.covariance))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[Floats]:
        """Normal intervals for the coefficients."""
        half = margin(self.std_error, confidence_level)
        return Interval(self.coef - half, self.coef + half)

    def cpe(
        self, *, ties: Ties = "include", method: Method = "auto", workers: int | None = None
    ) -> CPEResult:
        """The model's CPE, with a standard error that includes the coefficients' uncertainty."""
        return cpe(
            self.linear_predictor,
            covariates=dict(enumerate(self._covariates)),
            covariance=self.covariance,
            ties=ties,
            method=method,
            nan_policy="omit",
            workers=workers,
        )

    def predict(self, covariates: Any) -> Floats:
        """The linear predictor of new rows; NaN where a covariate is missing.

        A table's columns are picked by name, an array's by position.
        """
        table = covariates if column_names(covariates) is not None else None
        columns = (
            matrix_columns(covariates, "covariates")
            if table is None
            else {n: n for n in self.names}
        )
        if len(columns) != len(self.names):
            raise ValueError(f"the model has {len(self.names)} covariates; got {len(columns)}")
        given = keyed(columns, "covariates")
        rows = read_rows(given, table, "omit")
        return _predictor(rows, covariate_values(rows.columns, given), self._means, self.coef)

    def __repr__(self) -> str:
        with np.errstate(over="ignore"):
            ratios = np.exp(self.coef)
        table = Table(
            covariate=np.array(list(map(str, self.names))),
            coef=self.coef,
            std_error=self.std_error,
            hazard_ratio=ratios,
            pvalue=np.array(list(map(two_sided_pvalue, self.coef, self.std_error))),
        )
        size = describe_size(self.n, self.n_dropped, self.n_events)
        return f"Cox model: {size}, log-likelihood {self.log_likelihood:.2f}\n{table.to_text()}"


def cox(
    time: Column,
    event: Column,
    covariates: Any,
    *,
    ties: Literal["efron", "breslow"] = "efron",
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CoxFit:
    """Fits a Cox proportional hazards model, without weights, strata or delayed entry.

    Args:
        covariates: One numeric column or several: an array of rows by columns, a frame, a dict,
            or column names in `data`. Code categories as 0/1 columns first.
        ties: How events at one time share their risk set.

    Raises:
        ValueError: Naming the column, if one is constant or collinear, or has no finite
            coefficient.
    """
    choice(ties, "ties", ("efron", "breslow"))
    named = matrix_columns(covariates, "covariates")
    given = keyed(named, "covariates")
    subjects = read_subjects(
        time, event, given, data=data, censor_codes=censor_codes, nan_policy=nan_policy
    )
    rows, names = subjects.rows, tuple(named)
    columns = covariate_values(rows.columns, given)
    n_events = int(np.count_nonzero(subjects.event))
    if rows.n < 2 or n_events == 0:
        raise NoComparablePairsError("a Cox model needs at least two rows and one event")
    if len(names) >= rows.n:
        raise ValueError(f"{len(names):,} covariates need more than {rows.n:,} rows")

    # Centring on the median keeps the other rows precise even beside a wild outlier.
    timeline = Timeline.of(subjects.time, subjects.event, thread_count(workers, rows.n))
    matrix = np.column_stack([timeline.arrange(x) - np.median(x) for x in columns])
    scales = np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis=0))[1] - 1)
    matrix /= scales
    outcome, faulty, scaled, spread, log_likelihood = _core.fit_cox(
        matrix, timeline.marks, ties == "efron"
    )
    if outcome != "converged":
        raise ValueError(_FAILURES[outcome].format(listing([names[index] for index in faulty])))

    coef, means = np.array(scaled) / scales, np.array([x.mean() for x in columns])
    return CoxFit(
        names,
        read_only(coef),
        read_only(np.reshape(spread, (len(names), -1)) / scales / scales[:, None]),
        log_likelihood,
        read_only(_predictor(rows, columns, means, coef)),
        rows.n,
        n_events,
        rows.n_dropped,
        means,
        [rows.restore(x - mean, np.nan) for x, mean in zip(columns, means, strict=True)],
    )


def _predictor(rows: Rows, columns: list[Floats], means: Floats, coef: Floats) -> Floats:
    """Column by column: a matrix product can round equal rows differently, breaking ties."""
    total = np.zeros(rows.n)
    for x, mean, slope in zip(columns, means, coef, strict=True):
        total += (x - mean) * slope
    return rows.restore(total, np.nan)
