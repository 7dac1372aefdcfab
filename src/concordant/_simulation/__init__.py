"""Simulated cohorts, and the concordance that a perfect model would get."""
