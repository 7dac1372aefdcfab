import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from witnesses.cohorts import late_cohort

import concordant as cc

AT = 0.5


@pytest.fixture
def data():
    time, status, x, entry = late_cohort(240)
    rng = np.random.default_rng(1)
    columns = {"t": time, "e": status > 0, "s": status, "a": entry, "x": x}
    others = {"z": rng.normal(size=240), "id": rng.integers(60, size=240), "row": range(240)}
    return pd.DataFrame(columns | others | {"w": 1 + np.arange(240) % 3, "g": np.arange(240) % 2})


def cox(*names):
    return lambda train, test: 1 - cc.cox("t", "e", list(names), data=train).survival(test, at=AT)


MODELS = {"one": cox("z"), "two": cox("x", "z")}


def run(data, risk=MODELS, event="e", **options):
    return cc.cross_validate("t", event, risk=risk, at=AT, data=data, **{"rng": 0} | options)


@pytest.mark.parametrize(
    "options",
    [{}, {"weights": "w", "cluster": "id"}, {"cause": 1}, {"entry": "a"}, {"strata": "g"}],
)
def test_it_is_the_definition_on_its_own_predictions(data, options):
    event = "s" if "cause" in options else "e"
    found = run(data, event=event, folds=4, repeats=3, thresholds=0.3, predictions=True, **options)
    tables, gaps = [], []
    for repeat, folds in enumerate(found.folds.T):
        risk = {name: each[:, repeat] for name, each in found.predictions.items()}
        given = {"risk": risk, "at": AT, "data": data, "thresholds": 0.3}
        stacked = cc.validate("t", event, **given, **options)
        ipcw = cc.compare_auc(
            "t", event, risk=risk, at=AT, data=data, censoring_weights=True, **options
        ).censoring_weights
        within = options | {"strata": 2 * folds + (data.g if "strata" in options else 0)}
        weighted = within | {"weights": ipcw * data.get(options.get("weights"), 1), "entry": None}
        paired = [cc.validate("t", event, **given, **each) for each in (within, weighted)]
        for to, part in ((tables, "table"), (gaps, "differences")):
            harrell, by_weights, others = (getattr(each, part)() for each in (*paired, stacked))
            rows = [others["measure"] == "harrell", np.isin(others["measure"], ["uno", "auc"])]
            columns = ("estimate", "std_error")
            to.append([np.select(rows, [harrell[k], by_weights[k]], others[k]) for k in columns])
    for table, parts in ((found.table(), tables), (found.differences(), gaps)):
        estimates, errors = np.swapaxes(parts, 0, 1)
        np.testing.assert_allclose(table["estimate"], estimates.mean(axis=0), atol=1e-12)
        variance = np.mean(errors**2, axis=0) * (1 / 3 + 4 / 3)
        np.testing.assert_allclose(table["std_error"], np.sqrt(variance), atol=1e-12)
    curve = found.net_benefit["two"]
    assert curve.estimate[curve.thresholds == 0.3] == found["two"]["net_benefit_0.3"].estimate
    assert found.calibration["two"].slope == found["two"]["slope"]
    assert found.roc["two"].auc == found["two"]["auc"]


def test_by_hand():
    # Each fold has one case and one control. Predicting the same for both ties them.
    data = {"t": np.array([1, 2, 8, 9]), "e": np.array([1, 1, 0, 0])}
    found = cc.cross_validate(
        "t", "e", risk=lambda _, test: [0.25] * len(test["t"]), at=5, data=data, folds=2
    )["model"]
    assert (found["auc"].estimate, found["ratio"].estimate) == (0.5, 2)
    assert found["brier"].estimate == pytest.approx((0.75**2 + 0.25**2) / 2)


def test_a_folds_own_baseline_does_not_rank_rows(data):
    """A fold with one case more has trained on one fewer, and so predicts less for it."""
    found = run(data, lambda train, test: np.full(len(test), (train.e & (train.t <= AT)).mean()))
    assert found["model"]["harrell"].estimate == found["model"]["auc"].estimate == 0.5


def known_risks(n, seed, dropout_effect):
    rng = np.random.default_rng(seed)
    rate = np.exp(rng.normal(size=n)) / 2
    time, end = rng.exponential(1 / rate), rng.exponential((2 * rate) ** -dropout_effect * 2)
    return {"t": np.minimum(time, end), "e": time <= end, "p": -np.expm1(-rate)}


def gaps_to_validate(data, **options):
    """For a model that learns nothing, in Harrell's C, Uno's C and the AUC."""
    given = {"at": 1, "data": data, **options}
    folded = cc.cross_validate("t", "e", risk=lambda _, test: test["p"], rng=0, repeats=2, **given)
    whole = cc.validate("t", "e", risk="p", **given)
    return (folded.table()["estimate"] - whole.table()["estimate"])[:3]


@pytest.mark.parametrize("dropout_effect", [-1, 1])
def test_small_folds_still_allow_for_dropout_that_depends_on_the_predictions(dropout_effect):
    gaps = [gaps_to_validate(known_risks(200, seed, dropout_effect)) for seed in range(30)]
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.012


