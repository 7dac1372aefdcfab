import json
import pickle
from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats
from witnesses.cohorts import cohort, true_risk
from witnesses.statistics import columns, compute

import concordant as cc

DATA = columns(2000) | {"strata": np.arange(2000) % 5}


def test_by_hand():
    """Equal variances of 1: the values' variance is 4, of which 3 lies between the studies."""
    results = [cc.Estimate(value, 1, scale="plain") for value in (2, 4, 6)]
    studies, imputations = cc.pool(results), cc.pool(results, across="imputations")
    assert (studies.estimate, studies.between_variance) == pytest.approx((4, 3))
    assert (studies.tau, studies.i_squared) == pytest.approx((3**0.5, 3 / 4))
    assert "tau 1.7, I² 75%, on the plain scale" in repr(studies)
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
    found = cc.pool(map(partial(cc.Estimate, scale="logit"), shares, errors))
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


def test_a_figure_without_an_error_takes_the_largest_of_the_others():
    def pooled(error):
        figures = zip((0.2, 0.5, 0.9), (error, 0.1, 0.3), strict=True)
        return cc.pool([cc.Estimate(*each, scale="plain") for each in figures]).estimate

    assert pooled(0) == pooled(0.3)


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
    ours, theirs = (
        ~np.isin(each.get("measure", each["estimate"].astype(str)), ["ici", "e50", "e90"])
        for each in (table, own)
    )
    assert ours.all() or across == "imputations"
    assert np.all(abs(table["estimate"][ours] - own["estimate"][theirs]) < own["std_error"][theirs])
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
    with pytest.raises(ValueError, match="not pooled across studies"):
        cc.pool(result["q"]["ici"].by_stratum)


def test_many_small_centres_do_not_condemn_a_true_model():
    """With weights from the centres' own variances, each misses by over two standard errors."""
    time, event, score = cohort(400_000)
    options = {"risk": true_risk(score, 0.05), "at": 0.05, "thresholds": 0.1}
    whole = cc.validate(time, event, **options)["model"]
    centres = cc.validate(time, event, strata=np.arange(400_000) % 2000, **options)["model"]
    for name in ("harrell", "auc", "brier", "ratio", "intercept", "slope", "net_benefit_0.1"):
        pooled = cc.pool(centres[name].by_stratum)
        assert abs(pooled.estimate - whole[name].estimate) < 2 * pooled.std_error, name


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


def ratio_of(cases, n, risk=0.1):
    return cc.calibration(np.where(np.arange(n) < cases, 1, 3), risk=np.full(n, risk), at=2).ratio


def test_many_small_studies_by_hand():
    """Ten have 1 case in 10 rows and ten have 4 in 20, where a tenth is expected. Together that is
    50 cases for 30, and they differ by less than chance."""
    pooled = cc.pool([ratio_of(1, 10), ratio_of(4, 20)] * 10)
    assert (pooled.estimate, pooled.between_variance) == pytest.approx((50 / 30, 0), rel=1e-3)


def test_one_more_study_like_the_rest_moves_little():
    cases = np.random.default_rng(1).poisson(np.random.default_rng(2).lognormal(2.3, 0.3, 40))
    studies = [ratio_of(each, 100) for each in cases]
    for count in range(3, 40):
        before = cc.pool(studies[:count], "studies").estimate
        after = cc.pool([*studies[:count], ratio_of(10, 100, 0.1 / before)], "studies").estimate
        assert after == pytest.approx(before, rel=0.015)


@pytest.mark.main_build_only
def test_the_mean_ratio_of_many_unlike_centres():
    """Without the second-order term, the mean of the logs is about tau² / 4 too high."""
    rng = np.random.default_rng(0)
    logs = 0.4 * stats.norm.ppf((np.arange(4000) + 0.5) / 4000)
    kinds = {count: ratio_of(count, 1000, 0.008) for count in range(1, 70)}
    studies = [kinds[max(count, 1)] for count in rng.poisson(8 * np.exp(logs))]
    pooled = cc.pool(studies)
    assert pooled.estimate == pytest.approx(1, abs=2 * pooled.std_error)
    assert pooled.tau == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_large_studies_agree_with_their_published_figures(seed):
    rng = np.random.default_rng(seed)
    centre = np.repeat(np.arange(12), rng.integers(300, 1700, 12))
    score, (slope, shift) = rng.normal(size=len(centre)), rng.normal(size=(2, 12))[:, centre]
    event_time = rng.exponential(np.exp(-(1 + slope / 5) * score - shift / 2) / 0.4)
    dropout, risk = rng.uniform(0, 3, len(centre)), true_risk(score, 0.4)
    outcome = np.minimum(event_time, dropout), event_time <= dropout
    result = cc.validate(*outcome, risk=risk, at=1, strata=centre, thresholds=0.3)["model"]
    scales = {"logit": ["harrell", "auc", "brier"], "log": ["ratio"]}
    scales["plain"] = ["intercept", "slope", "net_benefit_0.3"]
    for scale, names in scales.items():
        for studies in (result[name].by_stratum for name in names):
            plain = cc.pool(
                [cc.Estimate(float(r), r.std_error, scale=scale) for r in studies.values()]
            )
            assert float(cc.pool(studies)) == pytest.approx(float(plain), abs=plain.std_error / 10)


def published(*values, error=0.1, **scale):
    return [cc.Estimate(each, error, **scale) for each in values]


