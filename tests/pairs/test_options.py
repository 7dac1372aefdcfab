import datetime as dt
import itertools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from witnesses import observation
from witnesses.cohorts import cohort, tied_cohort
from witnesses.curves import product_limit
from witnesses.pairs import all_pairs, assert_matches, assert_totals_match, by_bits, counts

import concordant as cc

TRAINING = np.array([1.0, 2, 2, 3, 5, 99]), np.array([0, 1, 0, 0, 0, 1], bool)
SWITCHES = ("weights", "strata", "entry", "cluster", "tau", "censoring_curve", "cause")
COMBINATIONS = [
    (weighting, chosen)
    for weighting in ("harrell", "uno", "peto", "logrank")
    for size in range(len(SWITCHES) + 1)
    for chosen in itertools.combinations(SWITCHES, size)
]


def is_defined(weighting, chosen):
    curve, cause = "censoring_curve" in chosen, "cause" in chosen
    if "entry" in chosen and curve:
        return False
    return (not curve or weighting in ("uno", "peto")) and (
        not cause or weighting in ("harrell", "uno")
    )


def is_emptied(time, event, competing, options):
    """Whether survival reaches 0 before an event that has a partner."""
    if "entry" not in options:
        return False
    entry, strata = options["entry"], options.get("strata", 0 * time)
    weights = options.get("weights", 1 + 0 * time)
    for i in np.flatnonzero(event & (time <= options.get("tau", np.inf)) & (weights > 0)):
        own, t = weights * (strata == strata[i]), time[i]
        partners = (entry < t) & ((time > t) | ((time == t) & ~event)) | competing & (time < t)
        survival = product_limit(time, event | competing, t, own, before=True, entry=entry)
        if survival == 0 and own @ partners > 0:
            return True
    return False


@pytest.mark.parametrize("weighting", ["harrell", "uno", "peto", "logrank"])
def test_every_combination_matches_the_definition_or_is_refused(weighting):
    for seed, (_, chosen) in enumerate(each for each in COMBINATIONS if each[0] == weighting):
        rng, n = np.random.default_rng(seed), 24
        time, event, risk = tied_cohort(n, seed, steps=3)
        competing = ~event & (rng.random(n) < 0.5) & ("cause" in chosen)
        columns = {
            "weights": rng.uniform(0, 3, n) * (rng.random(n) > 0.15),
            "strata": rng.integers(3, size=n) ** 2,
            "entry": time - rng.integers(1, 4, n),
            "cluster": rng.integers(6, size=n),
            "tau": 3,
        }
        plain = {name: columns[name] for name in chosen if name in columns} | {
            "weighting": weighting
        }
        given, slow = dict(plain), dict(plain, competing=competing)
        if "cause" in chosen:
            given |= {"cause": 1, "censor_codes": [] if (event | competing).all() else [0]}
        if "censoring_curve" in chosen:
            given["censoring_curve"] = cc.kaplan_meier(*TRAINING, reverse=True)
            slow["chance"] = observation.from_curve(*TRAINING)
        status = event + 2 * competing
        if not is_defined(weighting, chosen):
            with pytest.raises(ValueError, match=r"not defined with|uses no censoring_curve"):
                cc.concordance(time, status, risk=risk, **given)
            continue

        if weighting in ("uno", "peto") and is_emptied(time, event, competing, plain):
            try:
                own = cc.concordance(time, status, risk=risk, **given).by_stratum.table()["reason"]
            except ValueError as error:
                own = [str(error)]
            assert re.search("sends survival to 0|that can be weighted", " ".join(own))
            # With a row in each stratum that outlasts all others, no risk set empties.
            time[:3], event[:3], competing[:3], status[:3] = 99, False, False, 0
            columns["entry"][:3], columns["strata"][:3], columns["weights"][:3] = -9, (0, 1, 4), 1
            if "cause" in chosen:
                given["censor_codes"] = [0]

        expected = all_pairs(time, event, risk, **slow)
        result = cc.concordance(time, status, risk=risk, influence=True, **given)
        assert_matches(result, expected)
        assert cc.concordance(time, status, risk=risk, **given) == result
        assert_matches(
            cc.concordance(time, status, survival=-risk, influence=True, **given), expected
        )
        assert cc.Outcome(time, status, **given).concordance(risk=risk) == result
        whole = weighting == "harrell" and "weights" not in chosen
        assert type(result.concordant) is (int if whole else float)

        other = all_pairs(time, event, risk % 3, **slow)
        both = cc.compare(time, status, risk={"a": risk, "b": risk % 3}, **given)
        groups = plain.get("cluster", np.arange(n))
        effects = np.array([np.bincount(groups, each.influence) for each in (expected, other)])
        assert both.estimates["a"] == result
        np.testing.assert_allclose(both.covariance, effects @ effects.T, atol=1e-14)
        assert both.difference("a", "b").std_error == pytest.approx(
            np.linalg.norm(effects[0] - effects[1])
        )

        for label, part in (result.by_stratum or {}).items():
            only = slow | {"weights": plain.get("weights", 1) * (plain["strata"] == label)}
            if (alone := all_pairs(time, event, risk, **only)) is None:
                assert np.isnan([part.estimate, part.std_error]).all()
            else:
                assert_totals_match(part, alone)
            assert part.n == np.sum(plain["strata"] == label)


