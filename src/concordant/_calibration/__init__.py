"""Calibration and net benefit at one horizon, and the whole validation."""
