import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from witnesses.cohorts import cohort

import concordant as cc

TIME, EVENT, RISK = cohort(200)
FRAME = pd.DataFrame({"t": TIME, "e": EVENT, "new": RISK, "old": np.round(RISK / 2)})


def test_a_difference():
    result = pickle.loads(pickle.dumps(cc.compare("t", "e", risk=["old", "new"], data=FRAME)))
    difference = result.difference("new", "old")
    assert difference.estimate == float(result.estimates["new"]) - float(result.estimates["old"])
    assert difference.std_error**2 == pytest.approx([1, -1] @ result.covariance @ [1, -1])
    z = float(difference) / difference.std_error
    assert difference.pvalue == pytest.approx(2 * stats.t.sf(z, result["new"].n_events - 1))
    assert difference.table(method="normal")["pvalue"] == pytest.approx(2 * stats.norm.sf(z))
    assert result.difference("old", "new").confidence_interval().high < 0
    assert "new - old" in repr(result)
    with pytest.raises(ValueError, match="the models are 'old', 'new'"):
        result.difference("new", "newer")


@pytest.mark.parametrize("weighting", ["harrell", "uno", "logrank"])
def test_identical_rankings(weighting):
    models = {1: RISK, 2: np.exp(RISK)}
    difference = cc.compare(TIME, EVENT, risk=models, weighting=weighting).difference(1, 2)
    assert (difference.estimate, difference.std_error, difference.pvalue) == (0, 0, 1)


def test_a_row_that_one_model_lacks_is_dropped_for_all():
    gappy = FRAME.assign(old=FRAME.old.where(FRAME.index > 9))
    with pytest.raises(ValueError, match=r"risk\['old'\] is missing in 10 rows"):
        cc.compare(TIME, EVENT, risk=gappy[["old", "new"]])
    result = cc.compare(TIME, EVENT, risk=gappy[["old", "new"]], nan_policy="omit", std_error=False)
    assert result.estimates["new"].estimate == float(
        cc.concordance(TIME[10:], EVENT[10:], risk=RISK[10:])
    )
    assert result.covariance is result.difference("old", "new").pvalue is None


def test_models_need_names():
    with pytest.raises(TypeError, match="must name the models"):
        cc.compare(TIME, EVENT, risk=RISK)
    with pytest.raises(ValueError, match="at least one"):
        cc.compare(TIME, EVENT, risk={})


def test_a_prepared_outcome_checks_each_prediction():
    gappy = FRAME.where(FRAME.index.to_series() > 0, axis=0).astype(float)
    outcome = cc.Outcome("t", "e", data=gappy, nan_policy="omit")
    expected = cc.concordance("t", "e", risk="new", data=gappy, nan_policy="omit")
    assert outcome.concordance(risk="new", data=gappy) == outcome.concordance(risk=RISK) == expected
    for risk, message in [
        (RISK[1:], "the outcome has 200, risk has 199"),
        (np.where(RISK > 1, np.nan, RISK), "risk is missing"),
        (FRAME.new.sort_values(), "different orders"),
    ]:
        with pytest.raises(ValueError, match=message):
            outcome.concordance(risk=risk)
