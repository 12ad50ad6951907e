"""A single tree and bagged trees: their corners, and one fit serving a grid."""

import itertools
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from engines.learner_helpers import both_modes, tied_data
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import (
    PytidycvError,
    bag_tree,
    bootstraps,
    control_grid,
    decision_tree,
    extract_parameter_set_dials,
    importance_weights,
    load_dataset,
    set_seed,
    tune,
    vfold_cv,
    workflow,
)
from pytidycv.engines.trees import rpart

CARSEATS = load_dataset("Carseats")


@pytest.mark.filterwarnings("ignore:.*`rsq` is undefined")
@both_modes
@pytest.mark.parametrize("make", [decision_tree, bag_tree])
@settings(max_examples=3, deadline=None)
@given(seed=st.integers(0, 1000), missing=st.booleans())
def test_one_fit_serves_every_cost_and_depth(make, mode, seed, missing):
    spec = make(mode, cost_complexity=tune(), tree_depth=tune(), min_n=6)
    folds = vfold_cv(tied_data(seed, missing), v=2, seed=1)
    names, candidates = ["cost_complexity", "tree_depth"], [(0, 2), (0.02, 9), (0.1, 1), (0.1, 4)]

    def predictions(some):
        grid, control = pd.DataFrame(some, columns=names), control_grid(save_pred=True)
        result = spec.tune_grid(f"{mode} ~ a + b + g", folds, grid=grid, control=control, seed=2)
        table = result.collect_predictions().sort_values([*names, ".row"])
        return table.filter(like=".pred").reset_index(drop=True)

    separate = pd.concat([predictions([each]) for each in candidates], ignore_index=True)
    pd.testing.assert_frame_equal(predictions(candidates), separate, check_exact=True)


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@both_modes
@settings(max_examples=6, deadline=None)
@given(seed=st.integers(0, 1000), scheme=st.sampled_from([vfold_cv, bootstraps]))
def test_ranking_once_gives_the_trees_of_plain_refits(mode, seed, scheme):
    data = tied_data(seed, missing=True).assign(w=np.arange(90) % 4)
    # Levels of one row, which some resamples lack.
    data["b"] = pd.Categorical(data["b"].mask(data.index == 3, 1.5), ordered=True)
    data["g"] = data["g"].cat.add_categories("w").mask(data.index == 5, "w")
    flow = workflow(f"{mode} ~ a + b + g", decision_tree(mode, min_n=6))
    flow, folds = flow.add_case_weights(importance_weights("w")), scheme(data, 3, seed=seed)

    def predictions():
        return flow.fit_resamples(folds, control=control_grid(save_pred=True)).collect_predictions()

    shared = predictions()
    with mock.patch.object(rpart, "_MOST_SHARED_CELLS", 0):
        pd.testing.assert_frame_equal(shared, predictions())


def impurity(y, weights, mode):
    targets = y[:, None] if mode == "regression" else np.eye(y.max() + 1)[y]
    return weights @ ((targets - np.average(targets, 0, weights)) ** 2).sum(axis=1)


@settings(max_examples=40, deadline=None)
@given(
    seed=st.integers(0, 1000),
    n_rows=st.sampled_from([9, 16, 17, 150]),
    n_values=st.sampled_from([3, 6, 40, 5000]),
    n_classes=st.sampled_from([0, 2, 3, 6]),
)
def test_the_first_split_is_the_best_of_all(seed, n_rows, n_values, n_classes):
    stream, mode = np.random.default_rng(seed), "classification" if n_classes else "regression"
    x, weights = stream.integers(n_values, size=n_rows), stream.uniform(0.5, 2, n_rows)
    y = stream.permutation(n_rows) % n_classes if n_classes else stream.normal(size=n_rows)
    values = np.unique(x)
    if is_factor := n_values < 10:
        subsets = (itertools.combinations(values, size) for size in range(1, len(values)))
        lefts = [np.isin(x, subset) for subset in itertools.chain(*subsets)]
    else:
        lefts = [x <= value for value in values[:-1]]
    errors = [sum(impurity(y[s], weights[s], mode) for s in (left, ~left)) for left in lefts]
    data = pd.DataFrame({"x": pd.Categorical(x) if is_factor else x, "w": weights})
    data["y"] = pd.Categorical(y) if n_classes else y
    spec = decision_tree(mode, cost_complexity=0, tree_depth=1, min_n=2)
    fitted = workflow("y ~ x", spec).add_case_weights(importance_weights("w")).fit(data)
    gain = fitted._model.grown.splits["gain"][0] * (2 if n_classes == 2 else 1)
    best = impurity(y, weights, mode) - min(errors, default=impurity(y, weights, mode))
    assert gain * fitted._model.risk_unit == pytest.approx(best, abs=1e-8)


