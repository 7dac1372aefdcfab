import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from witnesses import derivatives
from witnesses.cohorts import cohort, tied_cohort
from witnesses.option_sets import OPTION_SETS, estimate_and_error, with_options
from witnesses.pairs import all_pairs

import concordant as cc


def test_by_hand():
    # The event at 1 is before the edges. That at 2 beats two of three, and that at 4 ties.
    result = cc.concordance_by_period(
        [1, 2, 3, 4, 5], [1, 1, 0, 1, 0], risk=[0, 5, 9, 1, 1], edges=[1, 2, 3, 4]
    )
    np.testing.assert_allclose(result.estimate, [2 / 3, np.nan, 0.5])
    assert (result.pairs.tolist(), result.n_events.tolist()) == ([3, 0, 1], [1, 0, 1])


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("names", OPTION_SETS)
def test_it_matches_the_loop_over_all_pairs(names, steps):
    ours, theirs = with_options(names, steps)
    time = ours["time"]
    edges = np.unique(np.sort(time)[[3, 4, 20, 30, 44]])
    result = cc.concordance_by_period(edges=edges, **ours)
    slowly = cc.concordance_by_period(edges=edges, influence=True, **ours)
    for k in range(len(edges) - 1):
        expected = all_pairs(only=lambda i, _, k=k: edges[k] < time[i] <= edges[k + 1], **theirs)
        found = result.estimate[k], result.std_error[k]
        np.testing.assert_allclose(found, estimate_and_error(expected), atol=1e-8)
        if expected is not None:
            np.testing.assert_allclose(slowly.influence[:, k], expected.influence, atol=1e-8)
    np.testing.assert_allclose(
        *(tuple(r.confidence_interval()) for r in (result, slowly)), atol=1e-7
    )
    assert result.n_events.tolist() == slowly.n_events.tolist()


@pytest.mark.parametrize("steps", [None, 40])
@pytest.mark.parametrize("names", OPTION_SETS)
def test_a_period_for_each_event_under_every_option(names, steps):
    ours, theirs = with_options(names, steps, n=24)
    result = cc.concordance_by_period(edges=1000, **ours)
    period = result.edges.searchsorted(ours["time"]) - 1
    for k, found in enumerate(zip(result.estimate, result.std_error, strict=True)):
        expected = all_pairs(only=lambda i, _, k=k: period[i] == k, **theirs)
        if "cluster" in ours:  # One cluster alone shows no spread.
            found, wanted = found[0], estimate_and_error(expected)[0]
        else:
            wanted = estimate_and_error(expected)
        np.testing.assert_allclose(found, wanted, atol=1e-7)


@pytest.mark.parametrize("edges", [3, 9000, 10**6])
@pytest.mark.parametrize("stratified", [False, True])
def test_threads_share_out_any_number_of_periods(edges, stratified):
    time, event, risk = cohort(50_000)
    options = {"risk": risk.round(3), "strata": np.arange(50_000) % 2 if stratified else None}
    one, three = (
        cc.concordance_by_period(time, event, edges=edges, workers=w, **options) for w in (1, 3)
    )
    np.testing.assert_array_equal([one.estimate, one.std_error], [three.estimate, three.std_error])
    mean = np.nansum(one.estimate * one.pairs) / one.pairs.sum()
    assert mean == pytest.approx(cc.concordance(time, event, **options).estimate, abs=1e-12)
    assert one.n_events.sum() == event.sum()


def test_standard_errors_are_derivatives():
    time, event, risk = tied_cohort(60)
    options = {"risk": risk, "edges": [0, 1, 3, 9]}
    effects = derivatives.influence(
        lambda w: cc.concordance_by_period(time, event, weights=w, **options).estimate, np.ones(60)
    )
    found = cc.concordance_by_period(time, event, **options).std_error
    np.testing.assert_allclose(found, np.linalg.norm(effects, axis=0), atol=1e-8)


def test_the_bootstrap_agrees_once_periods_have_many_events():
    time, event, risk = tied_cohort(600)
    formula, resampled = (
        cc.concordance_by_period(time, event, risk=risk, edges=[0, 1, 3, 9], **more).std_error
        for more in ({}, {"n_resamples": 600, "rng": 0})
    )
    np.testing.assert_allclose(resampled, formula, rtol=0.1)


@pytest.mark.parametrize("make", [cohort, tied_cohort])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_rows_and_any_number_of_workers(make, weighted):
    time, event, risk = make(70_000)
    options = {"risk": risk, "weights": 1 + time % 1.3 if weighted else None}
    one, three = (cc.concordance_by_period(time, event, workers=w, **options) for w in (1, 3))
    assert one.to_dict() == three.to_dict()
    overall = cc.concordance(time, event, **options).estimate
    assert np.average(one.estimate, weights=one.pairs) == pytest.approx(overall, abs=1e-12)
    slowly = cc.concordance_by_period(time, event, influence=True, **options)
    np.testing.assert_allclose(one.std_error, slowly.std_error, rtol=1e-9)


def test_a_period_for_each_event_is_the_incident_dynamic_auc():
    time, event, risk = cohort(40)
    result = cc.concordance_by_period(time, event, risk=risk, edges=1000)
    assert result.edges[1:].tolist() == sorted(time[event])
    for t, estimate in zip(result.edges[1:-1], result.estimate, strict=False):
        assert estimate == pytest.approx(roc_auc_score(time[time >= t] == t, risk[time >= t]))


@pytest.mark.parametrize("kind", ["f8", "f4", "i8", "u1", "m8[D]"])
def test_default_periods_hold_every_event_and_about_as_many_each(kind):
    time = np.arange(250).astype(kind)
    result = cc.concordance_by_period(time, survival=np.arange(250))
    assert result.n_events.tolist() == [25] * 10
    assert len(cc.concordance_by_period(time[:50], risk=np.arange(50)).estimate) == 2


def test_refusals():
    time, event, risk = cohort(40_000)
    for edges in ([1], [2, 1], [1, 1], 1.5, 0):
        with pytest.raises(ValueError, match="edges"):
            cc.concordance_by_period(time, event, risk=risk, edges=edges)
    with pytest.raises(cc.NoComparablePairsError, match="between the edges"):
        cc.concordance_by_period(time, event, risk=risk, edges=[-2, -1])
    for times, events in (([], []), ([1], [1]), ([1, 2], [0, 0])):
        with pytest.raises(cc.NoComparablePairsError):
            cc.concordance_by_period(times, events, risk=times)
    with pytest.raises(ValueError, match="at most 25,000 periods"):
        cc.concordance_by_period(time, risk=risk, edges=np.sort(time), cluster=time // 1)


@pytest.mark.parametrize("options", [{}, {"weighting": "uno"}, {"weights": np.arange(40_000) % 3}])
def test_competing_events_in_many_periods(options):
    time, event, risk = cohort(40_000)
    status = event * (1 + np.arange(40_000) % 2)
    given = options | {"risk": risk.round(2), "cause": 1, "edges": 12}
    one, three = (cc.concordance_by_period(time, status, workers=w, **given) for w in (1, 3))
    slowly = cc.concordance_by_period(time, status, influence=True, **given)
    np.testing.assert_array_equal([one.estimate, one.std_error], [three.estimate, three.std_error])
    np.testing.assert_allclose([one.estimate, one.std_error], [slowly.estimate, slowly.std_error])
