"""A user's own function as a metric."""

import inspect
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.checks import public, refuse
from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import show_value
from pytidycv.scoring.batch import MetricBatch
from pytidycv.scoring.metric import Direction, Metric, Needs, define_metric

# The second is scikit-learn's name.
_WEIGHT_KEYWORDS = ("case_weights", "sample_weight")


@frozen
class _UserKernel:
    """Calls the function once for each candidate and segment."""

    function: Callable[..., Any]
    name: str
    needs: Needs
    weight_keyword: str | None
    options: tuple[inspect.Parameter, ...] = field(eq=False)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in self.options])

    def __call__(self, batch: MetricBatch, **options: Any) -> Floats:
        if batch.segments.weights is not None and self.weight_keyword is None:
            raise ArgumentError(
                f"The rows have case weights, but the metric `{self.name}` cannot use them. Give "
                "its function a `case_weights` argument."
            )
        labels = np.array(batch.truth.labels or batch.truth.levels)

        def call(truth: Ints, estimate: Any, weights: Floats | None) -> float:
            if self.needs == "class":
                truth, estimate = labels[truth], labels[estimate]
            elif self.needs == "prob" and batch.n_classes == 2:
                truth, estimate = (truth == batch.event).astype(int), estimate[:, batch.event]
            given = dict(options)
            if self.weight_keyword:
                given[self.weight_keyword] = None if weights is None else read_only(weights)
            value = self.function(read_only(truth), read_only(estimate), **given)
            if not isinstance(value, Real):
                raise ArgumentError(
                    f"The metric `{self.name}` must return one number (got {show_value(value)})."
                )
            return float(value)

        estimates = batch.classes if self.needs == "class" else batch.predictions.values
        return batch.score_each(estimates, call)


def _new_metric(
    fn: Callable[..., Any], direction: Direction, name: str | None, needs: Needs
) -> Metric:
    rule = "a function of two arrays, `truth` and `estimate`"
    if isinstance(fn, Metric) or not callable(fn):
        refuse("fn", rule, fn)
    if name is None:
        name = getattr(fn, "__name__", "<lambda>").replace("<lambda>", "custom")
    define = define_metric(
        needs, direction, name=name, undefined="its function returned NaN or inf"
    )
    signature = inspect.signature(fn)
    later = list(signature.parameters.values())[2:]
    weight_keyword = next((each.name for each in later if each.name in _WEIGHT_KEYWORDS), None)
    try:
        signature.bind(None, None, **({weight_keyword: None} if weight_keyword else {}))
    except TypeError:
        refuse("fn", rule, fn, "Any further argument needs a default.")
    options = [x for x in later if x.name != weight_keyword and x.default is not x.empty]
    return define(_UserKernel(fn, name, needs, weight_keyword, tuple(options)))


@public
def new_numeric_metric(
    fn: Callable[..., Any], direction: Direction, name: str | None = None
) -> Metric:
    """Make a regression metric from a function.

    Parameters
    ----------
    fn
        Takes the truth and the predictions, as arrays with no missing values, and returns a
        number. If it has a `case_weights` or `sample_weight` argument, it is given the weights.
    direction
        Which values are better: "minimize", "maximize" or "zero".
    name
        Its name in results; by default, the function's.

    Examples
    --------
    >>> worst = new_numeric_metric(lambda y, pred: abs(y - pred).max(), "minimize", "worst")
    >>> worst(pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]}), "y", ".pred")
      .metric .estimator  .estimate
    0   worst   standard        2.0
    """
    return _new_metric(fn, direction, name, "numeric")


@public
def new_class_metric(
    fn: Callable[..., Any], direction: Direction, name: str | None = None
) -> Metric:
    """Make a metric for predicted classes from a function.

    `fn` takes the true and the predicted labels, as arrays. Otherwise as `new_numeric_metric`.

    Examples
    --------
    >>> error = new_class_metric(lambda y, pred: np.mean(y != pred), "minimize", "error")
    >>> error(pd.DataFrame({"y": list("aabb"), "guess": list("abbb")}), "y", "guess")
      .metric .estimator  .estimate
    0   error     binary       0.25
    """
    return _new_metric(fn, direction, name, "class")


@public
def new_prob_metric(
    fn: Callable[..., Any], direction: Direction, name: str | None = None
) -> Metric:
    """Make a metric for predicted probabilities from a function.

    With two classes, `fn` takes the truth as 1 for the event and 0 otherwise, and the event's
    probability. With more, it takes a matrix with a column for each class as its second argument,
    and the true class's column as its first. Otherwise as `new_numeric_metric`.

    Examples
    --------
    >>> excess = new_prob_metric(lambda y, p: np.mean(p - y), "zero", "excess")
    >>> excess(pd.DataFrame({"y": ["a", "b"], ".pred_a": [1.0, 0.5]}), "y", ".pred_a")
      .metric .estimator  .estimate
    0  excess     binary       0.25
    """
    return _new_metric(fn, direction, name, "prob")
