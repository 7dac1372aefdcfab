"""An outcome that is checked and sorted once."""

from functools import cached_property
from typing import Any, Literal

from .._inference import Comparison
from .._input import Call
from .._models.curves import KaplanMeier
from .._types import Column, NanPolicy
from .antolini import estimate_antolini
from .auc import compare_aucs, estimate_auc
from .auc_result import AucOverTime
from .concordance import compare_concordances, estimate_concordance
from .concordance_result import ConcordanceResult
from .pair_rule import PairOptions, PairRule, Weighting
from .roc import estimate_roc
from .roc_result import RocCurve
from .study import read_study


class Outcome:
    """An outcome prepared for scoring many predictions, under any options of `concordance`.

    Its methods are the functions of the same names, without the outcome's arguments; `weighting`
    and `tau` apply to the concordances. A prediction has a value for every row given, dropped ones
    included. It keeps its own copy of what it needs, and may be shared between threads.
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
        censoring_covariates: Any = None,
        cause: Any = None,
        timefix: bool = False,
        data: Any = None,
        censor_codes: Any = None,
        event_codes: Any = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> None:
        call = Call(locals())
        self._options = PairOptions.of(call)
        self._options.check_with(None if cause is None else "cause")
        self._study, _ = read_study(call, {})

    @cached_property
    def _rule(self) -> PairRule:
        return PairRule.of(self._study, self._options)

    def concordance(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        std_error: bool = True,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> ConcordanceResult:
        """Scores one prediction."""
        return estimate_concordance(Call(locals()), self._rule)

    def compare(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        std_error: bool = True,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> Comparison[ConcordanceResult]:
        """Scores several."""
        return compare_concordances(Call(locals()), self._rule)

    def antolini(
        self,
        *,
        survival: Any,
        grid: Any,
        std_error: bool = True,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> ConcordanceResult:
        """Scores predicted curves."""
        return estimate_antolini(Call(locals()), self._rule)

    def time_auc(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        at: Any,
        std_error: bool = True,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> AucOverTime:
        """The AUC at horizons."""
        return estimate_auc(Call(locals()), self._study)

    def compare_auc(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        at: Any,
        std_error: bool = True,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> Comparison[Any]:
        """The paired test of AUCs."""
        return compare_aucs(Call(locals()), self._study)

    def time_roc(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        at: Any,
        method: Literal["ipcw", "km", "nne"] = "ipcw",
        span: float | None = None,
        window: Literal["rank", "distance"] = "rank",
        thresholds: Any = None,
        influence: bool = False,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> RocCurve:
        """The ROC curve at one horizon."""
        return estimate_roc(Call(locals()), self._study)

    def __repr__(self) -> str:
        return (
            f"Outcome for {self._options.title(self._study.sample.cause)}: {self._study.describe()}"
        )
