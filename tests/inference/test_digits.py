"""Printed estimates and intervals have enough digits to read."""

import re

import numpy as np
import pytest
from witnesses.cohorts import cohort, true_risk

import concordant as cc

NUMBER = r"-?[\d.]+(?:e-\d+)?"


def assert_readable(texts, estimate, low, high):
    """Each is within a tenth of the interval's shorter side, or a thousandth of its longer one."""
    shorter, longer = sorted([estimate - low, high - estimate])
    reach = max(shorter, longer / 100)
    assert list(map(float, texts)) == pytest.approx([estimate, low, high], abs=reach / 10)


@pytest.fixture(scope="module")
def rare():
    """Few events among very many rows, so that numbers are tiny or all but 1, and precise."""
    time, event, score = cohort(2000)
    is_case = event & (time < 0.5)
    risk = true_risk(score, 0.5) / 1e4
    return {"time": time, "event": is_case, "counts": np.where(is_case, 10, 10**5)}, risk


def test_a_validation(rare):
    outcome, risk = rare
    result = cc.validate(**outcome, risk={"a": risk / 2, "b": risk}, at=0.5, thresholds=5e-5)
    cells = result.formatted()
    for row, (name, models) in enumerate(result.measures.items()):
        shown = {"a": models["a"]}
        if name in ("auc", "brier", "scaled_brier", "net_benefit_5e-05"):
            shown["b - a"] = models.difference("b", "a")
        for column, each in shown.items():
            numbers = each.estimate, *each.confidence_interval()
            assert_readable(re.findall(NUMBER, cells[column][row]), *numbers)
            headline = re.search(rf"({NUMBER}) \(95% CI ({NUMBER}) to ({NUMBER})", str(each))
            assert_readable(headline.groups(), *numbers)
            assert_readable(np.take(each.table().cells()[0], [0, 2, 3]), *numbers)
    assert re.search(r"observed 0\.0000[1-9]\d", repr(result.calibration["a"]))


def test_a_curve_that_is_all_but_one(rare):
    curve = cc.kaplan_meier(**rare[0])
    (row,) = curve.table(at=0.5).cells()
    assert_readable([row[4], *row[6:]], curve(0.5), *curve.confidence_interval(0.5))
    assert re.search(r": 0\.9999\d\d", repr(curve))


def test_usual_numbers_keep_their_usual_digits():
    assert str(cc.Estimate(0.7, 0.02)).startswith("0.7000 (95% CI 0.6")
    assert str(cc.Estimate(1e-17, None)) == "0.0000"
