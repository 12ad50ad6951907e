"""The arrays that the compiled solver works on. All its state is here, so it can stop and resume.

A coefficient is known by one number, `output * len(x) + column`. Arrays over rows are shaped
(outputs, rows).
"""

from typing import NamedTuple

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints

# The kinds of loss. With GRAM, `x` is the columns' mean cross-products and `y` those with the
# outcome.
GRAM, GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(5)

STATUS = np.dtype(
    [
        ("loss", "i8"),
        # A step below `accuracy` is the last. A gradient below `tolerance` is rounding error.
        ("accuracy", "f8"),
        ("tolerance", "f8"),
        ("most_steps", "i8"),
        # Whether any coefficient has a ridge penalty, and whether any has a penalty at all.
        ("has_ridge", "?"),
        ("has_penalty", "?"),
        # Whether the slopes at the starting point are known.
        ("started", "?"),
        # The penalty being solved at: its position, its amount, and the steps taken at it.
        ("position", "i8"),
        ("amount", "f8"),
        ("steps", "i8"),
        ("all_steps", "i8"),
        # Whether the coefficients that enter at this step have been chosen, and others left out.
        ("admitted", "?"),
        ("waiting", "?"),
        # The number of active coefficients, and of those that the factor covers.
        ("n_active", "i8"),
        ("n_factored", "i8"),
        # With more active coefficients than this, the factor is over the rows (Woodbury).
        ("most_columns", "i8"),
        # The rounds of refinement that Woodbury's identity takes; 0 while it is not in use.
        ("woodbury_rounds", "i8"),
        # When the curvature was taken: the penalty and the mean variance.
        ("held_amount", "f8"),
        ("held_variance", "f8"),
        # Since then: how far linear predictors have moved, and the work that a fresh curvature
        # would have saved.
        ("drift", "f8"),
        ("wasted", "f8"),
        # How far the last step moved a linear predictor.
        ("move", "f8"),
        # The number of steps that L-BFGS has been told of.
        ("n_pairs", "i8"),
        # Multiplications since the solver last returned.
        ("work", "f8"),
    ],
    align=True,
)


class RowArrays(NamedTuple):
    # Shaped (columns, rows).
    x: Floats
    y: Floats
    # They sum to one.
    weights: Floats
    offset: Floats
    linear: Floats
    # At the point last tried: linear predictors, weighted residuals, variances and, for several
    # outputs, probabilities.
    tried: Floats
    residuals: Floats
    variances: Floats
    shares: Floats
    # The residuals over the penalty, at the last screening.
    screened: Floats


class CoefficientArrays(NamedTuple):
    # What a coefficient's size and half its square cost at a penalty of one.
    lasso: Floats
    ridge: Floats
    point: Floats
    step: Floats
    tried: Floats
    # Minus the loss's gradient, at the point last tried.
    slope: Floats
    # The sign that each is held to during a step.
    signs: Floats
    # A bound on the size of the slope over the penalty.
    reach: Floats
    is_active: Bools
    is_redundant: Bools
    # The working set, whose slopes are kept up to date: its coefficients, their columns, and
    # where each output's start.
    working: Ints
    columns: Ints
    edges: Ints
    # Room for another such list.
    listed: Ints
    listed_edges: Ints


class CurvatureArrays(NamedTuple):
    # The active coefficients, in the order of the factor.
    active: Ints
    lower: Floats
    # Weighted variances, and probabilities times the weights' roots, when it was taken.
    variances: Floats
    shares: Floats
    # For Woodbury's identity: each coefficient's row of the curvature's root, times `scale`,
    # which is one over the root of its ridge.
    root: Floats
    scale: Floats
    # L-BFGS's last steps and the changes of gradient that they made, in the order of `active`.
    past_steps: Floats
    past_changes: Floats
    # Room to work in. `counting` is 0, 1, 2 and so on.
    block: Floats
    vectors: Floats
    turns: Floats
    counting: Ints
