"""Fits and data that the tests of several learners use."""

import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    bag_tree,
    control_grid,
    decision_tree,
    rand_forest,
    set_seed,
    vfold_cv,
    workflow,
)

# The models that stand on our own tree grower.
TREES = [
    decision_tree(),
    bag_tree(),
    rand_forest(trees=10),
    rand_forest("unknown", "randomForest", trees=10),
]
both_modes = pytest.mark.parametrize("mode", ["regression", "classification"])


def each(specs):
    return pytest.mark.parametrize("spec", specs, ids=lambda spec: f"{spec.name}-{spec.engine}")


def seeded_fit(spec, formula, data, mode="regression"):
    set_seed(3)
    return workflow(formula, spec.set_mode(mode)).fit(data)


def tied_data(seed, missing):
    stream = np.random.default_rng(seed)
    data = pd.DataFrame(stream.integers(5, size=(90, 2)), columns=["a", "b"], dtype=float)
    data["g"] = pd.Categorical(stream.choice(list("pqrstuv"), 90))
    data["regression"] = data["a"] + data["g"].cat.codes % 3 + stream.normal(size=90)
    data["classification"] = pd.qcut(data["regression"], 3, labels=["x", "y", "z"])
    if missing:
        data.loc[::6, "a"] = np.nan
    return data


def assert_same_as_separate_fits(spec, name, values, data):
    folds, flow = vfold_cv(data, v=2, seed=1), workflow(f"{spec.mode} ~ a + b + g", spec)

    def predictions(grid):
        set_seed(2)
        result = flow.tune_grid(folds, grid={name: grid}, control=control_grid(save_pred=True))
        table = result.collect_predictions().sort_values([name, ".row"])
        return table.filter(like=".pred").reset_index(drop=True)

    separate = pd.concat([predictions([value]) for value in values], ignore_index=True)
    pd.testing.assert_frame_equal(predictions(values), separate, check_exact=True)
