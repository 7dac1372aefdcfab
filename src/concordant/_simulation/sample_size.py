"""How many subjects a validation takes."""

import math
from typing import Literal, NamedTuple, cast

import numpy as np

from .._calibration.calibration import calibration
from .._concordance.concordance import compare, concordance
from .._horizon.auc import at_only_horizon, compare_auc, time_auc
from .._input import choice, real_number
from .._results import Estimate, Numbers
from .._results.intervals import normal_limit
from .._roots import find_root
from .._types import Floats, Seed, Value
from .planned import Precision, SampleSize
from .scenario import Scenario
from .typical_cohort import Subjects, TypicalCohort

Planned = Literal["harrell", "uno", "auc", "slope", "ratio"]

_OF_PAIRS, _AT_A_HORIZON = ("harrell", "uno"), ("auc", "slope", "ratio")
_ROWS = 1_000_000  # In a round of simulated studies.
_MOST_ROUNDS = {"harrell": 8, "uno": 10, "auc": 6, "slope": 3, "ratio": 3}
_WELL_ENOUGH = 0.0015  # About the median width's relative standard error.
_MOST_CHANGE = 1.5
_ENDLESS = 1e100
_MANY_EVENTS = 2000  # Larger studies differ from a vast one no more than these do.
_FEW_EVENTS = 30  # With more, the paired test has the power that its variance implies.
_ROUNDS_FOR_POWER = 5
_RAREST = 1e-6


class _Measure(NamedTuple):
    scenario: Scenario
    statistic: Planned
    at: float | None
    tau: float | None

    def truth(self) -> float:
        population, tau = self.scenario._population, self.tau or math.inf
        if self.statistic == "harrell":
            return population.concordance(tau)
        if self.statistic == "uno":
            return population.followed_until(tau).concordance()
        return population.auc(self.at) if self.statistic == "auc" and self.at else 1.0

    def of(self, rows: Subjects, noise: Numbers = 0, **more: Value) -> Estimate:
        """For the true model, with this noise added."""
        score, options = rows.linear_predictor + noise, self._options(rows) | more
        if self.statistic in _OF_PAIRS:
            return concordance(rows.time, rows.event, risk=score, **options)
        if self.statistic == "auc":
            return at_only_horizon(time_auc(rows.time, rows.event, risk=score, **options))
        exposure = self.scenario._baseline.cumulative(self.at)
        risk = -np.expm1(-np.exp(self.scenario.log_base_rate + score) * exposure)
        return calibration(rows.time, rows.event, risk=risk, **options).estimates[self.statistic]

    def lead(self, rows: Subjects, noise: Floats) -> Estimate:
        """Of the true model over its rival."""
        models = {"true": rows.linear_predictor, "rival": rows.linear_predictor + noise}
        function: Value = compare_auc if self.statistic == "auc" else compare
        both = function(rows.time, rows.event, risk=models, **self._options(rows))
        return cast(Estimate, both.difference("true", "rival"))

    def _options(self, rows: Subjects) -> dict[str, Value]:
        options: dict[str, Value] = {"at": self.at}
        if self.statistic in _OF_PAIRS:
            options = {"weighting": self.statistic, "tau": self.tau}
        return options | {"counts": rows.counts, "strata": rows.study}


def sample_size(
    scenario: Scenario,
    *,
    width: float | None = None,
    rival: float | None = None,
    power: float | None = None,
    statistic: Planned = "harrell",
    at: float | None = None,
    tau: float | None = None,
    confidence_level: float = 0.95,
    rng: Seed = None,
) -> SampleSize:
    """The subjects and events that it takes to validate a scenario's true model: for an interval of
    some width, or for the paired test against a rival.

    The variance is first taken from one vast cohort. Simulated studies of the size found then
    correct it.

    Args:
        width: The median width of the default interval, from end to end.
        rival: A rival's value of the statistic. It is the true predictor plus normal noise.
        power: The chance that the two-sided paired test tells the two apart, such as 0.8.
        statistic: "harrell" or "uno"; or with `at`, "auc", the calibration "slope", or the "ratio"
            of observed to expected. A rival goes with the first three.
        at: The horizon.
        tau: For C, as in `concordance`.
        confidence_level: Of the interval, or one minus the level of the test.
        rng: A seed or a NumPy generator.

    Example:
        >>> scenario = cc.Scenario.matching(concordance=0.72, event_share=0.2, tmax=5, accrual=2)
        >>> round(cc.sample_size(scenario, width=0.05, rng=0).n, -2)
        2000
    """
    measure = _read_measure(scenario, statistic, at, tau)
    _check_goal(statistic, width, rival, power, confidence_level)
    cohort = TypicalCohort(scenario, np.random.default_rng(rng))
    rows = cohort.whole()
    in_cohort, truth = measure.of(rows), measure.truth()
    if in_cohort.std_error is None or math.isnan(in_cohort.std_error):
        raise ValueError(f"{in_cohort._statistic} has no definition in this scenario")
    if rival is not None:
        rows, noise = cohort.with_noise(rows)
        scale = _scale_of_noise(measure, rows, noise, truth, rival)
        lead = measure.lead(rows, scale * noise)
        precision = Precision(lead._raw, lead.n, confidence_level, is_test=True)
        precision = _for_few_events(precision, measure, cohort, scale, power or 0)
    else:
        precision = _corrected(
            Precision(in_cohort._raw, in_cohort.n, confidence_level), measure, cohort, width or 0
        )
    n = precision.size_for(power or width or 0)
    return SampleSize(
        n=n,
        events=round(n * cohort.event_share),
        statistic=in_cohort._statistic,
        value=truth,
        width=width,
        rival=rival,
        power=power,
        confidence_level=confidence_level,
        _scenario=scenario,
        _precision=precision,
    )


