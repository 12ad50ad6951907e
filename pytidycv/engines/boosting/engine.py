"""Boosted trees from xgboost, with parsnip's defaults."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from attrs import field, fields, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice, check_number, refuse
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, FitError, needs_extra
from pytidycv.core.library_warnings import pass_on_warnings
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import list_items
from pytidycv.engines.arguments import (
    LARGEST_COUNT,
    MOST_TREES,
    cap_argument,
    choice,
    flag,
    number,
    positive,
    whole,
)
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.boosting.units import PowerOfTwoUnits
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import (
    LARGEST_SINGLE,
    check_moderate,
    count_predictors,
    find_classes,
    predictors_of,
)
from pytidycv.engines.outputs import describe_fit, importance_table, tree_counts

# xgboost's own parameters that are handed on; it checks them when it fits.
_HANDED_ON = (
    *("alpha", "lambda", "lambda_", "reg_alpha", "reg_lambda", "base_score", "max_delta_step"),
    *("colsample_bytree", "colsample_bylevel", "scale_pos_weight", "eval_metric", "tree_method"),
    *("max_bin", "max_leaves", "grow_policy", "tweedie_variance_power", "huber_slope"),
    "quantile_alpha",
)
# The power of the outcome's unit that each of these is measured in.
_UNIT_POWERS = {"gamma": 2, "alpha": 1, "reg_alpha": 1, "max_delta_step": 1}
# Objectives that depend only on the outcome's distance from the prediction.
_OF_ERRORS = ("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror")
_OF_NUMBERS = (
    *_OF_ERRORS,
    *("reg:squaredlogerror", "reg:logistic", "count:poisson", "reg:gamma", "reg:tweedie"),
)
_OF_TWO_CLASSES = ("binary:logistic", "binary:logitraw", "binary:hinge", "reg:logistic")
_OF_CLASSES = ("multi:softprob", "multi:softmax")
_OBJECTIVES = dict.fromkeys((*_OF_NUMBERS, *_OF_TWO_CLASSES, *_OF_CLASSES))
# These grow the same trees, but the second of each pair predicts probabilities.
_WITH_PROBABILITIES = {"binary:logitraw": "binary:logistic", "multi:softmax": "multi:softprob"}
_NOT_FINITE = (
    "xgboost's predictions are not finite numbers. Lower `learn_rate`, or choose an `objective` "
    "that suits the outcome."
)


def _import_xgboost() -> Any:
    with needs_extra("xgboost", "boost_tree()"):
        import xgboost
    return xgboost


@frozen(eq=False)
class BoostedTrees(Model):
    booster: Any
    # The predictors', then the outcome's.
    names: tuple[str, ...]
    units: PowerOfTwoUnits
    outcome_units: PowerOfTwoUnits
    # `present` is in the order that xgboost knows them.
    classes: PresentClasses | None
    trees: int
    # With early stopping: the best round so far, at each round that was run.
    best_rounds: Ints | None
    title: str

    def _count_rounds(self, trees: int) -> int:
        best = self.best_rounds
        return trees if best is None else int(best[min(trees, len(best)) - 1])

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        x = self.units.convert(design.x.dense())
        rounds = map(self._count_rounds, tree_counts(submodels, self.trees))
        values: Floats = np.array(
            [self.booster.inplace_predict(x, iteration_range=(0, last)) for last in rounds], float
        )
        if not np.isfinite(values).all():
            raise FitError(_NOT_FINITE)
        if self.classes is None:
            return Predictions(self.outcome_units.restore(values))
        shares = [1 - values, values] if values.ndim == 2 else np.moveaxis(values, -1, 0)
        return Predictions(self.classes.spread(shares))

    def describe(self) -> str:
        used = self._count_rounds(self.trees)
        stopped = f" (stopped early; at most {self.trees:,})" if used < self.trees else ""
        return f"{self.title}\nRounds: {used:,}{stopped}"

    def importance(self) -> "pd.Series[float]":
        booster, names = self.booster[: self._count_rounds(self.trees)], self.names[:-1]
        gains = booster.get_score(importance_type="total_gain")
        totals = np.array([gains.get(f"f{column}", 0.0) for column in range(len(names))])
        return importance_table(totals / (totals.sum() or 1), names)

    def native(self) -> Any:
        """Give a copy of the Booster, with the rounds that predict and the predictors' names."""
        changed = np.flatnonzero(np.append(self.units.changed, self.outcome_units.changed))
        if len(changed):
            raise ArgumentError(
                "The Booster would give wrong predictions for your data. The values of "
                f"{list_items(self.names[each] for each in changed)} do not fit xgboost's single "
                "precision, so they were converted to other units. Use predict() on this fit, or "
                "centre and scale that data yourself and fit again."
            )
        booster = self.booster[: self._count_rounds(self.trees)]
        # xgboost refuses these characters in a name.
        if not re.search(r"[][<]", "".join(self.names[:-1])):
            booster.feature_names = list(self.names[:-1])
        return booster


