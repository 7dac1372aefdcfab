"""Calibration and net benefit, as their papers describe them."""

import numpy as np
from scipy import optimize

from . import observation, roc
from .curves import aalen_johansen


def link(risk):
    return np.log(-np.log(1 - risk))


def spline(z, knots):
    a, b, c = knots
    first, middle, last = (np.maximum(z - knot, 0) ** 3 for knot in knots)
    return (first - middle * (c - a) / (c - b) + last * (b - a) / (c - b)) / (c - a) ** 2


def roles(time, status, risk, t, weights):
    """Each row's weight as a case and as a control, with censoring estimated by groups of risk."""
    groups = observation.score_groups(time, status > 0, weights, risk, t)
    chance = observation.from_sample(time, status > 0, weights, None, groups)
    return roc.roles(time, status, t, weights, chance)


def binomial(cases, controls, *covariates, offset=0):
    """The fitted risks, and the coefficients with their sandwich errors."""
    x = np.column_stack([*covariates, np.ones(len(cases))])

    def scores(coef):
        hazard = np.exp(x @ coef + offset)
        return x * (cases * hazard / np.expm1(hazard) - controls * hazard)[:, None]

    coef = optimize.root(lambda b: scores(b).sum(axis=0), np.zeros(x.shape[1]), tol=1e-13).x
    steps = 1e-5 * np.eye(len(coef))
    information = [(scores(coef - step) - scores(coef + step)).sum(axis=0) / 2e-5 for step in steps]
    effects = scores(coef) @ np.linalg.inv(information)
    return -np.expm1(-np.exp(x @ coef + offset)), coef, np.linalg.norm(effects, axis=0)


def pseudo_values(time, status, t):
    n = len(time)
    without = np.array([aalen_johansen(time[rest], status[rest], t) for rest in np.eye(n) == 0])
    return n * aalen_johansen(time, status, t) - (n - 1) * without


def least_squares(values, *covariates):
    """The fitted risks, and the coefficients with their sandwich errors."""
    x = np.column_stack([*covariates, np.ones(len(values))])

    def fitted(coef):
        return 1 - np.exp(-np.exp(x @ coef))

    def slopes(coef):
        return x * (np.exp(x @ coef) * (1 - fitted(coef)))[:, None]

    rough = optimize.least_squares(lambda coef: fitted(coef) - values, np.zeros(x.shape[1])).x
    coef = optimize.root(lambda b: (values - fitted(b)) @ slopes(b), rough, tol=1e-13).x
    bread = np.linalg.inv(slopes(coef).T @ slopes(coef))
    effects = slopes(coef) * (values - fitted(coef))[:, None] @ bread
    return fitted(coef), coef, np.linalg.norm(effects, axis=0)


def net_benefit(time, status, risk, t, threshold, weights):
    treated = weights * (risk > threshold)
    if not treated.any():
        return 0.0
    cases = aalen_johansen(time[treated > 0], status[treated > 0], t, treated[treated > 0])
    return treated.sum() / weights.sum() * (cases - (1 - cases) * threshold / (1 - threshold))
