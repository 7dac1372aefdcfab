import io
import re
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


def test_width_or_power_against_n(ax):
    plan = cc.sample_size(cc.Scenario(), rival=0.83, power=0.8, rng=0)
    cc.plot.sample_size({"_$a$": plan}, ax=ax)
    assert np.interp(plan.n, *ax.lines[0].get_data()) == pytest.approx(0.8, abs=0.01)
    assert (ax.get_xlabel(), ax.get_ylabel(), len(legend(ax))) == ("subjects", "power", 1)
    table = cc.sweep(n=[400, 100], replicates=3, rng=0)
    cc.plot.sweep(table, ax=ax)
    assert ax.lines[-1].get_ydata().tolist() == table["width"][::-1].tolist()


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
    assert legend(ax) == [
        "t = {}: AUC {:.3f} ({:.3f} to {:.3f})".format(c.at, c.auc, *c.auc.confidence_interval())
        for c in curves
    ]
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


def svg(figure):
    file = io.StringIO()
    figure.savefig(file, format="svg")
    return file.getvalue()


def test_numbers_at_risk_and_censoring_marks(ax):
    days = np.array([2, 4, 6, 8, 10], "m8[D]")
    entry = np.array([0, 0, 3, 5, 0], "m8[D]")
    curve = cc.cumulative_incidence(days, [1, 0, 2, 0, 1], cause=1, entry=entry)
    cc.plot.cumulative_incidence({"$a$": curve}, ax=ax)
    assert [text.get_text() for text in ax.texts] == ["at risk", "$a$", *"033321"]
    assert ax.collections[-1].get_offsets()[:, 0].tolist() == [4, 8]
    assert curve.number_at_risk(np.array([3, 5, 11], "m8[D]")).tolist() == [2, 2, 0]


def test_long_curves_are_thinned_without_visible_change():
    cohort = cc.Scenario().simulate(200_000, rng=0)
    curve = cc.time_roc("time", "event", risk="age", at=30, data=cohort)
    left, right = Figure().subplots(1, 2)
    cc.plot.roc({"a": curve, "b": curve}, ax=left)
    cc.plot.kaplan_meier(cc.kaplan_meier("time", "event", data=cohort), ax=right)
    text = svg(left.figure)
    assert len(text) < 500_000
    ids = re.findall(r' id="([^"]+)"', text)
    assert len(ids) == len(set(ids))
    x, y = left.lines[0].get_data()
    assert -np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(curve.auc.estimate, abs=1e-4)
    assert legend(left)[0].startswith("a, t = 30: AUC")


def test_pictures_of_a_validation(ax):
    cohort = cc.Scenario().simulate(300, rng=0)
    survival = {"_true": cohort.survival_at(30), "$2$": cohort.survival_at(60).round(1)}
    result = cc.validate(cohort.time, cohort.event, survival=survival, at=30)
    figure = cc.plot.validation(result, figure=Figure())
    _, middle, right = figure.axes
    assert legend(right) == ["_true", "$2$", "treat all", "treat none"]
    np.testing.assert_array_equal(
        middle.lines[0].get_ydata(), result.calibration["_true"].curve.observed
    )
    np.testing.assert_array_equal(right.lines[1].get_ydata(), result.net_benefit["$2$"].estimate)
    assert [each.get_title("left") for each in figure.axes] == ["A", "B", "C"]
    first = result.calibration["_true"]
    assert legend(middle)[0] == f"_true: slope {first.slope:.2f}, O/E {first.ratio:.2f}"
    groups = first.grouped()
    np.testing.assert_array_equal(
        middle.collections[1].get_offsets(), np.c_[groups["predicted"], groups["estimate"]]
    )
    for panel in figure.axes:
        assert panel.lines[0].get_linestyle() != panel.lines[1].get_linestyle()
    figure.draw_without_rendering()

    scores = cc.brier(
        cohort.time, cohort.event, survival=np.c_[tuple(survival.values())], at=[60, 30]
    )
    cc.plot.brier(scores, ax=ax)
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), scores.null.estimate[::-1])


@pytest.mark.parametrize("name", cc.plot.__all__)
def test_a_wrong_argument_is_named(name):
    with pytest.raises(TypeError, match=r"must come from .*; got (ConcordanceResult)"):
        getattr(cc.plot, name)(cc.concordance([1, 2], risk=[2, 1]))


def test_pictures_of_concordance_in_detail():
    cohort = cc.Scenario().simulate(300, rng=0)
    options = {"risk": "age", "data": cohort}
    labels = np.array(["$a$", "_b"])[np.arange(300) % 2]
    left, middle, right = Figure().subplots(1, 3)
    periods = cc.concordance_by_period("time", "event", edges=[0, 10, np.inf], **options)
    cc.plot.concordance_by_period(periods, ax=left)
    assert left.lines[0].get_xdata().tolist() == [0, 10, 10, 20]
    groups = cc.concordance_by_group("time", "event", groups=labels, **options)
    cc.plot.concordance_by_group(groups, ax=middle)
    assert middle.texts[1].get_text() == f"{groups.estimate[0, 1]:.3f}"
    strata = cc.concordance("time", "event", strata=labels, **options).by_stratum
    cc.plot.forest(strata, reference=0.5, ax=right)
    assert right.collections[0].get_segments()[1][:, 0].tolist() == [
        *strata["_b"].confidence_interval()
    ]
    left.figure.draw_without_rendering()
    for ax in (middle, right):
        shown = [(each.get_text(), each.get_parse_math()) for each in ax.get_yticklabels()]
        assert shown[:2] == [("$a$", False), ("_b", False)]


