"""Statistics of predicted probabilities: Brier score, calibration, net benefit, and all at once."""
