"""Slow, plain versions of the statistics. They share no code with the package."""
