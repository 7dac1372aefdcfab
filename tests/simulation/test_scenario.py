import numpy as np
import pytest
from scipy import stats

import concordant as cc
from concordant import _progress


def test_the_default_cohort():
    cohort = cc.Scenario().simulate(20_000, rng=0)
    assert stats.kstest(cohort.age, stats.uniform(30, 60).cdf).pvalue > 0.001
    np.testing.assert_allclose(cohort.linear_predictor, 2 * (cohort.age - 60) / 300**0.5)
    np.testing.assert_allclose(cohort.hazard, np.exp(cohort.linear_predictor - 4))
    assert stats.kstest(cohort.event_time * cohort.hazard, "expon").pvalue > 0.001
    np.testing.assert_array_equal(cohort.time, np.minimum(cohort.event_time, 100))
    np.testing.assert_array_equal(cohort.event, cohort.event_time <= 100)
    np.testing.assert_allclose(cohort.survival_at([5, 7])[:, 1], np.exp(-7 * cohort.hazard))
    np.testing.assert_array_equal(cc.Scenario().simulate(2e4, rng=0).time, cohort.time)


def test_a_cohort_is_a_table():
    cohort = cc.Scenario().simulate(200, rng=0)
    frame = cohort.to_dataframe()
    assert frame.shape == (200, 7)
    results = [cc.concordance("time", "event", risk="age", data=d) for d in (cohort, frame)]
    assert results == [cc.concordance(cohort.time, cohort.event, risk=cohort.age)] * 2


def test_censoring_again_keeps_the_draws():
    long = cc.Scenario(dropout_rate=0.05).simulate(5000, rng=3)
    short = cc.Scenario(dropout_rate=0.05, tmax=10).simulate(5000, rng=3)
    assert stats.kstest(long.dropout_time, stats.expon(scale=20).cdf).pvalue > 0.001
    for again, drawn in ((long.censor(10), short), (short.censor(100), long)):
        assert again.to_dataframe().equals(drawn.to_dataframe())


def test_covariates():
    def draw(**options):
        return cc.Scenario(beta=1, **options).simulate(20_000, rng=0)

    assert np.unique(draw(groups=2).age).tolist() == [45, 75]
    assert np.unique(draw(groups=2).linear_predictor).tolist() == [-1, 1]
    assert np.unique(draw(groups=1).linear_predictor).tolist() == [0]
    assert np.unique(draw(age_step=1).age).tolist() == list(range(30, 91))
    assert np.mean(draw(age_step=30).age == 60) == pytest.approx(0.5, abs=0.015)
    assert stats.kstest(draw(covariate="normal").linear_predictor, "norm").pvalue > 0.001
    own = draw(covariate=[0, 0, 0, 0, 5])
    assert np.unique(own.linear_predictor).tolist() == pytest.approx([-0.5, 2])
    assert np.mean(own.age[:10_000] == 5) == pytest.approx(0.2, abs=0.015)
    assert set(draw(covariate=[0, 5], standardize=False).linear_predictor) == {0, 5}


def test_censoring_your_own_times():
    time, event = cc.censor([1, 5, 9, np.inf], tmax=5)
    assert (time.tolist(), event.tolist()) == ([1, 5, 5, 5], [True, True, False, False])
    time, event = cc.censor(np.full(20_000, 2.0), dropout_rate=0.5, rng=0)
    assert event.mean() == pytest.approx(np.exp(-1), abs=0.014)
    assert (time[~event] < 2).all()
    days = np.array([1, 9], "m8[D]")
    assert cc.censor(days, tmax=np.timedelta64(1, "W"))[1].tolist() == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tmax": 0}, "tmax must be"),
        ({"beta": np.nan}, "beta must be finite"),
        ({"beta": 1000}, "at most 600"),
        ({"log_base_rate": 900}, "must stay within"),
        ({"groups": 0}, "groups must be"),
        ({"groups": 2, "age_step": 1}, "pass one of them"),
        ({"age_step": 1e-9}, "leave it out"),
        ({"dropout_rate": -1}, "must not be negative"),
        ({"covariate": "gamma"}, "covariate must be one of"),
        ({"covariate": []}, "at least one value"),
        ({"baseline": lambda t: -1}, "not negative"),
        ({"baseline": "weibull"}, "baseline must be"),
    ],
)
def test_impossible_settings(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.Scenario(**options)


@pytest.mark.parametrize("n", [0, -1, 2.5, 2**40])
def test_impossible_sizes(n):
    with pytest.raises(ValueError, match=r"n must be a whole number|at most"):
        cc.Scenario().simulate(n)


def test_a_sweep(capsys, monkeypatch):
    table = cc.sweep(cc.Scenario(beta=1), tmax=[10, None], replicates=10, rng=0)
    assert capsys.readouterr().err == ""
    assert table["tmax"].tolist() == [10, None]
    assert table["oracle_uncensored"] == pytest.approx([0.7317125406] * 2)
    for suffix in ("", "_uncensored"):
        gap = np.abs(table["c_mean" + suffix] - table["oracle" + suffix])
        assert (gap < 4 * table["c_sd" + suffix] / 10**0.5).all()
    assert table["cpe"] == pytest.approx(table["oracle_uncensored"], abs=0.003)
    assert table["share_censored"][0] > 0.7 > table["share_censored"][1] == 0
    assert repr(table).splitlines()[2].split()[:2] == ["None", "0.7317"]

    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    again = cc.sweep(cc.Scenario(beta=1), tmax=[10, None], replicates=10, rng=0)
    assert again.to_dataframe().equals(table.to_dataframe())
    assert "100%" in capsys.readouterr().err


def test_a_sweep_goes_on_without_events():
    table = cc.sweep(log_base_rate=[-40, 0], n=20, replicates=2, rng=0)
    assert table["replicates"].tolist() == [0, 2]
    assert np.isnan(table["c_mean"][0])
    with pytest.raises(ValueError, match="must be one of 'n', 'beta'"):
        cc.sweep(betta=[1])
