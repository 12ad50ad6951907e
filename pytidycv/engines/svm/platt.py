"""Probabilities from a classifier's scores: Platt's sigmoid, and the coupling of class pairs."""

import numpy as np
from scipy.special import expit

from pytidycv.core.arrays import Bools, Floats

_MOST_STEPS = 100
# As in kernlab. The damping keeps scores that hardly differ from being stretched over 0 to 1.
_DAMPING, _FLAT, _SHORTEST_STEP = 1e-3, 1e-5, 1e-10
_LEAST_PROBABILITY = 1e-7


def fit_sigmoid(scores: Floats, is_event: Bools) -> Floats:
    """Fit a slope and an intercept to Platt's softened 0s and 1s (Lin, Lin and Weng, 2007)."""
    events, others = is_event.sum(), (~is_event).sum()
    targets = np.where(is_event, (events + 1) / (events + 2), 1 / (others + 2))
    x = np.column_stack([scores, np.ones(len(scores))])

    def loss(line: Floats) -> float:
        return float(np.logaddexp(0, x @ line).sum() - targets @ x @ line)

    line = np.array([0.0, np.log((events + 1) / (others + 1))])
    before = loss(line)
    for _ in range(_MOST_STEPS):
        fitted = expit(x @ line)
        gradient = (fitted - targets) @ x
        if abs(gradient).max() < _FLAT:
            break
        curvature = (x.T * (fitted * (1 - fitted))) @ x + _DAMPING * np.eye(2)
        step, length = np.linalg.solve(curvature, gradient), 1.0
        while (after := loss(line - length * step)) >= before - 1e-4 * length * (gradient @ step):
            length /= 2
            if length < _SHORTEST_STEP:
                return line
        line, before = line - length * step, after
    return line


def couple_pairs(log_odds: Floats, n_classes: int) -> Floats:
    """Join the pairs' probabilities into one for each class (Wu, Lin and Weng, 2004).

    `log_odds` is shaped (rows, pairs): those of the second class in (0, 1), (0, 2), ...
    """
    pairwise = expit(-log_odds)
    if n_classes == 2:
        return np.column_stack([pairwise, expit(log_odds)])
    first, second = np.triu_indices(n_classes, 1)
    wins = np.zeros((len(pairwise), n_classes, n_classes))
    wins[:, first, second] = np.clip(pairwise, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    wins[:, second, first] = 1 - wins[:, first, second]
    # Adding 1 everywhere leaves the minimum among sums of 1 as it is, and makes this invertible.
    system = 1 - wins * wins.transpose(0, 2, 1)
    system[:, range(n_classes), range(n_classes)] += (wins**2).sum(axis=1)
    solution = np.maximum(np.linalg.solve(system, np.ones(n_classes)), 0)
    probabilities: Floats = solution / solution.sum(axis=1, keepdims=True)
    return probabilities
