"""The step that wraps a scikit-learn transformer."""

import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import public, refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, FitError
from pytidycv.core.library_warnings import pass_on_warnings
from pytidycv.core.matrix import check_size
from pytidycv.core.random import stream_for
from pytidycv.core.reading import read_column
from pytidycv.core.tuning import fill_marks
from pytidycv.core.wording import list_items
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.inputs import missing_value_of, table_of
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    Change,
    DerivingStep,
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_NUMPY_STREAM = threading.RLock()


def _columns_of(result: Any) -> list[Column]:
    check_size(result.shape[0], result.shape[-1], "Make the transformer give fewer columns.")
    frame = pd.DataFrame(result.toarray() if hasattr(result, "toarray") else result)
    return [read_column(values) for _, values in frame.items()]


def _spread(column: Column, rows: Ints, n_rows: int) -> Column:
    values = np.full(n_rows, missing_value_of(column))
    values[rows] = column.values
    return evolve(column, values=values, exact=None)


@frozen(eq=False)
class _FittedTransformer:
    transformer: Any
    reads: tuple[str, ...]
    forms: tuple[Column, ...]

    def __call__(self, *columns: Column) -> list[Column]:
        frame = table_of(self.reads, columns).to_frame()
        try:
            return self._transform(frame)
        except DataError:
            # Many transformers refuse missing values. That must not cost the other rows a result.
            rows = np.flatnonzero(frame.notna().all(axis=1))
            if len(rows) == len(frame):
                raise
        return [_spread(each, rows, len(frame)) for each in self._transform(frame.iloc[rows])]

    def _transform(self, frame: pd.DataFrame) -> list[Column]:
        if not len(frame):
            return list(self.forms)
        try:
            with pass_on_warnings():
                return _columns_of(self.transformer.transform(frame))
        except ValueError as error:
            raise DataError(f"{type(self.transformer).__name__} failed: {error}") from error


@contextmanager
def _seed_numpy(seed: int) -> Iterator[None]:
    """Serve what draws from numpy's global stream whatever its arguments, as TargetEncoder does."""
    # Threads take turns, or each would restore the state that another had set.
    with _NUMPY_STREAM:
        state = np.random.get_state()
        np.random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(state)


def _clone_transformer(transformer: Any) -> Any:
    from sklearn.base import clone

    methods = ("fit_transform", "transform", "get_params")
    if isinstance(transformer, type) or not all(hasattr(transformer, each) for each in methods):
        refuse("transformer", "a scikit-learn transformer, such as RobustScaler()", transformer)
    return clone(transformer)


class Transformer(DerivingStep):
    name, title, accepts = "sklearn", "Transformation", "values"
    effect = "replaces"

    transformer: Any = argument(converter=_clone_transformer)

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        return f"{type(self.transformer).__name__} on", super().heading(learned)[1]

    def arguments(self) -> dict[str, Any]:
        return dict(self.transformer.get_params())

    def _with_parameters(self, arguments: Mapping[str, Any]) -> Self:
        return self.with_arguments(
            transformer=_clone_transformer(self.transformer).set_params(**arguments)
        )

    def finalize_marks(self, values: Mapping[str, Any]) -> Self:
        return (
            self._with_parameters(fill_marks(self.arguments(), values)) if self.tunables else self
        )

    def draw_defaults(self) -> Self:
        # Left open, a seed would come from numpy's global stream, and differ in every fit.
        seeds = {
            name: int(stream_for(None).sample(2**31 - 1, 1)[0])
            for name, value in self.arguments().items()
            if name.endswith("random_state") and value is None
        }
        return Step.draw_defaults(self._with_parameters(seeds))

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if not names:
            return LearnedStep(names)
        outcomes = data.having("outcome")
        y = np.asarray(data.columns[outcomes[0]].to_array()) if len(outcomes) == 1 else None
        fitted = _clone_transformer(self.transformer)
        try:
            frame = data.frame(names)
            # The id comes from R's stream, so `set_seed` decides this seed too.
            with _seed_numpy(zlib.crc32(str(self.id).encode())), pass_on_warnings():
                made = _columns_of(fitted.fit_transform(frame, y))
        except (ValueError, TypeError) as error:
            raise FitError(
                f"{type(fitted).__name__} failed on {list_items(names)}. For text add step_dummy() "
                f"before it, and for missing values step_impute_mean(). It said: {error}"
            ) from error
        writes = _names_out(fitted, names, len(made))
        drops = self.list_drops([name for name in names if name not in writes])
        if taken := [name for name in writes if name in data.columns and name not in names]:
            raise DataError(
                f"Two columns would be named {list_items(taken)}. Rename the one in the data."
            )
        forms = tuple(column.take(np.arange(0)) for column in made)
        change = Change(names, writes, _FittedTransformer(fitted, names, forms))
        return LearnedStep(names, [change], drops, made=[made])


def _names_out(fitted: Any, names: tuple[str, ...], count: int) -> tuple[str, ...]:
    try:
        return tuple(map(str, fitted.get_feature_names_out()))
    except AttributeError:
        # Naming its columns is optional for a transformer, and for each part of a pipeline.
        prefix = type(fitted).__name__.lower()
        return names if count == len(names) else tuple(f"{prefix}{i}" for i in range(count))


@public
def step_sklearn(
    self: "Recipe",
    transformer: Any,
    *selectors: Selection,
    role: str = "predictor",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Put columns through a scikit-learn transformer, a copy of which is fitted in training.

    It is given the selected columns as a DataFrame, and the outcome as `y`. A result with the name
    of a selected column takes its place; others are added.

    Parameters
    ----------
    transformer
        Any transformer or pipeline of them. Its parameters may be marked with `tune()`.

    Examples
    --------
    >>> from sklearn.preprocessing import RobustScaler
    >>> rec = recipe("~ x", pd.DataFrame({"x": [1, 2, 5]})).step_sklearn(RobustScaler(), "x")
    >>> rec.prep().juice().x.tolist()
    [-0.5, 0.0, 1.5]
    """
    if not selectors:
        refuse("selectors", "one column or more, such as all_numeric_predictors()", ())
    return add_built_in(Transformer, **locals())
