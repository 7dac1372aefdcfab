"""An outcome that is checked and sorted once."""

from typing import Any

from .._input import pick_score, read_subjects, sortable
from .._kaplan_meier import KaplanMeier
from .._results import describe_size
from .._types import Column, NanPolicy
from .._workers import thread_count
from .options import Options, Weighting
from .plan import Plan
from .result import ConcordanceResult
from .scoring import score


class Outcome:
    """An outcome prepared for scoring many predictions, under any options of `concordance`.

    It keeps its own copy of what it needs, and may be shared between threads.
    """

    def __init__(
        self,
        time: Column,
        event: Column = None,
        *,
        weights: Column = None,
        strata: Column = None,
        entry: Column = None,
        cluster: Column = None,
        weighting: Weighting = "harrell",
        tau: Any = None,
        censoring_curve: KaplanMeier | None = None,
        cause: Any = None,
        timefix: bool = False,
        data: Any = None,
        censor_codes: Any = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> None:
        options = Options(weighting, tau, censoring_curve, cause, timefix, entry is not None)
        subjects = read_subjects(
            time,
            event,
            {},
            weights=weights,
            strata=strata,
            entry=entry,
            cluster=cluster,
            cause=cause,
            data=data,
            censor_codes=censor_codes,
            nan_policy=nan_policy,
        )
        self._workers = workers
        self._plan = Plan.of(subjects, options, thread_count(workers, subjects.rows.n))

    def concordance(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        std_error: bool = True,
        influence: bool = False,
        data: Any = None,
    ) -> ConcordanceResult:
        """Scores one prediction. It has a value for every row given, dropped ones included."""
        name, column, sign = pick_score(risk, survival)
        rows = self._plan.rows
        values = sortable(rows.read_later(column, name, data), name)
        threads = thread_count(self._workers, rows.n)
        return score(self._plan, values, sign, threads, std_error=std_error, influence=influence)[0]

    def __repr__(self) -> str:
        rows = self._plan.rows
        return f"Outcome for {self._plan.options.title}: {describe_size(rows.n, rows.n_dropped)}"
