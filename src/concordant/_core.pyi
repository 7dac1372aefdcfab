"""The compiled core. cpp/bindings has a file for each section, and the kernels' headers explain.

Classes without methods only name the fields of what it returns.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeAlias

from ._types import Array, Codes, Flags, Floats, Value

_Time: TypeAlias = float  # Or an integer, as the sample's times are.
_Covariates: TypeAlias = Sequence[tuple[Floats, float, float]]
_Curve: TypeAlias = tuple[Array, Floats]
_Pairs: TypeAlias = tuple[str, Array | None]
_Request: TypeAlias = tuple[bool, bool, bool, bool, bool]
_Raw: TypeAlias = tuple[Array, Array | None, Floats | None]
_Matrices: TypeAlias = tuple[Floats, Floats]
_Models: TypeAlias = tuple[list[_Raw], _Matrices | None, _Matrices | None]

MAX_ROWS: int

class Route:
    """The ways in cpp/routes.hpp, for tests."""

def uses_avx2() -> bool: ...
def force_portable(force: bool) -> None: ...
def force_route(route: Route | None) -> None: ...
def routes_taken() -> list[Route]: ...
def seconds_in_shared_loops() -> float: ...
def swap_max_buckets(count: int) -> int: ...

# sample

class Undefined(Exception): ...

class FollowUp:
    start: _Time
    first_event: _Time | None
    end: _Time | None
    ends_in_censoring: bool

class Events:
    total: int
    to_tau: int
    weight: float

class Sample:
    threads: int
    def __init__(
        self,
        time: Array,
        event: Flags,
        competing: Flags | None = None,
        entry: Array | None = None,
        strata: Codes | None = None,
        stratum_count: int = 1,
        clusters: Codes | None = None,
        cluster_count: int = 0,
        weights: Floats | None = None,
        weight_exponent: int = 0,
        curve: _Curve | None = None,
        covariates: _Covariates | None = None,
        groups: Codes | None = None,
        counts: Floats | None = None,
        threads: int = 1,
    ) -> None: ...
    def resampled(self, drawn: Codes, /) -> Sample: ...
    def recounted(self, counts: Floats, /) -> Sample: ...
    def among(self, rows: Flags, /) -> Sample: ...
    def leaving_out(self, strata: Flags, /) -> Sample: ...
    def without_strata(self) -> Sample: ...
    def with_curve(self, curve: _Curve | None, /) -> Sample: ...
    def release_columns(self) -> None: ...
    def rows_by_stratum(self) -> Array: ...
    def rows_before(self, time: Array, /) -> int: ...
    def follow_up(self) -> FollowUp: ...
    def count_events(self, tau: Array | None = None) -> Events: ...
    def successions(self) -> Array | None: ...

class LifeTable:
    def __init__(
        self,
        cuts: Array,
        strata: int,
        has_entry: bool,
        has_competing: bool,
        weight_exponent: int | None,
        pooled: Floats,
        /,
    ) -> None: ...

class Handovers:
    def __init__(self, sample: Sample, horizon: Array, /) -> None: ...
    def are_common(self) -> bool: ...
    def change(self, scores: Floats, tolerance: float, precision: float, /) -> bool: ...

# input

def count_before(ascending: Array, points: Array, or_equal: bool, /) -> Codes | None: ...
def is_clean(column: object, /) -> bool: ...
def sample_if_clean(
    time: object, event: object, score: object, threads: int, /
) -> Sample | None: ...
def number_labels(labels: Array, threads: int) -> tuple[Codes, Codes]: ...
def merge_close_times(time: Array, unit: float, threads: int) -> Array: ...

# inference

BLANK_RECORD: Array

class IntervalRule:
    NORMAL: ClassVar[IntervalRule]
    RANKING: ClassVar[IntervalRule]
    PROPORTION: ClassVar[IntervalRule]
    NET_BENEFIT: ClassVar[IntervalRule]
    UNBOUNDED: ClassVar[IntervalRule]
    RATIO: ClassVar[IntervalRule]
    SKILL: ClassVar[IntervalRule]
    DIFFERENCE: ClassVar[IntervalRule]

def intervals(
    cells: Array,
    rule: IntervalRule,
    least: float,
    most: float,
    tails: float,
    normal_limit: float,
    /,
) -> tuple[Value, Value]: ...
def adjusted_errors(cells: Array, rule: IntervalRule, /) -> tuple[Floats, Floats]: ...
def covariance(influences: Sequence[Floats], threads: int) -> tuple[Floats, Floats]: ...
def noncentrality(statistic: float, freedom: float, chance_below: float) -> float: ...
def wilson_low(share: Floats, trials: Floats, normal: float, /) -> Floats: ...
def student_two_tails(t: Floats, freedom: Floats) -> Floats: ...
def student_limit(tails: float, freedom: Floats, normal: float) -> Floats: ...
def skewed_two_tails(z: Floats, skewness: Floats) -> Floats: ...

# concordance

def concordance(
    sample: Sample, pairs: _Pairs, score: Array, high_is_risk: bool, request: _Request, /
) -> _Raw: ...
def concordances(
    sample: Sample,
    pairs: _Pairs,
    models: Sequence[Array],
    high_is_risk: bool,
    request: _Request,
    horizon: Horizons | None,
    /,
) -> _Models: ...
def antolini(
    sample: Sample,
    pairs: _Pairs,
    starts: Array,
    times: Floats,
    column: Callable[[int], Array],
    request: _Request,
    /,
) -> _Raw: ...
def latest_event(sample: Sample | LifeTable, pairs: _Pairs, /) -> tuple[_Time, int, int] | None: ...

# breakdowns

class RankedGroups:
    def __init__(
        self, sample: Sample, groups: Codes, count: int, score: Array, high_is_risk: bool
    ) -> None: ...

def event_times(sample: Sample, tau: Array | None, /) -> tuple[Array, Floats | None]: ...
def periods(
    sample: Sample,
    pairs: _Pairs,
    score: Array,
    high_is_risk: bool,
    edges: Array,
    request: _Request,
    /,
) -> _Raw: ...
def groups(
    sample: Sample, pairs: _Pairs, ranked: RankedGroups, with_matrix: bool, request: _Request, /
) -> tuple[_Raw, _Raw, _Raw]: ...
def screen(
    sample: Sample,
    pairs: _Pairs,
    matrix: Array,
    kept: Array | None,
    high_is_risk: bool,
    request: _Request,
    can_shuffle: bool,
    threads: int,
) -> _Raw: ...

# horizons

class Horizons:
    def __init__(
        self,
        sample: Sample,
        first: Array,
        last: Array,
        inverse: Floats | None,
        models: Sequence[Sequence[Array]],
        high_is_risk: bool,
        by_score: bool,
        tolerance: float,
        /,
    ) -> None: ...
    def for_resample(self, resample: Sample, /) -> Horizons: ...
    def sizes(self, request: _Request, /) -> _Raw: ...
    def censoring_weights(self) -> Floats: ...
    def obstacles(self) -> list[tuple[_Time, int] | None]: ...

class RocTable:
    thresholds: Array
    sensitivity: Floats
    specificity: Floats
    share_of_cases: float
    auc: float

def aucs(horizons: Horizons, request: _Request, /) -> _Models: ...
def roc_curve(horizon: Horizons, model: int, stratum: int | None, /) -> RocTable: ...
def accuracy(
    horizon: Horizons, model: int, stratum: int | None, cuts: Sequence[int], request: _Request, /
) -> tuple[_Raw, ...]: ...
def heagerty_curve(horizon: Horizons, estimator: str, span: float, /) -> RocTable: ...
def brier(
    horizons: Horizons,
    shares: Floats,
    with_integral: bool,
    request: _Request,
    pairs_scaled: bool,
    /,
) -> tuple[_Models, _Models, _Models]: ...

# calibration

def calibration_design(links: Floats, width: int, knots: Sequence[float], /) -> Floats: ...
def distance_intervals(
    records: Array, sizes: Array, tails: float, normal: float, threads: int, /
) -> Floats: ...

class RankedRisks:
    def __init__(self, horizon: Horizons, model: int, by_guide: bool, /) -> None: ...
    def quantile(self, share: float, /) -> float: ...
    def roc_points(self, shares: Floats, thresholds: Floats, by_stratum: bool, /) -> Array: ...

def calibration(risks: RankedRisks, request: _Request, /) -> tuple[_Raw, Array, Array | None]: ...
def net_benefits(
    models: Sequence[RankedRisks],
    cuts: Floats,
    odds: Floats,
    request: _Request,
    /,
) -> _Models: ...

# models

class CurveTable:
    strata: Array
    time: Array
    estimate: Floats
    variance: Floats
    at_risk: Floats
    events: Floats
    censored: Floats
    event_free: Floats
    entry_times: Array | None
    entered: Floats | None

class CoxModel:
    coef: Floats
    covariance: Floats
    log_likelihood: float
    event_times: Array
    log_cumulative_hazard: Floats

def curves(sample: Sample, of: str) -> CurveTable: ...
def fit_cox(
    sample: Sample, covariates: _Covariates, efron: bool, sandwich: bool, held: list[float]
) -> CoxModel: ...
def relative_weights(sample: Sample, /) -> Floats | None: ...

# cpe

class UntiedPairs:
    untied_sum: float
    untied_pairs: float

def cpe_run(*, scores: Floats, counts: Floats | None = None, threads: int) -> Floats: ...
def cpe_join(*, runs: Floats) -> UntiedPairs: ...
def cpe_pairwise(*, scores: Floats, counts: Floats | None = None, threads: int) -> UntiedPairs: ...
def cpe_smoothed_sums(
    *, values: Floats, counts: Floats, bandwidth: float, pairwise: bool, threads: int
) -> Array: ...

# oracle

class BreslowSteps:
    cumulative_hazard: Floats
    both_followed: Floats

class PanelSums:
    total: Floats
    products: Floats

def breslow_steps(sample: Sample, scores: Floats, highest: float) -> BreslowSteps: ...
def sum_ordered_pairs(
    *, values: Floats, floor: float, mass: Floats | None, tied_mass: Floats | None, threads: int
) -> PanelSums: ...
def sum_steps(*, values: Floats, floor: float, weights: Floats, threads: int) -> PanelSums: ...

# distributed

def find_ranges(cuts: Array, values: Array, /) -> Array: ...
def pack(ranges: Array, count: int, columns: list[Array], /) -> tuple[Array, Array]: ...
def fingerprint(columns: list[Array], flags: Array | None, /) -> int: ...
def distinct(values: Array, among: Array | None, most: int, /) -> Array | None: ...
def sum_by_bin(edges: Array, bins: Array, scores: Array, /) -> Floats: ...
def merge_tallies(a: tuple[Array, Array], b: tuple[Array, Array], /) -> tuple[Array, Array]: ...
def find_cells(sample: Sample, cuts: Array, /) -> tuple[Array, Array | None]: ...
def pair_sums(sample: Sample, score: Array, /) -> tuple[Array, Array, Array]: ...
def count_within_band(
    table: LifeTable,
    pairs: _Pairs,
    exits: Array,
    entries: Array | None,
    score: Array,
    weights: Array | None,
    comparable: Array | None,
    net: Array | None,
    /,
) -> tuple[Array, Array]: ...
def count_across_bands(
    table: LifeTable,
    pairs: _Pairs,
    groups: Array,
    own: Array,
    below: Array,
    tied: Array,
    has_one_time: Array,
    /,
) -> Array: ...
def add_sums(parts: list[Array], /) -> Array: ...
def count_cells(cuts: int, strata: int, has_entry_or_competing: bool, /) -> int: ...
def whole_counts(sums: Floats, high_is_risk: bool, /) -> Floats: ...
def concordance_from_sums(
    table: LifeTable, pairs: _Pairs, sums: Array, high_is_risk: bool, /
) -> tuple[Array, Array]: ...

# sksurv

def count_with_tolerance(
    sample: Sample, tau: Array | None, score: Floats, tolerance: float, single: bool
) -> tuple[tuple[int, int, int], tuple[float, float, float], int]: ...
def event_without_weight(sample: Sample, up_to: Array | None) -> _Time | None: ...
