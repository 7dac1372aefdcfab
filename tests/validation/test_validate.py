import json
import pickle

import numpy as np
import pandas as pd
import pytest
from witnesses.cohorts import late_cohort, true_risk

import concordant as cc


@pytest.fixture
def data():
    time, status, score, entry = late_cohort(300)
    noisy = score + np.random.default_rng(1).normal(size=300)
    columns = {"t": time, "s": status, "a": entry, "w": 1 + np.arange(300) % 3}
    return pd.DataFrame(columns | {"old": true_risk(noisy, 0.4), "new": true_risk(score, 0.4)})


@pytest.mark.parametrize(
    "options", [{"cause": 1, "weights": "w"}, {"event_codes": [1, 2], "entry": "a", "cluster": "w"}]
)
def test_it_holds_what_the_single_calls_give(data, options, monkeypatch):
    data.loc[3, "old"] = np.nan
    options = options | {"data": data, "nan_policy": "omit"}
    sorts, sort = [], cc._core.Sample
    monkeypatch.setattr(cc._core, "Sample", lambda **given: sorts.append(1) or sort(**given))
    result = cc.validate("t", "s", risk=["old", "new"], at=0.5, thresholds=[0.3], **options)
    assert len(sorts) == 1
    monkeypatch.undo()

    both = options | {"risk": ["old", "new"], "data": data.dropna()}
    one = both | {"risk": "new", "at": 0.5}
    singly = {
        "harrell": cc.compare("t", "s", tau=0.5, **both),
        "uno": cc.compare("t", "s", tau=0.5, weighting="uno", **both),
        "auc": cc.compare_auc("t", "s", at=0.5, **both),
        "brier": cc.compare_brier("t", "s", at=0.5, **both),
    }
    for name, comparison in singly.items():
        assert result.measures[name].differences().to_dict() == comparison.differences().to_dict()
    expected = {name: comparison.estimates["new"] for name, comparison in singly.items()}
    expected |= {"scaled_brier": expected["brier"].scaled} | cc.calibration(
        "t", "s", **one
    ).estimates
    table = result.table().to_dataframe().set_index(["model", "measure"]).loc["new"]
    for name, estimate in expected.items():
        assert table.estimate[name] == pytest.approx(estimate.estimate)
        if estimate.std_error is not None:
            assert table.low[name] == pytest.approx(estimate.confidence_interval().low)
    worth = cc.net_benefit("t", "s", thresholds=0.3, **one).estimate
    assert table.estimate["net_benefit_0.3"] == worth[0]
    assert "1 dropped" in repr(result)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["at"] == 0.5


def test_a_bootstrap_fills_the_intervals_that_have_no_formula(data):
    options = {"at": 0.5, "cause": 1, "data": data, "thresholds": 0.3}
    plain = cc.validate("t", "s", risk=["old", "new"], **options)
    options |= {"n_resamples": 50, "rng": 0}
    result = cc.validate("t", "s", risk=["old", "new"], **options)
    assert np.isnan(plain.table()["low"]).sum() == 8
    assert np.isfinite(result.table()["low"]).all()
    assert np.isfinite(result.differences()["pvalue"]).all()
    alone = cc.net_benefit("t", "s", risk="new", **options).std_error
    assert result.measures["net_benefit_0.3"].estimates["new"].std_error == pytest.approx(alone[0])


def test_the_scaled_difference_has_the_error_of_the_bootstrap(data):
    options = {"risk": ["old", "new"], "at": 0.5, "cause": 1, "data": data}
    gap = cc.validate("t", "s", **options).measures["scaled_brier"].difference("new", "old")
    old, new = cc.compare_brier("t", "s", n_resamples=500, rng=0, **options).estimates.values()
    assert gap.std_error == pytest.approx(
        np.std(new.scaled.replicates - old.scaled.replicates), 0.1
    )


def test_one_model_and_a_prepared_outcome(data):
    result = cc.validate("t", "s", survival=1 - data.new, at=0.5, cause=1, data=data)
    prepared = cc.Outcome("t", "s", cause=1, data=data).validate(risk=data.new, at=0.5)
    assert repr(prepared) == repr(result)
    assert result.thresholds[0] == round(result.calibration["model"].observed, 2)
    assert result.differences() == {}


@pytest.mark.parametrize("risk", [[0] * 6, [1] * 6, [1, 1, 0, 0, 0, 0], [0.3] * 6])
def test_degenerate_models_are_ordinary(risk):
    result = cc.validate([1, 2, 3, 4, 5, 6], [1, 1, 0, 1, 0, 1], risk=risk, at=2.5)
    table = result.table()
    undefined = set(table["measure"][np.isnan(table["estimate"])])
    assert undefined == set(result.calibration["model"].reasons)
    assert undefined <= {"ratio", "slope"}
