import pickle

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import qth_survival_time
from sksurv.nonparametric import cumulative_incidence_competing_risks, kaplan_meier_estimator
from witnesses import derivatives
from witnesses.cohorts import late_cohort, tied_cohort
from witnesses.curves import aalen_johansen, product_limit

import concordant as cc

TIME, EVENT = [1, 2, 2, 3, 4], [1, 1, 0, 0, 1]


def test_by_hand():
    curve = cc.kaplan_meier(TIME, EVENT)
    np.testing.assert_allclose(curve([0, 1, 2, 3.5, 4, 9]), [1, 0.8, 0.6, 0.6, 0, 0])
    assert curve.before(2) == pytest.approx(0.8)
    assert curve.std_error(0) == 0
    assert curve.std_error(2) == pytest.approx(0.6 * (1 / 20 + 1 / 12) ** 0.5)
    assert np.isnan(curve.std_error(4))
    interval = curve.confidence_interval(1, method="normal")
    assert (interval.low, interval.high) == pytest.approx((0.8 / np.exp(1.959964 / 20**0.5), 1))
    assert pickle.loads(pickle.dumps(curve))(2) == curve(2)


def test_events_leave_before_censorings():
    curve = cc.kaplan_meier(TIME, EVENT, reverse=True)
    np.testing.assert_allclose(curve([1, 2, 3, 4]), [1, 2 / 3, 1 / 3, 1 / 3])
    assert curve.std_error(4) == pytest.approx((1 / 6 + 1 / 2) ** 0.5 / 3)


def test_peers():
    time, event, _ = tied_cohort(500)
    theirs = KaplanMeierFitter().fit(time, event).survival_function_.iloc[:, 0]
    np.testing.assert_allclose(cc.kaplan_meier(time, event)(theirs.index), theirs, atol=1e-14)
    at, censoring = kaplan_meier_estimator(event, time, reverse=True)
    np.testing.assert_allclose(cc.kaplan_meier(time, event, reverse=True)(at), censoring)


@pytest.mark.parametrize("reverse", [False, True])
def test_weights_match_the_definition_and_its_derivative(reverse):
    time, event, _ = tied_cohort(40)
    weights = np.random.default_rng(0).uniform(0, 3, 40) * (np.arange(40) > 2)
    curve = cc.kaplan_meier(time, event, weights=weights, reverse=reverse)

    def slow(w):
        return product_limit(time, event, 3, w, reverse=reverse)

    effects = [
        (slow(weights * (1 + h)) - slow(weights * (1 - h))) / 2e-6 for h in 1e-6 * np.eye(40)
    ]
    assert curve(3) == pytest.approx(slow(weights))
    assert curve.std_error(3) == pytest.approx(np.linalg.norm(effects), rel=1e-7)


def test_durations_need_durations():
    curve = cc.kaplan_meier(np.array(TIME, "m8[D]"), EVENT)
    assert curve(np.timedelta64(47, "h")) == pytest.approx(0.8)
    assert "4 days" in repr(curve)
    with pytest.raises(TypeError, match="must be a duration"):
        curve(2)


def test_huge_integer_times():
    curve = cc.kaplan_meier([2**60 + t for t in TIME], EVENT)
    assert (curve(2.0**60), curve(2**60 + 1)) == pytest.approx((1, 0.8))


def test_refusals():
    with pytest.raises(ValueError, match="at least one row"):
        cc.kaplan_meier([], [])
    with pytest.raises(ValueError, match="must not be missing"):
        cc.kaplan_meier(TIME, EVENT)([1, np.nan])


def test_incidence_by_hand():
    # One of four defaults at 1, and one of the three left prepays. The last carries half the mass.
    curve = cc.cumulative_incidence([1, 2, 3, 4], [1, 2, 0, 1], cause=1)
    np.testing.assert_allclose(curve([0, 1, 3, 4]), [0, 1 / 4, 1 / 4, 3 / 4])
    assert curve.std_error(1) == pytest.approx(np.sqrt(1 / 4 * 3 / 4 / 4))
    assert tuple(curve.confidence_interval(0, method="normal")) == (0, 0)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("late", [False, True])
