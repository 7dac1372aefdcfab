"""An outcome that is checked and sorted once."""

from functools import cached_property
from typing import Any, Literal

from ._inference import Comparison
from ._input import Call
from ._input.sources import COLLECT
from ._metrics.antolini import estimate_antolini
from ._metrics.auc import compare_aucs, estimate_auc
from ._metrics.auc_result import AucOverTime
from ._metrics.concordance import compare_concordances, estimate_concordance
from ._metrics.concordance_result import ConcordanceResult
from ._metrics.pair_rule import PairOptions, PairRule, Weighting
from ._metrics.roc import estimate_roc
from ._metrics.roc_result import RocCurve
from ._metrics.study import read_study
from ._models.curves import KaplanMeier
from ._types import Column, NanPolicy
from ._validation.brier import compare_briers, estimate_brier
from ._validation.brier_result import BrierComparison, BrierOverTime
from ._validation.calibration import estimate_calibration
from ._validation.calibration_result import Calibration
from ._validation.net_benefit import NetBenefit, estimate_net_benefit
from ._validation.validate import estimate_validation
from ._validation.validation_result import Validation


class Outcome:
    """An outcome prepared for scoring many predictions, under any options of `concordance`.

    Its methods are the functions of the same names, without the outcome's arguments; `weighting`
    and `tau` apply to the concordances. A prediction has a value for every row given, dropped ones
    included. It keeps its own copy of what it needs, and may be shared between threads.

    Example:
        >>> outcome = cc.Outcome([1, 2, 3, 4], [1, 1, 0, 1])
        >>> [outcome.concordance(risk=each).estimate for each in ([4, 2, 3, 1], [4, 3, 2, 1])]
        [0.8, 1.0]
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
        if call.reads_source:
            raise TypeError(
                "data is a query or a stream, whose rows need not come in the order of any "
                f"prediction: {COLLECT}"
            )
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

    def brier(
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
    ) -> BrierOverTime:
        """The Brier score at horizons."""
        return estimate_brier(Call(locals()), self._study)

    def compare_brier(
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
    ) -> BrierComparison:
        """The paired test of Brier scores."""
        return compare_briers(Call(locals()), self._study)

    def calibration(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        at: Any,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> Calibration:
        """Calibration at one horizon."""
        return estimate_calibration(Call(locals()), self._study)

    def net_benefit(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        at: Any,
        thresholds: Any = None,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> NetBenefit:
        """The decision curve at one horizon."""
        return estimate_net_benefit(Call(locals()), self._study)

    def validate(
        self,
        *,
        risk: Any = None,
        survival: Any = None,
        at: Any,
        thresholds: Any = None,
        n_resamples: int | None = None,
        rng: Any = None,
        progress: bool = True,
        data: Any = None,
    ) -> Validation:
        """A whole validation at one horizon."""
        return estimate_validation(Call(locals()), self._study)

    def __repr__(self) -> str:
        return (
            f"Outcome for {self._options.title(self._study.sample.cause)}: {self._study.describe()}"
        )
