"""The forward and backward passes of a network with one hidden layer, compiled.

Arrays are shaped (units, rows), and those that feed a layer begin with a row of ones. The weights
are one vector: for each hidden unit, then for each output, a bias and its inputs' weights.
"""

import math

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.exponential import expm1

# As in nnet: beyond this a logistic unit is exactly 0 or 1, and no probability counts as less.
_SATURATION, _LEAST_PROBABILITY = 15.0, 1e-80


# The inputs, the hidden layer, the outputs, and whether those are classes: one logistic unit for
# two, a softmax for more. numba takes a plain tuple much sooner than a named one.
Activations = tuple[Floats, Floats, Floats, bool]


@subroutine()
def _activate(sums: Floats) -> None:
    for row in range(len(sums)):
        total = sums[row]
        share = 1 / (2 + expm1(-total))
        sums[row] = 0.0 if total < -_SATURATION else 1.0 if total > _SATURATION else share


@subroutine()
def _softmax(sums: Floats) -> None:
    for row in range(sums.shape[1]):
        greatest, total = -np.inf, 0.0
        for unit in range(len(sums)):
            greatest = max(greatest, sums[unit, row])
        for unit in range(len(sums)):
            sums[unit, row] = math.exp(sums[unit, row] - greatest)
            total += sums[unit, row]
        for unit in range(len(sums)):
            sums[unit, row] /= total


@subroutine()
def _split_layers(weights: Floats, units: Activations) -> tuple[Floats, Floats]:
    x, hidden, outputs, _ = units
    n_inputs, n_hidden = len(x), len(hidden) - 1
    return (
        weights[: n_hidden * n_inputs].reshape(n_hidden, n_inputs),
        weights[n_hidden * n_inputs :].reshape(len(outputs), n_hidden + 1),
    )


@kernel()
def pass_forward(weights: Floats, units: Activations) -> None:
    """Fill in the hidden layer and the outputs."""
    x, hidden, outputs, classifies = units
    inner, outer = _split_layers(weights, units)
    np.dot(inner, x, hidden[1:])
    for unit in range(1, len(hidden)):
        _activate(hidden[unit])
    np.dot(outer, hidden, outputs)
    if len(outputs) > 1:
        _softmax(outputs)
    elif classifies:
        _activate(outputs[0])


@kernel(fastmath={"reassoc"})
def loss(
    weights: Floats, units: Activations, targets: Floats, case_weights: Floats, penalty: float
) -> float:
    """Pass forward; sum the squared error or cross-entropy, and `penalty` x squared weights."""
    pass_forward(weights, units)
    _, _, outputs, classifies = units
    total = 0.0
    for weight in weights:
        total += penalty * weight * weight
    if not classifies:
        for row in range(len(case_weights)):
            total += case_weights[row] * (outputs[0, row] - targets[0, row]) ** 2
        return total
    for unit in range(len(outputs)):
        for row in range(len(case_weights)):
            if targets[unit, row] or len(outputs) == 1:
                chance = outputs[unit, row] if targets[unit, row] else 1 - outputs[unit, row]
                total -= case_weights[row] * math.log(max(chance, _LEAST_PROBABILITY))
    return total


@kernel()
def loss_gradient(
    weights: Floats, units: Activations, targets: Floats, case_weights: Floats, penalty: float
) -> Floats:
    """Pass backward, from the activations that `loss` left for these weights."""
    x, hidden, outputs, classifies = units
    gradient, slopes = np.empty(len(weights)), np.empty(targets.shape)
    factor = 1.0 if classifies else 2.0
    for unit in range(len(slopes)):
        for row in range(len(case_weights)):
            error = outputs[unit, row] - targets[unit, row]
            slopes[unit, row] = factor * case_weights[row] * error
    inner, outer = _split_layers(gradient, units)
    np.dot(slopes, hidden.T, outer)
    hidden_slopes = np.dot(_split_layers(weights, units)[1].T, slopes)
    for unit in range(1, len(hidden)):
        values, own = hidden[unit], hidden_slopes[unit]
        for row in range(len(values)):
            own[row] *= values[row] * (1 - values[row])
    np.dot(hidden_slopes[1:], x.T, inner)
    for each in range(len(weights)):
        gradient[each] += 2 * penalty * weights[each]
    return gradient
