"""Frames for the tests on Dask."""

import dask.dataframe as dd
import numpy as np
import pandas as pd


def partitioned(frame):
    """Unevenly, with empty partitions and one of a single row."""
    edges = [0, 0, 700, 701, 1500, 1500, 2000, 2600, 3100, 3500, len(frame)]
    return dd.from_map(lambda a, b: frame[a:b], edges[:-1], edges[1:], meta=frame[:0])


def loans(n, slope=1, rate=0.03):
    """In whole months. `p` is the chance of a default within 12, were there no prepayment."""
    rng = np.random.default_rng(0)
    centre = rng.integers(4, size=n)
    hazard = rate * np.exp(slope * rng.normal(size=n) + 0.4 * centre - 1)
    ends = np.ceil([rng.uniform(0, 24, n), rng.exponential(1 / hazard), rng.exponential(60, n)])
    time, status = ends.min(axis=0), ends.argmin(axis=0)
    return pd.DataFrame(
        {
            "t": time,
            "status": status,
            "e": status == 1,
            "p": -np.expm1(-12 * hazard),
            "start": np.floor(time * rng.random(n) ** 3),
            "centre": np.array(["east", "north", "south", "west"])[centre],
            "term": rng.choice([12, 36], n),
            "w": rng.integers(4, size=n) * 0.3,
        }
    )
