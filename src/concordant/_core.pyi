from ._types import Array, Flags, Floats, Marks, Positions

MAX_ROWS: int
EVENT: int
NEW_VALUE: int

def uses_avx2() -> bool: ...
def force_portable(force: bool, /) -> None: ...
def swap_max_buckets(count: int, /) -> int: ...
def sort_rows(keys: Array, event: Flags, threads: int, /) -> tuple[Positions, Marks]: ...
def group_by_stratum(
    order: Positions, marks: Marks, strata: Positions, count: int, /
) -> tuple[Positions, Marks, Positions]: ...
def harrell(
    time: Array, event: Flags, score: Array, with_moments: bool, threads: int, /
) -> tuple[tuple[int, int, int, int, int], tuple[int, int, int]]: ...
def count_pairs(
    score: Array,
    order: Positions,
    marks: Marks,
    bounds: Positions,
    weights: tuple[Floats, Floats] | None,
    by_row: bool,
    threads: int,
    /,
) -> tuple[Array, Array, Array]: ...
def row_moments(comparable: Array, net: Array, threads: int, /) -> tuple[int, int, int]: ...
def cpe_run(scores: Floats, threads: int, /) -> Floats: ...
def cpe_join(runs: Floats, /) -> tuple[float, float]: ...
def cpe_pairwise(scores: Floats, threads: int, /) -> tuple[float, float]: ...
def risk_sets(
    marks: Marks, bounds: Positions, weights: Floats | None, /
) -> tuple[Positions, Floats, Floats, Floats, Floats, Floats]: ...
def cpe_smoothed_sums(
    values: Floats, counts: Floats, bandwidth: float, pairwise: bool, threads: int, /
) -> Floats: ...
def fit_cox(
    covariates: Floats, marks: Marks, efron: bool, /
) -> tuple[str, list[int], list[float], list[float], float]: ...
def ipcw_auc(
    marks: Marks,
    weights: Floats,
    exit_weights: Floats,
    censoring_estimated: bool,
    positions: Positions,
    marker_marks: Marks,
    horizons: list[tuple[int, float]],
    with_variance: bool,
    with_influence: bool,
    threads: int,
    /,
) -> tuple[Floats, Floats, Floats]: ...
def group_survival(
    ranks: Positions,
    event: Flags,
    lows: Positions,
    highs: Positions,
    sizes: Floats,
    threads: int,
    /,
) -> Floats: ...
