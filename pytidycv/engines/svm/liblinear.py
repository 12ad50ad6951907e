"""Linear support vector machines with squared loss, as parsnip asks R's LiblineaR for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.engines.arguments import number, positive
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import (
    check_finite,
    check_moderate,
    find_classes,
    one_hot,
    predictors_of,
)
from pytidycv.engines.outputs import describe_fit

# The solver multiplies squares of the data together.
_LARGEST = 1e30
_MOST_STEPS = 500
# With more columns than this, a step is found without forming the Hessian.
_MOST_HESSIAN_COLUMNS = 1000


def _newton_step(x: Floats, gradient: Floats, ridge: float) -> Floats:
    """Solve `(x'x + ridge I) step = gradient`, with the columns brought to one size."""
    from scipy.sparse.linalg import LinearOperator, cg

    sizes = np.sqrt(np.einsum("ij,ij->j", x, x) + ridge)
    x /= sizes
    # The least value keeps columns that are equal up to rounding solvable.
    added, width = np.maximum(ridge / sizes**2, 1e-14), len(sizes)
    if width <= _MOST_HESSIAN_COLUMNS:
        step: Floats = np.linalg.solve(x.T @ x + np.diag(added), gradient / sizes)
    else:
        hessian: Any = LinearOperator((width, width), lambda v: x @ v @ x + added * v, dtype=float)
        step = cg(hessian, gradient / sizes, rtol=1e-4)[0]
    step /= sizes
    return step


def _minimise(x: Floats, low: Floats, high: Floats, cost: float) -> Floats:
    """Minimise `w'w / 2`, plus `cost` times the squared distances of `x w` from its intervals.

    The objective is piecewise quadratic, so Newton's method ends (Keerthi and DeCoste, 2005).
    """
    if x.shape[1] > len(x):
        # The weights lie in the span of the rows, which has fewer dimensions.
        basis, triangle = np.linalg.qr(x.T)
        spanned: Floats = basis @ _minimise(triangle.T.copy(), low, high, cost)
        return spanned
    ridge, weights, scores = 0.5 / cost, np.zeros(x.shape[1]), np.zeros(len(x))

    def objective(weights: Floats, scores: Floats) -> float:
        excess = scores - scores.clip(low, high)
        return float(ridge * (weights @ weights) + excess @ excess) / 2

    for _ in range(_MOST_STEPS):
        excess, value = scores - scores.clip(low, high), objective(weights, scores)
        gradient = ridge * weights + excess @ x
        step = _newton_step(x[excess != 0], gradient, ridge)
        move, promise, length = x @ step, gradient @ step, 1.0
        if promise <= 1e-14 * value:
            return weights - step
        while objective(weights - length * step, scores - length * move) >= (
            value - 1e-4 * length * promise
        ):
            length /= 2
            if length * promise <= 1e-16 * value:
                return weights
        weights, scores = weights - length * step, scores - length * move
    warn("The support vector machine did not converge. Lower `cost`, or rescale the predictors.")
    return weights


@frozen(eq=False)
class LinearMachine(Model):
    # Shaped (scores, terms), with the bias last. Of two classes, a positive score is the first;
    # with more, each class has a score against the rest.
    weights: Floats
    names: tuple[str, ...]
    classes: PresentClasses | None
    description: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        x = check_finite(design.x.dense(), design)
        scores = self.weights[:, :-1] @ x.T + self.weights[:, -1:]
        if self.classes is None:
            return Predictions(scores)
        winners = (scores[0] <= 0).astype(int) if len(scores) == 1 else scores.argmax(axis=0)
        return Predictions(one_hot(self.classes.present[winners], len(self.classes.levels))[None])

    def describe(self) -> str:
        return self.description

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        if conf_level is not None:
            raise self._lacks("confidence intervals")
        if len(self.weights) > 1:
            raise ArgumentError(
                "tidy() needs a regression or two classes. With more classes, this model has "
                "another set of coefficients for each."
            )
        return pd.DataFrame({"term": [*self.names, "Bias"], "estimate": self.weights[0]})


@frozen
class Liblinear(Engine):
    cost: float = positive("cost", 1.0)
    margin: float = number("margin", 0.1)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    verbose: Any = None

    @property
    def gives_probabilities(self) -> bool:
        return False

    def fit(self, training: Training) -> LinearMachine:
        check_moderate(training, _LARGEST)
        classes, y = find_classes(training), training.y
        # As in LiblineaR, the bias is the weight of a column of ones, and is penalised too.
        x = np.ascontiguousarray(np.column_stack([predictors_of(training), np.ones(len(y))]))
        if classes is None:
            rows = [_minimise(x, y - self.margin, y + self.margin, self.cost)]
        else:
            codes = classes.present[:1] if len(classes.present) == 2 else classes.present
            rows = [
                _minimise(x, np.where(own, 1, -np.inf), np.where(own, np.inf, -1), self.cost)
                for own in y == codes[:, None]
            ]
        heading = describe_fit("Linear support vector machine", training)
        description = f"{heading}\nCost: {self.cost:g}"
        return LinearMachine(np.array(rows), training.design.names, classes, description)
