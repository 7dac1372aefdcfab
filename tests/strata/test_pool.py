import json
import pickle

import numpy as np
import pytest
from scipy import optimize, special, stats
from witnesses.cohorts import cohort, true_risk
from witnesses.statistics import columns, compute

import concordant as cc

DATA = columns(2000) | {"strata": np.arange(2000) % 5}


def test_by_hand():
    """Equal variances of 1: the values' variance is 4, of which 3 lies between the studies."""
    results = [cc.Estimate(value, 1) for value in (2, 4, 6)]
    studies, imputations = cc.pool(results), cc.pool(results, across="imputations")
    assert (studies.estimate, studies.between_variance) == pytest.approx((4, 3))
    assert studies.confidence_interval().high == pytest.approx(4 + 4.302653 * (4 / 3) ** 0.5)
    assert studies.prediction_interval().high == pytest.approx(4 + 12.706205 * (3 + 4 / 3) ** 0.5)
    assert imputations.std_error == pytest.approx((1 + 4 / 3 * 4) ** 0.5)
    limit = stats.t.ppf(0.975, 2 * (19 / 16) ** 2)
    assert imputations.confidence_interval().high == pytest.approx(4 + limit * (19 / 3) ** 0.5)


@pytest.mark.parametrize("seed", range(20))
def test_it_maximises_the_restricted_likelihood(seed):
    rng = np.random.default_rng(seed)
    variances = rng.lognormal(-3, 1.5, rng.integers(3, 12))
    values = rng.normal(1, np.sqrt(variances + 0.1 * (seed % 3)))

    def loss(between):
        weights = 1 / (variances + between)
        gaps = values - np.average(values, weights=weights)
        return np.log(weights.sum()) - np.log(weights).sum() + weights @ gaps**2

    shares = special.expit(values)
    errors = np.sqrt(variances) * shares * (1 - shares)
    found = cc.pool(map(cc.Estimate, shares, errors))
    best = optimize.minimize_scalar(loss, bounds=(0, 10), options={"xatol": 1e-12})
    assert loss(found.between_variance) <= min(best.fun, loss(0)) + 1e-10
    mean = np.average(values, weights=1 / (variances + found.between_variance))
    assert found.estimate == pytest.approx(special.expit(mean))


def test_a_study_without_spread_does_not_take_all_the_weight():
    usual = [cc.concordance(t, e, risk=r) for t, e, r in map(cohort, [300] * 4, range(4))]
    for flat in ([3, 2, 1], [1, 1, 1], [1, 2, 3]):
        pooled = cc.pool([*usual, cc.concordance([1, 2, 3], risk=flat)])
        assert pooled.n_results == 5
        assert pooled.estimate == pytest.approx(cc.pool(usual).estimate, abs=0.01)
    assert cc.pool([cc.Estimate(0.9, 0), *usual]).estimate < 0.8


def test_a_centre_without_cases_lowers_observed_over_expected():
    time, event, score = cohort(1000)
    centre, risk = np.arange(1000) % 5, true_risk(score, 0.05)
    ratios = cc.calibration(time + (centre == 0), event, risk=risk, at=0.05, strata=centre).ratio
    assert ratios.by_stratum[0].estimate == 0
    assert cc.pool(ratios.by_stratum) < cc.pool(list(ratios.by_stratum.values())[1:])


@pytest.mark.parametrize("across", ["studies", "imputations"])
@pytest.mark.parametrize(
    "name",
    [
        *("concordance", "compare", "antolini", "concordance_by_period", "time_auc", "time_roc"),
        *("compare_auc", "brier", "compare_brier", "calibration", "net_benefit", "validate"),
    ],
)
def test_every_kind_of_result(name, across):
    result = compute(name, DATA, ("strata",))
    pooled = pickle.loads(pickle.dumps(cc.pool(result.by_stratum, across)))
    table, own = pooled.table(), (result.auc if name == "time_roc" else result).table()
    # The strata are random parts of one cohort. Noise raises the distances in each.
    is_alike = ~np.isin(table.get("measure", ""), ["ici", "e50", "e90"])
    assert np.all((abs(table["estimate"] - own["estimate"]) < own["std_error"]) | ~is_alike)
    assert np.all((table["low"] < table["estimate"]) & (table["estimate"] < table["high"]))
    assert ("prediction_low" in table) == (across == "studies")
    assert f"pooled across 5 {across}" in repr(pooled)
    assert pooled.n == (2000 if across == "studies" else 400)
    json.dumps(pooled.to_dict(), allow_nan=False)


def test_a_validation_is_pooled_measure_by_measure():
    result = compute("validate", DATA, ("strata",))
    pooled = cc.pool(result.by_stratum)
    assert pooled["q"]["slope"] == cc.pool(result["q"]["slope"].by_stratum)
    gap = cc.pool(result.measures["auc"].difference("q", "p").by_stratum)
    assert pooled.measures["auc"].difference("q", "p") == gap
    assert gap.confidence_interval(1 - gap.pvalue).high == pytest.approx(0, abs=1e-9)
    assert list(pooled.formatted()) == ["measure", "p", "q", "q - p"]
    assert pooled.measures["ici"].difference("q", "p").pvalue is None


