import pickle

import pytest
import sksurv.exceptions
import sksurv.metrics
from sklearn.model_selection import GridSearchCV
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.util import Surv
from witnesses.cohorts import cohort

import concordant as cc


@pytest.fixture
def data():
    time, event, risk = cohort(300)
    return risk[:, None], Surv.from_arrays(event & (time < 2), time.clip(max=2))


def test_all_of_the_module_is_there():
    assert [name for name in sksurv.metrics.__all__ if not hasattr(cc.compat.sksurv, name)] == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("as_concordance_index_ipcw_scorer", {"tau": 1.5}),
        ("as_cumulative_dynamic_auc_scorer", {"times": [0.3, 1]}),
        ("as_integrated_brier_score_scorer", {"times": [0.3, 1]}),
    ],
)
def test_a_search_gives_what_it_does_with_the_original(data, name, options):
    ours, theirs = (
        GridSearchCV(
            getattr(module, name)(CoxPHSurvivalAnalysis(), **options),
            {"estimator__alpha": [0.1, 100]},
            cv=3,
        ).fit(*data)
        for module in (cc.compat.sksurv, sksurv.metrics)
    )
    assert ours.cv_results_["mean_test_score"] == pytest.approx(
        theirs.cv_results_["mean_test_score"]
    )
    assert pickle.loads(pickle.dumps(ours)).predict(data[0]) == pytest.approx(
        theirs.predict(data[0])
    )


def test_a_model_that_predicts_time_is_not_inverted(data):
    wrapper = cc.compat.sksurv.as_concordance_index_ipcw_scorer(IPCRidge(), tau=1.5)
    assert wrapper.fit(*data).score(*data) > 0.7
    assert not hasattr(wrapper, "predict_survival_function")


def test_their_exception_catches_ours():
    with pytest.raises(sksurv.exceptions.NoComparablePairException) as caught:
        cc.compat.sksurv.concordance_index_censored([False, True], [1, 2], [1, 2])
    assert isinstance(caught.value, cc.NoComparablePairsError)
    assert type(pickle.loads(pickle.dumps(caught.value))) is caught.type