def test_a_decision_curve_ends_where_the_predictions_do(ax):
    rng = np.random.default_rng(0)
    risk = rng.uniform(0, 0.4, 2000)
    cc.plot.net_benefit(cc.net_benefit(rng.exponential(1 / risk), risk=risk, at=1), ax=ax)
    assert ax.get_xlim() == pytest.approx((0, 0.4))


def test_roc_legends_name_methods_that_differ(ax):
    arguments = {"risk": "age", "at": 30, "data": cc.Scenario().simulate(300, rng=0)}
    cc.plot.roc(
        [cc.time_roc("time", "event", method=m, **arguments) for m in ("ipcw", "km")], ax=ax
    )
    assert [text.split(":")[0] for text in legend(ax)] == ["t = 30, ipcw", "t = 30, km"]


def centres(**options):
    cohort = cc.Scenario(beta=1).simulate(600, rng=0)
    labels = np.array(["$a$", "_b", "c"])[np.arange(600) % 3]
    return {"time": cohort.time, "event": cohort.event, "strata": labels} | options, cohort


def test_a_pooled_forest(ax):
    arguments, cohort = centres()
    result = cc.concordance(risk=cohort.age, **arguments)
    pooled, first = cc.pool(result.by_stratum), result.by_stratum["$a$"]
    cc.plot.forest(pooled, ax=ax)
    rows = [each.get_text() for each in ax.get_yticklabels()]
    assert rows == ["$a$", "_b", "c", "pooled", "a new study"]
    assert ax.get_xlabel() == f"Harrell's C (tau {pooled.tau:.2g}, I² {pooled.i_squared:.0%})"
    texts = [each.get_text() for each in ax.texts]
    assert "{:.3f} ({:.3f} to {:.3f})".format(first, *first.confidence_interval()) in texts
    assert f"{first.n_events} / 200" in texts
    diamond = ax.patches[0].get_xy()[:, 0]
    assert (diamond.min(), diamond.max()) == tuple(pooled.confidence_interval())


def test_a_cox_fits_forest_has_hazard_ratios(ax):
    fit = cc.cox("time", "event", "age", data=cc.Scenario(beta=1).simulate(300, rng=0))
    cc.plot.forest(fit, ax=ax)
    assert (ax.get_xscale(), ax.get_xlabel()) == ("log", "hazard ratio")
    assert ax.lines[0].get_xdata() == pytest.approx(np.exp(fit.coef))
    assert ax.get_xlim()[0] < 1


def test_pictures_by_stratum_with_one_undefined():
    arguments, cohort = centres()
    is_cut = (arguments["strata"] == "c") & (cohort.time > 5)
    arguments |= {"time": np.where(is_cut, 5, cohort.time), "event": cohort.event & ~is_cut}
    at_30 = arguments | {"survival": cohort.survival_at(30), "at": 30}
    result, areas = cc.validate(**at_30), cc.time_auc(**at_30)
    panels = iter(Figure().subplots(6))
    for draw, given in (
        (cc.plot.kaplan_meier, cc.kaplan_meier(**arguments)),
        (cc.plot.calibration, result.calibration["model"].by_stratum),
        (cc.plot.net_benefit, result.net_benefit["model"].by_stratum),
        (cc.plot.roc, result.roc["model"].by_stratum),
        (cc.plot.auc, areas.by_stratum),
    ):
        ax = draw(given, ax=next(panels))
        assert [text[:2] for text in legend(ax)[:2]] == ["$a", "_b"]
    pooled = cc.pool(areas.by_stratum)
    assert cc.plot.auc(pooled, ax=next(panels)).lines[0].get_ydata() == pooled.estimate
    ax.figure.draw_without_rendering()
    for whole in (result.by_stratum["c"], cc.pool(result.by_stratum)):
        cc.plot.validation(whole, figure=Figure()).draw_without_rendering()


def test_a_forest_lists_the_events_that_were_used(ax):
    arguments, cohort = centres()
    result = cc.concordance(risk=cohort.age, tau=10, **arguments)
    first = result.by_stratum["$a$"]
    assert first.n_events_to_tau < first.n_events
    for given in (result.by_stratum, cc.pool({**result.by_stratum, "d": cc.Estimate(0.7, 0.1)})):
        ax.clear()
        cc.plot.forest(given, ax=ax)
        assert f"{first.n_events_to_tau} / 200" in [each.get_text() for each in ax.texts]
    assert "I² " in ax.get_xlabel()


def test_imputations_are_drawn_as_mean_curves():
    cohort = cc.Scenario(beta=1).simulate(400, rng=0)
    risk = 1 - cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
    runs = [cc.validate("time", "event", risk=risk**k, at=20, data=cohort) for k in (0.9, 1.2)]
    _, middle, right = cc.plot.validation(cc.pool(runs, "imputations")).axes
    x, y = middle.lines[0].get_data()
    assert y == pytest.approx(np.mean([each.calibration["model"].curve(x) for each in runs], 0))
    _, y = right.lines[0].get_data()
    assert y == pytest.approx(np.mean([each.net_benefit["model"].estimate for each in runs], 0))
    (alone,) = cc.plot.validation(
        cc.pool([r.calibration["model"] for r in runs], "imputations")
    ).axes
    np.testing.assert_array_equal(alone.lines[0].get_data(), middle.lines[0].get_data())
