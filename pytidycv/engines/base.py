"""What every engine is given, and what it gives back."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Literal

import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import any_marked
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import ArgumentError
from pytidycv.core.folds import Folds
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream

# parsnip draws an engine's seed from this many.
SEEDS = 100_000
_TRY_OTHER_VERBS = 'The engines "lm" and "glm" have one. Print the model, or try tidy() or vi().'
_USE_AUGMENT = 'The engines "lm" and "glm" have them. Use augment() on the training data.'


@frozen(eq=False)
class Training:
    """Rows for an engine to fit: no infinities, and no missing values unless it takes them.

    `design.x.dense()` gives the predictors, `design.names` their names, and `y` the outcome.

    Examples
    --------
    >>> def mean_outcome(training: Training) -> float:
    ...     return float(training.y.mean())
    """

    design: Design
    # Numbers, or integer codes into `classes`.
    y: Any
    # The outcome's levels; empty in regression. Some may have no rows here, but two have.
    classes: tuple[str, ...] = ()
    # Positive: rows of weight zero are gone.
    weights: Floats | None = None
    # Whether a weight stands for that many identical rows.
    frequency: bool = False
    seed: int = 0
    # Outside resampling, for an engine that draws: a copy of R's stream as the fit finds it.
    stream: Stream | None = None

    @property
    def y_less_offset(self) -> Any:
        return self.y if self.design.offset is None else self.y - self.design.offset

    def take(self, rows: Ints) -> "Training":
        weights = None if self.weights is None else self.weights[rows]
        return evolve(self, design=self.design.take(rows), y=self.y[rows], weights=weights)


@frozen(eq=False)
class SharedJob:
    """Many resamples of one design, for an engine that shares work between them."""

    # Every row that may be trained on.
    training: Training
    # The position of each of those in the data; None if they are all its rows.
    training_rows: Ints | None
    # Every row of the data, to predict. A missing value is NaN.
    design: Design
    # Its positions are those of the data.
    folds: Folds
    # As in `Model.predict`.
    submodels: Sequence[Any] | None

    def training_positions(self, resample: int) -> Ints:
        """Give the rows of `training` that one resample trains on."""
        rows = self.folds.in_id(resample)
        if self.training_rows is None:
            return rows
        places: Ints = self.training_rows.searchsorted(rows).clip(max=len(self.training_rows) - 1)
        return places.compress(self.training_rows[places] == rows)

    def training_of(self, resample: int) -> Training:
        return self.training.take(self.training_positions(resample))


@frozen(eq=False)
class SharedPredictions:
    """Held-out predictions for the resamples that an engine vouches for."""

    # Their positions among the folds, rising unless `rows` is given.
    resamples: Ints
    # For `folds.held_out(resamples)`, end to end.
    predictions: Predictions
    # For leave-one-out: the row that each holds out.
    rows: Ints | None = None
    # From a position in `resamples`, gives the model that `fit` would for its rows of the design.
    make_model: "Callable[[int], Model] | None" = None


class Model(ABC):
    """A fitted model. It must pickle. Only `predict` is required; each other method adds a verb.

    Examples
    --------
    >>> import numpy as np
    >>> class Constant(Model):
    ...     def __init__(self, value):
    ...         self.value = value
    ...     def predict(self, design, submodels=None):
    ...         return Predictions(np.full((1, design.n_rows), self.value))
    >>> Constant(1.5).describe()
    'A fitted Constant'
    """

    __slots__ = ()

    # Whether its printout starts with the call, as that of R's `lm` does.
    prints_call: ClassVar[bool] = False

    @abstractmethod
    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        """Predict for each value of the submodel parameter, or (None) for the fitted one alone.

        There is at least one row. None has a missing value, unless the engine takes those.
        Probabilities have a column for every class of the training outcome, even one with no rows.
        """

    def describe(self) -> str:
        """Say in a few lines what was fitted."""
        return f"A fitted {type(self).__name__}"

    def advance(self, stream: Stream, design: Design) -> None:
        """Draw what R's `predict` draws for these rows. It is not called inside resampling."""
        return None

    def keep_own_rows(self, index: "pd.Index[Any]") -> "Model":
        """Give the model to hand to a user: with its own copy of any training rows that it keeps.

        `index` labels the rows of the table that the preprocessor learned from.
        """
        return self

    def _lacks(self, what: str, advice: str = "") -> ArgumentError:
        return ArgumentError(f"This kind of model has no {what}. {advice}".strip())

    def interval(self, design: Design, level: float, *, prediction: bool) -> tuple[Floats, Floats]:
        """Give lower and upper bounds, each shaped like one candidate's predictions."""
        raise self._lacks("prediction intervals" if prediction else "confidence intervals")

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        """Give broom's table of terms, with `conf.low` and `conf.high` if a level is given."""
        raise self._lacks("coefficients to tidy", "vi() may give its variable importance.")

    def coefficients(self, submodel: Any = None) -> "pd.Series[float]":
        """Give the estimates of `tidy`, by term."""
        table = self.tidy(None, submodel)
        labels = [name for name in ("class", "y.level", "term") if name in table]
        return table.set_index(labels)["estimate"]

    def glance(self) -> pd.DataFrame:
        """Give broom's one-row summary."""
        raise self._lacks("one-row summary")

    def summary(self, call: str) -> Any:
        """Give what R's `summary` gives. `call` is the call to print."""
        raise self._lacks("summary()", _TRY_OTHER_VERBS)

    def fitted_values(self) -> "pd.Series[float]":
        """Give the fitted mean of each training row."""
        raise self._lacks("fitted values", _USE_AUGMENT)

    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        """Give the residual of each training row."""
        raise self._lacks("stored residuals", _USE_AUGMENT)

    def importance(self) -> "pd.Series[float]":
        """Give the importance of each predictor, by name."""
        raise self._lacks("variable importance")

    def importance_signs(self) -> "pd.Series[float] | None":
        """Give, by predictor, a number whose sign is the direction of its effect, if it has one."""
        return None

    def plots(self) -> Mapping[str, Callable[..., Any]]:
        """Give a function for each `type` that `autoplot` can draw; the first is the default.

        Each takes its own options by keyword. "importance" needs no entry.
        """
        return {}

    def native(self) -> Any:
        """Give the object of the library that did the fitting, if there is one."""
        return self


