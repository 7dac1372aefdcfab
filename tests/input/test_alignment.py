"""Rows that do not line up."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from witnesses.cohorts import cohort

import concordant as cc

TIME, EVENT, RISK = cohort(60)
FRAME = pd.DataFrame({"t": TIME, "e": EVENT, "x": RISK, "g": np.arange(60) % 3})
CALLS = {
    "concordance": lambda rows, x: cc.concordance(rows.t, rows.e, risk=x),
    "compare": lambda rows, x: cc.compare(rows.t, rows.e, risk={"a": x}).estimates["a"],
    "weights": lambda rows, x: cc.kaplan_meier(rows.t, rows.e, weights=x**2)(1),
    "strata": lambda rows, x: cc.concordance(rows.t, rows.e, risk=rows.x, strata=x > 0),
    "auc": lambda rows, x: cc.time_auc("t", "e", risk=x, at=0.5, data=rows),
    "cox": lambda rows, x: cc.cox("t", "e", {"a": x}, data=rows).log_likelihood,
    "prepared": lambda rows, x: cc.Outcome(rows.t, rows.e).concordance(risk=x),
    "drop-in": lambda rows, x: cc.compat.lifelines.concordance_index(rows.t, x, rows.e),
}
DISAGREEING = {
    "groupby": (FRAME, FRAME.groupby("g").x.apply(lambda part: part * 1)),
    "groupby of a subset": (FRAME[5:], FRAME[5:].groupby("g").x.apply(lambda part: part * 1)),
    "other rows dropped": (FRAME.drop(3), FRAME.x.drop(40)),
    "the other half": (FRAME[::2], FRAME.x[1::2]),
    "other patients": (FRAME.rename(str)[1:], FRAME.x.rename(str)[:-1]),
}
AGREEING = {
    "fresh predictions": (FRAME[::-2], pd.Series(RISK[::-2])),
    "a fresh outcome": (FRAME[::-2].reset_index(), FRAME.x[::-2]),
    "a further level": (FRAME, FRAME.set_index("g", append=True).x),
    "identifiers beside row numbers": (FRAME[5:], FRAME.x[5:].rename("id {}".format)),
    "repeated labels": (FRAME.set_index("g"), FRAME.set_index("g").x.copy()),
}


@pytest.mark.parametrize("call", CALLS)
def test_labels_that_disagree_are_refused_and_others_match_by_position(call):
    for rows, scores in DISAGREEING.values():
        with pytest.raises(ValueError, match="index labels"):
            CALLS[call](rows, scores)
    for rows, scores in AGREEING.values():
        assert float(CALLS[call](rows, scores)) == float(CALLS[call](rows, scores.to_numpy()))


@pytest.mark.main_build_only
def test_dask_collections_are_refused():
    lazy = dd.from_pandas(FRAME, 2)
    calls = [
        *(lambda call=call: call(lazy, lazy.x) for call in CALLS.values()),
        lambda: cc.concordance(TIME, EVENT, risk=da.from_array(RISK)),
        lambda: cc.concordance(TIME, EVENT, risk=RISK, strata=lazy[["g"]]),
        lambda: cc.compare(TIME, EVENT, risk=lazy[["x"]]),
        lambda: cc.cox(TIME, EVENT, lazy[["x"]]),
        lambda: cc.time_auc(TIME, EVENT, risk=lazy[["x", "g"]], at=[1, 2]),
        lambda: cc.antolini(TIME, EVENT, survival=da.ones((60, 2)), grid=[1, 2]),
        lambda: cc.cpe(lazy.x),
    ]
    for call in calls:
        with pytest.raises(TypeError, match=r"concordant\.distributed"):
            call()


def test_labelled_covariances_follow_the_covariates():
    fit = cc.cox("t", "e", ["x", "g"], data=FRAME)

    def std_error(index, columns, order=("x", "g")):
        matrix = pd.DataFrame(fit.covariance, ["x", "g"], ["x", "g"]).loc[index, columns]
        return cc.cpe(
            fit.linear_predictor, covariates=FRAME[list(order)], covariance=matrix
        ).std_error

    expected = fit.cpe().std_error
    assert std_error(["g", "x"], ["x", "g"]) == pytest.approx(expected, rel=1e-12)
    assert std_error(["x", "g"], ["x", "g"], "gx") == pytest.approx(expected, rel=1e-12)
    given = {"linear_predictor": fit.linear_predictor, "covariates": FRAME[["x", "g"]]}
    assert cc.cpe(**given, covariance=pd.DataFrame(fit.covariance)).std_error == expected
    for labels in ((["X", "g"], ["X", "g"]), (["X", "g"], ["x", "g"])):
        with pytest.raises(ValueError, match="labelled 'X' where the covariates have 'x'"):
            cc.cpe(**given, covariance=pd.DataFrame(fit.covariance, *labels))
