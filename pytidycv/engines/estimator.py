"""Any scikit-learn estimator as an engine."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import one_hot, predictors_of
from pytidycv.engines.outputs import among_all_classes, importance_table, passed_warnings, size_text

# The argument that holds the estimator. It is not "estimator", which meta-estimators have.
ESTIMATOR = "object"


def _named(x: Floats, design: Design, *, by_name: bool) -> Any:
    return pd.DataFrame(x, columns=list(design.names), copy=False) if by_name else x


def _last_step(estimator: Any) -> tuple[str, Any]:
    """Give the estimator that ends a pipeline, and the prefix of its arguments."""
    from sklearn.pipeline import Pipeline

    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _handles_gaps(estimator: Any) -> bool:
    from sklearn.impute import KNNImputer, SimpleImputer
    from sklearn.utils import get_tags

    parts = estimator.get_params().values()
    imputes = any(isinstance(part, KNNImputer | SimpleImputer) for part in parts)
    return imputes or bool(get_tags(estimator).input_tags.allow_nan)


@frozen(eq=False)
class FittedEstimator(Model):
    estimator: Any
    names: tuple[str, ...]
    n_classes: int
    # Whether it is given a DataFrame, as a ColumnTransformer needs.
    by_name: bool
    size: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        estimator, x = self.estimator, _named(design.x.dense(), design, by_name=self.by_name)
        with passed_warnings():
            predicted = np.reshape(estimator.predict(x), (1, design.n_rows))
            if not self.n_classes:
                return Predictions(predicted.astype(float))
            if not hasattr(estimator, "predict_proba"):
                return Predictions(one_hot(predicted, self.n_classes))
            values = estimator.predict_proba(x)[None]
        return Predictions(among_all_classes(values, estimator.classes_, self.n_classes), predicted)

    def describe(self) -> str:
        return f"{self.estimator!r}\nFitted on {self.size}"

    def importance(self) -> "pd.Series[float]":
        prefix, last = _last_step(self.estimator)
        if not hasattr(last, "feature_importances_"):
            raise self._lacks("variable importance")
        names = self.names
        if prefix and len(self.estimator) > 1:
            names = self.estimator[:-1].get_feature_names_out(names)
        return importance_table(last.feature_importances_, names)

    def native(self) -> Any:
        return self.estimator


@frozen(eq=False)
class Estimator(Engine):
    library: ClassVar[str] = "scikit-learn"
    takes_weights: ClassVar[bool] = True
    draws: ClassVar[bool] = True

    # Never fitted: each fit has its own clone.
    estimator: Any

    @classmethod
    def argument_names(cls, given: Mapping[str, Any]) -> Collection[str]:
        return [ESTIMATOR, *given[ESTIMATOR].get_params()]

    @classmethod
    def build(cls, arguments: Mapping[str, Any]) -> "Estimator":
        from sklearn.base import clone

        settings = dict(arguments)
        estimator = clone(settings.pop(ESTIMATOR)).set_params(**clone(settings, safe=False))
        return (_GapEstimator if _handles_gaps(estimator) else Estimator)(estimator)

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def _weight_argument(self, weights: Floats | None) -> dict[str, Floats]:
        from sklearn.utils.validation import has_fit_parameter

        if weights is None:
            return {}
        prefix, last = _last_step(self.estimator)
        if not has_fit_parameter(last, "sample_weight"):
            raise ArgumentError(f"{type(last).__name__} does not take case weights.")
        return {f"{prefix}sample_weight": weights}

    def fit(self, training: Training) -> FittedEstimator:
        from sklearn.base import clone
        from sklearn.compose import ColumnTransformer

        estimator, design = clone(self.estimator), training.design
        settings = estimator.get_params()
        unseeded = [
            name
            for name, value in settings.items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        seeds = {name: (training.seed + place) % 2**32 for place, name in enumerate(unseeded)}
        by_name = any(isinstance(part, ColumnTransformer) for part in settings.values())
        x = _named(predictors_of(training), design, by_name=by_name)
        with passed_warnings():
            estimator.set_params(**seeds)
            estimator.fit(x, training.y.copy(), **self._weight_argument(training.weights))
        n_classes = len(training.classes)
        return FittedEstimator(estimator, design.names, n_classes, by_name, size_text(training))


@frozen(eq=False)
class _GapEstimator(Estimator):
    takes_missing: ClassVar[bool] = True
