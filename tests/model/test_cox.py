import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from scipy import optimize, special
from witnesses import derivatives
from witnesses.cohorts import cohort, late_cohort, tied_cohort

import concordant as cc

ROSSI = load_rossi()
NAMES = ["fin", "age", "prio"]


def log_likelihood(coef, time, event, x, ties, weights=1, entry=-np.inf):
    score, total, weights = x @ coef, 0, weights * np.ones(len(time))
    for t in np.unique(time[event]):
        failing, at_risk = event & (time == t), (entry < t) & (time >= t)
        for k in range(failing.sum()):
            kept = weights * (1 - failing * (k / failing.sum() if ties == "efron" else 0))
            total -= weights[failing].mean() * special.logsumexp(score[at_risk], b=kept[at_risk])
        total += weights[failing] @ score[failing]
    return total


def test_by_hand():
    # L = r / (2 r + 1) * 1 / (r + 1) peaks at r = 1 / sqrt(2).
    fit = cc.cox([1, 2, 3], None, [1, 0, 1])
    assert fit.coef == pytest.approx([-np.log(2) / 2])
    assert fit.log_likelihood == pytest.approx(-np.log(3 + 2 * 2**0.5))


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("seed", range(3))
def test_maximises_the_definition(ties, seed):
    time, event, risk = tied_cohort(50, seed)
    x = np.column_stack([risk / 4, np.arange(50) % 2])
    fit = cc.cox(time, event, x, ties=ties)

    def at(shift):
        return log_likelihood(fit.coef + shift, time, event, x, ties)

    steps = 1e-4 * np.eye(2)
    assert fit.log_likelihood == pytest.approx(at(0), rel=1e-13)
    assert max(abs(at(h) - at(-h)) for h in steps) < 1e-10
    hessian = [[at(a + b) - at(a - b) - at(b - a) + at(-a - b) for a in steps] for b in steps]
    np.testing.assert_allclose(np.linalg.inv(fit.covariance), -np.array(hessian) / 4e-8, atol=1e-4)


def test_against_lifelines():
    theirs = CoxPHFitter().fit(ROSSI, "week", "arrest", fit_options={"precision": 1e-12})
    fit = pickle.loads(pickle.dumps(cc.cox("week", "arrest", theirs.params_.index, data=ROSSI)))
    np.testing.assert_allclose(fit.coef, theirs.params_, atol=1e-5)
    np.testing.assert_allclose(
        fit.confidence_interval().low, theirs.confidence_intervals_.iloc[:, 0], atol=1e-5
    )
    assert repr(fit).splitlines()[2].split()[:3] == ["fin", "-0.3794", "0.1914"]
    shuffled = ROSSI[list(reversed(fit.names))]
    given = cc.cpe(
        theirs.predict_log_partial_hazard(ROSSI),
        covariates=shuffled,
        covariance=theirs.variance_matrix_,
    )
    assert given.std_error == pytest.approx(fit.cpe().std_error, rel=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        np.asarray,
        lambda f: f.to_numpy().tolist(),
        dict,
        pl.from_pandas,
        lambda f: f.astype("Int64"),
        lambda f: f.to_records(index=False),
    ],
)
def test_covariates_in_any_form(make):
    expected = cc.cox("week", "arrest", NAMES, data=ROSSI)
    fit = cc.cox(ROSSI.week, ROSSI.arrest, make(ROSSI[NAMES]))
    np.testing.assert_array_equal(fit.coef, expected.coef)
    np.testing.assert_array_equal(fit.predict(make(ROSSI[NAMES])), expected.linear_predictor)


def test_equal_rows_get_equal_predictors():
    fit = cc.cox("week", "arrest", NAMES, data=ROSSI)
    assert len(np.unique(fit.linear_predictor)) == len(ROSSI[NAMES].drop_duplicates())
    np.testing.assert_array_equal(fit.predict(ROSSI[::-1]), fit.linear_predictor[::-1])


def test_dropped_rows_keep_their_place():
    fit = cc.cox(
        "week", "arrest", "age", data=ROSSI.assign(age=ROSSI.age.shift()), nan_policy="omit"
    )
    assert np.isnan(fit.linear_predictor).tolist() == [True] + [False] * 431
    assert (fit.cpe().n, fit.cpe().n_dropped) == (431, 1)


def test_units_and_offsets_do_not_matter():
    time, event, risk = cohort(500)
    x = np.column_stack([np.round(100 * risk), np.arange(500) % 7])
    moved = cc.cox(time, event, x * [1e-100, 1e6] + [0, 1.7e15])
    np.testing.assert_allclose(moved.coef * [1e-100, 1e6], cc.cox(time, event, x).coef, rtol=1e-10)


