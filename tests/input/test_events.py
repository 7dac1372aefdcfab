import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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
        (["death", "death", "None", "none"], ["none"]),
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


@pytest.mark.parametrize(
    "make",
    [
        list,
        np.array,
        pd.Series,
        pd.Categorical,
        pl.Series,
        pa.array,
        lambda v: pd.Series(v, dtype="string[pyarrow]"),
        lambda v: pa.array(v, pa.string_view()),
        lambda v: np.array(v, "S"),
        lambda v: [each.encode() for each in v],
        lambda v: pl.Series([each.encode() for each in v]),
        lambda v: pa.array([each.encode() for each in v]),
    ],
)
def test_text_in_any_container(make):
    clean = score([1, 1, 0, 0])
    for yes, no in (("1", "0"), ("TRUE", "FALSE"), ("True", "false "), ("1.0", "0.0")):
        assert score(make([yes, yes, no, no])) == clean
    gappy = make(["dead", "dead", "", "alive"])
    assert score(gappy, censor_codes=[b"alive"], nan_policy="omit").n_dropped == 1
    with pytest.raises(ValueError, match=r"'alvie', 'dead'.*event_codes="):
        score(make(["dead", "dead", "alvie", "alive"]), censor_codes=["alive"])


STATUS = ["relapse", "death", "alive", "lost"]


@pytest.mark.parametrize(
    ("status", "codes"),
    [
        ([*STATUS[:3], "alive"], {"event_codes": ["relapse", "death"]}),
        (STATUS, {"event_codes": ["Relapse", "death"], "censor_codes": ["alive", "lost", "moved"]}),
    ],
)
def test_event_codes(status, codes):
    assert score(status, **codes) == score([1, 1, 0, 0])
    assert score(status, **codes, cause="death") == score([2, 1, 0, 0], cause=1)


@pytest.mark.parametrize(
    ("event", "codes", "message"),
    [
        (STATUS, {"censor_codes": ["alive", "lots"]}, r"'death', 'lost', 'relapse'.*event_codes"),
        (STATUS, {"censor_codes": "alive", "cause": "death"}, "competing events: .*event_codes"),
        (STATUS, {"censor_codes": "alive", "event_codes": STATUS[:2]}, "'lost', which neither"),
        (
            STATUS,
            {"event_codes": ["relapsed", "death"]},
            "'alive', 'lost', 'relapse', which would all count as censored",
        ),
        (STATUS, {"event_codes": "death", "censor_codes": "Death"}, "in both"),
        ([1, "unknown", 0, 0], {"censor_codes": 0}, "'unknown'"),
        (None, {"event_codes": 1}, "event_codes needs event"),
    ],
)
def test_values_are_not_lumped_together_unasked(event, codes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        score(event, **codes)


@pytest.mark.parametrize(
    "function",
    [
        lambda *outcome, **codes: cc.concordance(*outcome, risk=RISK, **codes),
        lambda *outcome, **codes: cc.compare(*outcome, risk={"a": RISK}, **codes),
        lambda *outcome, **codes: cc.time_auc(*outcome, risk=RISK, at=5, **codes),
        lambda *outcome, **codes: cc.time_roc(*outcome, risk=RISK, at=5, **codes),
        lambda *outcome, **codes: cc.cox(*outcome, [3, 4, 5, 2], **codes),
        cc.kaplan_meier,
        cc.cumulative_incidence,
    ],
)
def test_several_numeric_codes_are_all_events_and_printed(function):
    assert "event codes: 1, 9" in repr(function(TIME, [1, 9, 0, 0], censor_codes=0))
    with pytest.raises(ValueError, match="event_codes"):
        function(TIME, STATUS, censor_codes=["alive"])
    with pytest.raises(ValueError, match="XGBoost"):
        function([5, 3, -3, -9], None)


def test_a_status_in_a_dropped_row_does_not_matter():
    status, risk = ["dead", "?!", "dead", "alive"], [1, np.nan, 2, 3]
    result = cc.concordance(TIME, status, risk=risk, censor_codes="alive", nan_policy="omit")
    assert (result.n, result.n_events) == (3, 2)


def test_advice_names_only_arguments_that_the_function_takes():
    with pytest.raises(ValueError, match=r"censor_codes=\[...\]$"):
        cc.kaplan_meier(TIME, [0, 1, 2, 0])
    with pytest.raises(ValueError, match=r"or drop those rows$"):
        cc.censor([1, np.nan])
