"""Start-stop rows whose subjects are not named, beside plain delayed entry."""

import numpy as np
import pandas as pd
import pytest

import concordant as cc

AT_HORIZON = [cc.time_auc, cc.time_roc, cc.brier, cc.calibration, cc.net_benefit, cc.validate]


def panel(regular=True, late=False, n=400):
    """A row for each visit, with a score that drifts and one that stays."""
    rng, rows = np.random.default_rng(0), []
    for subject in range(n):
        start, stays = rng.uniform(0, 2) * late, rng.random()
        event_time, dropout = start + rng.exponential([4, 20])
        end = min(event_time, dropout)
        while start < end:
            stop = min(end, np.floor(start) + 1 if regular else start + rng.exponential(1))
            drifts = 1 - np.exp(-rng.random() - start / 9)
            rows.append((subject, start, stop, stop == event_time, drifts, stays))
            start = stop
    return pd.DataFrame(rows, columns=["id", "start", "stop", "event", "drifts", "stays"])


def score(data, risk, function=cc.time_auc, **options):
    return function("stop", "event", entry="start", risk=risk, at=5, data=data, **options)


@pytest.mark.parametrize("function", AT_HORIZON)
def test_every_statistic_refuses_a_score_that_changes(function):
    with pytest.raises(ValueError, match=r"start-stop rows.*cluster="):
        score(panel(), "drifts", function)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("regular", [False, True])
def test_any_schedule_of_visits(regular, late):
    data = panel(regular, late)
    data["centre"] = data.id % 3
    for options in ({}, {"strata": "centre"}, {"cluster": "centre"}):
        with pytest.raises(ValueError, match="start-stop"):
            score(data, "drifts", **options)
        assert float(score(data, "stays", **options)) == pytest.approx(
            float(score(data, "stays", **options | {"cluster": "id"}))
        )


def test_a_few_rows_may_be_missing():
    with pytest.raises(ValueError, match="start-stop"):
        score(panel(n=2000).sample(frac=0.97, random_state=0), "drifts")


def test_a_flag_that_few_subjects_ever_get():
    data = panel()
    data["treated"] = (data.id % 20 == 0) & (data.start >= 2)
    with pytest.raises(ValueError, match="start-stop"):
        score(data, "treated")


def test_rounding_is_no_change():
    data = panel()
    data["rounded"] = data.stays * (1 + 2e-16 * (data.start % 3))
    assert float(score(data, "rounded")) == pytest.approx(float(score(data, "stays")), abs=1e-3)


@pytest.mark.parametrize("n", [60, 400, 20_000])
@pytest.mark.parametrize("late", [0.03, 0.5, 1])
@pytest.mark.parametrize("unit", [1, 12])
def test_plain_delayed_entry_in_whole_months_or_years_is_scored(unit, late, n):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        entry = np.floor(rng.uniform(0, 60, n) / unit) * (rng.random(n) < late)
        entry[:10] = 0
        event_time, dropout = entry + np.ceil(rng.exponential([[150], [80]], (2, n)) / unit)
        time, event = np.minimum(event_time, dropout), event_time <= dropout
        assert (
            0 < float(cc.time_auc(time, event, entry=entry, risk=rng.random(n), at=48 / unit)) < 1
        )


def test_naming_each_row_as_a_subject_settles_it():
    data = panel()
    assert 0 < float(score(data, "drifts", cluster=np.arange(len(data)))) < 1