def test_the_scale_of_published_figures_is_not_guessed():
    slopes = 0.99, 0.98, 0.97, 0.78
    assert cc.pool(published(*slopes, scale="plain")).estimate == pytest.approx(0.93)
    assert (
        cc.pool(published(0.3, 0.6, 1.4, 0.4, error=0.05, scale="log")).prediction_interval().low
        > 0
    )
    assert tuple(cc.Estimate(1.01, 0.1).confidence_interval()) == pytest.approx(
        (0.814, 1.206), 1e-3
    )
    log = cc.Estimate(2, 0.2, scale="log").confidence_interval()
    assert tuple(log) == pytest.approx(2 * np.exp([-0.1959964, 0.1959964]))
    ours = compute("concordance", DATA)
    for across in ("studies", "imputations"):
        stated = cc.pool([ours, *published(0.7, 0.8, scale="logit")], across)
        assert cc.pool([*published(0.7, 0.8), ours], across).table()["low"] == pytest.approx(
            stated.table()["low"]
        )
    for parts, message in (
        (published(*slopes), 'scale="logit" for C'),
        (published(0.7, scale="logit") + published(0.8), "1 does not say on which scale"),
        (published(0.7, scale="logit") + published(0.8, scale="log"), "others' scale is 'logit'"),
        ([ours, *published(0.7, scale="plain")], "others' scale is 'logit'"),
        ([ours, *published(71)], "no value on the logit scale"),
    ):
        with pytest.raises(ValueError, match=message):
            cc.pool(parts)
    for arguments, scale in (
        ((1.2, 0.1), "logit"),
        ((0, 0.1), "log"),
        ((1, -1), None),
        ((1, 1), "ln"),
    ):
        with pytest.raises(ValueError, match=r"scale|negative"):
            cc.Estimate(*arguments, scale=scale)


def test_studies_that_agree_by_chance():
    pooled = cc.pool(published(0.7, 0.701, 0.702, error=0.05, scale="logit"))
    assert pooled.std_error == pytest.approx(0.05 / 3**0.5, rel=1e-3)


def test_studies_too_small_for_any_weights():
    result = compute("validate", DATA | {"strata": np.arange(2000) % 160}, ("strata",))
    for parts in (result.by_stratum, result["p"]["auc"].by_stratum):
        with pytest.raises(ValueError, match=r"under 5 cases or controls.*overall result"):
            cc.pool(parts)
    assert cc.pool([ratio_of(3, 100), ratio_of(4, 100)] * 10).n_results == 20
    early = compute("time_auc", DATA | {"strata": np.arange(2000) % 25}, ("strata",), at=[0.02, 1])
    pooled = cc.pool(early.by_stratum)
    assert np.isnan(pooled.estimate).tolist() == [True, False]
    assert "too small" in repr(pooled)


@pytest.mark.parametrize("name", ["concordance", "compare", "brier", "net_benefit", "validate"])
def test_the_same_rows_are_not_taken_for_separate_studies(name):
    results = [compute(name, DATA | {"p": DATA["p"] ** k, "pb": DATA["pb"] ** k}) for k in (1, 1.1)]
    with pytest.raises(ValueError, match=r'2,000 rows and the same events.*across="imputations"'):
        cc.pool(results)
    assert cc.pool(results, across="studies").n == 4000


def test_identical_imputations_give_the_interval_of_one():
    small = {name: each[:40] for name, each in DATA.items()}
    result = compute("validate", small)
    ones = [*result["p"].values(), result.measures["auc"].difference("q", "p")]
    ones += [cc.concordance([1, 2, 3, 4], risk=[4, 3, 2, 1]), compute("cox", small).cpe()]
    for one in (*ones, compute("time_auc", small), compute("kaplan_meier", DATA).median()):
        pooled = cc.pool([one] * 5, across="imputations").table(0.9)
        for name in {"estimate", "std_error", "low", "high", "pvalue"} & one.table().keys():
            assert pooled[name] == pytest.approx(one.table(0.9)[name])


def test_imputations_within_centres_and_then_centres():
    noise = np.random.default_rng(0).uniform(0.8, 1.25, (3, 2000))
    runs = [compute("validate", DATA | {"p": DATA["p"] ** k}, ("strata",)) for k in noise]
    centres = {k: cc.pool([each.by_stratum[k] for each in runs], "imputations") for k in range(5)}
    pooled, once = cc.pool(centres), cc.pool(runs[0].by_stratum)
    assert pooled["p"]["auc"] == cc.pool({k: each["p"]["auc"] for k, each in centres.items()})
    assert (pooled.n, list(pooled.measures)) == (2000, list(once.measures))
    for table, alone in (
        (pooled.table(), once.table()),
        (pooled.differences(), once.differences()),
    ):
        assert np.all(abs(table["estimate"] - alone["estimate"]) <= alone["std_error"])
    other_way = cc.pool([cc.pool(each.by_stratum) for each in runs], "imputations")
    assert other_way["p"]["auc"].estimate == pytest.approx(pooled["p"]["auc"].estimate, abs=1e-3)
    gap = centres[0].measures["brier"].difference("q", "p")
    assert np.abs(tuple(gap.confidence_interval(1 - gap.pvalue))).min() < 1e-9
    assert "only with n_resamples=" in repr(centres[0])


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
            cc.pool(unlike, "studies")
    with pytest.raises(ValueError, match="at least two results; got 1"):
        cc.pool([c])
    with pytest.raises(ValueError, match="1 has no standard error"):
        cc.pool([c, compute("concordance", DATA, std_error=False)], "studies")
    with pytest.raises(TypeError, match=r"results\[0\] is a float"):
        cc.pool([0.7, 0.8])
    with pytest.raises(TypeError, match="a list, a dict or a by_stratum"):
        cc.pool(c)
    with pytest.raises(ValueError, match='across="studies"'):
        cc.pool([c, c], "imputations").prediction_interval()
    assert tuple(cc.pool([c, c], "studies").prediction_interval()) == (0, 1)
