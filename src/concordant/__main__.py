"""Scores a simulated cohort of a million subjects."""

from time import perf_counter

from . import Scenario, concordance, cpe


def main() -> None:
    scenario = Scenario()
    cohort = scenario.simulate(1_000_000, rng=0)
    start = perf_counter()
    observed = concordance(cohort.time, cohort.event, risk=cohort.linear_predictor)
    implied = cpe(cohort.linear_predictor)
    seconds = perf_counter() - start
    print(cohort, observed, sep="\n")
    print(f"Oracle's C: {scenario.oracle_concordance():.4f} (the true hazard, in the long run)")
    print(f"CPE: {implied:.4f}")
    print(f"Computed in {seconds:.3f} s (C with its standard error, and CPE)")


if __name__ == "__main__":
    main()
