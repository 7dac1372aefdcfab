import pickle

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve
from witnesses import roc
from witnesses.cohorts import cohort, tied_cohort

import concordant as cc
from concordant import _progress

METHODS = ("ipcw", "km", "nne")
SMALL = {
    "time": [4, 5, 1, 2, 3, 6],
    "event": [0, 1, 0, 1, 0, 0],
    "risk": [1, 2, 3, 4, 5, 6],
    "at": 4.5,
}


def assert_curve(curve, expected):
    tp, fp = expected
    np.testing.assert_allclose(curve.sensitivity, tp, atol=1e-13)
    np.testing.assert_allclose(1 - curve.specificity, fp, atol=1e-13)
    assert curve.auc.estimate == pytest.approx(roc.trapezoids(tp, fp), abs=1e-13)


def test_ipcw_by_hand():
    # The one case has marker 4, between the two controls' 2 and 6.
    curve = pickle.loads(pickle.dumps(cc.time_roc(**SMALL)))
    assert float(curve) == 0.5
    assert curve.at_threshold(3.99) == cc.OperatingPoint(3.99, 1, 0.5)
    assert curve.at_threshold([-9, 4, 99]).sensitivity.tolist() == [1, 0, 0]
    assert curve.youden == cc.OperatingPoint(2, 1, 0.5)
    assert curve.table()["threshold"].tolist() == [-np.inf, 1, 2, 3, 4, 5, 6]
    assert "marker > 2" in repr(curve)


def test_km_leaves_the_unit_square():
    # Above 2: a share 2/3 with survival 2/3, against 4/5 overall.
    curve = cc.time_roc(**SMALL, method="km")
    assert curve.at_threshold(2).sensitivity == pytest.approx(10 / 9)
    assert curve.auc.estimate == pytest.approx(0.601273148148)


def test_nne_by_hand():
    # Neighbours are one rank either side; markers 3, 4 and 5 have survival 1/2, 1/2 and 2/3.
    curve = cc.time_roc(**SMALL, method="nne", span=0.25)
    assert curve.at_threshold(4).sensitivity == pytest.approx((1 / 3) / (4 / 3))


def on_a_decimal_grid(n, seed):
    time, event, risk = tied_cohort(n, seed, steps=10)
    return time, event, risk / 10


@pytest.mark.parametrize("make", [cohort, tied_cohort, on_a_decimal_grid])
@pytest.mark.parametrize("seed", range(2))
def test_heagertys_curves_match_their_definitions(make, seed):
    time, event, risk = make(70, seed)
    at = np.sort(time)[45]
    given = {"time": time, "event": event, "risk": risk, "at": at}
    assert_curve(cc.time_roc(**given, method="km"), roc.bayes_curve(time, event, risk, at))
    for span, window in [(None, "rank"), (0.1, "rank"), (0.1, "distance"), (0.001, "distance")]:
        expected = roc.neighbour_curve(time, event, risk, at, span or 0.25 / 70**0.2, window)
        assert_curve(cc.time_roc(**given, method="nne", span=span, window=window), expected)


@pytest.mark.parametrize("method", ["ipcw", "km"])
def test_without_censoring_it_is_the_ordinary_roc(method):
    time, _, risk = cohort(5000)
    risk = np.round(risk, 3)
    fp, tp, _ = roc_curve(time <= 0.7, risk, drop_intermediate=False)
    curve = cc.time_roc(time, risk=risk, at=0.7, method=method)
    np.testing.assert_allclose(
        [curve.sensitivity, 1 - curve.specificity], [tp[::-1], fp[::-1]], atol=1e-12
    )
    assert curve.auc.estimate == pytest.approx(roc_auc_score(time <= 0.7, risk), abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_same_bits_for_any_workers_processor_and_scale(method, portable):
    time, event, risk = cohort(100_000)  # Enough rows for three threads.
    curve = cc.time_roc(time, event, risk=risk, at=1, method=method, workers=3)
    portable()
    again = cc.time_roc(time, event, risk=np.exp(risk), at=1, method=method, workers=1)
    np.testing.assert_array_equal(again.sensitivity, curve.sensitivity)
    assert again.auc == curve.auc


@pytest.mark.parametrize("method", METHODS)
def test_a_grid_and_a_reversed_marker(method):
    time, event, risk = tied_cohort(300)
    full = cc.time_roc(time, event, risk=risk, at=3, method=method)
    coarse = cc.time_roc(time, event, risk=risk, at=3, method=method, thresholds=[2, -1.5, 2])
    assert coarse.thresholds.tolist() == [-1.5, 2]
    np.testing.assert_allclose(coarse.specificity, full.at_threshold([-1.5, 2]).specificity)
    assert coarse.at_threshold(0).sensitivity == pytest.approx(full.at_threshold(0).sensitivity)
    assert coarse.auc == full.auc

    reverse = cc.time_roc(time, event, survival=-risk, at=3, method=method)
    assert (reverse.auc, reverse.youden.threshold) == (full.auc, -full.youden.threshold)
    assert reverse.at_threshold(np.uint64(1)).specificity == full.at_threshold(-1).specificity
    assert reverse.at_threshold(-2).sensitivity == full.at_threshold(2).sensitivity


def test_huge_and_infinite_markers():
    huge = cc.time_roc(**SMALL | {"risk": [2**62 + x for x in SMALL["risk"]]})
    assert [huge.at_threshold(2**62 + z).sensitivity for z in (3, 4)] == [1, 0]
    assert float(cc.time_roc(**SMALL | {"risk": [1, -np.inf, 3, 4, 5, np.inf]})) == 0.5


@pytest.mark.parametrize("method", ["km", "nne"])
def test_the_bootstrap(method, capsys, monkeypatch):
    time, event, risk = cohort(400)
    given = {"risk": risk, "at": 0.5, "method": method}
    auc = cc.time_roc(time, event, **given, n_resamples=200, rng=5).auc
    rng = np.random.default_rng(np.random.default_rng(5).integers(2**63))
    rows = rng.integers(400, size=400)
    assert auc.replicates[0] == pytest.approx(
        float(cc.time_roc(time[rows], event[rows], **given | {"risk": risk[rows]}))
    )
    assert auc.std_error == pytest.approx(
        cc.time_roc(time, event, risk=risk, at=0.5).auc.std_error, rel=0.2
    )
    assert auc.confidence_interval(0.9, "percentile").low == pytest.approx(
        np.quantile(auc.replicates, 0.05)
    )
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    assert cc.time_roc(time, event, **given, n_resamples=200, rng=5).auc == auc
    assert "bootstrap [" in capsys.readouterr().err
    with pytest.raises(ValueError, match="n_resamples="):
        cc.time_roc(time, event, **given).auc.confidence_interval()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": 1.5}, r"no case: at must be at least 2 .* at most 6"),
        ({"at": 6.5, "method": "km"}, "no control"),
        ({"event": [0] * 6}, "no event"),
        ({"method": "km", "weights": [1] * 6}, "does not take weights"),
        ({"method": "nne", "cause": 1}, "does not take cause"),
        ({"span": 0.1}, "does not take span"),
        ({"method": "km", "window": "distance"}, "does not take window"),
        ({"method": "km", "strata": [1] * 6}, "does not take strata"),
        ({"rng": 0}, "pass n_resamples"),
        ({"method": "nne", "span": 25}, "at most 1"),
        ({"method": "nne", "window": "distance", "risk": [np.inf] * 6}, "finite"),
        ({"thresholds": [np.nan]}, "must not be missing"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        cc.time_roc(**SMALL | options)