class Engine(ABC):
    """A way to fit, with its arguments.

    Its constructor takes the model's arguments (parsnip's names) and the engine's own (R's names),
    with their defaults, and checks them. The class variables say what it accepts.

    Examples
    --------
    >>> class Shrunken(Engine):
    ...     takes_weights = True
    ...     def __init__(self, penalty=0.0):
    ...         self.penalty = penalty
    ...     def fit(self, training): ...
    >>> Shrunken.argument_names({})
    ('penalty',)
    """

    __slots__ = ()

    # What does the work, for printing.
    library: ClassVar[str] = "numpy"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "traditional"
    # Whether a recipe may leave categories for it, as it may for R's `lm`.
    codes_categories: ClassVar[bool] = False
    # Whether a declared level without rows keeps its column, even outside a workflow.
    keeps_unused_levels: ClassVar[bool] = False
    takes_missing: ClassVar[bool] = False
    takes_weights: ClassVar[bool] = False
    takes_offset: ClassVar[bool] = False
    # Whether it fits a formula's `s(x)` terms.
    takes_smooths: ClassVar[bool] = False
    # For tuning: the `Parameter` of each of its own arguments that has no function in `dials`.
    parameters: ClassVar[Mapping[str, Any]] = {}
    # Whether `fit` uses `Training.seed`.
    draws: ClassVar[bool] = False
    # The argument whose many values one fit can serve. If it is a tuple of several, each submodel
    # value is a tuple in that order.
    submodel: ClassVar[str | tuple[str, ...] | None] = None
    # What `share` needs of a preprocessor; None if the engine does not share.
    shares_from: ClassVar[Invariance | None] = None
    # Whether it has `predict_leading`.
    shares_leading: ClassVar[bool] = False

    @classmethod
    def argument_names(cls, given: Mapping[str, Any]) -> Collection[str]:
        """Name the arguments that the engine takes, knowing those that were given."""
        return _constructor_arguments(cls)

    @classmethod
    def check_installed(cls) -> None:
        """Raise if a library that the engine needs is absent, before any work is done."""
        return None

    @classmethod
    def build(cls, arguments: Mapping[str, Any]) -> "Engine":
        return cls(**arguments)

    @property
    def gives_probabilities(self) -> bool:
        """False for a classifier that only knows classes, whose `values` are then 0 or 1."""
        return True

    @abstractmethod
    def fit(self, training: Training) -> Model: ...

    def advance(self, stream: Stream, training: Training) -> None:
        """Draw what R's fit draws, so that later draws are R's too: here, a seed or nothing."""
        if self.draws:
            stream.sample(SEEDS, 1)

    def classes_only(self) -> "Engine":
        """Give an engine that predicts the same classes, at less cost if probabilities are dear."""
        return self

    def find_covering(self, submodels: Sequence[Any]) -> Any:
        """Give a submodel value whose fit can predict for all of these. It need not be among them.

        By default it is the greatest, argument by argument.
        """
        if isinstance(self.submodel, tuple):
            return tuple(map(max, zip(*submodels, strict=True)))
        return max(submodels)

    def predict_leading(
        self, training: Training, design: Design, widths: Sequence[int]
    ) -> Predictions | None:
        """Predict as the fit to each number of the first columns would, or decline."""
        return None

    def share(self, job: SharedJob) -> SharedPredictions | None:
        """Predict the held-out rows of many resamples at once, or decline.

        The predictions must be those of plain refits. Leave out any resample whose plain fit might
        warn, fail or be less accurate. A warning given here is noted for all that are vouched for.
        """
        return None


@cache
def _constructor_arguments(engine: type) -> tuple[str, ...]:
    return tuple(inspect.signature(engine).parameters)


def usable_rows(design: Design, engine: Engine) -> Bools | None:
    """Mark the rows whose predictors an engine can use; None if it can use all."""
    unusable = any_marked(
        [design.unseen, *(() if engine.takes_missing else design.missing.values())]
    )
    return None if unusable is None else ~unusable
