import numpy as np
import pytest
from scipy import special, stats
from witnesses.cohorts import cohort

import concordant as cc
from concordant import _core

FREEDOMS = np.array([0.5, 1, 1.7, 2, 3, 9.4, 30, 199, 201, 5000, 1e6, np.inf])


@pytest.mark.parametrize("level", [0.01, 0.5, 0.9, 0.95, 0.999999])
def test_students_quantile(level):
    expected = stats.t.isf((1 - level) / 2, FREEDOMS)
    found = _core.student_limit(1 - level, FREEDOMS, stats.norm.isf((1 - level) / 2))
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("t", [0, 0.1, 1, 1.8, 4, 30])
def test_students_tails(t):
    found = _core.student_two_tails(t=t, freedom=FREEDOMS)
    np.testing.assert_allclose(found, 2 * stats.t.sf(t, FREEDOMS), rtol=1e-9)


def test_the_default_follows_the_manual():
    time, event, risk = cohort(60)
    result = cc.concordance(time, event, risk=risk)
    c, m = result.estimate, result.n_events
    variance = (m * result.std_error**2 + 8 * (2 / 3) * (c * (1 - c)) ** 1.5 / m) / (m + 7)
    half = stats.t.ppf(0.95, m + 7) * np.sqrt(variance) / (c * (1 - c))
    low, high = result.confidence_interval(0.9)
    assert [low, high] == pytest.approx(special.expit(special.logit(c) + np.array([-half, half])))
    normal = result.confidence_interval(method="normal")
    assert normal.high - c == c - normal.low == pytest.approx(1.959964 * result.std_error)
    with pytest.raises(ValueError, match="needs a bootstrap"):
        result.confidence_interval(method="percentile")


def test_every_route_gives_the_same_interval():
    time, event, risk = cohort(30)
    bare = cc.concordance(time, event, risk=risk).confidence_interval()
    for options in ({"influence": True}, {"weights": np.full(30, 7)}, {"strata": np.ones(30)}):
        result = cc.concordance(time, event, risk=risk, **options)
        assert tuple(result.confidence_interval()) == pytest.approx(tuple(bare))
    assert tuple(result.by_stratum[1].confidence_interval()) == pytest.approx(tuple(bare))


def test_almost_nothing_gives_no_certainty():
    time, _, risk = cohort(300)
    one_event = time == time.min()
    one_partner = np.where(np.arange(300) > 0, 1, 2)
    for result in (
        cc.concordance(time, one_event, risk=risk),
        cc.concordance(one_partner, one_partner == 1, risk=risk),
        cc.concordance(time, risk=risk, tau=time.min()),
        cc.concordance(time, risk=risk, weights=1 + 1e9 * one_event),
        cc.time_roc(time, risk=risk, at=time.min()).auc,
        cc.time_roc(time, risk=risk, at=np.sort(time)[-2]).auc,
        cc.time_roc(time, risk=risk, at=time.min(), method="km", n_resamples=20, rng=0).auc,
    ):
        assert tuple(result.confidence_interval()) == (0, 1)
    for sign in (1, -1):
        low, high = cc.concordance(range(6), risk=sign * np.arange(6)).confidence_interval()
        assert high - low > 0.35
    low, high = cc.time_auc(range(6), survival=range(6), at=[2]).confidence_interval()
    assert (low, high) == (pytest.approx([3 / (3 + 1.959964**2)]), [1])


@pytest.mark.parametrize("events", [1, 2, 3, 4, 5])
def test_a_few_events_that_all_agree_prove_nothing(events):
    time = np.arange(40)
    models = {"perfect": -time, "constant": 0 * time}
    for comparison in (
        cc.compare(time, time < events, risk=models),
        cc.compare_auc(time, time < events, risk=models, at=20),
    ):
        difference = comparison.difference("perfect", "constant")
        assert difference.pvalue > 0.05
        assert difference.confidence_interval().low < 0


def test_few_clusters_use_students_t():
    time, event, risk = cohort(400)
    time, event, risk = (
        np.tile(time[:100], 4),
        np.tile(event[:100], 4),
        risk + np.tile(3 * risk[:100], 4),
    )
    result = cc.compare(time, event, risk={"a": risk, "b": risk % 2}, cluster=np.arange(400) // 100)
    difference = result.difference("a", "b")
    error = difference.std_error * np.sqrt(4 / 3)
    assert difference.pvalue == pytest.approx(2 * stats.t.sf(difference.estimate / error, 3))
    assert difference.confidence_interval().high == pytest.approx(
        difference.estimate + 3.182446 * error
    )


@pytest.mark.main_build_only
@pytest.mark.parametrize(
    ("n", "slope", "tau", "least"), [(20, 2, 1.0, 0.93), (2000, 2, 0.001, 0.90)]
)
def test_coverage_in_small_studies(n, slope, tau, least):
    def study(rows, rng):
        risk = rng.normal(size=rows)
        time = rng.exponential(np.exp(-slope * risk))
        return cc.concordance(time, risk=risk, tau=tau)

    rng = np.random.default_rng(0)
    truth = study(1_000_000, rng).estimate
    intervals = np.array([tuple(study(n, rng).confidence_interval()) for _ in range(1000)])
    assert np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])) >= least
