"""Any scikit-learn estimator as an engine."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.library_warnings import pass_on_warnings
from pytidycv.core.outcome import Predictions, as_classes
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import find_classes, one_hot, predictors_of
from pytidycv.engines.outputs import importance_table, size_text

# The argument that holds the estimator. It is not "estimator", which meta-estimators have.
ESTIMATOR = "object"


def _frame_if_wanted(x: Floats, design: Design, *, by_name: bool) -> Any:
    return pd.DataFrame(x, columns=list(design.names), copy=False) if by_name else x


def _walk_parts(value: Any) -> Iterator[Any]:
    """Yield a value and all that its arguments hold at any depth, candidates of a search too."""
    yield value
    if hasattr(value, "get_params") and not isinstance(value, type):
        value = value.get_params(deep=False)
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _walk_parts(each)


def _find_delegates(estimator: Any) -> list[Any] | None:
    """Give the estimators to which this one hands its rows as they are, if it is of that kind."""
    from sklearn import calibration, compose, ensemble, model_selection, multiclass, pipeline

    match estimator:
        case pipeline.Pipeline():
            inner = [step for _, step in estimator.steps]
        case pipeline.FeatureUnion():
            inner = [step for _, step in estimator.transformer_list]
        case compose.ColumnTransformer():
            inner = [*(step for _, step, _ in estimator.transformers), estimator.remainder]
        case compose.TransformedTargetRegressor():
            inner = [estimator.regressor]
        case (
            model_selection.GridSearchCV()
            | model_selection.RandomizedSearchCV()
            | calibration.CalibratedClassifierCV()
            | multiclass.OneVsRestClassifier()
        ):
            inner = [estimator.estimator]
        case (
            ensemble.StackingClassifier()
            | ensemble.StackingRegressor()
            | ensemble.VotingClassifier()
            | ensemble.VotingRegressor()
        ):
            inner = [each for _, each in estimator.estimators]
        case _:
            return None
    # "drop" and "passthrough" stand for no estimator.
    return [each for each in inner if hasattr(each, "get_params")]


def _find_last_step(estimator: Any) -> tuple[str, Any]:
    """Give the estimator that ends a pipeline, and the prefix of its arguments."""
    from sklearn.pipeline import Pipeline

    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _find_last_step(step)
    return f"{name}__{prefix}", last


def _takes_missing(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    if any(type(part).__module__.startswith("sklearn.impute") for part in _walk_parts(estimator)):
        return True
    inner = _find_delegates(estimator)
    if inner is None:
        return bool(get_tags(estimator).input_tags.allow_nan)
    # With no inner estimator, a column transformer passes columns on; the others use a default.
    return all(map(_takes_missing, inner)) if inner else not hasattr(type(estimator), "predict")


def _find_weight_argument(estimator: Any) -> str:
    """Name the argument of `fit` that brings case weights to whatever predicts."""
    from sklearn.utils.validation import has_fit_parameter

    prefix, last = _find_last_step(estimator)
    inner = _find_delegates(last)
    if inner is None and not has_fit_parameter(last, "sample_weight"):
        raise ArgumentError(
            f"{type(last).__name__} does not take case weights. Remove the weights, or choose "
            "another estimator."
        )
    names = {_find_weight_argument(each) for each in inner or ()} or {"sample_weight"}
    # An ensemble has one argument for all its members, and so cannot name a pipeline's step.
    if names != {"sample_weight"} and hasattr(last, "estimators"):
        raise ArgumentError(
            f"{type(last).__name__} cannot pass case weights to a pipeline inside it. Put the "
            "pipeline's steps before it, or in a recipe."
        )
    return prefix + names.pop()


def _as_integer_if_meant(name: str, value: Any, current: Any) -> Any:
    """Turn 3.0, as a grid may hold it, into 3. But 1.0 can mean "all", where 1 means "one"."""
    if not (isinstance(value, float) and value.is_integer() and abs(value) < 2**31):
        return value
    counts = type(current) is int or name.endswith(("depth", "n_components"))
    return int(value) if value > 1 or counts else value


def _choose_labels(training: Training, present: Ints, estimator: Any) -> NDArray[Any]:
    """Give what the estimator is to know each class by: the user's own labels, where it can."""
    if any(type(part).__module__.startswith("xgboost") for part in _walk_parts(estimator)):
        # Its classifiers take only 0, 1, 2 and so on.
        return np.arange(len(present))
    assert training.design.outcome is not None
    classes = as_classes(training.design.outcome_name, training.design.outcome)
    own = pd.Index(classes.labels or ())
    whole = own.dtype.kind in "biu" or (own.dtype.kind == "f" and (own % 1 == 0).all())
    labels = own.to_numpy() if whole else np.array(training.classes)
    return labels[present]


