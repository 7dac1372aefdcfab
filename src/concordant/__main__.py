"""Scores a simulated cohort of a million subjects."""

from time import perf_counter

import numpy as np

from . import concordance, cpe


def main() -> None:
    rng = np.random.default_rng(0)
    risk = rng.normal(size=1_000_000)
    event_time = rng.exponential(np.exp(-risk))
    start = perf_counter()
    results = concordance(np.minimum(event_time, 2), event_time <= 2, risk=risk), cpe(risk)
    print(*results, f"Computed in {perf_counter() - start:.3f} s", sep="\n")


if __name__ == "__main__":
    main()
