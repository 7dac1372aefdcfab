import numpy as np
import pytest
from witnesses.cohorts import late_cohort

import concordant as cc
from concordant import _core

N = 240
TIME, STATUS, RISK, ENTRY = late_cohort(N)
OPTIONS = {"entry": ENTRY, "strata": np.arange(N) % 2, "cause": 1}
GRID = [0.2, 0.6]
CURVES = np.exp(-np.exp(np.outer(RISK, [1, 0.5])) * GRID)
STATISTICS = {
    "uno": lambda **more: cc.concordance(
        TIME, STATUS, risk=RISK, weighting="uno", tau=1, **OPTIONS, **more
    ),
    "antolini": lambda **more: cc.antolini(
        TIME, STATUS, survival=CURVES, grid=GRID, **OPTIONS, **more
    ),
    "auc": lambda **more: cc.time_auc(TIME, STATUS, risk=RISK, at=GRID, **OPTIONS, **more),
    "roc": lambda **more: cc.time_roc(TIME, STATUS, risk=RISK, at=0.6, **OPTIONS, **more).auc,
    "censoring model": lambda **more: cc.time_auc(
        TIME, STATUS > 0, risk=RISK, at=1, censoring_covariates=RISK, **more
    ),
    "difference": lambda **more: cc.compare(
        TIME, STATUS > 0, risk={1: RISK, 2: RISK > 0}, **more
    ).difference(1, 2),
    "differences": lambda **more: cc.compare_auc(
        TIME, STATUS > 0, risk={1: RISK, 2: RISK > 0}, at=GRID, **more
    ).difference(1, 2),
}


@pytest.mark.parametrize("cluster", [None, np.arange(N) // 3])
@pytest.mark.parametrize("name", STATISTICS)
def test_a_resample_is_a_reweighting(name, cluster):
    statistic, weights = STATISTICS[name], 1 + np.arange(N) % 5 / 10
    result = statistic(weights=weights, cluster=cluster, n_resamples=150, rng=3)
    units = np.arange(N) if cluster is None else cluster
    rng = np.random.default_rng(np.random.default_rng(3).integers(2**63))
    counts = np.bincount(rng.integers(units.max() + 1, size=units.max() + 1), minlength=N)[units]
    assert result.replicates[0] == pytest.approx(statistic(weights=weights * counts).estimate)
    assert result.std_error == pytest.approx(np.nanstd(result.replicates, axis=0, ddof=1))
    assert result.std_error == pytest.approx(
        statistic(weights=weights, cluster=cluster).std_error, rel=0.2
    )
    low, _ = result.confidence_interval(0.8, "percentile")
    assert low == pytest.approx(np.nanquantile(result.replicates, 0.1, axis=0))


def test_it_is_seeded_and_never_sorts_again(monkeypatch):
    sorts = []
    for name in ("Sample", "Horizons"):
        sort = getattr(_core, name)
        monkeypatch.setattr(
            _core, name, lambda *a, sort=sort, **k: sorts.append(1) or sort(*a, **k)
        )
    first, again, other = (
        STATISTICS["auc"](n_resamples=20, rng=seed).replicates for seed in (0, 0, 1)
    )
    assert 3 <= len(sorts) <= 3 * 2
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_resamples_without_an_estimate_are_skipped():
    result = cc.concordance(range(9), np.arange(9) == 2, risk=RISK[:9], n_resamples=100, rng=0)
    assert 40 < len(result.replicates) < 80
    with pytest.raises(ValueError, match="pass n_resamples"):
        cc.concordance(range(9), risk=RISK[:9], rng=0)


def test_only_a_missing_definition_is_skipped(monkeypatch):
    calls, concordance = [], _core.concordance

    def faulty(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise ValueError("array sizes differ")
        return concordance(*arguments)

    monkeypatch.setattr(_core, "concordance", faulty)
    with pytest.raises(ValueError, match="sizes differ"):
        cc.concordance(range(9), risk=RISK[:9], n_resamples=10, rng=0)
