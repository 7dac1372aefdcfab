import numpy as np
import pandas as pd
import polars as pl
import pytest

import concordant as cc

TIME, RISK = [5, 3, 3, 9], [2, 4, 5, 3]
LABELS = ["Dead", "dead ", " ALIVE", "alive"]


def score(event, **options):
    return cc.concordance(TIME, event, risk=RISK, **options)


@pytest.mark.parametrize(
    ("event", "codes"),
    [
        ([True, True, False, False], None),
        (np.array([2, 255, 0, 0], "u1").view(bool), None),
        ([2, 2, 1, 1], [1]),
        ([2.0, 2.0, 1.0, 1.0], 1),
        ([False, False, True, True], [1]),
        ([1, 1, -1, -1], np.array([-1])),
        ([1, 2, 0, 3], {0, 3}),
        (["1", "2", "0", " 0.0"], [0]),
        ([1, 1, 0, 0], ["0"]),
        (["TRUE", "true", "False", "FALSE"], [False]),
        (["relapse", "death", "None", "none"], ["none"]),
        (LABELS, "Alive"),
        (np.array(LABELS), ["alive", "lost"]),
        (np.array(LABELS, "S"), ["alive"]),
        (pd.Series(LABELS, dtype="category"), ["alive"]),
        (pd.Series(LABELS, dtype="string"), ["alive"]),
        (pl.Series(LABELS, dtype=pl.Categorical), ["alive"]),
    ],
)
def test_codings(event, codes):
    assert score(event, censor_codes=codes) == score([1, 1, 0, 0])


def test_no_censoring():
    assert score(None) == score([1] * 4) == score(["dead"] * 4, censor_codes=["alive"])
    assert score([1, 2, 1, 2], censor_codes=[]) == score(None)


@pytest.mark.parametrize(
    ("event", "shown"),
    [
        ([1, 2, 2, 1], "1, 2"),
        ([-1, 1, 1, 1], "-1, 1"),
        ([0, 1, 2, 0], "0, 1, 2"),
        ([0, 0.5, 1, 1], "0.0, 0.5, 1.0"),
        (["b", "a", "a", "a"], "'a', 'b'"),
    ],
)
def test_other_codings_are_not_guessed(event, shown):
    with pytest.raises(ValueError, match=f"holds {shown}: .*censor_codes="):
        score(event)


@pytest.mark.parametrize("gap", ["", "  ", "NA", "nan", ".", None, np.nan])
def test_a_missing_label_is_not_an_event(gap):
    with pytest.raises(ValueError, match="event is missing in 1 row"):
        score(["dead", gap, "alive", "dead"], censor_codes=["alive"])


def test_codes_that_cannot_be_meant():
    with pytest.raises(ValueError, match=r"none of censor_codes \('censored'\) occurs"):
        score(LABELS, censor_codes=["censored"])
    with pytest.raises(TypeError, match="censor_codes needs event"):
        score(None, censor_codes=[0])
    with pytest.raises(ValueError, match="cannot name a missing value"):
        score([1, 1, 0, 0], censor_codes=[0, np.nan])
