import lifelines.datasets
import pytest
import sksurv.datasets
from lifelines.utils import concordance_index
from sksurv.metrics import concordance_index_censored

import concordant as cc


def from_lifelines(name, *columns):
    frame = getattr(lifelines.datasets, name)()[list(columns)].dropna()
    time, event, risk = frame.to_numpy(float).T
    return time, event == 1, risk


def from_sksurv(name, marker):
    features, outcome = getattr(sksurv.datasets, name)()
    event, time = outcome.dtype.names
    return outcome[time], outcome[event], features[marker].to_numpy(float)


@pytest.mark.parametrize(
    ("load", "arguments"),
    [
        (from_lifelines, ("load_rossi", "week", "arrest", "prio")),
        (from_lifelines, ("load_lung", "time", "status", "ph.ecog")),
        (from_lifelines, ("load_gbsg2", "time", "cens", "pnodes")),
        (from_sksurv, ("load_whas500", "bmi")),
        (from_sksurv, ("load_veterans_lung_cancer", "Karnofsky_score")),
        (from_sksurv, ("load_flchain", "kappa")),
    ],
)
def test_real_data(load, arguments):
    time, event, risk = load(*arguments)
    result = cc.concordance(time, event, risk=risk)
    assert result.estimate == pytest.approx(concordance_index(time, -risk, event), abs=1e-15)
    theirs = concordance_index_censored(event, time, risk, tied_tol=0)
    assert (result.concordant, result.discordant, result.tied_risk) == theirs[1:4]
