import numpy as np


def cohort(n, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n)
    event_time, dropout = rng.exponential(np.exp(-risk)), rng.exponential(2, n)
    return np.minimum(event_time, dropout), event_time <= dropout, risk


def tied_cohort(n, seed=0, steps=4):
    time, event, risk = cohort(n, seed)
    return np.ceil(steps * time), event, np.round(steps * risk)