# Candidates that train on the same rows share xgboost's copy of them, which keeps its histograms.
_MATRICES: "WeakKeyDictionary[Training, dict[Any, Any]]" = WeakKeyDictionary()


@frozen
class Xgboost(Engine):
    library = "xgboost"
    indicators = "one_hot"
    takes_missing = True
    takes_weights = True
    draws = True
    submodel = "trees"

    mtry: float | None = positive("mtry")
    trees: int = whole("trees", 15, high=MOST_TREES)
    min_n: float = number("min_n", 1.0)
    tree_depth: int = whole("tree_depth", 6, low=0, high=LARGEST_COUNT)
    learn_rate: float = number("learn_rate", 0.3)
    loss_reduction: float = number("loss_reduction", 0.0)
    sample_size: float = positive("sample_size", 1.0, high=1)
    stop_iter: int | None = whole("stop_iter")
    validation: float = number("validation", 0.0, high=0.99)
    objective: str | None = choice("objective", None, _OBJECTIVES)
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
    def check_installed(cls) -> None:
        _import_xgboost()

    @classmethod
    def build(cls, arguments: Mapping[str, Any]) -> "Xgboost":
        own = {name: value for name, value in arguments.items() if name not in _HANDED_ON}
        handed_on = {k.rstrip("_"): v for k, v in arguments.items() if k not in own}
        if isinstance(metrics := handed_on.get("eval_metric"), tuple):
            handed_on["eval_metric"] = list(metrics)
        if "quantile_alpha" in handed_on:
            check_number("quantile_alpha", handed_on["quantile_alpha"], 0, 1)
        return cls(**own, handed_on=handed_on)

    @property
    def gives_probabilities(self) -> bool:
        return self.objective != "binary:hinge"

    def _share_of_columns(self, name: str, value: float, n_columns: int) -> float:
        if self.counts:
            if check_number(name, value) < 1:
                refuse(name, "a count of predictors", value, "For a share, set `counts=False`.")
            count = cap_argument(name, int(value), n_columns, "predictor")
        else:
            if not 0 < check_number(name, value) <= 1:
                refuse(name, "a share of at most 1 when `counts` is False", value)
            count = int(value * n_columns + 1e-9)
        # xgboost rounds share x columns down in single precision, where 2/41 x 41 is below 2.
        return min((count + 0.5) / n_columns, 1.0)

    def _choose_objective(self, n_classes: int) -> str:
        choices = {0: _OF_NUMBERS, 2: (*_OF_TWO_CLASSES, *_OF_CLASSES)}.get(n_classes, _OF_CLASSES)
        objective = check_choice("objective", self.objective or choices[0], choices)
        return _WITH_PROBABILITIES.get(objective, objective)

    def _make_parameters(self, training: Training, n_classes: int) -> dict[str, Any]:
        n_columns = count_predictors(training)
        parameters: dict[str, Any] = {
            "objective": self._choose_objective(n_classes),
            "eta": self.learn_rate,
            "max_depth": self.tree_depth,
            "gamma": self.loss_reduction,
            "min_child_weight": self.min_n,
            "subsample": self.sample_size,
            "nthread": self.nthread,
            "seed": training.seed if self.seed is None else self.seed,
            **self.handed_on,
        }
        if parameters["objective"] in _OF_CLASSES:
            if self.trees * n_classes > MOST_TREES:
                rule = f"at most {MOST_TREES // n_classes:,} for {n_classes:,} classes"
                refuse("trees", rule, self.trees, "Each round grows a tree for each class.")
            parameters["num_class"] = n_classes
        if self.mtry is not None:
            parameters["colsample_bynode"] = self._share_of_columns("mtry", self.mtry, n_columns)
        if (by_tree := parameters.get("colsample_bytree")) is not None:
            share = self._share_of_columns("colsample_bytree", by_tree, n_columns)
            parameters["colsample_bytree"] = share
        return parameters

    def _order_classes(self, training: Training) -> PresentClasses | None:
        """Give the classes that have rows; of two, the event comes last, as xgboost's 1."""
        classes, outcome = find_classes(training), training.design.outcome
        usual = "first" if outcome is None or outcome.is_nominal else "second"
        if classes and len(classes.present) == 2 and (self.event_level or usual) == "first":
            return PresentClasses(classes.levels, classes.present[::-1])
        return classes

    def _choose_outcome_units(
        self, training: Training, parameters: dict[str, Any]
    ) -> PowerOfTwoUnits:
        """Choose the outcome's units, and put the parameters that depend on them in those."""
        objective, metrics = parameters["objective"], np.ravel(parameters.get("eval_metric", []))
        # Stopping on a relative error needs the outcome's own zero.
        relative = self.stop_iter and {"mape", "rmsle"} & set(metrics[-1:])
        shift = objective in _OF_ERRORS and not relative
        units = PowerOfTwoUnits.of_outcome(
            training.y, shift=shift, rescale=objective == "reg:squarederror"
        )
        if units.changed:
            for name in _UNIT_POWERS.keys() & parameters.keys():
                scaled = check_number(name, parameters[name]) / units.unit ** _UNIT_POWERS[name]
                parameters[name] = min(float(scaled), LARGEST_SINGLE / 2)
            if "base_score" in parameters:
                base = check_number("base_score", parameters["base_score"])
                parameters["base_score"] = float(units.convert(np.array(base)))
        return units

    def _split_validation(self, n_rows: int, seed: int) -> list[Ints | slice]:
        if not self.validation:
            return [slice(None)]
        order = np.random.default_rng(seed).permutation(n_rows)
        n_fitted = max(min(int(n_rows * (1 - self.validation)) + 1, n_rows - 1), 1)
        return [np.sort(order[:n_fitted]), np.sort(order[n_fitted:])]

    def _make_matrices(
        self, training: Training, y: Any, seed: int
    ) -> tuple[PowerOfTwoUnits, list[Any]]:
        """Give the predictors' units, and xgboost's matrices of the rows to fit and to watch."""
        shared, key = _MATRICES.setdefault(training, {}), (self.validation, seed, y.tobytes())
        if key not in shared:
            dense, weights = predictors_of(training), training.weights
            if weights is not None and not training.frequency:
                # `min_n` and the penalties count weight, so its unit would change the model.
                weights = weights / weights.mean()
            units = PowerOfTwoUnits.of_predictors(dense)
            x, matrix = units.convert(dense), _import_xgboost().DMatrix
            parts = [
                matrix(x[at], y[at], weight=None if weights is None else weights[at], nthread=1)
                for at in self._split_validation(len(x), seed)
            ]
            shared.clear()
            shared[key] = units, parts
        matrices: tuple[PowerOfTwoUnits, list[Any]] = shared[key]
        return matrices

    def fit(self, training: Training) -> BoostedTrees:
        xgboost, design = _import_xgboost(), training.design
        check_moderate(training, LARGEST_SINGLE, predictors=False)
        classes = self._order_classes(training)
        parameters = self._make_parameters(training, 0 if classes is None else len(classes.present))
        outcome_units = self._choose_outcome_units(training, parameters)
        y = training.y if classes is None else classes.positions(training.y)
        history: dict[str, Any] = {}
        try:
            with pass_on_warnings():
                y = outcome_units.convert(y)
                units, parts = self._make_matrices(training, y, parameters["seed"])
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
            reason = re.sub(r"^\[.*?\] \S+: ", "", str(error).split("Stack trace")[0]).strip()
            raise FitError(f"xgboost could not fit this model. It says: {reason}") from error
        return BoostedTrees(
            booster,
            (*design.names, design.outcome_name),
            units,
            outcome_units,
            classes,
            self.trees,
            _find_best_rounds(history, booster) if self.stop_iter else None,
            describe_fit("Boosted trees", training),
        )


def _find_best_rounds(history: Mapping[str, Any], booster: Any) -> Ints:
    metric, scores = list(history["watched"].items())[-1]
    scores = np.array(scores)
    if np.isnan(scores[0]):
        raise FitError(
            f'`stop_iter` stops when "{metric}" no longer improves, but that is undefined on the '
            "validation rows. Raise `validation` to set more rows aside, or choose another "
            "`eval_metric`."
        )
    # xgboost's own choice shows whether this metric is one to raise or to lower.
    losses = scores if scores[booster.best_iteration] == np.nanmin(scores) else -scores
    improved = np.diff(np.fmin.accumulate(losses), prepend=np.inf) < 0
    return np.maximum.accumulate(np.arange(1, len(losses) + 1) * improved)