def test_the_cases_of_a_stratum_meet_as_often_as_by_chance():
    strata = np.arange(400) % 20
    gaps = [gaps_to_validate(known_risks(400, seed, 0), strata=strata) for seed in range(30)]
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.012


def test_a_censoring_stratum_need_not_be_followed_in_every_fold():
    data, centre = known_risks(200, 0, 0), np.arange(200) % 8
    assert np.abs(gaps_to_validate(data, censoring_strata=centre)).max() < 0.05


def test_a_stratum_that_is_not_followed_counts_in_no_measure(data):
    """Its predictions are constant in one call, and ranked in the other."""
    data = data.assign(g=~data.e & (data.t < AT) | (data.t < AT / 4) & (data.row < 120))
    data = data.assign(p=1 / (1 + np.exp(-data.x)))
    data = data.assign(e=data.e & (data.t != data.t[data.g].max()))
    found = [
        run(data.assign(p=p), lambda _, test: test.p, strata="g", censoring_by_score=False).table()
        for p in (data.p, data.p.mask(data.g, 0.5))
    ]
    np.testing.assert_allclose(found[0]["estimate"][:4], found[1]["estimate"][:4])


def test_no_model_sees_the_rows_that_it_predicts_and_all_get_the_same(data):
    seen = {"first": [], "second": []}

    def learner(name):
        def fit(train, test):
            assert sorted([*train.row, *test.row]) == list(range(240))
            assert not set(train.id) & set(test.id)
            seen[name].append(test.pop("row").tolist())
            return np.array(seen[name][-1]) / 240

        return fit

    found = run(data, {name: learner(name) for name in seen}, cluster="id", predictions=True)
    assert seen["first"] == seen["second"]
    assert seen["first"][13] == np.flatnonzero(found.folds[:, 1] == 3).tolist()
    assert (np.arange(240) / 240 == found.predictions["first"].T).all()
    assert len({tuple(each) for each in found.folds.T}) == 5


def test_folds_share_the_cases_and_the_controls_evenly(data):
    is_case, is_control = data.e & (data.t <= AT), data.t > AT
    for folds in run(data, predictions=True, folds=7).folds.T:
        assert np.ptp(np.bincount(folds)) <= 1
        assert np.ptp(np.bincount(folds, is_case)) <= 1
        assert np.ptp(np.bincount(folds, is_control)) <= 2
    for folds in run(data, predictions=True, folds=5, cluster="id").folds.T:
        assert np.ptp(np.bincount(folds, is_case)) <= is_case.groupby(data.id).sum().max()


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.set_axis(d.index[::-1] * 3),
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda d: {name: d[name].to_numpy() for name in d},
        lambda d: {name: d[name].set_axis(d.index + 5) for name in d},
        lambda d: d.to_dict("list"),
        lambda d: d.to_records(),
    ],
)
def test_rows_come_in_the_form_that_they_were_given(data, convert):
    given = convert(data)

    def fit(train, test):
        assert type(train) is type(test) is type(given)
        return MODELS["two"](train, test)

    expected = run(data, MODELS["two"], repeats=1).table().to_dict()
    assert run(given, fit, repeats=1).table().to_dict() == expected


def test_a_dict_may_hold_a_sparse_matrix(data):
    def fit(train, test):
        model = cc.cox("t", "e", train["X"].toarray(), data=train)
        return 1 - model.survival(test["X"].toarray(), at=AT)

    given = {"t": data.t, "e": data.e, "X": sparse.csr_matrix(data[["x", "z"]])}
    expected = run(data, MODELS["two"], repeats=1).table()["estimate"]
    np.testing.assert_allclose(run(given, fit, repeats=1).table()["estimate"], expected)


def test_the_outcome_must_line_up_with_data(data):
    shuffled = data.sample(frac=1, random_state=0)
    given = {"risk": MODELS, "at": AT, "repeats": 1, "rng": 0}
    with pytest.raises(ValueError, match="time and data have the same index labels in different"):
        cc.cross_validate(shuffled.t, shuffled.e, data=data, **given)
    with pytest.raises(ValueError, match="time and data have different index labels"):
        cc.cross_validate(data.t[1:-1], data.e[1:-1], data=data[2:], **given)
    with pytest.raises(ValueError, match=r"time and data\['x'\] have the same index labels"):
        run(dict(data) | {"x": shuffled.x})
    with pytest.raises(ValueError, match="time has 239, data has 240"):
        cc.cross_validate(data.t[1:], data.e[1:], data=data, **given)
    aligned = cc.cross_validate(shuffled.t, shuffled.e, data=shuffled, **given)
    assert aligned.table().to_dict() == run(shuffled, repeats=1).table().to_dict()


def test_the_seed_decides_whatever_the_clusters_are_called(data):
    folds = [
        run(data, cluster=labels, rng=seed, predictions=True, repeats=1).folds.tolist()
        for labels, seed in ((data.id, 0), (data.id.map("p{:02}".format), 0), (data.id, 1))
    ]
    assert folds[0] == folds[1] != folds[2]
    assert run(data, repeats=1).folds is None


