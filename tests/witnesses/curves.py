import numpy as np


def product_limit(time, event, t, weights=1.0, *, reverse=False, before=False, entry=-np.inf):
    """Kaplan-Meier at t, or just before it."""
    value = 1.0
    for u in np.unique(time[time < t] if before else time[time <= t]):
        at_risk = np.sum(weights * ((entry < u) & (time >= u)))
        events = np.sum(weights * ((time == u) & event))
        censored = np.sum(weights * ((time == u) & ~event))
        falls, exposed = (censored, at_risk - events) if reverse else (events, at_risk)
        if falls > 0:
            left = np.sum(
                weights * ((entry < u) & ((time > u) | ((time == u) & ~event & (not reverse))))
            )
            value *= left / exposed
    return value


def aalen_johansen(time, status, t, weights=1.0, entry=-np.inf):
    """The cumulative incidence of status 1 at t."""
    total = 0.0
    for u in np.unique(time[(time <= t) & (status == 1)]):
        survival = product_limit(time, status > 0, u, weights, before=True, entry=entry)
        at_risk = np.sum(weights * ((entry < u) & (time >= u)))
        total += survival * np.sum(weights * ((time == u) & (status == 1))) / at_risk
    return total