@pytest.mark.parametrize("outlier", [1e4, -1e4, 1e9])
def test_an_outlier_is_not_separation(outlier):
    time, event, x = cohort(40)
    first = np.where(event, time, np.inf).argmin()
    x[first] = outlier
    fit = cc.cox(time, event, x)
    best = optimize.minimize_scalar(
        lambda b: -log_likelihood([b], time, event, x[:, None], "efron"), (0, 1)
    )
    assert fit.log_likelihood >= -best.fun - 1e-9
    assert fit.coef[0] == pytest.approx(best.x, abs=1e-5)


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        (lambda f: 0.1, ValueError, "'odd' is constant"),
        (lambda f: 0.3 * f.age - f.fin / 7 + 5, ValueError, "'odd' is a linear combination"),
        (
            lambda f: f.fin.map({0: "no", 1: "yes"}),
            TypeError,
            r"covariates\['odd'\] must hold numbers",
        ),
        (lambda f: f.age / 0, ValueError, r"covariates\['odd'\] must be finite"),
        (lambda f: f.arrest, ValueError, "no maximum: 'odd' separates"),
        (lambda f: (f.arrest == 0) & (f.index < 5), ValueError, "no maximum: 'odd' separates"),
        (lambda f: -f.week, ValueError, "no maximum: 'odd' separates"),
        (lambda f: f.age + f.arrest, ValueError, "no maximum: 'age', 'odd' separates"),
    ],
)
def test_faulty_columns_are_named(column, error, message):
    with pytest.raises(error, match=message):
        cc.cox("week", "arrest", [*NAMES, "odd"], data=ROSSI.assign(odd=column))


def test_other_refusals():
    with pytest.raises(ValueError, match="'age' more than once"):
        cc.cox("week", "arrest", ["age", "age"], data=ROSSI)
    with pytest.raises(ValueError, match="one event"):
        cc.cox([1, 2], [0, 0], [1, 2])
    with pytest.raises(ValueError, match="need more than 3 rows"):
        cc.cox([1, 2, 3], None, np.eye(3))
    with pytest.raises(ValueError, match="different orders"):
        cc.cox(ROSSI.week, ROSSI.arrest, pd.DataFrame(ROSSI[NAMES][::-1]))


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_weights_and_entry_maximise_the_definition(ties):
    time, status, risk, entry = late_cohort(60, steps=4)
    x, weights = (
        np.column_stack([risk / 4, np.arange(60) % 2]),
        np.random.default_rng(0).uniform(1, 9, 60),
    )

    def fit(w):
        return cc.cox(time, status > 0, x, ties=ties, weights=w, entry=entry)

    def at(shift):
        return log_likelihood(fit(weights).coef + shift, time, status > 0, x, ties, weights, entry)

    assert fit(weights).log_likelihood == pytest.approx(at(0), rel=1e-13)
    assert max(abs(at(h) - at(-h)) for h in 1e-4 * np.eye(2)) < 1e-9
    with pytest.raises(ValueError, match="not defined with weights"):
        fit(weights).cpe()
    if ties == "breslow":  # Under Efron's rule R's residuals are not quite the derivative.
        effects = derivatives.influence(lambda w: fit(w).coef, weights)
        np.testing.assert_allclose(fit(weights).covariance, effects.T @ effects, rtol=1e-6)


def test_predicted_survival():
    # Breslow's steps are 1 / (2 r + 1), 1 / (r + 1) and 1 / r, with r = 1 / sqrt(2).
    r = 2**-0.5
    steps = np.cumsum([0, 1 / (2 * r + 1), 1 / (r + 1), 1 / r])
    found = cc.cox([1, 2, 3], None, [1, 0, 1]).survival([0, 1, np.nan], at=[0.5, 1, 2.5, 3])
    np.testing.assert_allclose(found, np.exp(-np.outer([1, r, np.nan], steps)))

    time, event, risk = cohort(300)
    frame = pd.DataFrame({"t": time, "e": event, "x": risk, "a": time / 2 * (np.arange(300) % 2)})
    theirs = CoxPHFitter().fit(frame.drop(columns="a"), "t", "e", fit_options={"precision": 1e-12})
    at = np.sort(time)[[50, 200]]
    ours = cc.cox("t", "e", "x", data=frame).survival(frame[:5], at=at)
    np.testing.assert_allclose(ours, theirs.predict_survival_function(frame[:5], at).T, rtol=1e-6)
    theirs = CoxPHFitter().fit(frame, "t", "e", entry_col="a", fit_options={"precision": 1e-12})
    np.testing.assert_allclose(
        cc.cox("t", "e", "x", entry="a", data=frame).coef, theirs.params_, rtol=1e-6
    )


