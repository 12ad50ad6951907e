"""The model that ignores its predictors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import number_text
from pytidycv.engines.base import Engine, Model, Training


@frozen(eq=False)
class NullModel(Model):
    # The mean, or the share of each class.
    expected: Floats
    # The mean, or the most common class.
    value: float | str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        return Predictions(np.full((1, design.n_rows, *self.expected.shape), self.expected))

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        return pd.DataFrame({"value": [self.value]})

    def describe(self) -> str:
        if isinstance(self.value, str):
            return f"Null Classification Model\nPredicted Value: {self.value}"
        return f"Null Regression Model\nPredicted Value: {number_text(self.value, 7)}"


@frozen
class NullEngine(Engine):
    indicators = "none"
    takes_missing = True
    takes_weights = True

    def fit(self, training: Training) -> NullModel:
        if not training.classes:
            mean = float(np.average(training.y, weights=training.weights))
            return NullModel(np.array(mean), mean)
        counts = np.bincount(training.y, training.weights, len(training.classes))
        return NullModel(counts / counts.sum(), training.classes[counts.argmax()])
