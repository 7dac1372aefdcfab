from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

from . import observation
from .curves import product_limit

KINDS = ("concordant", "discordant", "tied_risk", "tied_time", "tied_both")


@dataclass
class Expected:
    counts: dict
    estimate: float
    influence: np.ndarray
    std_error: float


def counts(result):
    return {kind: getattr(result, kind) for kind in KINDS}


def all_pairs(
    time,
    event,
    risk,
    *,
    weights=None,
    strata=None,
    entry=None,
    cluster=None,
    weighting="harrell",
    tau=np.inf,
    chance=None,
    competing=None,
    only=lambda event, partner: True,
):
    """None if no pair is comparable. `risk` may be a function giving the risks at a time."""
    n = len(time)
    w = np.ones(n) if weights is None else weights
    strata = np.zeros(n) if strata is None else strata
    entry = np.full(n, None) if entry is None else entry
    competing = np.zeros(n, bool) if competing is None else competing
    exits = (event != 0) | competing

    def at_risk(j, t):
        return (entry[j] is None or entry[j] < t) and t <= time[j]

    starts = None if n == 0 or entry[0] is None else entry
    followed = cache(chance or observation.from_sample(time, exits, w, starts, strata))

    def time_weight(i):
        own = w * (strata == strata[i])
        size = sum(own[j] for j in range(n) if at_risk(j, time[i]))
        if weighting == "logrank":
            return 1 / size
        if weighting == "peto" and chance is None:
            start = -np.inf if starts is None else starts
            return (
                own.sum()
                * product_limit(time, exits, time[i], own, before=True, entry=start)
                / size
            )
        return 1 / followed(i, time[i])

    by_row = {kind: np.zeros(n) for kind in KINDS}
    for i in range(n):
        if not event[i] or time[i] > tau or w[i] == 0:
            continue
        v = 1 if weighting == "harrell" else time_weight(i)
        now = risk(time[i]) if callable(risk) else risk
        for j in range(n):
            if i == j or strata[i] != strata[j] or w[j] == 0 or not only(i, j):
                continue
            weight = w[i] * w[j] * v
            if not (at_risk(j, time[i]) or (competing[j] and time[j] < time[i])):
                continue
            if weighting == "uno":
                weight /= followed(j, min(time[i], time[j]))
            if time[j] == time[i] and event[j]:
                if j < i:
                    continue
                kind = "tied_both" if now[i] == now[j] else "tied_time"
            elif now[i] == now[j]:
                kind = "tied_risk"
            else:
                kind = "concordant" if now[i] > now[j] else "discordant"
            by_row[kind][[i, j]] += weight
    return summarise(by_row, cluster)


def summarise(by_row, cluster=None):
    score = by_row["concordant"] + by_row["tied_risk"] / 2
    comparable = by_row["concordant"] + by_row["discordant"] + by_row["tied_risk"]
    if comparable.sum() == 0:
        return None
    estimate = score.sum() / comparable.sum()
    influence = (score - estimate * comparable) / (comparable.sum() / 2)
    grouped = influence if cluster is None else np.bincount(cluster, influence)
    totals = {kind: by_row[kind].sum() / 2 for kind in KINDS}
    return Expected(totals, estimate, influence, np.sqrt(np.sum(grouped**2)))


def _after(turn, rank, weight):
    """For each row, the weight at later turns with a lower and an equal rank, bit by bit."""
    span = turn.max() + 1

    def later_in_group(group, members):
        key = group * span + turn
        order = np.argsort(key)
        running = np.concatenate([[0], np.cumsum((weight * members)[order])])
        ends = np.searchsorted(key[order], (group[order] + 1) * span)
        found = np.empty(len(key), running.dtype)
        found[order] = running[ends] - running[np.searchsorted(key[order], key[order], "right")]
        return found

    bits = [(b, (rank >> b) & 1) for b in range(int(rank.max()).bit_length())]
    lower = sum(is_set * later_in_group(rank >> (b + 1), 1 - is_set) for b, is_set in bits)
    equal = later_in_group(rank, 1)
    return lower, equal, later_in_group(0 * rank, 1) - lower - equal


def by_bits(time, event, risk, weights=1):
    """The same answer as all_pairs in O(n log^2 n), for inputs too large for the loop."""
    rank = np.unique(risk, return_inverse=True)[1]
    turn = 2 * np.unique(time, return_inverse=True)[1] + ~event
    weights = weights * np.ones(len(time), np.int64)
    events = weights * event
    lower, equal, higher = (events * each for each in _after(turn, rank, weights))
    before = [weights * each for each in _after(turn.max() - turn, rank, events)]

    def together(group):
        group = np.unique(group, return_inverse=True)[1]
        return events * (np.bincount(group, events)[group] - events)

    tied_both = together(turn * len(time) + rank)
    kinds = lower + before[2], higher + before[0], equal + before[1], together(turn) - tied_both
    return summarise(dict(zip(KINDS, (*kinds, tied_both), strict=True)))


def assert_totals_match(result, expected):
    assert counts(result) == pytest.approx(expected.counts, rel=1e-12, abs=1e-12)
    assert result.estimate == pytest.approx(expected.estimate, abs=1e-13)
    assert result.std_error == pytest.approx(expected.std_error, rel=1e-10, abs=1e-14)


def assert_matches(result, expected):
    assert_totals_match(result, expected)
    scale = np.abs(expected.influence).max()
    np.testing.assert_allclose(result.influence, expected.influence, 0, 1e-10 * scale + 1e-14)
