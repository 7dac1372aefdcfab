import numpy as np


def cohort(n, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n)
    event_time, dropout = rng.exponential(np.exp(-risk)), rng.exponential(2, n)
    return np.minimum(event_time, dropout), event_time <= dropout, risk


def tied_cohort(n, seed=0, steps=4):
    time, event, risk = cohort(n, seed)
    return np.ceil(steps * time), event, np.round(steps * risk)


def late_cohort(n, seed=0, steps=None):
    """Time, status (2 competes), risk and entry. A third are followed from the start."""
    rng = np.random.default_rng(seed)
    time, event, risk = cohort(n, seed) if steps is None else tied_cohort(n, seed, steps)
    entry = time * rng.random(n) * (np.arange(n) % 3 > 0)
    status = event * (1 + (rng.random(n) < 0.3))
    return time, status, risk, entry if steps is None else np.floor(entry)


def true_risk(score, at):
    """Of these cohorts' events by each time, without competing ones."""
    return -np.expm1(-np.multiply.outer(np.exp(score), at))


def split_in_two(time, status, entry, *columns):
    """Each row as two that meet half way, with the other columns repeated."""
    middle = (entry + time) / 2
    repeated = (np.concatenate([each, each]) for each in columns)
    return np.r_[middle, time], np.r_[0 * status, status], np.r_[entry, middle], *repeated
