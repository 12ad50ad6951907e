"""Random forests, with the arguments and defaults of R's ranger and of R's randomForest."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import converters, field, frozen

from pytidycv.core.checks import check_choice, check_whole, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.stream import Stream
from pytidycv.engines.arguments import (
    LARGEST_COUNT,
    MOST_TREES,
    cap_argument,
    check_one_per_class,
    check_positive,
    choice,
    flag,
    read_numbers,
    whole,
)
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import check_moderate, count_predictors
from pytidycv.engines.trees.bags import TreeSamples
from pytidycv.engines.trees.limits import check_tree_size

# The share of the rows that a bootstrap holds.
_DISTINCT_SHARE = 0.632
_BYTES_PER_NODE, _BYTES_PER_ENTRY = 34, 12


@frozen
class ForestSettings:
    """The arguments of a forest, once the data has settled their defaults."""

    mtry: int
    # A node of this size is not split.
    min_n: int
    # "impurity", "permutation", or "scaled": the permutation importance over its standard error.
    importance: str
    # How unordered factors are split: "ignore", "order" or "partition".
    factors: str
    min_bucket: int = 1
    max_depth: int = LARGEST_COUNT
    random_cuts: bool = False
    class_weights: tuple[float, ...] | None = None
    # Whether a tree gives a vote for one class, instead of shares.
    votes: bool = False
    draws_to_predict: bool = False
    threads: int = 1


def _per_class(name: str, check: Callable[[str, Any], float]) -> Any:
    """Make the field of an argument that is one number, or a list with one for each class."""

    def read(value: Any) -> float | tuple[float, ...]:
        if isinstance(value, str) or not np.iterable(value):
            return check(name, value)
        numbers = read_numbers(name, "a number, or a list with one for each class", value)
        checked = tuple(check(name, each) for each in numbers.tolist())
        return checked[0] if len(checked) == 1 else checked

    return field(default=None, converter=converters.optional(read))


def _read_class_weights(value: object) -> tuple[float, ...]:
    rule = "a list of positive numbers, one for each class"
    if not (weights := read_numbers("class_weights", rule, value)).all():
        refuse("class_weights", rule, value)
    return tuple(weights.tolist())


def _read_factor_handling(value: object) -> str:
    if isinstance(value, bool):
        return "order" if value else "ignore"
    return check_choice("respect_unordered_factors", value, ["ignore", "order", "partition"])


@frozen
class ForestEngine(Engine):
    """What the two engines have in common."""

    library = "numba"
    indicators = "none"
    takes_missing = True
    takes_weights = True
    draws = True
    submodel = "trees"

    mtry: int | None = whole("mtry")
    trees: int = whole("trees", 500, high=MOST_TREES)
    min_n: int | None = whole("min_n")
    replace: bool = flag("replace", True)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    keep_inbag: Any = None

    def _choose_sizes(self, training: Training, mtry: int, min_n: int) -> tuple[int, int]:
        """Give `mtry` and `min_n`, or these defaults."""
        if self.mtry is not None:
            mtry = cap_argument("mtry", self.mtry, count_predictors(training), "predictor")
        if self.min_n is not None:
            min_n = cap_argument("min_n", self.min_n, training.design.n_rows, "row")
        return mtry, min_n

    def _make_bags(self, training: Training, seed: int, name: str, sizes: Any) -> TreeSamples:
        """Draw a number of rows from all, or from each class. `name` is the argument that asks."""
        n_rows = training.design.n_rows
        if isinstance(sizes, Sequence):
            check_one_per_class(name, sizes, training.classes)
            members = [np.flatnonzero(training.y == code) for code in range(len(sizes))]
            labels = [f' of the class "{each}"' for each in training.classes]
        else:
            members, sizes, labels = [np.arange(n_rows)], [sizes], [""]
        for rows, size, label in zip(members, sizes, labels, strict=True):
            if 0 < len(rows) < size and not self.replace:
                raise ArgumentError(
                    f"`{name}` asks for {size:,} rows{label}, but there are only {len(rows):,}. "
                    "Ask for fewer, or set replace=True."
                )
            if size > 10 * n_rows:
                refuse(name, f"at most 10 times the number of rows, {10 * n_rows:,}", size)
        strata = tuple(
            (rows, max(size, 1)) for rows, size in zip(members, sizes, strict=True) if len(rows)
        )
        return TreeSamples(seed, n_rows, self.trees, strata, self.replace, training.weights)

    def _grow(self, training: Training, settings: ForestSettings, bags: TreeSamples) -> Model:
        check_moderate(training, predictors=False)
        n_classes = len(training.classes)
        distinct = bags.size * (_DISTINCT_SHARE if self.replace else 1)
        # Leaves average about two fifths of the size at which splitting stops.
        by_size = min(2.5 * bags.size / (settings.min_n + 1), bags.size / settings.min_bucket)
        n_leaves = min(distinct, by_size, 2 ** min(settings.max_depth, 40))
        n_entries = min(distinct, n_leaves * n_classes) if n_classes > 2 else 0
        tree_bytes = 2 * n_leaves * _BYTES_PER_NODE + n_entries * _BYTES_PER_ENTRY
        check_tree_size(training, self.trees, tree_bytes)
        from pytidycv.engines.trees.forest import grow_forest

        return grow_forest(settings, bags, training)


@frozen
class Ranger(ForestEngine):
    importance: str = choice("importance", "none", ["none", "impurity", "permutation"])
    min_bucket: int = whole("min_bucket", 1, high=LARGEST_COUNT)
    max_depth: int = whole("max_depth", 0, low=0, high=LARGEST_COUNT)
    sample_fraction: float | tuple[float, ...] | None = _per_class(
        "sample_fraction", partial(check_positive, high=1)
    )
    class_weights: tuple[float, ...] | None = field(
        default=None, converter=converters.optional(_read_class_weights)
    )
    splitrule: str | None = choice("splitrule", None, ["variance", "gini", "extratrees"])
    respect_unordered_factors: str | None = field(
        default=None, converter=converters.optional(_read_factor_handling)
    )
    num_threads: int = whole("num_threads", 1, low=0, high=1024)
    seed: int | None = whole("seed", low=0)
    probability: bool | None = flag("probability")
    # Accepted, but of no effect on the fit.
    verbose: Any = None
    oob_error: Any = None

    def advance(self, stream: Stream, training: Training) -> None:
        if self.seed is None:
            Engine.advance(self, stream, training)

    def fit(self, training: Training) -> Model:
        n_rows, n_columns = training.design.n_rows, len(training.design.names)
        check_one_per_class("class_weights", self.class_weights, training.classes)
        votes = self.probability is False
        if len(training.classes) == 2 == len(set(self.class_weights or ())) and not votes:
            warn(
                "With only two classes, `class_weights` changes no split and no probability, as in "
                "R. To favour a class, give a `sample_fraction` for each class, or case weights."
            )
        min_n = (1 if votes else 10) if training.classes else 5
        mtry, min_n = self._choose_sizes(training, math.isqrt(n_columns), min_n)
        random_cuts = self.splitrule == "extratrees"
        settings = ForestSettings(
            mtry,
            min_n,
            "permutation" if self.importance == "permutation" else "impurity",
            self.respect_unordered_factors or ("partition" if random_cuts else "ignore"),
            min_bucket=self.min_bucket,
            max_depth=self.max_depth or LARGEST_COUNT,
            random_cuts=random_cuts,
            class_weights=self.class_weights,
            votes=votes,
            draws_to_predict=True,
            threads=self.num_threads,
        )
        fraction = self.sample_fraction or (1 if self.replace else _DISTINCT_SHARE)
        if isinstance(fraction, tuple):
            sizes: Any = [round(n_rows * each) for each in fraction]
        else:
            sizes = int(n_rows * fraction)
        seed = training.seed if self.seed is None else self.seed
        bags = self._make_bags(training, seed, "sample_fraction", sizes)
        return self._grow(training, settings, bags)


@frozen
class RandomForest(ForestEngine):
    importance: bool = flag("importance", False)
    sampsize: int | tuple[int, ...] | None = _per_class("sampsize", check_whole)
    # Accepted, but of no effect on the fit.
    do_trace: Any = None
    keep_forest: Any = None

    def fit(self, training: Training) -> Model:
        n_rows, n_columns = training.design.n_rows, len(training.design.names)
        defaults = (math.isqrt(n_columns), 1) if training.classes else (max(n_columns // 3, 1), 5)
        mtry, min_n = self._choose_sizes(training, *defaults)
        importance = "scaled" if self.importance else "impurity"
        settings = ForestSettings(mtry, min_n, importance, "partition", votes=True)
        sizes = self.sampsize or (n_rows if self.replace else math.ceil(_DISTINCT_SHARE * n_rows))
        bags = self._make_bags(training, training.seed, "sampsize", sizes)
        return self._grow(training, settings, bags)
