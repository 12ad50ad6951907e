"""Verbs that mean something different for each kind of object, like R's generic functions.

`verb(x, ...)` is `x.verb(...)`. The protocols let editors and mypy see the method's own arguments.
"""

from typing import ParamSpec, Protocol, TypeVar

from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import shown

_P = ParamSpec("_P")
_R = TypeVar("_R", covariant=True)


def _check(x: object, verb: str, takes: str) -> None:
    if not type(x).__module__.startswith("pytidycv.") or not hasattr(type(x), verb):
        raise ArgumentError(f"{verb}() takes {takes} as its first argument (got {shown(x)}).")


class _Tidy(Protocol[_P, _R]):
    def tidy(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def tidy(x: _Tidy[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give a fitted model's coefficients, or a recipe's steps, as a table.

    A model takes `conf_int`, `conf_level`, `exponentiate` and `penalty`; a recipe takes `number`
    or `id`.

    Examples
    --------
    >>> list(tidy(lm("mpg ~ weight", load_dataset("Auto"))).term)
    ['(Intercept)', 'weight']
    """
    _check(x, "tidy", "a fitted model, a recipe or a confusion matrix")
    return x.tidy(*args, **kwargs)


class _Summary(Protocol[_P, _R]):
    def summary(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def summary(object: _Summary[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give a model's coefficient table, a recipe's columns or a confusion matrix's metrics.

    Examples
    --------
    >>> round(summary(lm("mpg ~ weight", load_dataset("Auto"))).r_squared, 3)
    0.693
    """
    _check(object, "summary", "a fitted model, a recipe or a confusion matrix")
    return object.summary(*args, **kwargs)


class _Augment(Protocol[_P, _R]):
    def augment(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def augment(x: _Augment[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Put predictions beside the data: a fit's for `new_data`, or results' held-out ones.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> list(augment(linear_reg().fit("mpg ~ weight", auto), auto).columns[:3])
    ['.pred', '.resid', 'mpg']
    """
    _check(x, "augment", "a fitted model or resampling results")
    return x.augment(*args, **kwargs)


class _Update(Protocol[_P, _R]):
    def update(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def update(object: _Update[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Replace some of a parameter set's parameters, or of a model's arguments.

    Examples
    --------
    >>> spec = linear_reg(penalty=tune()).set_engine("glmnet")
    >>> chosen = update(extract_parameter_set_dials(spec), penalty=penalty((-3, 0)))
    """
    _check(object, "update", "a parameter set or a model specification")
    return object.update(*args, **kwargs)


class _CollectMetrics(Protocol[_P, _R]):
    def collect_metrics(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def collect_metrics(x: _CollectMetrics[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give the metrics of resampling results, or of a workflow set, as a table.

    It takes `summarize` (False: a row per resample), `type` ("long" or "wide") and `training`
    (True: the error on the training rows as well).

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = fit_resamples(linear_reg(), "mpg ~ weight", folds)
    >>> list(collect_metrics(results)[".metric"])
    ['rmse', 'rsq']
    """
    _check(x, "collect_metrics", "resampling results or a workflow set")
    return x.collect_metrics(*args, **kwargs)


class _CollectPredictions(Protocol[_P, _R]):
    def collect_predictions(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def collect_predictions(x: _CollectPredictions[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give the held-out predictions that `save_pred=True` kept.

    It takes `summarize` (True: average each row's predictions) and `parameters` (one candidate).

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> keep = control_resamples(save_pred=True)
    >>> len(collect_predictions(fit_resamples(linear_reg(), "mpg ~ weight", folds, control=keep)))
    392
    """
    _check(x, "collect_predictions", "resampling results or a workflow set")
    return x.collect_predictions(*args, **kwargs)


class _CollectNotes(Protocol[_P, _R]):
    def collect_notes(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def collect_notes(x: _CollectNotes[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give the warnings and errors that each resample left, as a table.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> len(collect_notes(fit_resamples(linear_reg(), "mpg ~ weight", folds)))
    0
    """
    _check(x, "collect_notes", "resampling results or a workflow set")
    return x.collect_notes(*args, **kwargs)


class _ExtractWorkflow(Protocol[_P, _R]):
    def extract_workflow(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...


def extract_workflow(x: _ExtractWorkflow[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Give the fitted workflow of `last_fit`, or the workflow of a set with this `id`.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), seed=1)
    >>> fitted = extract_workflow(last_fit(linear_reg(), "mpg ~ weight", split))
    """
    _check(x, "extract_workflow", "resampling results or a workflow set")
    return x.extract_workflow(*args, **kwargs)