def test_time_weights_by_hand():
    # The censoring at 2 leaves G = 2/3. The event at 1 wins 3 pairs; the one at 3 loses 1.
    def estimate(**options):
        return cc.concordance([1, 2, 3, 4], [1, 0, 1, 0], risk=[9, 0, 1, 2], **options).estimate

    assert estimate(weighting="uno") == pytest.approx(3 / (3 + 9 / 4))
    assert estimate(weighting="peto") == pytest.approx(3 / (3 + 3 / 2))
    assert estimate(weighting="logrank") == pytest.approx((3 / 4) / (3 / 4 + 1 / 2))
    assert estimate(weights=[1, 2, 3, 4]) == pytest.approx(9 / (9 + 12))
    assert estimate(entry=[0, 1, 0, 0]) == 2 / 3
    assert (estimate(tau=3), estimate(tau=2.9)) == (3 / 4, 1)


def test_competing_risks_by_hand():
    # The default at 3 beats the survivor and loses to the loan prepaid at 1; G(3-) = 2/3.
    outcome = [1, 2, 3, 4], ["Prepaid", "open", "default", "open"]
    options = {"risk": [5, 0, 3, 1], "cause": "Default", "censor_codes": ["open"]}
    assert cc.concordance(*outcome, **options).estimate == 0.5
    assert cc.concordance(*outcome, weighting="uno", **options).estimate == pytest.approx(0.6)


@pytest.mark.parametrize("weighting", ["harrell", "uno", "peto", "logrank"])
def test_integer_weights_are_repeated_rows(weighting):
    time, event, risk = tied_cohort(20_000)
    weights = np.random.default_rng(1).integers(4, size=len(time))
    weighted = cc.concordance(time, event, risk=risk, weights=weights, weighting=weighting)
    time, event, risk = (np.repeat(each, weights) for each in (time, event, risk))
    repeated = cc.concordance(time, event, risk=risk, weighting=weighting)
    for kind in ("concordant", "discordant", "tied_risk", "tied_time"):
        assert getattr(weighted, kind) == pytest.approx(getattr(repeated, kind), rel=1e-12)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_weights_does_not_matter(scale):
    time, event, risk = cohort(100)
    usual, scaled = (
        cc.concordance(time, event, risk=risk, weights=np.exp(risk) * s) for s in (1, scale)
    )
    assert (scaled.estimate, scaled.std_error) == pytest.approx((usual.estimate, usual.std_error))