def test_noise_in_each_centre_does_not_condemn_a_true_model():
    time, event, score = cohort(6000)
    result = cc.calibration(
        time, event, risk=true_risk(score, 1), at=1, strata=np.arange(6000) % 30
    )
    assert cc.pool(result.estimates["ici"].by_stratum).confidence_interval().low == 0


def test_many_small_centres_do_not_condemn_a_true_model():
    """With weights from the centres' own variances, each misses by over two standard errors."""
    time, event, score = cohort(400_000)
    options = {"risk": true_risk(score, 0.05), "at": 0.05, "thresholds": 0.1}
    whole = cc.validate(time, event, **options)["model"]
    centres = cc.validate(time, event, strata=np.arange(400_000) % 2000, **options)["model"]
    for name in ("harrell", "auc", "brier", "ratio", "intercept", "net_benefit_0.1"):
        pooled = cc.pool(centres[name].by_stratum)
        assert abs(pooled.estimate - whole[name].estimate) < 2 * pooled.std_error, name
        assert "many and small" in repr(pooled)


def test_the_intercept_of_many_small_centres_with_common_events():
    time, event, score = cohort(12_000)
    options = {"risk": true_risk(score, 1), "at": 1}
    centres = cc.calibration(time, event, strata=np.arange(12_000) % 300, **options).intercept
    pooled = cc.pool(centres.by_stratum)
    assert pooled.estimate == pytest.approx(centres.estimate, abs=2 * pooled.std_error)


def test_the_scaled_brier_score_of_many_small_centres_is_not_pooled():
    centres = compute("validate", DATA | {"strata": np.arange(2000) % 50}, ("strata",))
    with pytest.raises(ValueError, match="null model fits its own few events"):
        cc.pool(centres["p"]["scaled_brier"].by_stratum)
    pooled = cc.pool(centres.by_stratum)
    assert np.isnan(pooled["p"]["scaled_brier"].estimate)
    assert np.isfinite(pooled.measures["scaled_brier"].difference("q", "p").estimate)
    assert "null model fits its own few events" in repr(pooled)
    json.dumps(pooled.to_dict(), allow_nan=False)


def test_many_small_studies_by_hand():
    """Ten have 1 case in 10 rows and ten have 4 in 20, where a tenth is expected."""
    studies = [
        cc.calibration(np.where(np.arange(n) < cases, 1, 3), risk=np.full(n, 0.1), at=2).ratio
        for cases, n in [(1, 10), (4, 20)] * 10
    ]
    pooled = cc.pool(studies)
    assert (pooled.estimate, pooled.between_variance) == pytest.approx((50 / 30, 0))
    squares = 10 * (1 * (1 - 5 / 3) ** 2 + 2 * (2 - 5 / 3) ** 2)
    assert pooled.std_error == pytest.approx((squares / 19 / 30) ** 0.5)
    assert "many and small" not in repr(cc.pool(studies[1:]))


def test_undefined_results_are_left_out_by_name():
    data = DATA | {"strata": np.array(list("abcde"))[DATA["strata"]]}
    data["event"] = data["event"] & (data["strata"] != "c")
    centres = compute("concordance", data, ("strata",)).by_stratum
    pooled = cc.pool(centres)
    assert (pooled.left_out, pooled.n_results, pooled.n) == (("c",), 4, 1600)
    assert "left out as undefined: 'c'" in repr(pooled)
    assert pooled == cc.pool([centres[label] for label in "abde"])
    with pytest.raises(ValueError, match=r"at least two results with an estimate.*'c'"):
        cc.pool({label: centres[label] for label in "ac"})


def test_refusals():
    c, auc = compute("concordance", DATA), compute("time_auc", DATA, at=1)
    both, brier = compute("compare", DATA), compute("brier", DATA)
    calibration = compute("calibration", DATA)
    for unlike in (
        [c, auc],
        [c, compute("concordance", DATA, ("weighting",))],
        [c, both],
        [auc, compute("time_auc", DATA, at=1.5)],
        [brier, brier.null],
        [both.difference("p", "q"), both.difference("q", "p")],
        [calibration.slope, calibration.intercept],
        [calibration, compute("calibration", DATA, at=1.5)],
        [compute("net_benefit", DATA), compute("net_benefit", DATA, thresholds=[0.2, 0.6])],
        [both, compute("compare", DATA, risk=["p", "x"])],
    ):
        with pytest.raises(ValueError, match="unlike results"):
            cc.pool(unlike)
    with pytest.raises(ValueError, match="at least two results; got 1"):
        cc.pool([c])
    with pytest.raises(ValueError, match="1 has no standard error"):
        cc.pool([c, compute("concordance", DATA, std_error=False)])
    with pytest.raises(TypeError, match=r"results\[0\] is a float"):
        cc.pool([0.7, 0.8])
    with pytest.raises(TypeError, match="a list, a dict or a by_stratum"):
        cc.pool(c)
    with pytest.raises(ValueError, match='across="studies"'):
        cc.pool([c, c], "imputations").prediction_interval()
    assert tuple(cc.pool([c, c]).prediction_interval()) == (0, 1)
