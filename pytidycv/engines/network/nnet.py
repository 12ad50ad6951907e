"""A network with one hidden layer: the model, objective and starting weights of R's `nnet`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import count_noun, number_text
from pytidycv.engines.arguments import number, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import (
    check_finite,
    check_moderate,
    find_classes,
    predictors_of,
    stream_of,
)
from pytidycv.engines.outputs import mode_text, size_text

if TYPE_CHECKING:
    from pytidycv.engines.network.passes import Activations

# The optimiser holds a square matrix of this size. nnet's own limit is 1,000.
MAX_WEIGHTS = 5_000
MAX_HIDDEN_CELLS = 2**28


@frozen
class _Layers:
    """The sizes of a network."""

    inputs: int
    hidden: int
    # 0 in regression. Two classes share one logistic output; more have a softmax.
    n_classes: int

    @property
    def outputs(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def n_weights(self) -> int:
        return self.hidden * (self.inputs + 1) + self.outputs * (self.hidden + 1)

    def allocate(self, x: Floats) -> "Activations":
        inputs, hidden = np.ones((self.inputs + 1, len(x))), np.ones((self.hidden + 1, len(x)))
        inputs[1:] = x.T
        return inputs, hidden, np.empty((self.outputs, len(x))), self.n_classes > 0


@frozen(eq=False)
class Network(Model):
    layers: _Layers
    weights: Floats
    classes: PresentClasses | None
    description: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        from pytidycv.engines.network.passes import pass_forward

        units = self.layers.allocate(check_finite(design.x.dense(), design))
        pass_forward(self.weights, units)
        _, _, outputs, _ = units
        if self.classes is None:
            return Predictions(outputs)
        shares = [1 - outputs[0], outputs[0]] if len(outputs) == 1 else outputs
        return Predictions(self.classes.spread(shares)[None])

    def describe(self) -> str:
        return self.description


@frozen
class Nnet(Engine):
    codes_categories = True
    keeps_unused_levels = True
    takes_weights = True
    draws = True

    hidden_units: int = whole("hidden_units", 5, high=MAX_WEIGHTS)
    penalty: float = number("penalty", 0.0)
    epochs: int = whole("epochs", 100)
    # Starting weights are uniform between minus and plus this.
    rang: float = number("rang", 0.7)
    abstol: float = number("abstol", 1e-4)
    reltol: float = number("reltol", 1e-8)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    trace: Any = None
    MaxNWts: Any = None

    def _size_layers(self, training: Training, classes: PresentClasses | None) -> _Layers:
        n_classes = 0 if classes is None else len(classes.present)
        layers = _Layers(len(training.design.names), self.hidden_units, n_classes)
        if layers.n_weights > MAX_WEIGHTS or layers.hidden * len(training.y) > MAX_HIDDEN_CELLS:
            raise FitError(
                f"A network of {count_noun(layers.hidden, 'hidden unit')} on {size_text(training)} "
                f"is too large. It has {layers.n_weights:,} weights, and the limit is "
                f"{MAX_WEIGHTS:,}; rows times hidden units may be at most {MAX_HIDDEN_CELLS:,}. "
                "Use fewer predictors, or lower `hidden_units`."
            )
        return layers

    def advance(self, stream: Stream, training: Training) -> None:
        stream.uniform(self._size_layers(training, find_classes(training)).n_weights)

    def fit(self, training: Training) -> Network:
        from pytidycv.engines.network.passes import loss, loss_gradient, pass_forward
        from pytidycv.engines.network.variable_metric import minimise

        check_moderate(training)
        classes, y = find_classes(training), training.y
        layers = self._size_layers(training, classes)
        targets = y[None] if classes is None else y == classes.present[-layers.outputs :, None]
        case_weights = np.ones(len(y)) if training.weights is None else training.weights
        units = layers.allocate(predictors_of(training))
        problem = units, np.array(targets, float, order="C"), np.array(case_weights), self.penalty
        weights, value = minimise(
            lambda weights: loss(weights, *problem),
            lambda weights: loss_gradient(weights, *problem),
            -self.rang + 2 * self.rang * stream_of(training).uniform(layers.n_weights),
            # nnet counts gradients, but always takes the first step.
            max(self.epochs, 2),
            self.abstol,
            self.reltol,
        )
        pass_forward(weights, units)
        if np.isin(units[1].mean(axis=1), (0, 1)).all():
            warn(
                "The network predicts the same for every row, because each hidden unit is stuck "
                "at 0 or 1. Scale the predictors with step_normalize(), or set `penalty`."
            )
        description = (
            f"A {layers.inputs}-{layers.hidden}-{layers.outputs} network ({mode_text(training)}) "
            f"with {layers.n_weights:,} weights, on {size_text(training)}\n"
            f"Penalty: {self.penalty:g}\nObjective: {number_text(value, 7)}"
        )
        return Network(layers, weights, classes, description)
