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


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[plot\]"'):
        cc.plot.kaplan_meier(cc.kaplan_meier([1, 2]))
