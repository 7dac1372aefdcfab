"""Each rule of docs/methods.md for intervals, by its formula; and p-values that go with them."""

import numpy as np
import pytest
from scipy import special, stats
from witnesses.cohorts import cohort, true_risk
from witnesses.statistics import STATISTICS, columns, compute

import concordant as cc

Z = stats.norm.ppf(0.975)


def student(freedom):
    return stats.t.ppf(0.975, freedom)


def ends(result):
    return np.ravel(tuple(result.confidence_interval()))


def on_logit_scale(share, error, freedom):
    half = student(freedom) * error / (share * (1 - share))
    return special.expit(special.logit(share) + np.array([-half, half]))


def moderated(share, variance, m):
    return (m * variance + 8 * (2 / 3) * (share * (1 - share)) ** 1.5 / m) / (m + 7)


def uncensored(cases, n, seed=0):
    """Times that make so many cases by 2, and risks."""
    risk = np.random.default_rng(seed).uniform(0.05, 0.4, n)
    return np.where(np.arange(n) < cases, 1, 3), risk


@pytest.mark.parametrize(("cases", "m"), [(12, 12), (54, 6)])
def test_wald_intervals_with_students_t(cases, m):
    time, risk = uncensored(cases, 60)
    found, t = cc.validate(time, risk=risk, at=2)["model"], student(m - 1) * np.array([-1, 1])
    brier, ratio, slope = found["brier"], found["ratio"], found["slope"]
    assert ends(brier) == pytest.approx(on_logit_scale(float(brier), brier.std_error, m - 1))
    on_log_scale = float(ratio) * np.exp(t * ratio.std_error / float(ratio))
    assert ends(ratio) == pytest.approx(on_log_scale.clip(max=1 / risk.mean()))
    assert ends(slope) == pytest.approx(float(slope) + t * slope.std_error)


def test_the_observed_risk_cannot_pass_one():
    time, risk = np.r_[0.2, 0.9, np.linspace(0.3, 2, 26)], np.linspace(0.08, 0.2, 28)
    for cases in (1, 2):
        found = cc.calibration(time, np.arange(28) < cases, risk=risk, at=1)
        assert 0.999 / found.expected < found.ratio.confidence_interval().high <= 1 / found.expected


def test_the_freedom_of_the_moderated_variance_sets_in_between_one_event_and_two():
    time, risk = uncensored(2, 200)
    for weight in (0.25, 0.3, 0.6):
        weights = np.r_[weight, np.ones(199)]
        found = cc.time_roc(time, risk=risk, at=2, weights=weights).auc
        m = (1 + weight) ** 2 / (1 + weight**2)
        error = moderated(float(found), found.std_error**2, m) ** 0.5
        assert ends(found) == pytest.approx(on_logit_scale(float(found), error, 9 * (m - 1)))


def test_few_partners_count_in_the_place_of_many_events():
    time, risk = uncensored(300, 305)
    found = cc.concordance(time, time == 1, risk=risk)
    rows = 4 / (1 / 300 + 1 / 5)
    m = 300 * rows / (rows + 4 * (300 - rows))
    error = moderated(float(found), found.std_error**2, m) ** 0.5
    assert ends(found) == pytest.approx(on_logit_scale(float(found), error, m + 7))


