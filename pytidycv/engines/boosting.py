"""Boosted trees from xgboost, with parsnip's defaults."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from attrs import field, fields, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import refuse
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError, needs_extra
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import counted
from pytidycv.engines.arguments import (
    LARGEST_COUNT,
    MOST_TREES,
    capped,
    choice,
    flag,
    number,
    positive,
    whole,
)
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import LARGEST_SINGLE, SinglePrecision, check_moderate, predictors_of
from pytidycv.engines.outputs import (
    among_all_classes,
    importance_table,
    mode_text,
    passed_warnings,
    size_text,
    tree_counts,
)

# xgboost's own parameters that are handed on as they are; it checks them when it fits.
_HANDED_ON = (
    *("alpha", "lambda", "lambda_", "reg_alpha", "reg_lambda", "base_score", "max_delta_step"),
    *("colsample_bytree", "colsample_bylevel", "scale_pos_weight", "objective", "eval_metric"),
    *("tree_method", "max_bin", "max_leaves", "grow_policy", "tweedie_variance_power"),
)
_INDICATOR_LEVELS = (("0", "1"), ("FALSE", "TRUE"))


def _library() -> Any:
    with needs_extra("xgboost", "boost_tree()"):
        import xgboost
    return xgboost


@frozen(eq=False)
class Boosted(Model):
    booster: Any
    precision: SinglePrecision
    names: tuple[str, ...]
    # The outcome's classes in the order that xgboost knows them; None in regression.
    present: Ints | None
    n_classes: int
    trees: int
    # With early stopping: the best round so far, at each round that was run.
    best_rounds: Ints | None
    title: str

    def _rounds(self, trees: int) -> int:
        best = self.best_rounds
        return trees if best is None else int(best[min(trees, len(best)) - 1])

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        x = np.ascontiguousarray(self.precision.convert(design.x.dense()))
        rounds = map(self._rounds, tree_counts(submodels, self.trees))
        values: Floats = np.array(
            [self.booster.inplace_predict(x, iteration_range=(0, last)) for last in rounds], float
        )
        if self.present is None:
            return Predictions(values)
        if values.ndim == 2:
            values = np.stack([1 - values, values], axis=-1)
        return Predictions(among_all_classes(values, self.present, self.n_classes))

    def describe(self) -> str:
        used = self._rounds(self.trees)
        stopped = f" (stopped early; at most {self.trees:,})" if used < self.trees else ""
        return f"{self.title}\nRounds: {used:,}{stopped}"

    def importance(self) -> "pd.Series[float]":
        gains = self.booster[: self._rounds(self.trees)].get_score(importance_type="total_gain")
        totals = np.array([gains.get(f"f{column}", 0.0) for column in range(len(self.names))])
        return importance_table(totals / (totals.sum() or 1), self.names)

    def native(self) -> Any:
        return self.booster


@frozen
class Xgboost(Engine):
    library: ClassVar[str] = "xgboost"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "one_hot"
    takes_missing: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    draws: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "trees"

    mtry: float | None = positive("mtry")
    trees: int = whole("trees", 15, high=MOST_TREES)
    min_n: float = number("min_n", 1.0)
    tree_depth: int = whole("tree_depth", 6, low=0, high=LARGEST_COUNT)
    learn_rate: float = number("learn_rate", 0.3)
    loss_reduction: float = number("loss_reduction", 0.0)
    sample_size: float = positive("sample_size", 1.0, high=1)
    stop_iter: int | None = whole("stop_iter")
    validation: float = number("validation", 0.0, high=0.99)
    counts: bool = flag("counts", True)
    event_level: str | None = choice("event_level", None, ["first", "second"])
    nthread: int = whole("nthread", 1, low=0, high=1024)
    seed: int | None = whole("seed", low=0, high=LARGEST_COUNT)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    verbose: Any = None
    handed_on: Mapping[str, Any] = field(factory=dict)

    @classmethod
    def argument_names(cls, given: Mapping[str, Any]) -> Collection[str]:
        return [*(each.name for each in fields(cls) if each.name != "handed_on"), *_HANDED_ON]

    @classmethod
    def build(cls, arguments: Mapping[str, Any]) -> "Xgboost":
        # Say now that it is missing, not once for each resample.
        _library()
        own = {name: value for name, value in arguments.items() if name not in _HANDED_ON}
        return cls(
            **own, handed_on={k.rstrip("_"): v for k, v in arguments.items() if k not in own}
        )

    def _share_of_columns(self, name: str, value: float, n_columns: int) -> float:
        if not self.counts:
            if value > 1:
                refuse(name, "a share of at most 1 when `counts` is False", value)
            return value
        if value < 1:
            refuse(name, "a count of predictors", value, "For a share, set `counts=False`.")
        return capped(name, int(value), n_columns, counted(n_columns, "predictor")) / n_columns

    def _parameters(self, training: Training, n_present: int) -> dict[str, Any]:
        n_columns = len(training.design.names)
        parameters: dict[str, Any] = {
            "objective": {0: "reg:squarederror", 2: "binary:logistic"}.get(n_present),
            "eta": self.learn_rate,
            "max_depth": self.tree_depth,
            "gamma": self.loss_reduction,
            "min_child_weight": self.min_n,
            "subsample": self.sample_size,
            "nthread": self.nthread,
            "seed": training.seed if self.seed is None else self.seed,
        }
        if n_present > 2:
            parameters |= {"objective": "multi:softprob", "num_class": n_present}
        parameters |= self.handed_on
        if self.mtry is not None:
            parameters["colsample_bynode"] = self._share_of_columns("mtry", self.mtry, n_columns)
        if (by_tree := parameters.get("colsample_bytree")) is not None:
            share = self._share_of_columns("colsample_bytree", by_tree, n_columns)
            parameters["colsample_bytree"] = share
        return parameters

    def _class_order(self, training: Training) -> Ints:
        """List the classes that have rows; of two, the event comes last, as xgboost's 1."""
        present: Ints = np.unique(training.y)
        usual = "second" if training.classes in _INDICATOR_LEVELS else "first"
        event_first = len(present) == 2 and (self.event_level or usual) == "first"
        return present[::-1] if event_first else present

    def _fitted_and_watched(self, n_rows: int, seed: int) -> list[Ints | slice]:
        if not self.validation:
            return [slice(None)]
        order = np.random.default_rng(seed).permutation(n_rows)
        n_fitted = max(min(int(n_rows * (1 - self.validation)) + 1, n_rows - 1), 1)
        return [np.sort(order[:n_fitted]), np.sort(order[n_fitted:])]

    def fit(self, training: Training) -> Boosted:
        xgboost = _library()
        check_moderate(training, LARGEST_SINGLE, predictors=False)
        dense, y, weights = predictors_of(training), training.y, training.weights
        precision = SinglePrecision.of(dense)
        x, present = precision.convert(dense), None
        if training.classes:
            present = self._class_order(training)
            y = (y[:, None] == present).argmax(axis=1)
        parameters = self._parameters(training, 0 if present is None else len(present))
        history: dict[str, Any] = {}
        try:
            with passed_warnings():
                parts = [
                    xgboost.DMatrix(
                        x[rows],
                        y[rows],
                        weight=None if weights is None else weights[rows],
                        nthread=self.nthread,
                    )
                    for rows in self._fitted_and_watched(len(x), parameters["seed"])
                ]
                booster = xgboost.train(
                    parameters,
                    parts[0],
                    self.trees,
                    evals=[(parts[-1], "watched")] if self.stop_iter else None,
                    early_stopping_rounds=self.stop_iter,
                    evals_result=history,
                    verbose_eval=False,
                )
        except xgboost.core.XGBoostError as error:
            raise FitError(f"xgboost refused: {str(error).split('Stack trace')[0]}") from error
        best_rounds = _best_rounds(history, booster.best_iteration) if self.stop_iter else None
        title = f"Boosted trees ({mode_text(training)}) on {size_text(training)}"
        names, n_classes = training.design.names, len(training.classes)
        return Boosted(
            booster, precision, names, present, n_classes, self.trees, best_rounds, title
        )


def _best_rounds(history: Mapping[str, Any], best_iteration: int) -> Ints:
    scores = np.array(list(history["watched"].values())[-1])
    # xgboost's own choice shows whether this metric is one to raise or to lower.
    losses = scores if scores[best_iteration] == scores.min() else -scores
    improved = np.diff(np.minimum.accumulate(losses), prepend=np.inf) < 0
    return np.maximum.accumulate(np.arange(1, len(losses) + 1) * improved)
