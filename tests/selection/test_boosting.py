import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from witnesses.cohorts import cohort

import concordant as cc

pytestmark = pytest.mark.main_build_only

TIME, EVENT, RISK = cohort(600)
TIME = TIME.astype("f4")
X = np.column_stack([RISK, np.random.default_rng(1).normal(size=600)])
SIGNED, UPPER = np.where(EVENT, TIME, -TIME), np.where(EVENT, TIME, np.inf)
TRAIN, VALID = slice(300), slice(300, None)
WEIGHTS = np.arange(300) % 3 + 1.0
DIRECTIONS = {"survival:cox": "risk", "survival:aft": "survival"}


@pytest.fixture
def xgboost():
    import xgboost

    return xgboost


@pytest.fixture
def lightgbm():
    import lightgbm

    return lightgbm


def assert_stops_at_the_best_c(history, best_round, **score):
    expected = cc.concordance(TIME[VALID], EVENT[VALID], weights=WEIGHTS, **score).estimate
    assert len(history) == best_round + 6
    assert history[best_round] == max(history) == pytest.approx(expected, abs=1e-6)
    assert min(history) < expected > 0.6


def matrix_for(xgboost, objective, rows, **more):
    if objective == "survival:cox":
        return xgboost.DMatrix(X[rows], SIGNED[rows], **more)
    return xgboost.DMatrix(
        X[rows], label_lower_bound=TIME[rows], label_upper_bound=UPPER[rows], **more
    )


@pytest.mark.parametrize("maximize", [None, True])
@pytest.mark.parametrize("objective", DIRECTIONS)
def test_xgboost_train(xgboost, objective, maximize):
    train = matrix_for(xgboost, objective, TRAIN)
    valid = matrix_for(xgboost, objective, VALID, weight=WEIGHTS)
    history = {}
    model = xgboost.train(
        {"objective": objective, "nthread": 1, "max_depth": 1},
        train,
        200,
        evals=[(train, "train"), (valid, "valid")],
        custom_metric=pickle.loads(pickle.dumps(cc.xgboost_metric())),
        maximize=maximize,
        early_stopping_rounds=5,
        evals_result=history,
        verbose_eval=False,
    )
    best = model.predict(valid, iteration_range=(0, model.best_iteration + 1))
    score = {DIRECTIONS[objective]: best}
    assert_stops_at_the_best_c(history["valid"]["auc_C"], model.best_iteration, **score)


@pytest.mark.parametrize("objective", DIRECTIONS)
def test_xgboost_cv(xgboost, objective):
    table = xgboost.cv(
        {"objective": objective, "nthread": 1, "max_depth": 1},
        matrix_for(xgboost, objective, slice(None)),
        200,
        custom_metric=cc.xgboost_metric(),
        early_stopping_rounds=5,
    )
    assert 1 < len(table) < 200
    assert table["test-auc_C-mean"].iloc[-1] == table["test-auc_C-mean"].max() > 0.6


@pytest.mark.parametrize("objective", DIRECTIONS)
def test_xgboost_as_an_estimator(xgboost, objective):
    class WithBounds(xgboost.XGBRegressor):
        """XGBRegressor has no argument for the bounds that survival:aft needs."""

        def _create_dmatrix(self, ref, *, label, **more):
            bounds = {"label_lower_bound": abs(label)}
            bounds["label_upper_bound"] = np.where(label > 0, label, np.inf)
            return super()._create_dmatrix(ref, label=label, **bounds, **more)

    is_cox = objective == "survival:cox"
    model = (xgboost.XGBRegressor if is_cox else WithBounds)(
        objective=objective,
        eval_metric=cc.xgboost_metric(objective=None if is_cox else objective),
        early_stopping_rounds=5,
        max_depth=1,
        n_jobs=1,
    )
    model = clone(model).fit(
        X[TRAIN],
        SIGNED[TRAIN],
        eval_set=[(X[VALID], SIGNED[VALID])],
        sample_weight_eval_set=[WEIGHTS],
        verbose=False,
    )
    if is_cox:
        model = pickle.loads(pickle.dumps(model))
    score = {DIRECTIONS[objective]: model.predict(X[VALID])}
    history = model.evals_result()["validation_0"]["auc_C"]
    assert_stops_at_the_best_c(history, model.best_iteration, **score)


def test_xgboost_time_bounds(xgboost):
    def score(upper, objective=None, **more):
        matrix = xgboost.DMatrix(X, label_lower_bound=TIME, label_upper_bound=upper, **more)
        return dict(cc.xgboost_metric(objective=objective)(-RISK, matrix))["auc_C"]

    assert score(UPPER) == float(cc.concordance(TIME, EVENT, risk=RISK))
    with pytest.warns(RuntimeWarning, match="scores 0.5"):
        assert score(np.inf + TIME) == 0.5
    with pytest.raises(ValueError, match="only known to end between"):
        score(TIME + 1)
    with pytest.raises(ValueError, match="objective="):
        score(UPPER, label=SIGNED)
    assert score(UPPER, "survival:cox", label=SIGNED) < 0.3


@pytest.mark.parametrize("offset", [88, -98, -104])
def test_a_round_that_overflows_has_no_score(xgboost, offset):
    valid = xgboost.DMatrix(X, SIGNED, base_margin=RISK + offset)
    history = {}
    with pytest.warns(RuntimeWarning, match="range of float32"):
        xgboost.train(
            {"objective": "survival:cox", "nthread": 1},
            xgboost.DMatrix(X, SIGNED),
            2,
            evals=[(valid, "valid")],
            custom_metric=cc.xgboost_metric(),
            evals_result=history,
            verbose_eval=False,
        )
    assert np.isnan(history["valid"]["auc_C"]).all()


