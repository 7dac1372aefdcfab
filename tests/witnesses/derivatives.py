import numpy as np


def influence(statistic, weights, step=1e-5):
    """Each row's effect, found by nudging its weight."""
    nudges = step * np.eye(len(weights))
    return np.array(
        [(statistic(weights * (1 + h)) - statistic(weights * (1 - h))) / (2 * step) for h in nudges]
    )