def test_survival_and_whole_curves_serve_too(data):
    def curves(train, test):
        return cc.cox("t", "e", ["x", "z"], data=train).survival(test, at=[0.2, AT, 0.7])

    given = {"at": AT, "data": data, "rng": 0}
    found = cc.cross_validate("t", "e", survival=curves, grid=[0.2, AT, 0.7], **given)
    expected = run(data, MODELS["two"])
    np.testing.assert_allclose(found.table()["estimate"], expected.table()["estimate"], atol=1e-9)


def test_a_row_without_its_outcome_reaches_no_model(data):
    with pytest.raises(ValueError, match="time is missing in 1 row"):
        run(gappy := data.assign(t=data.t.mask(data.row == 7)))
    found = run(gappy, nan_policy="omit", predictions=True)
    assert found.table().to_dict() == run(data.drop(7)).table().to_dict()
    assert (found.n_dropped, found.folds[7].tolist()) == (1, [-1] * 5)
    assert np.isnan(found.predictions["one"][7]).all()


@pytest.mark.parametrize(
    ("fault", "kind", "message"),
    [
        (lambda test: 1 / 0, RuntimeError, "ZeroDivisionError"),
        (lambda test: np.full(len(test) + 1, 0.5), ValueError, "25 values for 24 test rows"),
        (lambda test: test.x, ValueError, "must be probabilities from 0 to 1"),
        (lambda test: test.x * np.nan, ValueError, "is missing in 24 rows"),
        (lambda test: (test.row / 240)[::-1], ValueError, "labels in different orders"),
        (lambda test: np.full((len(test), 2), 0.5), ValueError, "2 columns"),
        (lambda test: None, TypeError, "returned None"),
    ],
)
def test_a_fault_names_its_model_repeat_and_fold(data, fault, kind, message):
    calls = iter(range(50))

    def faulty(train, test):
        return fault(test) if next(calls) == 13 else test.row / 240

    with pytest.raises(kind, match=f"model 'bad' .*in repeat 1, fold 3: .*{message}"):
        run(data, {"good": MODELS["one"], "bad": faulty})


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"counts": "w"}, TypeError, "split between folds"),
        ({"data": None}, TypeError, "pass data="),
        ({"data": pl.LazyFrame({"t": [1]})}, TypeError, "collect it"),
        ({"risk": "x"}, TypeError, "use validate"),
        ({"folds": 1}, ValueError, "at least 2"),
        ({"folds": 240}, ValueError, "needs a row that is followed"),
        ({"cluster": "w"}, ValueError, "more than the 3 clusters"),
        ({"at": 1e6}, ValueError, "at=1000000"),
    ],
)
def test_what_cannot_work_is_refused_before_any_fit(data, options, kind, message):
    data = data.assign(e=data.e & (data.t < data.t.max()))
    given = {"risk": lambda *_: pytest.fail("fitted"), "at": AT, "data": data} | options
    with pytest.raises(kind, match=message):
        cc.cross_validate("t", "e", **given)


def test_it_prints_exports_and_plots(data, capsys, monkeypatch):
    monkeypatch.setattr(cc._progress, "QUIET_SECONDS", 0)
    found = run(data, strata="g", n_resamples=10, repeats=2)
    assert "folds [#########################] 100%" in capsys.readouterr().err
    assert repr(found).startswith("Cross-validation at 0.5, with 95% intervals; 240 rows")
    assert "10 folds, 2 repeats" in repr(found)
    assert json.loads(json.dumps(found.to_dict()))["n_folds"] == 10
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)
    assert list(found.formatted()) == ["measure", "one", "two", "two - one"]
    assert np.isfinite(found.differences()["low"]).all()
    assert len(cc.plot.validation(found, figure=Figure()).axes) == 3


def test_the_interval_of_a_distance_is_widened_too(data):
    found = run(data, MODELS["two"], folds=2, repeats=1, predictions=True)
    once = cc.validate("t", "e", risk=found.predictions["model"][:, 0], at=AT, data=data)
    wide, narrow = (each["model"]["ici"] for each in (found, once))
    reach = [each.confidence_interval().high - each.estimate for each in (wide, narrow)]
    assert reach[0] == pytest.approx(3**0.5 * reach[1])


def test_a_learner_that_remembers_its_rows_finds_nothing_in_noise():
    def nearest(train, test):
        closest = np.abs(test["x"][:, None] - train["x"]).argsort(axis=1)[:, :3]
        return 0.1 + 0.8 * (train["t"][closest] < 1).mean(axis=1)

    def covers(seed):
        rng = np.random.default_rng(seed)
        time, end = rng.exponential([2, 4], (150, 2)).T
        data = {"t": np.minimum(time, end), "e": time <= end, "x": rng.normal(size=150)}
        found = cc.cross_validate("t", "e", risk=nearest, at=1, data=data, rng=rng, repeats=2)
        low, high = found["model"]["harrell"].confidence_interval()
        return low < 0.5 < high

    assert np.mean(list(map(covers, range(100)))) >= 0.9
