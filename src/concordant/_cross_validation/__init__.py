"""Validation without an outside cohort."""