def _read_measure(
    scenario: Scenario, statistic: Planned, at: float | None, tau: float | None
) -> _Measure:
    if not isinstance(scenario, Scenario):
        raise TypeError(f"scenario must be a Scenario; got {type(scenario).__name__}")
    choice(statistic, "statistic", _OF_PAIRS + _AT_A_HORIZON)
    if (at is None) != (statistic in _OF_PAIRS):
        raise TypeError(
            'at= goes with statistic="auc", "slope" or "ratio", and each of those needs it'
        )
    if tau is not None and statistic not in _OF_PAIRS:
        raise TypeError(f"tau= is for C: statistic={statistic!r} takes at= alone")
    follow_up = scenario._population.follow_up
    if at is not None:
        at = real_number(at, "at", above=0)
        if at > follow_up.tmax or (at == follow_up.tmax and follow_up.accrual):
            raise ValueError(
                f"no one is followed to at={at:g}: choose a horizon before tmax={follow_up.tmax:g}"
            )
    if (share := scenario.event_share()) < _RAREST:
        raise ValueError(
            f"the scenario's event share must be at least {_RAREST:g}; got {share:.2g}"
        )
    return _Measure(
        scenario, statistic, at, None if tau is None else real_number(tau, "tau", above=0)
    )


def _check_goal(
    statistic: Planned, width: float | None, rival: float | None, power: float | None, level: float
) -> None:
    normal_limit(level)
    if (rival is None) != (power is None) or (width is None) == (rival is None):
        raise TypeError("pass either width=, or both rival= and power=")
    is_ranking = statistic not in ("slope", "ratio")
    if width is not None and real_number(width, "width", above=0) >= 1 and is_ranking:
        raise ValueError(f"width must be below 1, such as 0.05; got {width!r}")
    if rival is not None and not is_ranking:
        raise TypeError(
            f'statistic={statistic!r} has no paired test: use "harrell", "uno" or "auc"'
        )
    if power is not None and not 1 - level < real_number(power, "power") < 1:
        raise ValueError(
            f"power must lie between {1 - level:.2g} and 1, such as 0.8; got {power!r}"
        )


def _scale_of_noise(
    measure: _Measure, rows: Subjects, noise: Floats, truth: float, rival: float
) -> float:
    """The cohort's own value errs from the truth as its rival's does, so their gap is matched."""
    if not 0.501 <= real_number(rival, "rival") <= truth - 1e-4:
        raise ValueError(
            f"rival must lie between 0.5 and the true model's {truth:.4f}, which none can beat; "
            f"got {rival!r}"
        )
    in_cohort = float(measure.of(rows, std_error=False))

    def excess(scale: float) -> float:
        gap = in_cohort - float(measure.of(rows, scale * noise, std_error=False))
        return math.sqrt(max(gap, 0) / (truth - rival)) - 1  # The root is nearly straight.

    below, scale = (0.0, -1.0), float(np.std(rows.linear_predictor)) / 4
    while (above := (scale, excess(scale)))[1] < 0 and scale < 1e6:
        below, scale = above, 2 * scale
    return find_root(excess, below, above, 2e-4) if above[1] >= 0 else scale


def _corrected(
    precision: Precision, measure: _Measure, cohort: TypicalCohort, width: float
) -> Precision:
    """A few simulated studies first bring the size near enough, and then many settle it."""
    for rows, rounds in ((_ROWS // 5, 1), (_ROWS, _MOST_ROUNDS[measure.statistic])):
        n = min(precision.size_for(width), round(_MANY_EVENTS / cohort.event_share))
        widths: list[Floats] = []
        for _ in range(rounds):
            studies = measure.of(cohort.studies(n, rows))._raw.in_strata(slice(None))
            low, high = studies.interval(precision.confidence_level)
            widths.append(np.nan_to_num(high - low, nan=_ENDLESS, posinf=_ENDLESS))
            lower, median, upper = np.quantile(widths, [0.25, 0.5, 0.75])
            if (upper - lower) / math.sqrt(np.size(widths)) < _WELL_ENOUGH * median:
                break
        change = min(float(median) / precision.at(n), _MOST_CHANGE)
        precision = precision._replace(correction=precision.correction * change)
    return precision


def _for_few_events(
    precision: Precision, measure: _Measure, cohort: TypicalCohort, noise: float, power: float
) -> Precision:
    """The test is then cautious. Simulated studies at two sizes tell where it has the power."""
    n = precision.size_for(power)
    if n * cohort.event_share > _FEW_EVENTS:
        return precision

    def shortfall(size: int, rounds: int, rows: int) -> float:
        found = []
        for _ in range(rounds):
            studies = cohort.studies(size, rows)
            lead = measure.lead(studies, noise * cohort.rng.normal(size=len(studies.time)))
            assert lead.by_stratum is not None
            found.append(lead.by_stratum.table()["pvalue"] < 1 - precision.confidence_level)
        return power - float(np.mean(found))

    while n * cohort.event_share < 2 * _FEW_EVENTS and shortfall(n, 1, _ROWS // 2) > 0.06:
        n = math.ceil(1.1 * n)
    more = math.ceil(1.2 * n)
    at_n, at_more = (shortfall(size, _ROUNDS_FOR_POWER, _ROWS) for size in (n, more))
    steps = at_n / (at_n - at_more) if at_n > at_more else 0
    found = n + (more - n) * min(max(steps, -1), 2)
    return precision._replace(correction=math.sqrt(found / (precision.size_for(power) - 0.5)))
