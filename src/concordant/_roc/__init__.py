"""Time-dependent ROC curves and their areas."""
