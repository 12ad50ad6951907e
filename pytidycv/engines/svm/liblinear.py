"""Linear support vector machines with squared loss, as parsnip asks R's LiblineaR for them."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.design import Design
from pytidycv.core.library_warnings import pass_on_warnings
from pytidycv.core.outcome import Predictions
from pytidycv.engines.arguments import number, positive
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import (
    check_class_count,
    check_finite,
    check_moderate,
    one_hot,
    predictors_of,
)
from pytidycv.engines.outputs import mode_text, size_text

# Far past this the solver overflows, and then loops for ever where Ctrl-C cannot reach it.
_LARGEST = 1e30


@frozen(eq=False)
class LinearMachine(Model):
    estimator: Any
    names: tuple[str, ...]
    n_classes: int
    description: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        predicted = self.estimator.predict(check_finite(design.x.dense(), design))
        return Predictions(
            one_hot(predicted, self.n_classes)[None] if self.n_classes else predicted[None]
        )

    def describe(self) -> str:
        return self.description

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        estimates = np.append(self.estimator.coef_, self.estimator.intercept_)
        if conf_level is not None:
            raise self._lacks("confidence intervals")
        if len(estimates) > len(self.names) + 1:
            raise self._lacks("single set of coefficients with three classes or more")
        # Positive values favour the first class.
        sign = -1 if self.n_classes else 1
        return pd.DataFrame({"term": [*self.names, "Bias"], "estimate": sign * estimates})

    def native(self) -> Any:
        return self.estimator


@frozen
class Liblinear(Engine):
    library: ClassVar[str] = "scikit-learn"

    cost: float = positive("cost", 1.0)
    margin: float = number("margin", 0.1)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    verbose: Any = None

    @property
    def gives_probabilities(self) -> bool:
        return False

    def fit(self, training: Training) -> LinearMachine:
        from sklearn.svm import LinearSVC, LinearSVR

        check_moderate(training, _LARGEST)
        check_class_count(training)
        # The primal solver is deterministic, and converges on columns that are not scaled.
        settings = {"C": self.cost, "dual": False, "tol": 1e-8, "random_state": 0}
        estimator = (
            LinearSVC(**settings)
            if training.classes
            else LinearSVR(epsilon=self.margin, loss="squared_epsilon_insensitive", **settings)
        )
        with pass_on_warnings():
            estimator.fit(predictors_of(training), training.y)
        description = (
            f"Linear support vector machine ({mode_text(training)}) on {size_text(training)}\n"
            f"Cost: {self.cost:g}"
        )
        return LinearMachine(estimator, training.design.names, len(training.classes), description)