def test_entry_and_weights_match_the_definitions_and_their_derivatives(late, steps):
    time, status, _, entry = late_cohort(40, steps=steps)
    weights, t = np.random.default_rng(0).uniform(0.1, 3, 40), np.sort(time)[30]
    options, start = (
        {"weights": weights, "entry": entry if late else None},
        entry if late else -np.inf,
    )
    for curve, slow in (
        (
            cc.kaplan_meier(time, status > 0, **options),
            lambda w: product_limit(time, status > 0, t, w, entry=start),
        ),
        (
            cc.cumulative_incidence(time, status, cause=1, **options),
            lambda w: aalen_johansen(time, status, t, w, start),
        ),
    ):
        assert curve(t) == pytest.approx(slow(weights), rel=1e-13)
        assert curve.std_error(t) == pytest.approx(
            np.linalg.norm(derivatives.influence(slow, weights)), rel=1e-7
        )
        np.testing.assert_array_equal(curve.time, np.unique(time))


def test_peers_for_entry_and_incidence():
    time, status, _, entry = late_cohort(400)
    theirs = (
        KaplanMeierFitter().fit(time, status > 0, entry=entry - 1e-12).survival_function_.iloc[:, 0]
    )
    np.testing.assert_allclose(
        cc.kaplan_meier(time, status > 0, entry=entry)(theirs.index), theirs, atol=1e-13
    )
    at, incidence = cumulative_incidence_competing_risks(status, time)
    np.testing.assert_allclose(
        cc.cumulative_incidence(time, status, cause=2)(at), incidence[2], atol=1e-13
    )
    with pytest.raises(ValueError, match="not defined with entry"):
        cc.kaplan_meier(time, status > 0, entry=entry, reverse=True)


def test_the_median_by_hand():
    assert cc.kaplan_meier([1, 2, 3, 4, 5]).median() == 3
    assert cc.kaplan_meier([1, 2, 4, 8]).median() == 3  # The curve rests at a half from 2 to 4.
    assert cc.cumulative_incidence([1, 2, 3, 4, 5], [1, 2, 1, 1, 0], cause=1).median() == 4
    assert cc.kaplan_meier(np.array([12, 36, 60], "m8[h]")).median() == 1.5
    never = cc.kaplan_meier([1, 2, 3, 4], [1, 0, 0, 0]).median()
    assert np.isnan(never.estimate)
    assert never.confidence_interval().high == np.inf
    assert "does not reach a half" in repr(never)


@pytest.mark.parametrize("n", [20, 200])
def test_the_medians_interval_covers(n):
    def covers(seed):
        time, end = np.random.default_rng(seed).exponential([1, 2], (n, 2)).T
        low, high = (
            cc.kaplan_meier(np.minimum(time, end), time <= end).median().confidence_interval()
        )
        return low <= np.log(2) <= high

    assert 0.93 <= np.mean(list(map(covers, range(500)))) <= 0.985


def test_a_table_at_chosen_times():
    curve = cc.kaplan_meier([1, 2, 3, 4, 1, 9], [1, 1, 0, 0, 1, 1], strata=list("aaaabb"))
    own = curve.by_stratum["a"].table(at=[0.5, 3, 5]).to_dict()
    assert (own["at_risk"], own["events"], own["censored"]) == ([4, 2, 0], [0, 2, 0], [0, 1, 1])
    assert own["estimate"] == [1, 0.5, None]
    assert curve.by_stratum.table(at=[5, 10]).to_dict()["estimate"] == [None, None, 0.5, 0]
    assert curve.table(at=3)["estimate"] == pytest.approx([0.5])
    assert curve.median().by_stratum.table()["estimate"].tolist() == [3, 5]
    prepared = cc.Outcome([1, 2, 3, 4, 1, 9], [1, 1, 0, 0, 1, 1], strata=list("aaaabb"))
    assert prepared.kaplan_meier().to_dict() == curve.to_dict()


