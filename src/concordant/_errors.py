"""Errors that callers may want to catch."""


class NoComparablePairsError(ValueError):
    """The data hold no pair of subjects that can be ranked, so the statistic is undefined."""

    __module__ = "concordant"
