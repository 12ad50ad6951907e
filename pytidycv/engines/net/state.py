"""The records and arrays of the compiled solver. All its state is here, so it can stop and resume.

A coefficient's index is `output * len(x) + column`. The kernels' arguments are:

- `status`: one `STATUS` record; and `coefficients`: a `COEFFICIENT` record for each index.
- `x`, shaped (columns, rows); and `rows`, whose layers are named below.
- `working`: the indices whose slopes are kept up to date, rising.
- `active`: those of them that may move in this step, in the order of the factor's rows.
- `factor` and `root`: the curvature (see `curvature.py`).
- `history`: L-BFGS's last steps, and the changes of gradient that they made.
- `lists` and `scratch`: room for whole numbers and for floats. The first three rows of `scratch`
  serve one function at a time; the others are named below.
"""

import numpy as np

# The kinds of loss. With GRAM, `x` is the columns' mean cross-products and `y` those with the
# outcome.
GRAM, GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(5)

# The least share of its square that earlier columns leave of a column. A singular system then
# gives a long step in the direction that costs nothing, which ends where a coefficient is zero.
DAMPING = 1e-14
# A column is redundant if those before it leave less than this share of its square.
REDUNDANT = 1e-12

# The layers of `rows`, which is shaped (layers, outputs, rows). Weights sum to one.
Y, WEIGHTS, OFFSET, LINEAR = range(4)
# At the point last tried: linear predictors, weighted residuals, variances and probabilities.
TRIED, RESIDUALS, VARIANCES, PROBABILITIES = range(4, 8)
# When the curvature was taken: weighted variances, and probabilities times the weights' roots.
HELD_VARIANCES, HELD_PROBABILITIES = range(8, 10)
# The residuals over the penalty, at the last screening.
SCREENED, N_LAYERS = range(10, 12)

# The rows of `scratch` that last while a step is found: its direction and the marks of those that
# leave, both in the order of `active`, and the weights of L-BFGS's pairs.
DIRECTION, LEAVING, PAIR_WEIGHTS, N_SCRATCH = range(3, 7)

COEFFICIENT = np.dtype(
    [
        # What its size and half its square cost at a penalty of one.
        ("lasso", "f8"),
        ("ridge", "f8"),
        ("value", "f8"),
        ("step", "f8"),
        # The sign that it is held to during a step.
        ("sign", "f8"),
        # Minus the derivative of the loss, at the point last tried; and of the objective.
        ("slope", "f8"),
        ("downhill", "f8"),
        # The size of the slope over the penalty: at the last penalty, as expected at this one, and
        # a bound on it.
        ("ratio", "f8"),
        ("expected", "f8"),
        ("bound", "f8"),
        ("column", "i4"),
        ("is_working", "?"),
        ("is_active", "?"),
        ("is_redundant", "?"),
    ],
    align=True,
)

STATUS = np.dtype(
    [
        ("loss", "i8"),
        # A step below `accuracy` is the last. A slope below `tolerance` is rounding error.
        ("accuracy", "f8"),
        ("tolerance", "f8"),
        # That, and what the size of the coefficients adds to it.
        ("noise", "f8"),
        ("most_steps", "i8"),
        # Whether any coefficient has a ridge penalty, and whether any has a penalty at all.
        ("has_ridge", "?"),
        ("has_penalty", "?"),
        # The penalty being solved at (infinite at first): its position, its size, how much its
        # reciprocal grew from the last, and the steps taken at it.
        ("position", "i8"),
        ("penalty", "f8"),
        ("stride", "f8"),
        ("steps", "i8"),
        ("all_steps", "i8"),
        # The share of the step to try next, or 0; and how far the last try moved a prediction.
        ("step_size", "f8"),
        ("move", "f8"),
        # Whether the coefficients that enter at this step have been chosen, and others left out.
        ("admitted", "?"),
        ("waiting", "?"),
        # Whether a coefficient outside the working set should have been in it.
        ("overlooked", "?"),
        # The number of coefficients whose slopes are kept up to date, of those that are active,
        # and of those that the factor covers.
        ("n_working", "i8"),
        ("n_active", "i8"),
        ("n_factored", "i8"),
        # With more active coefficients than this, the factor is over the rows (Woodbury).
        ("most_columns", "i8"),
        # The rounds of refinement that Woodbury's identity takes; 0 while it is not in use.
        ("woodbury_rounds", "i8"),
        # Whether a whole factor is to be made by LAPACK.
        ("wants_lapack", "?"),
        # When the curvature was taken: the penalty and the mean variance.
        ("held_penalty", "f8"),
        ("held_variance", "f8"),
        # Since then: how far predictions have moved, and the work that a fresh curvature would
        # have saved.
        ("drift", "f8"),
        ("wasted", "f8"),
        # The number of steps that L-BFGS has been told of.
        ("n_pairs", "i8"),
        # Multiplications since the solver last returned.
        ("work", "f8"),
    ],
    align=True,
)
