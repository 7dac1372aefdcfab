import math

import numpy as np
import pytest
from scipy import integrate, stats

import concordant as cc
from concordant import _panels as panels
from concordant import hazards

T = np.array([0.01, 0.5, 1, 2.5, 7, 30])
KNOWN = [
    (hazards.Constant(0.3), stats.expon(scale=1 / 0.3)),
    (hazards.Weibull(0.4, 3), stats.weibull_min(0.4, scale=3)),
    (hazards.Weibull(2.5, 9), stats.weibull_min(2.5, scale=9)),
    (hazards.Gompertz(0.1, 0.02), stats.gompertz(0.2, scale=10)),
    (hazards.Gompertz(0, 0.3), stats.expon(scale=1 / 0.3)),
    (hazards.Custom(lambda t: 2 * t / (1 + t**2)), stats.fisk(2)),
    (hazards.Custom(lambda t: 0.2 / math.pow(t, 0.8)), stats.weibull_min(0.2)),
    (hazards.Custom(lambda t: 0.3), stats.expon(scale=1 / 0.3)),
]


@pytest.mark.parametrize(("hazard", "distribution"), KNOWN)
def test_known_distributions(hazard, distribution):
    np.testing.assert_allclose(hazard.survival(T), distribution.sf(T), rtol=1e-10)
    np.testing.assert_allclose(hazard.cdf(T), distribution.cdf(T), rtol=1e-10)
    np.testing.assert_allclose(hazard.density(T), distribution.pdf(T), rtol=1e-10)
    np.testing.assert_allclose(hazard.time_to_reach(hazard.cumulative(T)), T, rtol=1e-10)
    cohort = cc.Scenario(beta=0, log_base_rate=0, baseline=hazard).simulate(20_000, rng=1)
    assert stats.kstest(cohort.event_time, distribution.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    "hazard",
    [
        hazards.Piecewise([1.3, 5.1], [2, 0, 0.5]),
        hazards.Custom(lambda t: 2 if t < 1.3 else 0 if t < 5.1 else 0.5),
    ],
)
def test_steps_by_hand(hazard):
    np.testing.assert_allclose(hazard.cumulative([0, 1, 3, 7.1]), [0, 2, 2.6, 3.6], atol=1e-11)
    np.testing.assert_allclose(hazard.time_to_reach([1, 2.65]), [0.5, 5.2])
    assert hazard.hazard(1.3) == 0


def test_a_wavy_hazard_and_a_spike():
    wavy = hazards.Custom(lambda t: 1 + np.sin(t))
    assert wavy.cumulative(5000) == pytest.approx(5001 - math.cos(5000), rel=1e-11)
    assert integrate.quad(wavy.density, 0, 3)[0] == pytest.approx(wavy.cdf(3))
    spike = hazards.Custom(lambda t: 1e4 * ((t >= 99) & (t < 99.0001)), breaks=[99, 99.0001])
    assert spike.cumulative(100) == pytest.approx(1)


@pytest.mark.parametrize(
    "hazard",
    [
        hazards.Gompertz(-1),
        hazards.Piecewise([1], [1, 0]),
        hazards.Custom(lambda t: np.exp(-t)),
        hazards.Custom(lambda t: 1 / (1 + t) ** 2),
    ],
)
def test_a_finite_integral_leaves_some_without_the_event(hazard):
    assert hazard.cumulative(np.inf) == pytest.approx(1, rel=1e-10)
    cohort = cc.Scenario(0, 0, None, baseline=hazard).simulate(20_000, rng=0)
    assert np.isinf(cohort.event_time).mean() == pytest.approx(math.exp(-1), abs=0.014)
    np.testing.assert_array_equal(cohort.event, np.isfinite(cohort.event_time))


def test_an_exploding_hazard_does_not_overflow():
    assert hazards.Custom(np.exp).survival(1e4) == hazards.Gompertz(1).density(1e4) == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hazards.Constant(-1), "rate must be finite and above 0"),
        (lambda: hazards.Weibull(0), "shape must be"),
        (lambda: hazards.Piecewise([1], [1, -1]), "must not be negative"),
        (lambda: hazards.Piecewise([2, 1], [1, 1, 1]), "must increase"),
        (lambda: hazards.Piecewise([1], [1]), "need 2 rates"),
        (lambda: hazards.Custom(lambda t: 3 - t).survival(5), r"not negative, but h\(3"),
        (lambda: hazards.Custom(lambda t: 1 / t), "is infinite"),
        (lambda: hazards.Constant().survival(-1), "must not be negative"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_noise_is_refused(monkeypatch):
    monkeypatch.setattr(panels, "MAX_PANELS", 5000)
    with pytest.raises(ValueError, match="too irregular"):
        hazards.Custom(lambda t: np.random.default_rng(0).random(t.shape))