def test_a_perfect_weighted_model_has_no_discordance():
    time, event, risk = cohort(5000)
    result = cc.concordance(time, event, survival=time, weights=np.exp(risk))
    assert (result.estimate, result.discordant) == (1, 0)


def test_split_follow_up_is_whole_follow_up():
    time, event, risk = cohort(70_000)
    whole = cc.concordance(time, event, risk=risk)
    split = cc.concordance(
        np.append(time / 3, time),
        np.append(0 * event, event),
        risk=np.tile(risk, 2),
        entry=np.append(0 * time, time / 3),
        cluster=np.tile(np.arange(len(time)), 2),
    )
    assert counts(split) == counts(whole)
    assert split.std_error == pytest.approx(whole.std_error, rel=1e-12)


@pytest.mark.parametrize("make", [cohort, tied_cohort])
def test_large_weighted_input(make):
    time, event, risk = make(100_000)
    weights = np.random.default_rng(1).uniform(0, 2, len(time))
    result = cc.concordance(time, event, risk=risk, weights=weights, influence=True, workers=1)
    assert_matches(result, by_bits(time, event, risk, weights))


def test_one_large_stratum_among_many_small_for_any_workers():
    time, event, risk = cohort(400_000)
    strata = np.maximum(np.arange(len(time)) // 3, 30_000)
    result = cc.concordance(time, event, risk=risk, strata=strata, workers=3)
    assert result == cc.concordance(time, event, risk=risk, strata=strata, workers=1)
    assert len(result.by_stratum) > 100_000
    for label in (30_000, 30_001, 99_999):
        rows = strata == label
        assert_totals_match(result.by_stratum[label], by_bits(time[rows], event[rows], risk[rows]))


@pytest.mark.parametrize(
    ("strata", "first"),
    [
        (["a", "b", "a ", " b"], "a"),
        (pd.Categorical(["a", "b"] * 2, ["unused", "b", "a"]), "a"),
        ([("x", 1), ("y", 1)] * 2, ("x", 1)),
        ([True, False] * 2, True),
        (pd.Series([("x", 1), 7] * 2), ("x", 1)),
        (pd.to_datetime(["2020-01-01", "2021-01-01"] * 2), pd.Timestamp("2020-01-01")),
        (pd.cut([1, 9, 2, 8], [0, 5, 10]), pd.Interval(0, 5)),
    ],
)
def test_any_labels(strata, first):
    result = cc.concordance([1, 2, 3, 4], risk=[4, 1, 3, 2], strata=strata)
    restored = pickle.loads(pickle.dumps(result))
    assert (result.estimate, len(result.by_stratum), restored.by_stratum[first].estimate) == (
        0.5,
        2,
        1,
    )


def test_strata_in_several_columns():
    time, event, risk = cohort(90)
    data = {"a": np.arange(90) % 2, "b": np.array(list("xyz") * 30), "c": np.arange(90) % 6}
    crossed = cc.concordance(time, event, risk=risk, strata=["a", "b"], data=data)
    single = cc.concordance(time, event, risk=risk, strata="c", data=data)
    assert (crossed, crossed.by_stratum[0, "y"]) == (single, single.by_stratum[4])
    nested = cc.concordance(time, event, risk=risk, strata="c", cluster=["a", "b"], data=data)
    assert np.isnan(nested.by_stratum[4].std_error)


def test_timefix():
    time = [0.3, 0.1 + 0.2, 1, np.inf]
    assert cc.concordance(time, risk=[4, 3, 2, 1]).tied_time == 0
    assert cc.concordance(time, risk=[4, 3, 2, 1], timefix=True).tied_time == 1
    assert cc.concordance(time, risk=[4, 3, 2, 1], timefix=True, tau=0.3).concordant == 4
    assert cc.concordance([1, 1 + 1e-8, 1 + 2e-8, 2], risk=range(4), timefix=True).tied_time == 3
    with pytest.raises(ValueError, match="timefix merges entry with time"):
        cc.concordance([0.1 + 0.2, 1], risk=[1, 2], entry=[0.3, 0], timefix=True)


def test_durations_in_mixed_units():
    time, event, risk = tied_cohort(60)
    expected = cc.concordance(time, event, risk=risk, entry=time - 1.5, tau=2)
    days, hours = time.astype("m8[D]"), (24 * time - 36).astype("m8[h]")
    assert cc.concordance(days, event, risk=risk, entry=hours, tau=dt.timedelta(2)) == expected
    with pytest.raises(TypeError, match="tau must be a duration"):
        cc.concordance(days, event, risk=risk, tau=2)
    with pytest.raises(TypeError, match="entry must be a plain number"):
        cc.concordance(time, event, risk=risk, entry=hours)


def test_calendar_months_and_durations_that_overflow():
    months = np.array([1, 12, 13, 30], "m8[M]")
    result = cc.concordance(months, risk=[4, 3, 1, 2], tau=np.timedelta64(1, "Y"), timefix=True)
    assert (result.estimate, result.statistic) == (1, "Harrell's C up to 12 months")
    with pytest.raises(ValueError, match="coarser unit"):
        cc.concordance(np.array([1, 2], "m8[ns]"), risk=[1, 2], tau=np.timedelta64(10**6, "D"))


def test_a_censoring_curve_at_zero_matters_only_where_it_is_used():
    options = {"weighting": "uno", "censoring_curve": cc.kaplan_meier([1, 2], [1, 0], reverse=True)}
    assert cc.concordance([1, 2, 5], risk=[3, 2, 1], **options).estimate == 1
    late = {"time": [1, 3, 5], "risk": [3, 1, 2], **options}
    with pytest.raises(ValueError, match=r"is 0 after 2.*event at 3.*tau"):
        cc.concordance(**late)
    assert (
        cc.concordance(**late, tau=2).estimate
        == cc.concordance(**late, weights=[1, 0, 1]).estimate
        == 1
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"weights": [1, -1, 1]}, ValueError, "weights must not be negative"),
        ({"weights": [1, np.inf, 1]}, ValueError, "weights must be finite"),
        ({"weights": [0, 0, 0]}, cc.NoComparablePairsError, "no comparable"),
        ({"entry": [0, 2, 0]}, ValueError, r"entry must come before time.*position 1"),
        (
            {"entry": [0, 1, 2], "weights": [0.1, 0.7, 0.3]},
            cc.NoComparablePairsError,
            "no comparable",
        ),
        ({"strata": [1, 2, 3]}, cc.NoComparablePairsError, "stratum"),
        ({"strata": ["a", None, "b"]}, ValueError, "strata is missing"),
        ({"strata": ["a", "A", "a"]}, ValueError, "both 'A' and 'a'"),
        ({"cluster": [7, 7, 7]}, ValueError, "single label"),
        ({"tau": 0.5}, cc.NoComparablePairsError, "tau"),
        ({"tau": np.nan}, ValueError, "tau must not be missing"),
        ({"tau": [1, 2]}, TypeError, "single time"),
        ({"weighting": "n/G2"}, ValueError, "weighting must be one of"),
        ({"weighting": "uno", "censoring_curve": cc.kaplan_meier([1])}, ValueError, "reverse=True"),
        ({"cause": 1}, TypeError, "cause needs event"),
        ({"event": [0, 1, 2], "cause": 3}, ValueError, "cause=3 does not occur"),
        ({"event": [0, 1, 2], "cause": 0}, ValueError, "means censored"),
        ({"event": [1, 2, 3], "cause": 2}, ValueError, "censor_codes"),
        ({"event": ["a", "b", "c"], "cause": "a"}, ValueError, "censor_codes"),
        ({"event": [0, 1, 2]}, ValueError, "cause="),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        cc.concordance([1, 2, 3], risk=[1, 2, 3], **options)
