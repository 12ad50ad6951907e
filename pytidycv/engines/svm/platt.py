"""Probabilities from a classifier's scores: Platt's sigmoid, and the coupling of class pairs."""

import numpy as np

from pytidycv.core.arrays import Bools, Floats

_MOST_STEPS = 100
_LEAST_PROBABILITY = 1e-7


def sigmoid(scores: Floats, line: Floats) -> Floats:
    """Give the probabilities for a slope and an intercept."""
    chances: Floats = np.exp(-np.logaddexp(0, -(line[0] * scores + line[1])))
    return chances


def fit_sigmoid(scores: Floats, is_event: Bools) -> Floats:
    """Fit a slope and an intercept to Platt's (1999) softened 0s and 1s, by Newton's method."""
    events, others = is_event.sum(), (~is_event).sum()
    targets = np.where(is_event, (events + 1) / (events + 2), 1 / (others + 2))
    x = np.column_stack([scores, np.ones(len(scores))])

    def loss(line: Floats) -> float:
        return float(np.logaddexp(0, x @ line).sum() - targets @ x @ line)

    line = np.array([0.0, np.log((events + 1) / (others + 1))])
    for _ in range(_MOST_STEPS):
        fitted = sigmoid(scores, line)
        curvature = (x.T * (fitted * (1 - fitted))) @ x + 1e-12 * np.eye(2)
        gradient = (fitted - targets) @ x
        step, before = np.linalg.solve(curvature, gradient), loss(line)
        while gradient @ step > 1e-10 and loss(line - step) > before:
            step /= 2
        line = line - step
        if gradient @ step <= 1e-10:
            break
    return line


def couple(pairwise: Floats, n_classes: int) -> Floats:
    """Join the pairs' probabilities into one for each class (Wu, Lin and Weng, 2004).

    `pairwise` is shaped (rows, pairs): the first class's probability in (0, 1), (0, 2), ...
    """
    if n_classes == 2:
        return np.column_stack([pairwise, 1 - pairwise])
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
