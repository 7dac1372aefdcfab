import itertools
import json
import pickle

import numpy as np
import pytest
from witnesses import derivatives
from witnesses.cohorts import cohort, tied_cohort
from witnesses.option_sets import OPTION_SETS, estimate_and_error, with_options
from witnesses.pairs import all_pairs

import concordant as cc


def test_by_hand():
    # Group "b" is ranked above "a" throughout, and rightly within itself.
    result = cc.concordance_by_group([1, 2, 3, 4], risk=[9, 1, 8, 2], groups=list("baba"))
    assert result.labels == ("a", "b")
    assert result.estimate.tolist() == [[0, 0], [1, 1]]
    assert result.pairs.tolist() == [[1, 1], [3, 1]]
    assert (float(result.within), float(result.between)) == (0.5, 0.75)
    assert result.difference("b", "a").estimate == 1
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert json.loads(json.dumps(result.to_dict()))["cells"]["partner"] == list("abab")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("names", OPTION_SETS)
def test_it_matches_the_loop_over_all_pairs(names, steps, count):
    ours, theirs = with_options(names, steps)
    groups = np.arange(len(ours["time"])) // 2 % count
    result = cc.concordance_by_group(groups=groups, influence=True, **ours)
    cells = {}
    for cell in itertools.product(range(count), repeat=2):
        cells[cell] = all_pairs(only=lambda i, j, c=cell: (groups[i], groups[j]) == c, **theirs)
        found = result.estimate[cell], result.std_error[cell]
        np.testing.assert_allclose(found, estimate_and_error(cells[cell]), atol=1e-8)
    gaps = cells[0, 1].influence - cells[1, 0].influence
    gaps = np.bincount(ours["cluster"], gaps) if "cluster" in ours else gaps
    assert result.difference(0, 1).std_error == pytest.approx(np.linalg.norm(gaps), abs=1e-8)
    for part, is_within in ((result.within, True), (result.between, False)):
        expected = all_pairs(only=lambda i, j, w=is_within: (groups[i] == groups[j]) == w, **theirs)
        np.testing.assert_allclose(
            [part.estimate, part.std_error], estimate_and_error(expected), 1e-8
        )
        np.testing.assert_allclose(part.influence, expected.influence, atol=1e-8)
    mean = np.nansum(result.estimate * result.pairs) / result.pairs.sum()
    assert mean == pytest.approx(cc.concordance(**ours).estimate)


def test_standard_errors_are_derivatives():
    time, event, risk = tied_cohort(80)
    options = {"risk": risk, "groups": np.arange(80) % 2}

    def parts(field, **more):
        result = cc.concordance_by_group(time, event, **options, **more)
        results = result, result.within, result.between, result.difference(0, 1)
        return np.hstack([np.ravel(getattr(each, field)) for each in results])

    effects = derivatives.influence(lambda w: parts("estimate", weights=w), np.ones(80))
    np.testing.assert_allclose(parts("std_error"), np.linalg.norm(effects, axis=0), atol=1e-8)
    np.testing.assert_allclose(parts("std_error", n_resamples=400, rng=0), parts("std_error"), 0.2)


@pytest.mark.parametrize("weighted", [False, True])
def test_thousands_of_centres_and_any_number_of_workers(weighted):
    time, event, risk = cohort(50_000)
    options = {"risk": risk, "weights": 1 + time % 1.3 if weighted else None}
    centres = np.arange(50_000) % 3000
    result = cc.concordance_by_group(time, event, groups=centres, **options)
    stratified = cc.concordance(time, event, strata=centres, **options)
    assert result.within.estimate == pytest.approx(stratified.estimate)
    assert result.within.std_error == pytest.approx(stratified.std_error)
    with pytest.raises(ValueError, match="at most 100 groups"):
        result.table()
    one, three = (
        cc.concordance_by_group(time, event, groups=centres % 4, workers=w, **options).to_dict()
        for w in (1, 3)
    )
    assert one == three


@pytest.mark.parametrize("make", [cohort, tied_cohort])
@pytest.mark.parametrize("count", [2, 5])
def test_many_rows_agree_with_the_c_of_each_two_groups(make, count):
    time, event, risk = make(60_000)
    risk = risk.astype(np.float16)  # Ties of every size.
    groups, strata = np.arange(60_000) % count, np.arange(60_000) // 55_000
    result = cc.concordance_by_group(time, event, risk=risk, groups=groups, strata=strata)
    rows = groups < 2
    both = cc.concordance(time[rows], event[rows], risk=risk[rows], strata=strata[rows])
    cells, pairs = result.estimate[:2, :2], result.pairs[:2, :2]
    assert pairs.sum() == both.concordant + both.discordant + both.tied_risk
    assert np.average(cells, weights=pairs) == pytest.approx(both.estimate, abs=1e-14)


@pytest.mark.parametrize("count", [2, 3])
def test_groups_that_never_meet_have_no_pairs_between_them(count):
    time, event, risk = cohort(30_000)
    groups = np.arange(30_000) % count
    result = cc.concordance_by_group(
        time, event, risk=risk, groups=groups, strata=groups, weights=np.full(30_000, 0.1)
    )
    assert np.isnan([result.between.estimate, result.estimate[0, 1]]).all()


@pytest.mark.parametrize("groups", ["aaaab", "aaabc"])
def test_a_group_that_loses_all_its_rows(groups):
    risk = [4, 2, 3, np.nan, np.nan]
    result = cc.concordance_by_group(range(5), risk=risk, groups=list(groups), nan_policy="omit")
    assert result.within.estimate == result.estimate[0, 0] == pytest.approx(2 / 3)
    assert result.pairs.sum() == 3
    assert np.isnan(result.between.estimate)


def test_groups_as_users_hold_them():
    data = {"t": [1, 2, 3, 4, 5], "x": [5, 4, 3, 2, 1], "g": ["a ", None, "a", "b", "b"]}
    result = cc.concordance_by_group("t", risk="x", groups="g", data=data, nan_policy="omit")
    assert (result.labels, result.n_dropped) == (("a", "b"), 1)
    assert np.isnan(result.differences()["pvalue"]).all()
    alone = cc.concordance_by_group("t", risk="x", groups=[0] * 5, weights=[0.1] * 5, data=data)
    assert np.isnan([alone.between.estimate, alone.between.std_error]).all()
    with pytest.raises(ValueError, match="no group 'c'"):
        result.difference("a", "c")