@pytest.mark.parametrize("columns", [[0, 1], [1, 2], [0, 1, 2]])
@pytest.mark.parametrize("code", [9999999, 1e9])
@pytest.mark.parametrize("late", [False, True])
def test_a_missing_value_code_in_several_columns(columns, code, late):
    time, event, risk = cohort(400)
    x = risk[:, None] + np.random.default_rng(1).normal(size=(400, 3))
    spoiled = np.where(event, time, np.inf).argmin() if not late else np.flatnonzero(event)[7]
    entry = np.where(np.arange(400) == spoiled, time - 1e-9, 0) if late else None
    x[spoiled, columns] = code
    without = cc.cox(*(np.delete(each, spoiled, axis=0) for each in (time, event, x)))
    fit = cc.cox(time, event, x, entry=entry)
    np.testing.assert_allclose(fit.coef, without.coef, atol=1e-6)
    np.testing.assert_allclose(fit.std_error, without.std_error, rtol=1e-3)


@pytest.mark.parametrize("years", [6, 30])
def test_calendar_year_with_its_powers(years):
    time, event, risk = cohort(500)
    year = 1990.0 + np.digitize(risk, np.linspace(-2, 2, years))
    raw = cc.cox(time, event, year[:, None] ** [1, 2, 3])
    centred = cc.cox(time, event, (year[:, None] - 2000) ** [1, 2, 3])
    assert raw.log_likelihood == pytest.approx(centred.log_likelihood, abs=1e-6)
    assert (raw.coef[2], raw.std_error[2]) == pytest.approx(
        (centred.coef[2], centred.std_error[2]), rel=1e-5
    )


def test_shares_that_sum_to_one_in_float32_are_collinear():
    time, event, _ = cohort(300)
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 300).astype("f4")
    with pytest.raises(ValueError, match="'x2' is a linear combination"):
        cc.cox(time, event, shares)


def test_held_coefficients_by_hand():
    # The hazard ratios are 2, 1 and 1, so the baseline rises by 1 / 4 and then by 1 / 2.
    fit = cc.cox([1, 2, 3], [1, 1, 0], [1, 0, 0], coef=np.log(2))
    np.testing.assert_allclose(
        fit.survival([0, 1], at=[1, 2]), np.exp(-np.outer([1, 2], [0.25, 0.75]))
    )
    assert fit.log_likelihood == pytest.approx(np.log(2 / 4 * 1 / 2))
    assert np.isnan(fit.table()["pvalue"]).all()
    assert "held as given" in repr(fit)
    assert "nan" not in repr(fit)


@pytest.mark.parametrize("options", [{}, {"ties": "breslow"}, {"weights": 1 + ROSSI.race}])
def test_holding_the_fitted_coefficients_changes_no_prediction(options):
    fitted = cc.cox("week", "arrest", NAMES, data=ROSSI, **options)
    by_name = pd.Series(fitted.coef, NAMES)[::-1]
    for coef in (fitted.coef, by_name, by_name.to_dict()):
        held = cc.cox("week", "arrest", NAMES, data=ROSSI, coef=coef, **options)
        np.testing.assert_allclose(*(each.survival(ROSSI, at=30) for each in (held, fitted)))
        assert held.log_likelihood == pytest.approx(fitted.log_likelihood)


def test_a_held_score_keeps_its_miscalibration_and_may_be_constant():
    time, event, score = cohort(20_000)
    held = cc.cox(time, event, 2 * score, coef=1)
    found = cc.calibration(time, event, survival=held.survival(2 * score, at=1), at=1)
    assert found.slope.estimate == pytest.approx(0.5, abs=0.03)
    assert held.cpe().estimate == pytest.approx(cc.cpe(2 * score).estimate)
    flat = cc.cox(time, event, np.ones(20_000), coef=1).survival([1], at=1)
    assert flat == pytest.approx(cc.kaplan_meier(time, event)(1), abs=1e-3)


@pytest.mark.parametrize("kind", [dict, pd.Series, lambda coef: pd.Series(coef).to_frame()])
@pytest.mark.parametrize("names", [["c", "b", "a"], [2, 1, 0]])
def test_labelled_coefficients_go_to_the_covariates_of_those_names(kind, names):
    coef = kind(dict(zip(sorted(names), [0.1, 0.2, 0.3], strict=True)))
    held = cc.cox(ROSSI.week, ROSSI.arrest, ROSSI[NAMES].set_axis(names, axis=1), coef=coef)
    assert held.coef.tolist() == [0.3, 0.2, 0.1]


def test_coefficients_with_a_fresh_index_go_by_position():
    held = cc.cox("week", "arrest", NAMES, data=ROSSI, coef=pd.Series([0.1, 0.2, 0.3]))
    assert held.coef.tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    "coef",
    [
        1,
        [1, 2, np.nan],
        [1, 2, np.inf],
        {"fin": 1, "age": 2, "x": 3},
        {0: 1, 1: 2, 2: 3},
        pd.Series([1, 2, 3, 4], [*NAMES, "age"]),
    ],
)
def test_held_coefficients_must_fit_the_covariates(coef):
    with pytest.raises(ValueError, match="coef"):
        cc.cox("week", "arrest", NAMES, data=ROSSI, coef=coef)
