import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
from witnesses.cohorts import cohort

import concordant as cc

TIME, EVENT, RISK = cohort(600)
X = np.column_stack([RISK, np.random.default_rng(1).normal(size=600)])
Y = Surv.from_arrays(EVENT, TIME, "died", "days")
SIGNED = np.where(EVENT, TIME, -TIME)
FOLDS = [test for _, test in KFold(3).split(X)]


class FirstColumn(BaseEstimator):
    def __init__(self, sign=1):
        self.sign = sign

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.sign * X[:, 0]


@pytest.mark.parametrize(
    ("options", "statistic", "same"),
    [
        ({}, cc.concordance, {}),
        ({"metric": "uno", "tau": 1}, cc.concordance, {"weighting": "uno", "tau": 1}),
        ({"metric": "auc", "at": 1}, cc.time_auc, {"at": 1}),
    ],
)
@pytest.mark.parametrize(
    ("y", "description"),
    [
        (Y, {}),
        (pd.DataFrame({"time": TIME, "event": EVENT * 1}), {}),
        (pd.DataFrame({"s": EVENT + 1, "t": TIME}), {"time": "t", "event": "s", "censor_codes": 1}),
        (SIGNED, {"signed": True}),
    ],
)
def test_cross_validation(options, statistic, same, y, description):
    expected = [float(statistic(TIME[f], EVENT[f], risk=RISK[f], **same)) for f in FOLDS]
    for sign, predicts in ((1, "risk"), (-1, "time")):
        scoring = cc.scorer(**options, **description, predicts=predicts)
        assert cross_val_score(FirstColumn(sign), X, y, scoring=scoring, cv=3).tolist() == expected


@pytest.mark.unsanitized
def test_a_search_in_several_processes():
    grid = {"alpha": [0.01, 1e4]}
    ours = GridSearchCV(CoxPHSurvivalAnalysis(), grid, scoring=cc.scorer(), cv=3, n_jobs=2).fit(
        X, Y
    )
    theirs = GridSearchCV(CoxPHSurvivalAnalysis(), grid, cv=3).fit(X, Y)
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=1e-4
    )


@pytest.mark.parametrize("options", [{}, {"metric": "auc", "at": 1}])
def test_a_fold_without_pairs_scores_nan(options):
    y = Surv.from_arrays(EVENT & (np.arange(600) >= 200), TIME)
    with pytest.warns(RuntimeWarning, match="this fold scores NaN"):
        scores = cross_val_score(
            FirstColumn(), X, y, scoring=cc.scorer(**options), cv=3, error_score="raise"
        )
    assert np.isnan(scores).tolist() == [True, False, False]


def test_refusals():
    for options in ({"metric": "auc"}, {"at": 1}, {"metric": "brier"}, {"predicts": "survival"}):
        with pytest.raises(ValueError, match=r"at=|must be one of"):
            cc.scorer(**options)
    with pytest.raises(ValueError, match="which are time and event is unclear"):
        cc.scorer()(FirstColumn(), X, pd.DataFrame({"a": TIME, "b": EVENT * 1}))
    with pytest.raises(TypeError, match="y must be a structured array"):
        cc.scorer()(FirstColumn(), X, SIGNED)


@pytest.mark.unsanitized
def test_early_stopping_with_xgboost():
    import xgboost

    weights = np.arange(300) % 3 + 1
    train, valid = (
        xgboost.DMatrix(X[:300], SIGNED[:300]),
        xgboost.DMatrix(X[300:], SIGNED[300:], weight=weights),
    )
    history = {}
    model = xgboost.train(
        {"objective": "survival:cox", "nthread": 1},
        train,
        200,
        evals=[(train, "train"), (valid, "valid")],
        custom_metric=cc.xgboost_metric(),
        maximize=True,
        early_stopping_rounds=5,
        evals_result=history,
        verbose_eval=False,
    )
    risk = model.predict(valid, iteration_range=(0, model.best_iteration + 1))
    expected = cc.concordance(TIME[300:], EVENT[300:], risk=risk, weights=weights).estimate
    assert model.num_boosted_rounds() < 200
    assert model.best_score == max(history["valid"]["C"]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.unsanitized
def test_torch_tensors():
    torch = pytest.importorskip("torch")
    time, event, risk = (
        torch.tensor(TIME),
        torch.tensor(EVENT),
        torch.tensor(RISK, requires_grad=True),
    )
    assert cc.concordance(time, event, risk=risk[:, None]) == cc.concordance(TIME, EVENT, risk=RISK)
    coarse = risk.to(torch.bfloat16)
    assert cc.cpe(coarse) == cc.cpe(coarse.tolist())
    assert (
        cc.cox(time, event, torch.tensor(X, requires_grad=True)).log_likelihood
        == cc.cox(TIME, EVENT, X).log_likelihood
    )