def test_the_scorer_ranks_xgboost_by_its_margins(xgboost):
    model = xgboost.XGBRegressor(objective="survival:cox", n_estimators=10, n_jobs=1)
    scoring = cc.scorer(signed=True)
    pipeline = make_pipeline(StandardScaler(), "passthrough", model.set_params(base_score=3e38))
    search = GridSearchCV(pipeline, {}, scoring=scoring, cv=2).fit(X, SIGNED)
    margins = search.best_estimator_.predict(X, output_margin=True)
    assert np.isinf(search.predict(X)).sum() > 50
    assert scoring(search, X, SIGNED) == float(cc.concordance(TIME, EVENT, risk=margins))


@pytest.mark.parametrize(
    "call",
    [
        lambda risk: cc.concordance(TIME, EVENT, risk=risk),
        lambda risk: cc.compare(TIME, EVENT, risk={"a": risk, "b": RISK}),
        lambda risk: cc.Outcome(TIME, EVENT).time_auc(risk=risk, at=1),
        lambda risk: cc.concordance_by_period(TIME, EVENT, risk=risk),
        lambda risk: cc.screen(TIME, EVENT, risk={"a": risk}),
        lambda risk: cc.screen(TIME, EVENT, risk=np.column_stack([-risk, risk])),
        lambda risk: cc.screen(TIME, EVENT, risk=pd.DataFrame({"a": -risk, "b": risk})),
    ],
)
def test_overflow_is_refused_everywhere(call):
    risk = np.where(RISK > 1, np.inf, np.exp(RISK))
    call(risk)
    with pytest.raises(ValueError, match="infinite in several rows"):
        call(risk.astype("f4"))


def constant_hazard(sign):
    def objective(labels, predictions):
        expected = abs(labels) * np.exp(sign * predictions)
        return sign * (expected - (labels > 0)), expected

    return objective


@pytest.mark.parametrize(("predicts", "sign"), [("risk", 1), ("time", -1)])
def test_lightgbm(lightgbm, predicts, sign):
    objective, history = constant_hazard(sign), {}
    metric = pickle.loads(pickle.dumps(cc.lightgbm_metric(predicts=predicts)))
    shared = {"max_depth": 1, "num_leaves": 2, "n_jobs": 1, "verbose": -1}
    native = {"objective": lambda scores, data: objective(data.get_label(), scores), **shared}
    booster = lightgbm.train(
        native,
        lightgbm.Dataset(X[TRAIN], SIGNED[TRAIN]),
        200,
        valid_sets=[lightgbm.Dataset(X[VALID], SIGNED[VALID], weight=WEIGHTS)],
        feval=metric,
        callbacks=[lightgbm.early_stopping(5, verbose=False), lightgbm.record_evaluation(history)],
    )
    risk = sign * booster.predict(X[VALID])
    assert_stops_at_the_best_c(history["valid_0"]["C"], booster.best_iteration - 1, risk=risk)

    model = lightgbm.LGBMRegressor(objective=objective, metric="None", **shared).fit(
        X[TRAIN],
        SIGNED[TRAIN],
        eval_X=X[VALID],
        eval_y=SIGNED[VALID],
        eval_sample_weight=[WEIGHTS],
        eval_metric=metric,
        callbacks=[lightgbm.early_stopping(5, verbose=False)],
    )
    risk = sign * model.booster_.predict(X[VALID])
    history = model.evals_result_["valid_0"]["C"]
    assert_stops_at_the_best_c(history, model.best_iteration_ - 1, risk=risk)

    means = lightgbm.cv(native, lightgbm.Dataset(X, SIGNED), 5, feval=metric, stratified=False)
    assert means["valid C-mean"][-1] > 0.6


@pytest.mark.parametrize("with_labels", [False, True])
def test_time_bounds_settle_the_direction(xgboost, with_labels):
    """With rare events, and risky loans that prepay later, the first rounds do rank backwards."""
    rng, n = np.random.default_rng(0), 20_000
    x = rng.normal(size=(n, 2))
    leaves = np.minimum(
        np.ceil(rng.exponential(50 * np.exp(0.3 * x[:, 0]))), rng.integers(1, 49, n)
    )
    default = np.ceil(rng.exponential(900 * np.exp(-x @ [0.7, 0.4])))
    time = np.minimum(default, leaves)
    bounds = {
        "label_lower_bound": time,
        "label_upper_bound": np.where(default <= leaves, time, np.inf),
    }
    data, log = xgboost.DMatrix(x, time if with_labels else None, **bounds), {}
    options = {"evals": [(data, "v")], "custom_metric": cc.xgboost_metric(), "verbose_eval": False}
    xgboost.train(
        {"objective": "survival:aft", "max_depth": 3}, data, 40, evals_result=log, **options
    )
    assert log["v"]["auc_C"][0] < 0.5 < 0.7 < log["v"]["auc_C"][-1]


@pytest.mark.parametrize("codes", [(0, 1), (0, 1, 2), (1, 2)])
def test_event_codes_are_not_times(codes):
    labels, predictions = np.resize(codes, 12), np.arange(12.0)
    for metric in (cc.lightgbm_metric(predicts="risk"), cc.xgboost_metric()):
        with pytest.raises(ValueError, match=r"as event codes do.*Outcome"):
            metric(labels, predictions)
