"""Narrow floats meet typed numbers as the same data in float64 would."""

import numpy as np
import pytest
from witnesses.cohorts import tied_cohort

import concordant as cc

STEPS, EVENT, MARKER = tied_cohort(200, steps=10)
TIME, RISK = STEPS / 10, MARKER / 10
ENTRY = np.where(np.arange(200) % 2, np.floor(STEPS / 2), 0) / 10
GRID = np.arange(1, 12) / 10
CURVES = np.sort(np.random.default_rng(0).random((200, 11)))[:, ::-1]
TENTHS = [0.1, 0.2, 0.3, 0.6, 0.7, 0.9]

CALLS = {
    "tau": lambda f: [cc.concordance(f(TIME), EVENT, risk=RISK, tau=t) for t in TENTHS],
    "narrow tau": lambda f: [cc.concordance(TIME, EVENT, risk=RISK, tau=t) for t in f(TENTHS)],
    "uno": lambda f: [
        cc.concordance(f(TIME), EVENT, risk=RISK, tau=t, weighting="uno") for t in TENTHS
    ],
    "at": lambda f: cc.time_auc(f(TIME), EVENT, risk=RISK, at=TENTHS).estimate,
    "curve": lambda f: cc.kaplan_meier(f(TIME), EVENT)(TENTHS),
    "incidence": lambda f: cc.cumulative_incidence(f(TIME), EVENT).before(TENTHS),
    "cox": lambda f: cc.cox(f(TIME), EVENT, RISK).survival([0], at=TENTHS),
    "threshold": lambda f: (
        cc.time_roc(TIME, EVENT, risk=f(RISK), at=1).at_threshold(TENTHS).sensitivity
    ),
    "thresholds": lambda f: (
        cc.time_roc(TIME, EVENT, survival=f(RISK), at=1, thresholds=TENTHS).specificity
    ),
    "narrow grid": lambda f: cc.antolini(TIME, EVENT, survival=CURVES, grid=f(GRID)).estimate,
    "narrow times on a grid": lambda f: (
        cc.antolini(f(TIME), EVENT, survival=CURVES, grid=GRID).estimate
    ),
    "narrow entry": lambda f: cc.concordance(TIME, EVENT, risk=RISK, entry=f(ENTRY)).estimate,
    "narrow times with entry": lambda f: (
        cc.concordance(f(TIME), EVENT, risk=RISK, entry=ENTRY).estimate
    ),
    "censoring curve": lambda f: (
        cc.concordance(
            TIME,
            EVENT,
            risk=RISK,
            weighting="uno",
            tau=2,
            censoring_curve=cc.kaplan_meier(f(TIME), EVENT, reverse=True),
        ).estimate
    ),
    "censor": lambda f: cc.censor(f(TIME), tmax=0.3)[1],
}


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("call", CALLS)
def test_narrow_floats(call, dtype):
    narrow, wide = (CALLS[call](lambda values, d=d: np.array(values, d)) for d in (dtype, "f8"))
    np.testing.assert_array_equal(np.array(narrow, float), np.array(wide, float))


def test_a_typed_number_beyond_the_narrow_range():
    time = np.array([1, 2, np.inf], "f4")
    assert cc.concordance(time, risk=[3, 2, 1], tau=1e300).n_events_to_tau == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": ["1", "2", "n/k", "4"]}, r"time .* 'n/k' at position 2"),
        ({"risk": [1, None, 2, "<0.5"]}, r"risk .* '<0.5' at position 3"),
        ({"weights": [np.nan, 1, -2, 1]}, r"weights .* holds -2 at position 2"),
        ({"weights": [np.nan, 1, 1, np.inf]}, r"weights .* holds inf at position 3"),
        ({"risk": "Scores", "data": {"score": range(4)}}, r"did you mean 'score'\?$"),
    ],
)
def test_messages_name_the_bad_cell(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.concordance(**{"time": range(4), "risk": range(4), "nan_policy": "omit"} | options)
