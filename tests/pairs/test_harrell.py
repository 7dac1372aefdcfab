import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from witnesses.cohorts import cohort, tied_cohort
from witnesses.pairs import all_pairs, assert_matches, assert_totals_match, by_bits, counts

import concordant as cc


def test_each_kind_of_pair_by_hand():
    # Row 0 (risk 5) beats rows 1 to 5. Rows 1, 2 and 3 fail together: (1, 2) tie in both, and
    # each ties in time with row 3. Against rows 4 and 5, rows 1 and 2 tie once and lose once,
    # and row 3 loses twice.
    result = cc.concordance([1, 2, 2, 2, 2, 3], [1, 1, 1, 1, 0, 0], risk=[5, 3, 3, 1, 3, 4])
    assert list(counts(result).values()) == [5, 4, 2, 2, 1]
    assert all(type(count) is int for count in counts(result).values())
    assert result.estimate == 6 / 11
    assert result.somers_d == pytest.approx(1 / 11)
    assert (result.n, result.n_events) == (6, 4)


def test_influence_by_hand():
    # C = 2/3. Row 0 wins both its pairs, the others one of two: (wins - 2 C) / 3.
    result = cc.concordance([1, 2, 3], risk=[3, 1, 2], influence=True)
    np.testing.assert_allclose(result.influence, [2 / 9, -1 / 9, -1 / 9])
    assert result.std_error == pytest.approx(6**0.5 / 9)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(-3, 3)), max_size=60))
def test_heavy_ties_match_the_definition(rows):
    time, event, risk = np.array(rows, int).reshape(-1, 3).T
    expected = all_pairs(time, event, risk)
    if expected is None:
        with pytest.raises(cc.NoComparablePairsError):
            cc.concordance(time, event, risk=risk)
        return
    assert by_bits(time, event == 1, risk).counts == expected.counts
    assert_totals_match(cc.concordance(time, event, risk=risk), expected)
    assert_matches(cc.concordance(time, event, risk=risk, influence=True), expected)


@given(st.lists(st.tuples(st.floats(allow_nan=False), st.floats(allow_nan=False)), max_size=60))
def test_any_floats_are_ordered_as_given(rows):
    time, risk = np.array([*rows, (-1, 0), (1, 0)]).T
    expected = all_pairs(time, np.ones(len(time)), risk)
    event = np.ones(len(time), bool)
    assert_totals_match(cc.concordance(time, event, risk=risk), expected)
    assert_matches(cc.concordance(time, event, risk=risk, influence=True), expected)


def test_reversing_the_score():
    time, event, risk = tied_cohort(500)
    forward = cc.concordance(time, event, risk=risk, influence=True)
    backward = cc.concordance(time, event, risk=-risk, influence=True)
    assert forward.estimate == pytest.approx(1 - backward.estimate)
    as_survival = cc.concordance(time, event, survival=risk, influence=True)
    assert as_survival == backward
    np.testing.assert_array_equal(as_survival.influence, backward.influence)


@pytest.mark.parametrize("make", [cohort, tied_cohort])
def test_row_order_and_monotone_transforms_change_nothing(make):
    time, event, risk = make(20_000)
    result = cc.concordance(time, event, risk=risk)
    order = np.random.default_rng(1).permutation(len(time))
    assert cc.concordance(time[order], event[order], risk=risk[order]) == result
    assert cc.concordance(np.log(time), event, risk=np.exp(risk)) == result


def test_pair_counts_past_32_bits():
    n = 3_000_000
    result = cc.concordance(np.arange(n), survival=np.arange(n))
    assert (result.concordant, result.discordant) == (n * (n - 1) // 2, 0)
    assert (result.estimate, result.std_error) == (1, 0)


@pytest.mark.parametrize(
    ("time", "event", "cause"),
    [
        ([], [], "are none"),
        ([1], [1], "is one"),
        ([1, 2], [0, 0], "censored"),
        ([1, 1], [1, 1], "outlive"),
        ([1, 2], [0, 1], "outlive"),
    ],
)
def test_no_comparable_pair(time, event, cause):
    with pytest.raises(cc.NoComparablePairsError, match=cause):
        cc.concordance(time, event, risk=time)


def test_the_result_object():
    result = cc.concordance([1, 2, 3], risk=[3, 1, 2], influence=True)
    assert float(result) == 2 / 3
    assert f"{result:.2f}" == "0.67"
    assert "0.6667 (95% CI " in repr(result)
    assert tuple(result.confidence_interval(method="normal")) == pytest.approx(
        (0.1332, 1), abs=1e-4
    )
    assert pickle.loads(pickle.dumps(result)) == result
    narrow = result.confidence_interval(confidence_level=0.5, method="normal")
    assert narrow.high - narrow.low == pytest.approx(2 * 0.6744897502 * result.std_error)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.estimate = 1
    with pytest.raises(ValueError, match="read-only"):
        result.influence[0] = 1
    with pytest.raises(ValueError, match="between 0 and 1"):
        result.confidence_interval(95)
    with pytest.raises(ValueError, match="std_error=True"):
        cc.concordance([1, 2], risk=[1, 2], std_error=False).confidence_interval()


@pytest.mark.parametrize("n", [40, 30_000])
def test_the_short_cut_leaves_every_doubt_to_the_rules_for_input(n):
    time, event, risk = cohort(n)
    usual = cc.concordance(time.tolist(), event, risk=risk)
    for flags in (event, event * 1, event * 1.0, (event * np.uint8(7)).view(bool)):
        quick = cc.concordance(time, flags, survival=-risk)
        assert (quick, quick.to_dict(), repr(quick)) == (usual, usual.to_dict(), repr(usual))
    last = np.arange(n) == n - 1
    for change, message in [
        ({"time": np.where(last, np.nan, time)}, "time is missing"),
        ({"risk": np.where(last, -np.nan, risk).astype("f4")}, "risk is missing"),
        ({"risk": np.ma.array(risk, mask=last)}, "risk is missing"),
        ({"event": np.where(last, np.nan, event)}, "event is missing"),
        ({"event": event + 2 * last}, "censor_codes"),
        ({"risk": risk[1:]}, "same length"),
        ({"risk": risk.reshape(2, -1)}, "one column"),
        ({"nan_policy": "drop"}, "nan_policy"),
        ({"workers": 0}, "workers"),
    ]:
        with pytest.raises(ValueError, match=message):
            cc.concordance(**{"time": time, "event": event, "risk": risk} | change)
