"""Statistics at horizons: the AUC, ROC curves and the Brier score."""
