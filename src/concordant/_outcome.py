"""An outcome that is checked and sorted once."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from ._input import Call, on_one_axis, show_time
from ._input.options import (
    CalibrationScoring,
    Data,
    HorizonScoring,
    Options,
    OutcomeOptions,
    RocScoring,
    Scoring,
    ScreenScoring,
    Unpack,
    lists_options,
)
from ._input.rows import Beside
from ._input.sources import COLLECT
from ._input.times import horizons
from ._models.cox import CoxFit, CoxTies, estimate_cox
from ._models.curves import incidence_of, kaplan_meier_of
from ._results import Comparison, Estimate
from ._results.curves import CumulativeIncidence, KaplanMeier
from ._sample import Sample, read_sample
from ._simulation.cohort_oracle import estimate_oracle
from ._statistics.antolini import estimate_antolini
from ._statistics.auc import estimate_auc, estimate_auc_comparison
from ._statistics.auc_result import AucOverTime
from ._statistics.brier import estimate_brier, estimate_brier_comparison
from ._statistics.brier_result import BrierComparison, BrierOverTime
from ._statistics.calibration import estimate_calibration
from ._statistics.calibration_result import Calibration
from ._statistics.concordance import estimate_comparison, estimate_concordance
from ._statistics.concordance_result import ConcordanceResult
from ._statistics.groups import estimate_groups
from ._statistics.groups_result import GroupConcordance
from ._statistics.net_benefit import NetBenefit, estimate_net_benefit
from ._statistics.pairs import PairOptions
from ._statistics.periods import PeriodConcordance, estimate_periods
from ._statistics.roc import Estimator, RocMethod, Window, estimate_roc
from ._statistics.roc_result import RocCurve
from ._statistics.screen import Screening, estimate_screening
from ._statistics.validate import estimate_validation
from ._statistics.validation_result import Validation
from ._types import Column, Columns, Value

_OF_CURVES = ("weights", "counts", "strata", "entry")


class Outcome:
    """An outcome prepared for scoring many predictions, under any options of `concordance`.

    Its methods are the functions of the same names, without the outcome's arguments. A prediction
    has a value for every row given, dropped ones included. It keeps its own copy of what it needs,
    and may be shared between threads.

    `weighting` is for the concordances. A method refuses any other option that it cannot follow,
    such as `strata` in `cox`, or a `tau` before its horizon.

    Example:
        >>> outcome = cc.Outcome([1, 2, 3, 4], [1, 1, 0, 1])
        >>> [outcome.concordance(risk=each).estimate for each in ([4, 2, 3, 1], [4, 3, 2, 1])]
        [0.8, 1.0]
    """

    @lists_options
    def __init__(
        self, time: Column, event: Column = None, **options: Unpack[OutcomeOptions]
    ) -> None:
        call = Call(OutcomeOptions, options, time, event)
        if call.reads_source:
            raise TypeError(
                "data is a query or a stream, whose rows need not come in the order of any "
                f"prediction: {COLLECT}"
            )
        self._pairs = PairOptions.of(call.options)
        if call.options["cause"] is not None:
            self._pairs.check_with("cause")
        sample, _ = read_sample(call, Beside())
        self._sample = sample.detached()
        self._settings = OutcomeOptions(
            weighting=self._pairs.weighting,
            tau=self._pairs.tau,
            nan_policy=call.options["nan_policy"],
            workers=call.options["workers"],
        )

    @lists_options
    def concordance(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        **options: Unpack[Scoring],
    ) -> ConcordanceResult:
        """Scores one prediction."""
        return estimate_concordance(self._of_pairs(Scoring, options, risk, survival), self._sample)

    @lists_options
    def compare(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        **options: Unpack[Scoring],
    ) -> Comparison[ConcordanceResult]:
        """Scores several."""
        return estimate_comparison(self._of_pairs(Scoring, options, risk, survival), self._sample)

    @lists_options
    def antolini(
        self,
        *,
        survival: Columns,
        grid: Value,
        **options: Unpack[Scoring],
    ) -> ConcordanceResult:
        """Scores predicted curves."""
        return estimate_antolini(
            self._of_pairs(Scoring, options, None, survival), grid, self._sample
        )

    @lists_options
    def concordance_by_period(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        edges: Value = None,
        **options: Unpack[Scoring],
    ) -> PeriodConcordance:
        """C over time."""
        return estimate_periods(
            self._of_pairs(Scoring, options, risk, survival), edges, self._sample
        )

    @lists_options
    def concordance_by_group(
        self,
        *,
        risk: Column = None,
        survival: Column = None,
        groups: Columns,
        **options: Unpack[Scoring],
    ) -> GroupConcordance:
        """C within and between groups."""
        return estimate_groups(
            self._of_pairs(Scoring, options, risk, survival), groups, self._sample
        )

    @lists_options
    def screen(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        **options: Unpack[ScreenScoring],
    ) -> Screening:
        """The C of each of many columns."""
        return estimate_screening(
            self._of_pairs(ScreenScoring, options, risk, survival), self._sample
        )

    @lists_options
    def time_auc(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        **options: Unpack[HorizonScoring],
    ) -> AucOverTime:
        """The AUC at horizons."""
        call = self._at_horizons(HorizonScoring, options, risk, survival, at)
        return estimate_auc(call, at, self._sample)

    @lists_options
    def compare_auc(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        **options: Unpack[HorizonScoring],
    ) -> Comparison[Estimate | AucOverTime]:
        """The paired test of AUCs."""
        call = self._at_horizons(HorizonScoring, options, risk, survival, at)
        return estimate_auc_comparison(call, at, self._sample)

    @lists_options
    def time_roc(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        method: RocMethod = "ipcw",
        span: float | None = None,
        window: Window = "rank",
        thresholds: Value = None,
        **options: Unpack[RocScoring],
    ) -> RocCurve:
        """The ROC curve at one horizon."""
        call = self._at_horizons(RocScoring, options, risk, survival, at)
        return estimate_roc(call, at, Estimator(method, span, window), thresholds, self._sample)

    @lists_options
    def brier(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        **options: Unpack[HorizonScoring],
    ) -> BrierOverTime:
        """The Brier score at horizons."""
        call = self._at_horizons(HorizonScoring, options, risk, survival, at)
        return estimate_brier(call, at, self._sample)

    @lists_options
    def compare_brier(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        **options: Unpack[HorizonScoring],
    ) -> BrierComparison:
        """The paired test of Brier scores."""
        call = self._at_horizons(HorizonScoring, options, risk, survival, at)
        return estimate_brier_comparison(call, at, self._sample)

    @lists_options
    def calibration(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        **options: Unpack[CalibrationScoring],
    ) -> Calibration:
        """Calibration at one horizon."""
        call = self._at_horizons(CalibrationScoring, options, risk, survival, at)
        return estimate_calibration(call, at, self._sample)

    @lists_options
    def net_benefit(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        thresholds: Value = None,
        **options: Unpack[CalibrationScoring],
    ) -> NetBenefit:
        """The decision curve at one horizon."""
        call = self._at_horizons(CalibrationScoring, options, risk, survival, at)
        return estimate_net_benefit(call, at, thresholds, self._sample)

    @lists_options
    def validate(
        self,
        *,
        risk: Columns = None,
        survival: Columns = None,
        at: Value,
        thresholds: Value = None,
        **options: Unpack[CalibrationScoring],
    ) -> Validation:
        """A whole validation at one horizon."""
        tau = self._pairs.tau
        is_other_tau = (
            tau is not None and np.not_equal(*on_one_axis(tau, horizons(at, "at"), "at")).any()
        )
        if is_other_tau or self._pairs.weighting != "harrell":
            raise ValueError(
                "validate gives Harrell's and Uno's C up to its own horizon: prepare an Outcome "
                f"without {'tau' if is_other_tau else 'weighting'}"
            )
        call = self._at_horizons(CalibrationScoring, options, risk, survival, at)
        return estimate_validation(call, at, thresholds, self._sample)

    def kaplan_meier(self, *, reverse: bool = False) -> KaplanMeier:
        """The curve of survival, or of censoring."""
        return kaplan_meier_of(self._with_only("kaplan_meier", *_OF_CURVES), reverse)

    def cumulative_incidence(self) -> CumulativeIncidence:
        """The curve of its cause."""
        return incidence_of(self._with_only("cumulative_incidence", *_OF_CURVES, "cause"))

    @lists_options
    def cox(
        self, covariates: Columns, *, ties: CoxTies = "efron", **options: Unpack[Data]
    ) -> CoxFit:
        """Fits a Cox model."""
        sample = self._with_only("cox", "weights", "counts", "entry")
        return estimate_cox(Call(Data, options), covariates, ties, sample)

    @lists_options
    def oracle_concordance(self, linear_predictor: Column, **options: Unpack[Data]) -> float:
        """The C to expect if this Cox model were the truth."""
        sample = self._with_only("oracle_concordance", "counts")
        return estimate_oracle(Call(Data, options), linear_predictor, sample)

    def _of_pairs(
        self, keywords: type, options: Mapping[str, object], risk: Columns, survival: Columns
    ) -> Call:
        call = Call(keywords, options, risk=risk, survival=survival)
        call.options = cast(Options, call.options | self._settings)
        return call

    def _at_horizons(
        self,
        keywords: type,
        options: Mapping[str, object],
        risk: Columns,
        survival: Columns,
        at: Value,
    ) -> Call:
        if (tau := self._pairs.tau) is not None:
            limit, times = on_one_axis(tau, horizons(at, "at"), "at")
            if (times > limit).any():
                raise ValueError(
                    f"at={show_time(times.max())} is past tau={show_time(tau[()])}: "
                    "choose a horizon no later than that, or prepare an Outcome without tau"
                )
        return Call(keywords, options, risk=risk, survival=survival)

    def _with_only(self, method: str, *options: str) -> Sample:
        given = set(self._sample.options)
        if self._pairs.tau is not None:
            given.add("tau")
        if self._pairs.weighting != "harrell":
            given.add("weighting")
        self._sample._replace(options=frozenset(given)).refuse_options(f"{method} is", set(options))
        return self._sample

    def __repr__(self) -> str:
        title = self._pairs.title(self._sample.cause)
        return f"Outcome for {title}: {self._sample.basis.describe_size()}"
