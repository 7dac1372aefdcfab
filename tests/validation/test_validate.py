import json
import pickle
import re
from functools import partial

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
    horizon, by_score = both | {"at": 0.5}, "entry" not in options
    singly = {
        "harrell": cc.compare("t", "s", tau=0.5, **both),
        "uno": cc.compare("t", "s", tau=0.5, weighting="uno", censoring_by_score=by_score, **both),
        "auc": cc.compare_auc("t", "s", **horizon),
        "brier": cc.compare_brier("t", "s", **horizon),
    }
    for name, comparison in singly.items():
        assert result.measures[name].differences().to_dict() == comparison.differences().to_dict()
    one = horizon | {"risk": "new"}
    expected = cc.calibration("t", "s", **one).estimates | {
        "uno": cc.concordance(
            "t",
            "s",
            tau=0.5,
            weighting="uno",
            censoring_by_score=by_score,
            **both | {"risk": "new"},
        ),
        "auc": cc.time_roc("t", "s", **one).auc,
        "scaled_brier": cc.compare_brier("t", "s", **one)["new"].scaled,
    }
    table = cc.validate("t", "s", thresholds=0.3, **one).table().to_dataframe().set_index("measure")
    for name, estimate in expected.items():
        assert table.estimate[name] == pytest.approx(estimate.estimate)
        assert table.low[name] == pytest.approx(estimate.confidence_interval().low)
    worth = cc.net_benefit("t", "s", thresholds=0.3, **one).estimate
    assert table.estimate["net_benefit_0.3"] == worth[0]
    assert "1 dropped" in repr(result)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["at"] == 0.5


def test_only_differences_of_distances_need_a_bootstrap(data):
    options = {"at": 0.5, "cause": 1, "data": data, "thresholds": 0.3}
    plain = cc.validate("t", "s", risk=["old", "new"], **options)
    options |= {"n_resamples": 50, "rng": 0}
    result = cc.validate("t", "s", risk=["old", "new"], **options)
    for each in (plain, result):
        gaps = each.differences()
        assert np.isfinite(each.table()["low"]).all()
        assert gaps["measure"][np.isnan(gaps["pvalue"])].tolist() == ["ici", "e50", "e90"]
        assert np.isnan(gaps["low"]).sum() == 3 * (each is plain)
        assert ("only with n_resamples=" in repr(each)) == (each is plain)
    alone = cc.net_benefit("t", "s", risk="new", **options).std_error
    in_table = cc.validate("t", "s", risk="new", **options)["new"]["net_benefit_0.3"]
    assert in_table.std_error == pytest.approx(alone[0])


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
    assert not [name for name in result.measures if "benefit" in name]
    assert result.differences() == {}


@pytest.mark.parametrize("risk", [[0] * 6, [1] * 6, [1, 1, 0, 0, 0, 0], [0.3] * 6])
def test_degenerate_models_are_ordinary(risk):
    result = cc.validate([1, 2, 3, 4, 5, 6], [1, 1, 0, 1, 0, 1], risk=risk, at=2.5)
    table = result.table()
    undefined = set(table["measure"][np.isnan(table["estimate"])])
    assert undefined == set(result.calibration["model"].reasons)
    assert undefined <= {"ratio", "intercept", "slope"}


def test_the_table_as_text(data):
    data["twin"] = data.new * (1 + 1e-9)
    result = cc.validate("t", "s", risk=["new", "twin"], at=0.5, cause=1, data=data)
    cases = (data.s == 1) & (data.t <= 0.5)
    controls = ~cases & ((data.s > 0) | (data.t >= 0.5))
    assert f"{cases.sum()} cases, {controls.sum()} controls" in repr(result)
    assert "censoring: " in repr(result)
    assert not re.search(r"-0\.0+\b", repr(result))
    cells = result.formatted().to_dataframe().set_index("measure")
    assert list(cells) == ["new", "twin", "twin - new"]
    assert cells.new["AUC"].startswith(f"{result['new']['auc']:.3f} (")
    assert all(cell in repr(result) for cell in cells.to_numpy().flat)


@pytest.mark.parametrize(
    "name", ["time_auc", "time_roc", "brier", "calibration", "net_benefit", "validate"]
)
@pytest.mark.parametrize("prepared", [False, True])
def test_whole_curves_with_a_grid(name, prepared):
    time, status, score, _ = late_cohort(200)
    grid = [0.25, 0.5, 1, 2]
    curves, outcome = 1 - true_risk(score, grid), cc.Outcome(time, status > 0)
    call = getattr(outcome, name) if prepared else partial(getattr(cc, name), time, status > 0)
    for at in (0.5, 0.8):
        expected = call(survival=curves[:, 1], at=at).table().to_dict()
        assert call(survival=curves, grid=grid, at=at).table().to_dict() == expected
    frame = pd.DataFrame(curves, columns=grid)
    assert call(survival=frame, grid=grid, at=0.8).table().to_dict() == expected
    for at in (0.1, 2.5):
        with pytest.raises(ValueError, match="grid"):
            call(survival=curves, grid=grid, at=at)


@pytest.mark.parametrize("function", [cc.compare_auc, cc.compare_brier, cc.validate])
def test_several_models_curves_with_a_grid(function):
    time, status, score, _ = late_cohort(200)
    grid = [0.25, 0.5, 1]
    models = {"a": true_risk(score, grid), "b": true_risk(score.round(), grid)}
    found = function(time, status > 0, risk=models, grid=grid, at=0.5)
    columns = {name: each[:, 1] for name, each in models.items()}
    assert found.to_dict() == function(time, status > 0, risk=columns, at=0.5).to_dict()


def test_the_limit_on_cells_counts_models(data, monkeypatch):
    options = {"risk": ["old", "new"], "cause": 1, "strata": "w", "data": data}
    whole = cc.validate("t", "s", at=0.5, thresholds=0.3, **options)
    monkeypatch.setattr(cc._results.sample_info, "MOST_CELLS", 400)
    result = cc.validate("t", "s", at=0.5, thresholds=0.3, **options)
    assert repr(result.by_stratum[2]) == repr(whole.by_stratum[2])
    assert result.by_stratum.to_dict() == whole.by_stratum.to_dict()
    for curves in (result.by_stratum[2].net_benefit, result.by_stratum[2].roc):
        with pytest.raises(ValueError, match="were not kept"):
            curves["old"]

    with pytest.raises(ValueError, match=r"by horizons by models .* got 3 by 70 by 2"):
        cc.compare_auc("t", "s", at=np.linspace(0.2, 0.5, 70), **options)
    areas = cc.compare_auc("t", "s", at=np.linspace(0.2, 0.5, 50), **options)
    assert len(areas.by_stratum.table()["estimate"]) == 300
    with pytest.raises(ValueError, match="at most"):
        areas.by_stratum.differences()


def test_to_dict_leaves_out_the_curves_of_strata(data):
    result = cc.validate("t", "s", risk="new", at=0.5, cause=1, strata="w", data=data)
    plain = result.to_dict()
    curves = plain["net_benefit"]["new"], plain["calibration"]["new"]["curve"]
    assert [each["by_stratum"] for each in curves] == [None, None]
    assert plain["by_stratum"] == result.by_stratum.to_dict()
    assert len(result.net_benefit["new"].by_stratum) == 3
