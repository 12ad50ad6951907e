"""Any scikit-learn estimator as a model."""

from typing import Any

from pytidycv import dials
from pytidycv.core.checks import check_keywords, public, refuse
from pytidycv.engines.estimator import ESTIMATOR, SklearnEngine
from pytidycv.models.kinds import BOTH_MODES, CLASSIFICATION, REGRESSION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

# scikit-learn's usual names for the parameters that have a default range to tune over.
_PARAMETERS = {
    "alpha": dials.penalty(),
    "C": dials.cost(),
    "degree": dials.degree_int(),
    "l1_ratio": dials.mixture(),
    "learning_rate": dials.learn_rate(),
    "max_depth": dials.tree_depth(),
    "min_samples_leaf": dials.min_n(),
    "min_samples_split": dials.min_n(),
    "n_components": dials.num_comp(),
    "n_estimators": dials.trees(),
    "n_neighbors": dials.neighbors(),
}


@public
def sklearn_model(estimator: Any, mode: str | None = None, **arguments: Any) -> ModelSpec:
    """Make a model of a scikit-learn classifier, regressor or pipeline.

    Factors reach it as dummy columns. It is cloned, so your object is never fitted or changed.
    A `random_state` left at None follows `set_seed`.

    Parameters
    ----------
    estimator
        An estimator, such as `Ridge()`.
    mode
        "regression" or "classification"; by default, what the estimator says it does.
    **arguments
        Values, or `tune()`, for any names in the estimator's `get_params()`.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> auto = load_dataset("Auto")
    >>> model = sklearn_model(Ridge(), alpha=10).fit("mpg ~ weight", auto)
    >>> model.predict(auto.head(2))[".pred"].round(1).tolist()
    [19.4, 18.0]
    """
    from sklearn.base import clone, is_classifier, is_regressor

    needed = ("fit", "get_params", "set_params", "predict", "__sklearn_tags__")
    if isinstance(estimator, type):
        advice = f"Make one: {estimator.__name__}()."
        refuse("estimator", "an estimator, not its class", estimator.__name__, advice)
    # A stack has no `predict` until it is fitted, though its class has.
    if not all(hasattr(type(estimator), name) for name in needed):
        refuse("estimator", "a scikit-learn estimator that can fit and predict", estimator)
    title, names = type(estimator).__name__, estimator.get_params()
    check_keywords(title, arguments, names)
    # To a spec, None means "not set"; to scikit-learn it is a value.
    nones = {name: None for name, value in arguments.items() if value is None}
    estimator = clone(estimator).set_params(**nones)
    modes = REGRESSION if is_regressor(estimator) else BOTH_MODES
    modes = CLASSIFICATION if is_classifier(estimator) else modes
    last_names = {name: name.rpartition("__")[2] for name in names}
    parameters = {name: _PARAMETERS[x] for name, x in last_names.items() if x in _PARAMETERS}
    kind = ModelKind("sklearn_model", title, modes, {"sklearn": SklearnEngine}, parameters)
    mode = "unknown" if mode is None else mode
    return new_model_spec(kind, mode, "sklearn", **{ESTIMATOR: estimator}, **arguments)
