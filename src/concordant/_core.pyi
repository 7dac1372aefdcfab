"""The compiled core. cpp/bindings has a file for each section, and the kernels' headers explain.

The classes here only name the fields of what it returns.
"""

from collections.abc import Sequence
from typing import Any

from ._types import Array, Flags, Floats, Marks, Positions

MAX_ROWS: int
EVENT: int
COMPETING: int
ENTRY: int
NEW_VALUE: int

def uses_avx2() -> bool: ...
def force_portable(force: bool) -> None: ...
def swap_max_buckets(count: int) -> int: ...

# The sample

class Labels:
    codes: Positions
    examples: Positions

class SortedOutcome:
    order: Positions
    marks: Marks
    time: Array
    bounds: Positions

class SortedMarker:
    positions: Positions
    marks: Marks
    values: Array

class TimeWeights:
    weights: Floats
    emptied: Positions

class CurveTable:
    time: Array
    estimate: Floats
    variance: Floats
    at_risk: Floats
    events: Floats
    censored: Floats
    event_free: Floats
    emptied: int

def number_labels(*, labels: Array, threads: int) -> Labels: ...
def merge_close_times(*, time: Array, unit: float, threads: int) -> Array: ...
def sort_outcome(
    *,
    time: Array,
    event: Flags,
    competing: Flags | None,
    entry: Array | None,
    strata: Positions | None,
    stratum_count: int,
    threads: int,
) -> SortedOutcome: ...
def sort_by_marker(
    *, sample: object, marker: Array, high_is_risk: bool, within_strata: bool, threads: int
) -> SortedMarker: ...
def gather_weights(*, weights: Floats, order: Positions, scale: float, threads: int) -> Floats: ...
def gather_codes(*, codes: Positions, order: Positions, threads: int) -> Positions: ...
def find_other_ends(*, sample: object, threads: int) -> Positions: ...
def find_enclosed(
    *, sample: object, groups: Positions | None, group_count: int
) -> Flags | None: ...
def find_successions(*, sample: object) -> Array: ...
def positions_after(*, sample: object, time: Array, at: Array, before: bool) -> Positions: ...
def any_censored(*, sample: object) -> bool: ...
def time_weights(*, sample: object, weighting: str, threads: int) -> TimeWeights: ...
def curve(*, sample: object, of: str, weight_scale: float) -> CurveTable: ...

# Inference

class Influence:
    pooled: Array
    by_stratum: Array
    by_unit: Floats | None
    by_row: Floats | None

class Covariance:
    matrix: Floats
    of_difference: Floats

def covariance(*, influences: Sequence[Floats], threads: int) -> Covariance: ...
def student_two_tails(*, t: Any, freedom: Any) -> Any: ...
def student_limit(*, tails: Any, freedom: Any, normal: Any) -> Any: ...
def skewed_two_tails(*, z: Any, skewness: Any) -> Any: ...
def noncentrality(*, statistic: float, freedom: float, chance_below: float) -> float: ...

# Pairs

class Moments:
    net_squared: int
    net_by_comparable: int
    comparable_squared: int

class HarrellSums:
    comparable: int
    net: int
    tied_risk: int
    tied_events: int
    tied_both: int
    events: int
    moments: Moments

class NearTies:
    concordant: int
    discordant: int
    weighted_concordant: float
    weighted_discordant: float

def harrell(
    *, time: Array, event: Flags, score: Array, with_moments: bool, threads: int
) -> HarrellSums: ...
def harrell_if_clean(
    *, time: Array, event: object, score: object, with_moments: bool, threads: int
) -> HarrellSums | None: ...
def add_pairs(
    *,
    sample: object,
    score: Array,
    high_is_risk: bool,
    first: Positions,
    last: Positions,
    time_weights: Floats | None,
    uno: object,
    sums: object,
    overwrite: bool,
    threads: int,
) -> Array: ...
def pair_influence(
    *, sample: object, totals: Array, sums: object, request: object, threads: int
) -> Influence: ...
def row_moments(*, sums: object, threads: int) -> Moments: ...
def event_sizes(
    *, sample: object, last: Positions, time_weights: Floats | None, threads: int
) -> Array: ...
def last_events(*, sample: object, last: Positions, threads: int) -> Array: ...
def varying_strata(*, sample: object, score: Array) -> Flags: ...
def near_ties(
    *,
    sample: object,
    by_score: object,
    tolerance: float,
    single: bool,
    time_weights: Floats | None,
    threads: int,
) -> NearTies: ...
def shared_times(*, sample: object, threads: int) -> int: ...