@frozen(eq=False)
class SklearnModel(Model):
    estimator: Any
    names: tuple[str, ...]
    # Whether it is given a DataFrame, as a ColumnTransformer needs.
    by_name: bool
    size: str
    classes: PresentClasses | None
    # The estimator's label for each class that is present.
    labels: "pd.Index[Any]"

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        estimator = self.estimator
        x = _frame_if_wanted(design.x.dense(), design, by_name=self.by_name)
        with pass_on_warnings():
            predicted = np.reshape(estimator.predict(x), design.n_rows)
            if self.classes is None:
                return Predictions(predicted.astype(float)[None])
            positions: Ints = self.labels.get_indexer(pd.Index(predicted))
            if hasattr(estimator, "predict_proba"):
                columns = pd.Index(estimator.classes_).get_indexer(self.labels)
                shares = estimator.predict_proba(x)[:, columns]
            else:
                shares = one_hot(positions, len(self.classes.present))
        return Predictions(
            self.classes.spread(shares.T)[None], self.classes.present[positions][None]
        )

    def describe(self) -> str:
        return f"{self.estimator!r}\nFitted on {self.size}"

    def importance(self) -> "pd.Series[float]":
        prefix, last = _find_last_step(self.estimator)
        if not hasattr(last, "feature_importances_"):
            raise self._lacks("variable importance")
        names = self.names
        if prefix and len(self.estimator) > 1:
            names = self.estimator[:-1].get_feature_names_out(names)
        return importance_table(last.feature_importances_, names)

    def native(self) -> Any:
        return self.estimator


@frozen(eq=False)
class SklearnEngine(Engine):
    library = "scikit-learn"
    takes_weights = True
    draws = True

    # Never fitted: each fit has its own clone.
    estimator: Any

    @classmethod
    def argument_names(cls, given: Mapping[str, Any]) -> Collection[str]:
        return [ESTIMATOR, *given[ESTIMATOR].get_params()]

    @classmethod
    def build(cls, arguments: Mapping[str, Any]) -> "SklearnEngine":
        from sklearn.base import clone

        settings = dict(arguments)
        estimator = clone(settings.pop(ESTIMATOR))
        current = estimator.get_params()
        settings = {k: _as_integer_if_meant(k, v, current.get(k)) for k, v in settings.items()}
        estimator.set_params(**clone(settings, safe=False))
        engine = _SklearnEngineTakingMissing if _takes_missing(estimator) else SklearnEngine
        return engine(estimator)

    @property
    def gives_probabilities(self) -> bool:
        last = _find_last_step(self.estimator)[1]
        # A stack's default last estimator, a logistic regression, is made only when it is fitted.
        by_default = getattr(last, "final_estimator", 0) is None
        return hasattr(type(last) if by_default else self.estimator, "predict_proba")

    def fit(self, training: Training) -> SklearnModel:
        from sklearn.base import clone
        from sklearn.compose import ColumnTransformer

        classes, labels = find_classes(training), np.empty(0)
        # Cloning copies splitters too, so setting their seeds leaves the user's alone.
        estimator, design, y = clone(self.estimator), training.design, training.y.copy()
        parts = list(_walk_parts(estimator))
        unseeded = [part for part in parts if getattr(part, "random_state", 0) is None]
        for place, part in enumerate(unseeded):
            part.random_state = (training.seed + place) % 2**32
        by_name = any(isinstance(part, ColumnTransformer) for part in parts)
        x = _frame_if_wanted(predictors_of(training), design, by_name=by_name)
        weights = training.weights
        arguments = {} if weights is None else {_find_weight_argument(estimator): weights.copy()}
        if classes is not None:
            labels = _choose_labels(training, classes.present, estimator)
            y = labels[classes.positions(y)]
        with pass_on_warnings():
            estimator.fit(x, y, **arguments)
        size = size_text(training)
        return SklearnModel(estimator, design.names, by_name, size, classes, pd.Index(labels))


@frozen(eq=False)
class _SklearnEngineTakingMissing(SklearnEngine):
    takes_missing = True
