"""Scorers and boosting metrics never guess a direction, a class or a column."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.tree import SurvivalTree
from sksurv.util import Surv
from witnesses.cohorts import cohort

import concordant as cc

pytestmark = pytest.mark.main_build_only

TIME, EVENT, RISK = cohort(300)
X, Y, SIGNED = RISK[:, None], Surv.from_arrays(EVENT, TIME), np.where(EVENT, TIME, -TIME)
C = float(cc.concordance(TIME, EVENT, risk=RISK))
RANKINGS = [{}, {"metric": "uno", "tau": 1}, {"metric": "auc", "at": 1}]


def svms():
    """They need numexpr, which comes late to a new Python."""
    return pytest.importorskip("sksurv.svm")


def wrapped(model, y):
    """As it is, in a pipeline, and in a search."""
    piped = make_pipeline(StandardScaler(), model)
    search = GridSearchCV(piped, {}, scoring=lambda *_: 0, cv=KFold(2))
    return (each.fit(X, y) for each in (model, piped, search))


class Silent(BaseEstimator):
    def __init__(self, sign):
        self.sign = sign

    def predict(self, X):
        return self.sign * X[:, 0]


@pytest.mark.parametrize("model", [LinearRegression(), RandomForestRegressor(3, random_state=0)])
def test_a_plain_regressor_must_be_told(model):
    for fitted in wrapped(model, np.log(TIME)):
        with pytest.raises(ValueError, match=f"{type(model).__name__} does not say.*predicts="):
            cc.scorer()(fitted, X, Y)
        assert cc.scorer(predicts="time")(fitted, X, Y) > 0.7


@pytest.mark.parametrize("options", RANKINGS)
def test_an_unknown_model_is_stopped_if_it_is_clearly_the_wrong_way_round(options):
    assert cc.scorer(**options)(Silent(1), X, Y) > 0.7
    with pytest.raises(ValueError, match=r"clearly below 0.5.*predicts="):
        cc.scorer(**options)(Silent(-1), X, Y)
    assert cc.scorer(**options, predicts="risk")(Silent(-1), X, Y) < 0.3
    noise = np.random.default_rng(1).normal(size=(300, 1))
    assert 0.4 < min(cc.scorer(**options)(Silent(sign), noise, Y) for sign in (1, -1)) < 0.5


def test_a_survival_model_that_is_built_on_a_classifier():
    for fitted in wrapped(svms().NaiveSurvivalSVM(random_state=0), Y):
        assert cc.scorer()(fitted, X, Y) == C


def test_no_column_is_picked_by_position():
    y = pd.DataFrame({"time": TIME, "event": EVENT * 1})
    with pytest.raises(ValueError, match="predicts 2 columns"):
        cc.scorer(predicts="time")(LinearRegression().fit(X, y), X, y)
    assert cc.scorer(predicts="time")(LinearRegression().fit(X, y[["time"]]), X, y) == C


@pytest.mark.parametrize("options", [{}, {"predicts": "risk"}, {"metric": "brier", "at": 1}])
@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier(max_depth=2)])
def test_only_zero_and_one_tell_the_class_with_the_event(model, options):
    early = TIME < 1
    scores = {cc.scorer(**options)(model.fit(X, y), X, Y) for y in (early, 1 * early, 1.0 * early)}
    assert len(scores) == 1
    for labels in (np.where(early, "dead", "living"), 2 - early, np.digitize(TIME, [0.5, 1])):
        for fitted in wrapped(model, labels):
            with pytest.raises(ValueError, match="which one has the event is unclear"):
                cc.scorer(**options)(fitted, X, Y)


@pytest.mark.parametrize("metric", ["auc", "brier", "integrated_brier"])
def test_a_horizon_past_all_follow_up_is_an_error(metric):
    model, early = CoxPHSurvivalAnalysis().fit(X, Y), TIME < 1
    for last, rows in ((365, np.s_[:]), (2, early)):
        scoring = cc.scorer(metric, at=[0.5, last] if metric == "integrated_brier" else last)
        with pytest.raises(ValueError, match=f"{last} is past"):
            scoring(model, X[rows], Y[rows])


@pytest.mark.parametrize("model", [CoxPHSurvivalAnalysis(), SurvivalTree(max_depth=2)], ids=repr)
def test_the_brier_scorer_looks_through_wrappers(model):
    survival = [curve(1) for curve in model.fit(X, Y).predict_survival_function(X)]
    expected = -float(cc.brier(TIME, EVENT, survival=survival, at=1, censoring_by_score=False))
    with_score = cc.compat.sksurv.as_integrated_brier_score_scorer(model, [0.5, 1]).fit(X, Y)
    assert cc.scorer("brier", at=1)(with_score, X, Y) == pytest.approx(expected)
    for fitted in wrapped(model, Y):
        assert cc.scorer("brier", at=1)(fitted, X, Y) == pytest.approx(expected)


def test_the_brier_scorer_never_holds_all_curves():
    time, event, risk = cohort(8000)
    x, y = risk[:, None], Surv.from_arrays(event, time)
    model, scoring = CoxPHSurvivalAnalysis().fit(x, y), cc.scorer("brier", at=1)
    tracemalloc.start()
    scoring(model, x, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 4


def test_the_brier_wrapper_needs_a_model_with_curves():
    with pytest.raises(AttributeError, match="no predict_survival_function"):
        cc.compat.sksurv.as_integrated_brier_score_scorer(svms().FastSurvivalSVM(), times=[2, 4])


def towards(sign):
    return lambda predictions, _: (predictions - sign * RISK, np.ones(300))


def test_lightgbm():
    import lightgbm

    def train(objective, **options):
        data = lightgbm.Dataset(X, SIGNED)
        settings = {"metric": "None", "verbose": -1} | (
            {"objective": objective} if objective else {}
        )
        model = lightgbm.train(settings, data, 3, [data], feval=cc.lightgbm_metric(**options))
        return model.best_score["training"]["C"]

    for objective in (None, "huber"):
        with pytest.raises(ValueError, match=r"does not say what it predicts.*predicts="):
            train(objective)
    with pytest.raises(ValueError, match=r"clearly below 0.5.*predicts="):
        train(towards(-1))
    assert train(towards(1)) == train(towards(-1), predicts="time") > 0.7
    estimator = lightgbm.LGBMRegressor(n_estimators=3, verbose=-1)
    with pytest.raises(ValueError, match="predicts="):
        estimator.fit(X, TIME, eval_X=X, eval_y=SIGNED, eval_metric=cc.lightgbm_metric())
    with pytest.raises(ValueError, match="predicts="):
        cc.scorer()(estimator.fit(X, TIME), X, Y)


def test_xgboost():
    import xgboost

    def train(sign, **options):
        data, history = xgboost.DMatrix(X, SIGNED), {}
        given = {"obj": towards(sign), "custom_metric": cc.xgboost_metric(**options)}
        xgboost.train(
            {"base_score": 0},
            data,
            2,
            evals=[(data, "v")],
            evals_result=history,
            verbose_eval=0,
            **given,
        )
        assert [name for name in history["v"] if name.endswith("C")] == ["auc_C"]
        return history["v"]["auc_C"][-1]

    with pytest.raises(ValueError, match=r"clearly below 0.5.*predicts="):
        train(-1)
    assert train(1) == train(-1, predicts="time") > 0.7
    with pytest.raises(ValueError, match="survival:cox predicts risk"):
        cc.xgboost_metric(objective="survival:cox", predicts="time")
    with pytest.raises(ValueError, match="XGBRegressor does not say"):
        cc.scorer()(xgboost.XGBRegressor(n_estimators=2).fit(X, TIME), X, Y)
    custom = xgboost.XGBRegressor(n_estimators=2, objective=lambda y, p: towards(1)(p, y))
    assert cc.scorer()(custom.fit(X, TIME), X, Y) > 0.7
