"""Concordance in detail: over time, between groups, and for many scores."""