def test_small_strata_where_pairs_are_not_counted_by_kind():
    """Forty strata of five: the AUC has two cases in each, and C ten pairs."""
    risk, time = np.random.default_rng(0).normal(size=200), np.arange(200) % 5 + 1
    options = {"risk": risk, "strata": np.arange(200) // 5}
    auc = cc.time_auc(time, at=2, **options)
    period = cc.concordance_by_period(time, edges=[0, 5], **options)
    for found, pairs, squares, r, m in (
        (auc, 240, 40 * (2 * 3**2 + 3 * 2**2), 1, 80),
        (period, 400, 200 * 4**2, 1 / 3, 197),
    ):
        twice = pairs / (2 * pairs + r * (squares - 2 * pairs)) * (1 - 1 / 40)
        share, variance = np.ravel([found.estimate, found.std_error**2 * (1 - twice)])
        error = moderated(share, variance, m) ** 0.5
        assert ends(found) == pytest.approx(on_logit_scale(share, error, m + 7))


def test_a_curve_allows_for_half_a_missed_event():
    """Before the first event, that makes as many trials as there are rows, less a half."""
    curve = cc.kaplan_meier(np.arange(1, 21))
    assert tuple(curve.confidence_interval(0.5)) == pytest.approx((1 - Z**2 / (19.5 + Z**2), 1))


def test_far_in_the_tail_a_screening_needs_both_tests():
    time, _, score = cohort(300)
    flag = 1.0 * (time <= np.sort(time)[3])
    columns = {"rare": flag, "weak": score / 6 + np.random.default_rng(0).normal(size=300)}
    columns["strong"] = score
    shuffled = cc.screen(time, risk=columns)["pvalue"]
    guarded = cc.screen(time, risk=columns, cluster=np.arange(300))["pvalue"]
    assert guarded[2] == pytest.approx(shuffled[2], rel=1e-6, abs=0)
    assert np.all(guarded >= np.minimum(shuffled, 0.01) * (1 - 1e-9))


def test_rows_that_a_model_of_censoring_fails_to_stand_for():
    rng = np.random.default_rng(3)
    x = rng.normal(size=300)
    event_time, dropout = rng.exponential(np.exp(-x)), rng.exponential(np.exp(1.5 * x))
    time, event = np.minimum(event_time, dropout), event_time <= dropout
    options = {"censoring_covariates": x, "censoring_weights": True}
    found = cc.time_roc(time, event, risk=x, at=1, **options).auc
    is_case = event & (time <= 1)
    roles = found.censoring_weights[is_case], found.censoring_weights[~is_case]
    lacking = 300 - found.censoring_weights.sum()
    assert lacking > 10
    share = lacking / (lacking + min(map(np.sum, roles))) * (1 - float(found))
    m = min(each.sum() ** 2 / (each @ each) for each in roles)
    error = (moderated(float(found), found.std_error**2, m) + share**2) ** 0.5
    assert ends(found) == pytest.approx(on_logit_scale(float(found), error, m + 7))


def test_a_difference_without_spread_proves_what_a_sign_test_would():
    time, _ = uncensored(10, 40)
    gap = cc.compare_auc(time, risk={"a": -time, "b": 0 * time}, at=2).difference("a", "b")
    assert (gap.estimate, gap.std_error) == (0.5, 0)
    assert ends(gap) == pytest.approx(0.5 + student(9) * 0.5 / 3 * np.array([-1, 1]))


def test_net_benefit_allows_for_two_unseen_rows():
    time, risk = uncensored(12, 60)
    models = cc.validate(time, risk={"a": risk, "b": risk / 2}, at=2, thresholds=0.25)
    models = models.measures["net_benefit_0.25"]
    own, gap = models["a"], models.difference("a", "b")
    reach = np.hypot(own.std_error, [2 / 60 / 3, 2 / 60]) * [-1, 1]
    assert ends(own) == pytest.approx(float(own) + student(59) * reach)
    reach = np.hypot(gap.std_error, 2 / 60) * np.array([-1, 1])
    assert ends(gap) == pytest.approx(float(gap) + student(11) * reach)


def test_a_predictive_value_reaches_as_far_as_specificity_takes_it():
    """Neither control is positive, but Wilson's bound allows that two thirds of controls are."""
    time = np.r_[np.ones(30), 3, 3]
    point = cc.time_roc(time, risk=-time, at=2).at_threshold(-2)
    false_positives = 2 * Z**2 / (2 + Z**2)
    reach = point.confidence_interval("ppv").low
    assert reach <= 30 / (30 + false_positives)
    weighted = cc.time_roc(time, risk=-time, at=2, weights=np.r_[np.ones(30), 20, 20])
    reach = weighted.at_threshold(-2).confidence_interval("ppv").low
    assert reach == pytest.approx(30 / (30 + 20 * false_positives))


@pytest.mark.parametrize("events", [3, 7, 9, 29, 31, 150])
@pytest.mark.parametrize(
    "options", [{}, {"cluster": np.arange(400) % 9}, {"n_resamples": 20, "rng": 0}]
)
def test_a_p_value_is_that_of_its_interval(events, options):
    time, _, score = cohort(400)
    event, at = time <= np.sort(time)[events - 1], np.median(time)
    risk = true_risk(score, events / 600)
    models = {"a": risk, "b": np.random.default_rng(0).uniform(0.5, 1, 400) * risk}
    result = cc.validate(time, event, risk=models, at=at, thresholds=np.median(risk), **options)
    for name, comparison in result.measures.items():
        gap = comparison.difference("a", "b")
        if name in ("ratio", "intercept", "slope", "ici", "e50", "e90"):
            assert gap.pvalue is None
            continue
        for method in ("adjusted", "normal"):
            pvalue = gap.table(method=method)["pvalue"][0]
            touching = gap.confidence_interval(1 - pvalue, method)
            assert np.abs(tuple(touching)).min() < 1e-6 * abs(gap.estimate)


@pytest.mark.parametrize("name", sorted(set(STATISTICS) - {"oracle_concordance"}))
def test_every_table_takes_a_method(name):
    result = compute(name, columns(240), ("strata",) * (name != "cox"))
    views = [result] if name == "cox" else [result, result.by_stratum]
    makers = [getattr(each, kind, None) for each in views for kind in ("table", "differences")]
    for make in filter(None, makers[:: 1 if hasattr(result, "differences") else 2]):
        table = make(0.9, method="normal")
        with pytest.raises(ValueError, match="method must be one of"):
            make(0.9, method="exact")
        if name in ("kaplan_meier", "cumulative_incidence") or "low" not in table:
            assert table.to_dict() != make(0.9).to_dict()
            continue
        half = stats.norm.ppf(0.95) * table["std_error"]
        is_inside = (table["estimate"] + half < 1) | (name == "cox")
        assert table["high"][is_inside] == pytest.approx((table["estimate"] + half)[is_inside])


def test_a_formatted_table_takes_a_method():
    result = compute("validate", columns(240))
    auc = result["p"]["auc"]
    cell = "{:.3f} ({:.3f} to {:.3f})".format(auc, *auc.confidence_interval(method="normal"))
    assert result.formatted(method="normal")["p"][2] == cell != result.formatted()["p"][2]


@pytest.mark.main_build_only
def test_cpe_with_one_real_flag_among_ten():
    def covers(seed):
        rng = np.random.default_rng(seed)
        flags = 1.0 * (rng.random((1000, 10)) < 0.15)
        time, dropout = rng.exponential(3 ** -flags[:, 0]), rng.exponential(1, 1000)
        fit = cc.cox(np.minimum(time, dropout), time <= dropout, flags)
        low, high = fit.cpe().confidence_interval()
        return low <= 0.5 + 2 * 0.15 * 0.85 / 4 <= high

    assert np.mean(list(map(covers, range(150)))) > 0.9


def test_the_interval_of_cpe_by_hand():
    """With half of the rows flagged, half of the pairs have the gap beta. Its error is 0.1."""
    flag = np.arange(10**5) % 2

    def interval(beta):
        return cc.cpe(beta * flag, covariates=flag, covariance=0.01).confidence_interval()

    estimate, slope = 0.5 + np.tanh(0.5) / 4, special.expit(1) * special.expit(-1) / 2
    assert tuple(interval(1)) == pytest.approx(
        estimate + Z * 0.1 * slope * np.array([-1, 1]), abs=3e-4
    )
    # A tied pair gains from noise of either sign, and counts as tied less so from 2 to 3 errors.
    lows = np.array([interval(beta).low for beta in (0.2, 0.24, 0.3)])
    plain = 0.5 + np.tanh(np.array([0.2, 0.24, 0.3]) / 2) / 4 - Z * 0.1 / 8
    assert lows[0] == 0.5
    assert lows[1:] == pytest.approx(plain[1:], abs=1e-3)


def test_the_interval_of_cpe_follows_from_the_rows_in_any_order():
    rng = np.random.default_rng(0)
    flags, order = 1.0 * (rng.random((5000, 4)) < 0.3), rng.permutation(5000)
    options = {"covariance": np.eye(4) / 100}
    one, other = (cc.cpe(x[:, 0], covariates=x, **options) for x in (flags, flags[order]))
    assert tuple(one.confidence_interval()) == pytest.approx(tuple(other.confidence_interval()))
