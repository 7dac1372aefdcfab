import inspect
import warnings

import lifelines.utils
import numpy as np
import pytest
import sksurv.metrics
from sksurv.datasets import load_gbsg2, load_whas500
from sksurv.util import Surv
from witnesses.cohorts import cohort, tied_cohort

from concordant import compat


def agree(name, *arguments, **options):
    """Both give the same values or both refuse; returns whether there were values."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            theirs = getattr(sksurv.metrics, name)(*arguments, **options)
    except ValueError:
        theirs = (np.nan,)
    if np.isnan(theirs[0]).any():
        with pytest.raises(ValueError, match=r"no |tau"):
            getattr(compat.sksurv, name)(*arguments, **options)
        return False
    for got, expected in zip(
        getattr(compat.sksurv, name)(*arguments, **options), theirs, strict=True
    ):
        np.testing.assert_allclose(got, expected, rtol=1e-12, atol=1e-14)
    return True


def test_signatures():
    for ours, theirs in ((compat.lifelines, lifelines.utils), (compat.sksurv, sksurv.metrics)):
        for name in ours.__all__:
            mine, original = (
                inspect.signature(getattr(m, name)).parameters.values() for m in (ours, theirs)
            )
            assert [(p.name, p.default) for p in mine] == [(p.name, p.default) for p in original]


@pytest.mark.parametrize(("load", "marker"), [(load_whas500, "bmi"), (load_gbsg2, "pnodes")])
def test_real_data(load, marker):
    features, y = load()
    event, time = (y[name] for name in y.dtype.names)
    risk = features[marker]
    assert compat.lifelines.concordance_index(
        time, risk, event
    ) == lifelines.utils.concordance_index(time, risk, event)
    assert agree("concordance_index_censored", event, time, risk)
    assert agree("concordance_index_ipcw", y[::2], y[1::2], risk[1::2], tau=1500)
    assert agree("cumulative_dynamic_auc", y, y[time < 2000], risk[time < 2000], [900, 365])


@pytest.mark.parametrize("make", [cohort, tied_cohort])
@pytest.mark.parametrize(
    ("scale", "tied_tol"), [(1, 1e-8), (1, 0), (1e-8, 1e-8), (0.1, 0.2), (0.1, 0.3)]
)
def test_random_data(make, scale, tied_tol):
    compared = 0
    for seed in range(12):
        time, event, risk = make(60, seed)
        risk = (risk * scale).astype("f4" if seed % 3 == 0 else "f8")
        train, test = Surv.from_arrays(*make(200, seed + 99)[1::-1]), Surv.from_arrays(event, time)
        tau, at = np.sort(time)[40], np.unique(np.sort(time)[[15, 35]])
        varying = np.column_stack([risk, -risk])[:, : len(at)]
        compared += agree("concordance_index_censored", event, time, risk, tied_tol)
        compared += agree("concordance_index_ipcw", train, test, risk, tau, tied_tol)
        compared += agree("concordance_index_ipcw", test, test, risk, tied_tol=tied_tol)
        test = Surv.from_arrays(event & (time <= at[-1]), time)  # Theirs may refuse later events.
        compared += agree("cumulative_dynamic_auc", train, test, risk, at[::-1], tied_tol)
        compared += agree("cumulative_dynamic_auc", train, test, varying, at, tied_tol)
        compared += agree("cumulative_dynamic_auc", train, test, risk, at[0], tied_tol)
        assert compat.lifelines.concordance_index(time, risk) == lifelines.utils.concordance_index(
            time, risk
        )
    assert compared > 50


def test_no_pairs_is_a_zero_division_as_in_lifelines():
    with pytest.raises(ZeroDivisionError):
        compat.lifelines.concordance_index([1, 2], [1, 2], [0, 0])


def test_what_the_originals_misread_is_refused():
    for event in ([1, 2, 2], [-1, 1, 1], [1, np.nan, 1]):
        with pytest.raises(ValueError, match="event"):
            compat.lifelines.concordance_index([1, 2, 3], [1, 2, 3], event)
    y = Surv.from_arrays([True] * 4, [1, 2, 3, 4])
    with pytest.raises(ValueError, match="times must increase"):
        compat.sksurv.cumulative_dynamic_auc(y, y, np.ones((4, 2)), [3, 2])


def test_the_drop_ins_take_times_of_both_signs():
    time, _, risk = cohort(50)
    assert compat.lifelines.concordance_index(
        np.log(time), risk
    ) == lifelines.utils.concordance_index(np.log(time), risk)


def test_an_event_after_every_horizon_does_not_stop_the_auc():
    time, event, risk = cohort(200)
    train = Surv.from_arrays(event[time < 2], time[time < 2])
    ours = compat.sksurv.cumulative_dynamic_auc(
        train, Surv.from_arrays(event, time), risk, [0.3, 1]
    )
    early = Surv.from_arrays(event & (time <= 1), time)
    theirs = sksurv.metrics.cumulative_dynamic_auc(train, early, risk, [0.3, 1])
    np.testing.assert_allclose(np.hstack(ours), np.hstack(theirs), rtol=1e-12)


def test_near_ties_among_many_rows():
    time, event, risk = tied_cohort(3000, steps=40)
    risk = risk * 0.4e-8 + (np.arange(3000) % 2) * risk
    assert agree("concordance_index_censored", event, time, risk)


Y = Surv.from_arrays([True, False, True, True], [1, 2, 3, 4])
GAP = [1, np.nan, 2, 3]


@pytest.mark.parametrize(
    ("function", "arguments", "named"),
    [
        (compat.lifelines.concordance_index, (GAP, range(4)), "event_times"),
        (compat.lifelines.concordance_index, (range(4), GAP), "predicted_scores"),
        (compat.lifelines.concordance_index, (range(4), range(4), [0, 1, 2, 1]), "event_observed"),
        (
            compat.sksurv.concordance_index_censored,
            ([1, 2, 1, 1], range(4), range(4)),
            "event_indicator",
        ),
        (compat.sksurv.concordance_index_censored, (Y["event"], GAP, range(4)), "event_time"),
        (compat.sksurv.concordance_index_ipcw, (Y, Y, GAP), "estimate"),
        (compat.sksurv.cumulative_dynamic_auc, (Y, Y, range(4), [0.5]), "times"),
        (compat.sksurv.cumulative_dynamic_auc, (Y[:2], Y, range(4), [3.5]), "earlier times"),
    ],
)
def test_advice_speaks_of_the_drop_ins_own_arguments(function, arguments, named):
    with pytest.raises(ValueError, match=named) as refusal:
        function(*arguments)
    foreign = ("nan_policy", "censor_codes", "cause", "tau", "data=", "risk", "at=")
    assert [word for word in foreign if word in str(refusal.value)] == []
