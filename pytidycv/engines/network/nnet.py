"""A network with one hidden layer: the model, objective and starting weights of R's `nnet`."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import counted, number_text
from pytidycv.engines.arguments import number, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import Classes, softmax
from pytidycv.engines.inputs import (
    check_class_count,
    check_finite,
    check_moderate,
    predictors_of,
    stream_of,
)
from pytidycv.engines.outputs import mode_text, size_text

# The optimiser holds a square matrix of this size. nnet's own limit is 1,000.
MAX_WEIGHTS = 5_000
MAX_HIDDEN_CELLS = 2**28
# Beyond this a logistic unit is exactly 0 or 1, and a probability never counts as less than that.
_SATURATION, _LEAST_PROBABILITY = 15.0, 1e-80


def _activate(sums: Floats, out: Floats) -> Floats:
    np.negative(sums, out=out)
    np.exp(out.clip(-_SATURATION, _SATURATION, out=out), out=out)
    out += 1
    np.reciprocal(out, out=out)
    np.copyto(out, sums > 0, where=abs(sums) > _SATURATION)
    return out


@frozen
class _Layers:
    """The sizes of a network. Its weights are one vector: for each unit a bias, then its inputs'.

    Arrays are shaped (units, rows), and those that feed a layer begin with a row of ones.
    """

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

    def split(self, weights: Floats) -> tuple[Floats, Floats]:
        first = self.hidden * (self.inputs + 1)
        return weights[:first].reshape(self.hidden, -1), weights[first:].reshape(self.outputs, -1)

    def forward(self, weights: Floats, x: Floats) -> tuple[Floats, Floats]:
        """Give the hidden layer and the outputs."""
        inner, outer = self.split(weights)
        hidden = np.empty((self.hidden + 1, x.shape[1]))
        hidden[0] = 1
        _activate(inner @ x, hidden[1:])
        sums = outer @ hidden
        if self.n_classes == 2:
            return hidden, _activate(sums, np.empty_like(sums))
        return hidden, softmax(sums) if self.n_classes else sums


@frozen(eq=False)
class _NetworkLoss:
    """Squared error or cross-entropy, summed over rows, plus `penalty` x all squared weights."""

    layers: _Layers
    x: Floats
    targets: Floats
    case_weights: Floats
    penalty: float

    def __call__(self, weights: Floats) -> tuple[float, Callable[[], Floats]]:
        layers = self.layers
        hidden, outputs = layers.forward(weights, self.x)
        errors = outputs - self.targets
        if layers.n_classes:
            chances = (
                1 - abs(errors[0]) if len(errors) == 1 else (outputs * self.targets).sum(axis=0)
            )
            losses = -np.log(np.maximum(chances, _LEAST_PROBABILITY))
        else:
            losses = errors[0] ** 2

        def differentiate() -> Floats:
            slopes = errors * self.case_weights * (1 if layers.n_classes else 2)
            inner = np.dot(layers.split(weights)[1][:, 1:].T, slopes)
            inner *= hidden[1:]
            inner *= 1 - hidden[1:]
            gradient = np.concatenate([(inner @ self.x.T).ravel(), (slopes @ hidden.T).ravel()])
            return gradient + 2 * self.penalty * weights

        return float(losses @ self.case_weights + self.penalty * (weights @ weights)), differentiate


def _with_ones(x: Floats) -> Floats:
    return np.vstack([np.ones(len(x)), x.T])


@frozen(eq=False)
class Network(Model):
    layers: _Layers
    weights: Floats
    classes: Classes | None
    description: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        x = _with_ones(check_finite(design.x.dense(), design))
        outputs = self.layers.forward(self.weights, x)[1]
        if self.classes is None:
            return Predictions(outputs)
        shares = [1 - outputs[0], outputs[0]] if len(outputs) == 1 else outputs
        return Predictions(self.classes.spread(shares)[None])

    def describe(self) -> str:
        return self.description


@frozen
class Nnet(Engine):
    codes_categories: ClassVar[bool] = True
    keeps_unused_levels: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    draws: ClassVar[bool] = True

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

    def _layers(self, training: Training) -> _Layers:
        n_classes = len(Classes.of(training).present) if training.classes else 0
        layers = _Layers(len(training.design.names), self.hidden_units, n_classes)
        if layers.n_weights > MAX_WEIGHTS or layers.hidden * len(training.y) > MAX_HIDDEN_CELLS:
            raise FitError(
                f"A network of {counted(layers.hidden, 'hidden unit')} on {size_text(training)} "
                f"has {layers.n_weights:,} weights. The limits are {MAX_WEIGHTS:,} weights and "
                f"{MAX_HIDDEN_CELLS:,} rows x units: lower `hidden_units`, or use fewer predictors."
            )
        return layers

    def advance(self, stream: Stream, training: Training) -> None:
        stream.uniform(self._layers(training).n_weights)

    def fit(self, training: Training) -> Network:
        from pytidycv.engines.network.variable_metric import minimise

        check_moderate(training)
        check_class_count(training)
        layers, x, y = self._layers(training), _with_ones(predictors_of(training)), training.y
        classes = Classes.of(training) if training.classes else None
        targets = y[None] if classes is None else y == classes.present[-layers.outputs :, None]
        case_weights = np.ones(len(y)) if training.weights is None else training.weights
        loss = _NetworkLoss(layers, x, targets.astype(float), case_weights, self.penalty)
        start = -self.rang + 2 * self.rang * stream_of(training).uniform(layers.n_weights)
        with np.errstate(over="ignore", invalid="ignore"):
            weights, value = minimise(loss, start, self.epochs, self.abstol, self.reltol)
        if np.isin(layers.forward(weights, x)[0].mean(axis=1), (0, 1)).all():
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