# Concordance in detail

class GroupCells:
    pooled: Array
    by_row: Floats | None
    matrix: Array | None

class PeriodTable:
    estimate: Floats
    std_error: Floats
    pairs: Floats
    events: Array
    effective_events: Floats
    effective_rows: Floats

def find_places(*, sample: object, score: Array, high_is_risk: bool, threads: int) -> Array: ...
def typical_pair_weight(*, rule: object) -> float: ...
def event_times(*, rule: object) -> Array: ...
def period_table(
    *, rule: object, places: Array, time: Array, edges: Array, threads: int
) -> PeriodTable: ...
def group_cells(
    *,
    rule: object,
    places: Array,
    groups: Positions,
    count: int,
    enclosed: Flags | None,
    with_matrix: bool,
    by_row: bool,
    threads: int,
) -> GroupCells: ...
def screen(
    *,
    rule: object,
    matrix: Array,
    kept: Array | None,
    high_is_risk: bool,
    with_variance: bool,
    threads: int,
) -> Array: ...

# Horizons

class AtHorizons:
    sizes: Array
    totals: Array
    influence: Influence | None

class Brier:
    score: AtHorizons
    null: AtHorizons
    relative: AtHorizons

class RiskRegression:
    coef: Floats
    covariance: Floats

def brier(
    *,
    horizons: object,
    predictions: Sequence[Floats],
    of_survival: bool,
    shares: Floats,
    request: object,
    of_null: object,
    of_relative: object,
    threads: int,
) -> Brier: ...
def observed_over_expected(
    *, horizons: object, risk: Floats, request: object, threads: int
) -> AtHorizons: ...
def horizon_weights(*, horizons: object, threads: int) -> Floats: ...
def group_risks(
    *, horizons: object, score: Floats, above: Floats, up_to: Floats, threads: int
) -> Array: ...
def pseudo_values(*, sample: object, passed: int) -> Floats: ...
def fit_risk_regression(
    *, sample: object, values: Floats, covariates: Sequence[Floats], threads: int
) -> RiskRegression | None: ...

class RocTable:
    thresholds: Array
    sensitivity: Floats
    specificity: Floats
    share_of_cases: float
    auc: float

def horizon_sizes(*, horizons: object, threads: int) -> Array: ...
def auc(*, horizons: object, order: object, request: object, threads: int) -> AtHorizons: ...
def roc_curve(
    *, horizons: object, order: object, stratum: int | None, threads: int
) -> RocTable: ...
def accuracy(
    *,
    horizons: object,
    order: object,
    stratum: int | None,
    cut: int,
    measure: str,
    request: object,
    threads: int,
) -> AtHorizons: ...
def heagerty_curve(
    *, sample: object, order: object, ended: int, estimator: str, span: float, threads: int
) -> RocTable: ...

# Models

class CoxModel:
    outcome: str
    faulty_columns: list[int]
    coef: Floats
    covariance: Floats
    log_likelihood: float
    failing_weight: float
    positions: Positions
    log_cumulative_hazard: Floats
    inverse: Floats
    hazard_before: Floats
    hazard_ratio: Floats

class UntiedPairs:
    untied_sum: float
    untied_pairs: float

def fit_cox(
    *, sample: object, covariates: Sequence[object], efron: bool, sandwich: bool, of_censoring: bool
) -> CoxModel: ...
def cpe_run(*, scores: Floats, threads: int) -> Floats: ...
def cpe_join(*, runs: Floats) -> UntiedPairs: ...
def cpe_pairwise(*, scores: Floats, threads: int) -> UntiedPairs: ...
def cpe_smoothed_sums(
    *, values: Floats, counts: Floats, bandwidth: float, pairwise: bool, threads: int
) -> Array: ...

# Oracles

class BreslowSteps:
    cumulative_hazard: Floats
    both_followed: Floats

class PanelSums:
    total: Floats
    products: Floats

def breslow_steps(
    *, sample: object, scores: Floats, highest: float, inverse: Floats, threads: int
) -> BreslowSteps: ...
def sum_ordered_pairs(
    *, values: Floats, floor: float, mass: Floats | None, tied_mass: Floats | None, threads: int
) -> PanelSums: ...
def sum_steps(*, values: Floats, floor: float, weights: Floats, threads: int) -> PanelSums: ...