@pytest.mark.parametrize("function", [cc.kaplan_meier, cc.cumulative_incidence])
def test_a_curve_is_unknown_past_follow_up(function):
    curve = function([1, 2, 3], [1, 1, 0])
    for at in (curve, curve.before, curve.std_error, lambda t: curve.confidence_interval(t).high):
        assert np.isnan(at(10))
        assert np.isnan(at([3, 3.5, np.inf])).tolist() == [False, True, True]
    ended = function([1, 2, 3])
    assert ended(10) == ended.before(10) == ended(3)


def test_what_is_left_to_happen_depends_on_the_curve():
    assert cc.cumulative_incidence([1, 2, 3], [1, 0, 2], cause=1)(10) == pytest.approx(1 / 3)
    assert cc.kaplan_meier([1, 2, 3], [1, 1, 0], reverse=True)(10) == 0
    assert np.isnan(cc.kaplan_meier([1, 2, 3], [1, 0, 1], reverse=True)(10))
    assert np.isnan(cc.kaplan_meier([1, 2, 3], [1, 0, 0], weights=[1, 1, 0])(2.5))
    by_stratum = cc.kaplan_meier([1, 2, 3, 9], [1, 0, 1, 0], strata=list("aabb")).by_stratum
    assert np.isnan([by_stratum["a"](5), by_stratum["b"](5)]).tolist() == [True, False]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_a_share_is_the_one_typed_in_any_precision(dtype):
    curve = cc.kaplan_meier(np.arange(1, 11))
    assert curve.quantile(np.array([0.1, 0.3, 0.9], dtype)).estimate.tolist() == [1.5, 3.5, 9.5]
    assert curve.quantile(dtype(0.7)) == 7.5


def test_quantiles_by_hand():
    curve = cc.kaplan_meier([1, 2, 4, 8, 9], [1, 1, 1, 1, 0], strata=list("aabbb"))
    assert curve.quantile(0.3) == 2
    assert curve.quantile(0.4) == 3  # The curve rests there from 2 to 4.
    assert curve.quantile(0.5).to_dict() == curve.median().to_dict()
    assert "does not reach 90% events" in repr(curve.quantile(0.9))
    several = curve.quantile([0.9, 0.3])
    assert several.table().to_dict()["estimate"] == [None, 2]
    assert several.by_stratum.table().to_dict()["estimate"] == [2, 1, None, 4]
    assert cc.cumulative_incidence([1, 2, 3, 4, 5], [2, 1, 1, 1, 0], cause=1).quantile(0.25) == 3
    for wrong in (0, 1, 25, np.nan, []):
        with pytest.raises(ValueError, match="q must hold shares between 0 and 1"):
            curve.quantile(wrong)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("function", [cc.kaplan_meier, cc.cumulative_incidence])
def test_the_strata_are_read_at_once_as_each_is_alone(function, late):
    time, status, _, entry = late_cohort(300, steps=8)
    strata, shares = np.arange(300) % 4, [0.1, 0.5, 0.99]
    columns = {"time": time, "event": status > 0} | ({"entry": entry // 2} if late else {})
    curve = function(**columns, strata=strata)
    for stratum in range(4):
        alone = function(**{name: each[strata == stratum] for name, each in columns.items()})
        for together, expected in (
            (curve.by_stratum.table(), alone.table()),
            (curve.by_stratum.table(at=[0.3, 1, 99]), alone.table(at=[0.3, 1, 99])),
            (curve.quantile(shares).by_stratum.table(), alone.quantile(shares).table()),
        ):
            for name, column in expected.items():
                np.testing.assert_allclose(together[name][together["stratum"] == stratum], column)
        singly = [tuple(alone.quantile(each).confidence_interval()) for each in shares]
        np.testing.assert_array_equal(np.transpose(singly), [expected["low"], expected["high"]])


def test_quantiles_are_those_of_lifelines():
    time, status, _, _ = late_cohort(200)
    theirs = KaplanMeierFitter().fit(time, status > 0)
    found = cc.kaplan_meier(time, status > 0).quantile([0.123, 0.456]).estimate
    assert found.tolist() == [
        qth_survival_time(1 - each, theirs.survival_function_) for each in (0.123, 0.456)
    ]
