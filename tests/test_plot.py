import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import concordant as cc


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("values", [[50, 10], [10, None]])
def test_sweep(ax, values):
    table = cc.sweep(tmax=values, n=100, replicates=2, rng=0)
    assert cc.plot.sweep(table, ax=ax) is ax
    assert ax.lines[0].get_ydata()[0] == pytest.approx(0.8642523311)
    assert (ax.get_xlabel(), legend(ax)) == ("tmax", ["censored", "uncensored"])


def test_cohort_views(ax):
    cohort = cc.Scenario().simulate(300, rng=0)
    cc.plot.cohort(cohort, view="survival", ax=ax)
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), cohort.survival_at(100))
    cc.plot.cohort(cohort, view="times", ax=ax)
    assert sum(bar.get_height() for bar in ax.patches) == 300
    assert cc.plot.cohort(cohort, ax=ax) is ax
    assert f"{cc.concordance(cohort.time, cohort.event, risk=cohort.age):.3f}" in ax.get_title()


def test_labels_stay_text(ax):
    curve = cc.kaplan_meier([1, 2, np.inf], [1, 1, 0])
    labels = ["_other", r"$5_^ to \$9$", "$a$"]
    cc.plot.kaplan_meier(dict.fromkeys(labels, curve), ax=ax)
    assert legend(ax) == labels
    assert not any(text.get_parse_math() for text in ax.get_legend().get_texts())
    np.testing.assert_allclose(ax.lines[0].get_xydata(), [[0, 1], [1, 2 / 3], [2, 1 / 3]])


def test_roc_curves(ax):
    cohort = cc.Scenario().simulate(300, rng=0)
    curves = [cc.time_roc("time", "event", risk="age", at=t, data=cohort) for t in (2, 30.5)]
    assert cc.plot.roc(curves, ax=ax) is ax
    assert legend(ax) == [f"t = {c.at}: AUC {c.auc.estimate:.3f}" for c in curves]
    np.testing.assert_array_equal(ax.lines[1].get_ydata()[1:-1], curves[1].sensitivity)
    assert ax.lines[2].get_xydata().tolist() == [[0, 0], [1, 1]]


def test_auc_over_time(ax):
    cohort = cc.Scenario().simulate(300, rng=0)
    result = cc.time_auc("time", "event", risk="age", at=[50, 5], data=cohort)
    assert cc.plot.auc({"_age": result}, ax=ax) is ax
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), result.estimate[::-1])
    assert (
        ax.collections[0].get_paths()[0].vertices[:, 1].min()
        == result.confidence_interval().low.min()
    )
    assert legend(ax) == ["_age"]


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[plot\]"'):
        cc.plot.kaplan_meier(cc.kaplan_meier([1, 2]))
