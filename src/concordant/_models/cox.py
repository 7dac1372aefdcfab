"""A plain Cox model, enough to take raw columns to predictions and to CPE."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError, UndefinedError
from .._input import Call, Rows, choice, on_one_axis, read_numbers, show_time, time_points
from .._input.containers import one_or_several
from .._input.libraries import library_of
from .._input.matrices import given_labels, keyed, matrix_columns
from .._input.numbers import finite_numbers
from .._input.options import CpeOptions, ModelOptions, Reading, Unpack, lists_options
from .._input.rows import ExtraColumns
from .._input.tables import column_names, listing
from .._results import Interval, Result, SampleInfo, Table, counted, new_records, read_only
from .._results.intervals import UNBOUNDED, Method, two_sided_pvalue
from .._results.steps import step_function
from .._sample import read_sample
from .._sample.covariates import Covariate, describe_failure, refuse_too_many
from .._types import Array, Column, Columns, Floats, Label, Value
from .cpe import CPEResult, Summation, Ties, estimate_cpe

CoxTies = Literal["efron", "breslow"]

_HELD = "the coefficients are held as given, and only the baseline hazard is estimated"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CoxFit(Result):
    """A fitted Cox model.

    Attributes:
        names: The covariates' names; x0, x1, ... if they had none.
        coef: Log hazard ratios, in that order.
        covariance: Of the coefficients: the inverse of the information, or with weights the
            sandwich estimate. It is NaN if they were held as given.
        log_likelihood: The partial log-likelihood at those coefficients.
        linear_predictor: For each input row, with covariates centred at their means; NaN for a
            dropped row. Equal rows get exactly equal values.
        n_events: Events among them.
    """

    names: tuple[Label, ...]
    coef: Floats
    covariance: Floats
    log_likelihood: float
    linear_predictor: Floats
    n_events: int
    _info: SampleInfo
    _is_held: bool
    _means: Floats
    _covariates: list[Floats] | None
    """For CPE; None if the fit was weighted."""
    _counts: Floats | None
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
        return UNBOUNDED.interval(
            new_records(self.coef, self.std_error), confidence_level, "normal"
        )

    def table(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """A row for each coefficient, with its interval, and its hazard ratio with that. Both
        methods give the normal interval."""
        choice(method, "method", ("adjusted", "normal"))
        low, high = self.confidence_interval(confidence_level)
        with np.errstate(over="ignore"):
            ratio, lowest, highest = np.exp([self.coef, low, high])
        return Table(
            covariate=np.fromiter(self.names, object),
            estimate=self.coef,
            std_error=self.std_error,
            low=low,
            high=high,
            hazard_ratio=ratio,
            pvalue=two_sided_pvalue(self.coef, self.std_error, np.inf),
            hazard_ratio_low=lowest,
            hazard_ratio_high=highest,
        )

    def cpe(
        self, *, ties: Ties = "include", method: Summation = "auto", workers: int | None = None
    ) -> CPEResult:
        """The model's CPE, with a standard error that includes the coefficients' uncertainty
        unless they were held as given."""
        if self._covariates is None:
            raise ValueError("CPE is not defined with weights: it would count every row alike")
        call = Call(CpeOptions, {"nan_policy": "omit", "workers": workers, "counts": self._counts})
        covariates = dict(enumerate(self._covariates))
        covariance = np.zeros_like(self.covariance) if self._is_held else self.covariance
        return estimate_cpe(call, self.linear_predictor, covariates, covariance, ties, method)

    def predict(self, covariates: Columns) -> Floats:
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
        rows = read_numbers(given, Call(Reading, {"nan_policy": "omit"}))
        return _predictor(rows, [rows.finite(name) for name in given], self._means, self.coef)

    def survival(self, covariates: Columns, *, at: Value) -> Floats:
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
        values = np.add.outer(self.predict(covariates), log_baseline)
        with np.errstate(over="ignore"):
            np.negative(np.exp(values, out=values), out=values)
        return np.asarray(np.exp(values, out=values))

    def __repr__(self) -> str:
        table = self.table()
        ratios = Table(
            estimate=table["hazard_ratio"],
            low=table["hazard_ratio_low"],
            high=table["hazard_ratio_high"],
        ).cells()
        shown = Table(covariate=table["covariate"], coef=self.coef, std_error=self.std_error)
        shown["hazard_ratio"] = np.array([ratio for ratio, _, _ in ratios], object)
        shown["95% CI"] = np.array([f"{low} to {high}" for _, low, high in ratios], object)
        shown["pvalue"] = table["pvalue"]
        if self._is_held:
            shown = Table({name: shown[name] for name in ("covariate", "coef", "hazard_ratio")})
        details = counted(self.n_events, "event"), f"log-likelihood {self.log_likelihood:.2f}"
        return f"Cox model: {self._info.describe(*details)}\n{shown.to_text()}"


@lists_options
def cox(
    time: Column,
    event: Column,
    covariates: Columns,
    *,
    ties: CoxTies = "efron",
    coef: Value = None,
    **options: Unpack[ModelOptions],
) -> CoxFit:
    """Fits a proportional hazards model (Cox, 1972), without strata or penalties.

    Args:
        covariates: One numeric column or several: an array of rows by columns, a frame, a dict,
            or column names in `data`. Code categories as 0/1 columns first.
        ties: How events at one time share their risk set.
        coef: Hold the coefficients at these values, and estimate only the baseline hazard. Give
            one for each covariate, in their order or by name. With `coef=1`, a single score such as
            a booster's margin is taken as the log hazard ratio.

    Raises:
        ValueError: Naming the column, if one is constant or collinear, or has no finite
            coefficient.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> fit = cc.cox("time", "event", "linear_predictor", data=cohort)
        >>> fit.coef.round(2).tolist()
        [1.02]
    """
    call = Call(ModelOptions, options, time, event, other_columns={"covariates": covariates})
    choice(ties, "ties", ("efron", "breslow"))
    named = matrix_columns(covariates, "covariates")
    given = keyed(named, "covariates")
    sample, rows = read_sample(call, ExtraColumns(numbers=given))
    if sample.info.n < 2 or (events := sample.core.count_events()).weight == 0:
        raise NoComparablePairsError("a Cox model needs at least two rows and one event")
    columns = [Covariate.read(rows, key) for key in given]
    held = [] if coef is None else _read_coef(coef, list(named))
    if not held:
        refuse_too_many(len(columns), sample.info.n, "covariate")

    weights, is_weighted = _core.relative_weights(sample.core), "weights" in sample.options
    try:
        fit = _core.fit_cox(
            sample.core, columns, efron=ties == "efron", sandwich=is_weighted, held=held
        )
    except _core.Undefined as fault:
        cause, _, _, faulty = fault.args
        labels = [list(named)[column] for column in faulty]
        raise UndefinedError(describe_failure(cause, labels, of_censoring=False)) from None

    values = [column.values for column in columns]
    means = np.array([np.average(each, weights=weights) for each in values])
    centres = np.array([column.centre for column in columns])
    # A sandwich has one more row and column, for the log of the final cumulative hazard.
    covariance = np.full((len(held), len(held)), np.nan)
    if not held:
        covariance = fit.covariance.reshape(math.isqrt(fit.covariance.size), -1)
    return CoxFit(
        names=tuple(named),
        coef=read_only(fit.coef),
        covariance=read_only(covariance[: len(columns), : len(columns)].copy()),
        log_likelihood=fit.log_likelihood,
        linear_predictor=read_only(_predictor(rows, values, means, fit.coef)),
        n_events=events.total,
        _info=sample.info.noting(_HELD) if held else sample.info,
        _is_held=bool(held),
        _means=means,
        _covariates=None if is_weighted else [rows.restore(each, np.nan) for each in values],
        _counts=rows.copies,
        _last_time=sample.axis.restore(np.array([sample.core.follow_up().end])),
        _event_times=sample.axis.restore(fit.event_times),
        _log_baseline=fit.log_cumulative_hazard + ((means - centres) * fit.coef).sum(),
    )


def _read_coef(given: Value, names: list[Label]) -> list[float]:
    """By name from a dict or a labelled column, and otherwise in the covariates' order."""
    index = library_of(given).row_labels(given)
    if isinstance(given, Mapping):
        labels, given = list(given), list(given.values())
    elif index is not None and (set(index) == set(names) or given_labels(list(index))):
        labels = list(index)
    else:
        labels = names
    if set(labels) != set(names) or len(labels) != len(names):
        raise ValueError(f"coef is for {listing(labels)}, but the covariates are {listing(names)}")
    values, missing = one_or_several(given, "coef")
    if missing is not None or len(values) != len(names):
        raise ValueError(f"coef must hold a number for each of {listing(names)}; got {given!r}")
    by_name = dict(zip(labels, finite_numbers(values, "coef").tolist(), strict=True))
    return [by_name[name] for name in names]


def _predictor(rows: Rows, columns: list[Floats], means: Floats, coef: Floats) -> Floats:
    """Column by column: a matrix product can round equal rows differently, breaking ties."""
    total = np.zeros(rows.n)
    for x, mean, slope in zip(columns, means, coef, strict=True):
        total += (x - mean) * slope
    return rows.restore(total, np.nan)
