import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import GradientBoostingSurvivalAnalysis
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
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


@pytest.mark.main_build_only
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
def test_a_fold_without_pairs_scores_a_half(options):
    y = Surv.from_arrays(EVENT & (np.arange(600) >= 200), TIME)
    with pytest.warns(RuntimeWarning, match="this fold scores 0.5"):
        scores = cross_val_score(
            FirstColumn(), X, y, scoring=cc.scorer(**options), cv=3, error_score="raise"
        )
    assert (scores == 0.5).tolist() == [True, False, False]


def test_refusals():
    for options in ({"metric": "auc"}, {"at": 1}, {"metric": "brier"}, {"predicts": "survival"}):
        with pytest.raises(ValueError, match=r"at=|must be one of"):
            cc.scorer(**options)
    with pytest.raises(ValueError, match="which are time and event is unclear"):
        cc.scorer()(FirstColumn(), X, pd.DataFrame({"a": TIME, "b": EVENT * 1}))
    with pytest.raises(TypeError, match="y must be a structured array"):
        cc.scorer()(FirstColumn(), X, SIGNED)


@pytest.mark.main_build_only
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
    status = torch.tensor(EVENT * 1 + 1)
    coded = cc.concordance(
        time,
        status,
        risk=risk,
        censor_codes=torch.tensor([1]),
        cause=status.max(),
        tau=torch.tensor(1.5, requires_grad=True),
    )
    assert coded == cc.concordance(TIME, EVENT, risk=RISK, tau=1.5)


@pytest.mark.main_build_only
@pytest.mark.parametrize(
    "model",
    [
        IPCRidge(),
        make_pipeline(StandardScaler(), make_pipeline(IPCRidge())),
        GridSearchCV(IPCRidge(), {"alpha": [1, 2]}, cv=2),
        GradientBoostingSurvivalAnalysis(loss="squared", n_estimators=5, random_state=0),
        GradientBoostingSurvivalAnalysis(n_estimators=5, random_state=0),
    ],
)
def test_the_direction_comes_from_the_estimator(model):
    y = Surv.from_arrays(EVENT, TIME + 1)
    model.fit(X, y)
    assert cc.scorer()(model, X, y) == pytest.approx(model.score(X, y), abs=1e-4)
    assert cc.scorer(predicts="risk")(model, X, y) == float(
        cc.concordance(TIME, EVENT, risk=model.predict(X))
    )


def test_classifiers_are_never_ranked_by_their_labels():
    for model in (LogisticRegression(), GaussianNB()):
        model.fit(X, TIME < 0.5)
        expected = cc.concordance(TIME, EVENT, risk=model.predict_proba(X)[:, 1]).estimate
        assert cc.scorer()(model, X, Y) == expected
    voters = VotingClassifier([("only", GaussianNB())]).fit(X, EVENT)
    with pytest.raises(TypeError, match="only class labels"):
        cc.scorer()(voters, X, Y)


def test_weights_are_routed_and_one_prediction_is_shared():
    class Counting(FirstColumn):
        calls = 0

        def predict(self, X):
            Counting.calls += 1
            return super().predict(X)

    weights = np.where(RISK > 0, 1.0, 9)
    with sklearn.config_context(enable_metadata_routing=True):
        scoring = {"c": cc.scorer(), "auc": cc.scorer("auc", at=1)}
        scoring = {
            name: each.set_score_request(sample_weight=True) for name, each in scoring.items()
        }
        scoring = pickle.loads(pickle.dumps(scoring))
        found = cross_validate(
            Counting(), X, Y, scoring=scoring, cv=3, params={"sample_weight": weights}
        )
    assert Counting.calls == 3
    given = {
        "time": TIME[FOLDS[0]],
        "event": EVENT[FOLDS[0]],
        "risk": RISK[FOLDS[0]],
        "weights": weights[FOLDS[0]],
    }
    assert found["test_c"][0] == float(cc.concordance(**given))
    assert found["test_auc"][0] == float(cc.time_auc(**given, at=1))
