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