def test_a_tree_reads_in_the_users_names():
    fitted = decision_tree("regression", tree_depth=2).fit("Sales ~ .", CARSEATS)
    nodes = fitted.extract_fit_engine().nodes()
    assert nodes["rule"].tolist()[:3] == ["root", "ShelveLoc = Bad, Medium", "Price >= 105.5"]
    assert nodes["parent"].tolist() == [0, 1, 2, 2, 1, 3, 3]
    assert nodes.loc[nodes["is_leaf"], "n"].sum() == 400
    assert "    4) Price >= 105.5  207  956.5724  6.018792 *" in repr(fitted)


def test_the_plot_shows_class_shares():
    fitted = decision_tree("classification").fit("Species ~ .", load_dataset("iris"))
    label = fitted.autoplot().data["label"].iloc[-1]
    assert label == "virginica\nsetosa: 0%\nversicolor: 2%\nvirginica: 98%\nn = 46"


def test_the_earlier_column_wins_a_tie():
    data = CARSEATS.assign(twin=CARSEATS["Price"])
    nodes = (
        decision_tree("regression").fit("Sales ~ twin + Price", data).extract_fit_engine().nodes()
    )
    assert nodes["rule"][1:].str.startswith("twin").all()


def test_a_row_that_no_split_can_place_follows_the_count_of_rows():
    """The expected values are rpart's."""
    x, new = np.arange(40.0), pd.DataFrame({"x": [np.nan], "z": [1.0]})
    flow = workflow("y ~ x + z", decision_tree("regression"))
    uneven = pd.DataFrame({"x": x, "z": 1.0, "y": 10.0 * (x >= 25), "w": 1 + 4 * (x >= 25)})
    weighted = flow.add_case_weights(importance_weights("w")).fit(uneven)
    assert weighted.predict(new)[".pred"].item() == 0
    # The sides are 19 and 21 rows until those with missing values are placed; then it stays put.
    even = pd.DataFrame({"x": np.arange(42.0), "y": 10.0 * (np.arange(42) >= 21)})
    even = even.assign(z=np.where(even["x"] == 30, -1, even["x"]), x=even["x"].mask(even["x"] < 2))
    assert flow.fit(even).predict(new.assign(z=np.nan))[".pred"].item() == 5


def test_a_prior_sets_the_probabilities_of_the_root():
    data = pd.DataFrame({"x": 0.0, "c": ["a"] * 30 + ["b"] * 10})
    spec = decision_tree("classification").set_engine("rpart", parms={"prior": [0.4, 0.6]})
    predicted = spec.fit("c ~ x", data).augment(data.head(1))
    assert predicted[".pred_a"].item() == pytest.approx(0.4)
    assert predicted[".pred_class"].item() == "b"


@pytest.mark.parametrize(
    ("parms", "formula", "message"),
    [
        ({"loss": 1}, "US ~ .", "`loss` must be a square"),
        ({"loss": [[1, 1], [1, 0]]}, "US ~ .", "zeros on the diagonal"),
        ({"prior": [0.5, 0.6]}, "US ~ .", "add up to 1"),
        ({"prior": [0.5, 0.5]}, "ShelveLoc ~ .", "each of the 3 classes, in this order: `Bad`"),
        ({"priors": [0.5, 0.5]}, "US ~ .", "Did you mean `prior`"),
    ],
)
def test_bad_parms_are_refused(parms, formula, message):
    with pytest.raises(PytidycvError, match=message):
        decision_tree("classification").set_engine("rpart", parms=parms).fit(formula, CARSEATS)


def test_tuning_ranges_are_rs():
    ranges = {"cost_complexity": (-10, -1), "tree_depth": (1, 15), "min_n": (2, 40)}
    found = extract_parameter_set_dials(decision_tree(**dict.fromkeys(ranges, tune())))
    assert {name: found[name].range for name in ranges} == ranges


@pytest.mark.parametrize("formula", ["Sales ~ .", "ShelveLoc ~ ."])
def test_a_bagged_tree_is_the_tree_of_its_bootstrap(formula):
    mode = "regression" if formula.startswith("Sales") else "classification"
    data = CARSEATS.assign(Price=CARSEATS["Price"].mask(CARSEATS.index % 5 == 0))
    set_seed(1)
    bagged = bag_tree(mode, 0.01, min_n=20).set_engine("rpart", times=1).fit(formula, data)
    drawn = data.loc[data.index.repeat(bagged._model.members[0].draws)]
    single = decision_tree(mode).fit(formula, drawn)
    pd.testing.assert_frame_equal(bagged.augment(data), single.augment(data))


def test_a_class_cost_favours_the_first_class():
    def share_of_first(cost):
        set_seed(1)
        fitted = bag_tree("classification", min_n=60, class_cost=cost).fit("Urban ~ .", CARSEATS)
        return (fitted.predict(CARSEATS)[".pred_class"] == "No").mean()

    assert share_of_first(0.3) < share_of_first(1) < share_of_first(4)
