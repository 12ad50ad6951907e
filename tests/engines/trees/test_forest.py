"""Random forests: their samples, splits, threads and draws."""

import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    control_grid,
    load_dataset,
    rand_forest,
    sample,
    set_seed,
    tune,
    vfold_cv,
)
from pytidycv.engines.trees import bags

AUTO, CARSEATS = map(load_dataset, ["Auto", "Carseats"])
STEP = [0.0] * 20 + [1.0] * 20


def ranger(mode="regression", trees=50, **own):
    return rand_forest(mode, trees=trees).set_engine("ranger", seed=1, **own)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.r_[10.0 ** -np.linspace(20, 8, 39), 1], STEP),
        (np.r_[0, 1.7e9 + np.arange(1, 40)], STEP),
        (np.arange(40.0), [*STEP[:-1], 1e9]),
    ],
    ids=["p-values", "timestamps beside a zero", "one huge outcome"],
)
def test_a_forest_finds_a_clean_step(x, y):
    data = pd.DataFrame({"x": x, "y": y})
    predicted = ranger().fit("y ~ x", data).predict(data.iloc[[5, 28]])[".pred"]
    assert predicted.tolist() == pytest.approx([0, 1], abs=0.1)


@pytest.mark.parametrize("splitrule", ["variance", "extratrees"])
@pytest.mark.parametrize("outcome", [0.0, 1.0, 50.0])
def test_missing_values_go_to_the_side_that_they_resemble(outcome, splitrule):
    data = pd.DataFrame({"x": [*range(40), *[np.nan] * 10], "y": STEP + [outcome] * 10})
    predicted = ranger(splitrule=splitrule).fit("y ~ x", data).predict(data.iloc[[8, 30, 45]])
    assert predicted[".pred"].tolist() == pytest.approx([0, 1, outcome], abs=0.3)


def test_a_forest_is_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(bags, "_BATCH_ROWS", 1000)
    first, second = (ranger(trees=9, num_threads=n).fit("Sales ~ .", CARSEATS) for n in (1, 2))
    pd.testing.assert_frame_equal(
        first.predict(CARSEATS), second.predict(CARSEATS), check_exact=True
    )


@pytest.mark.parametrize(
    "own",
    [{}, {"replace": False}, {"sample_fraction": [0.2, 0.1, 0.2]}, {"splitrule": "extratrees"}],
)
def test_one_forest_serves_every_number_of_trees(own, monkeypatch):
    monkeypatch.setattr(bags, "_BATCH_ROWS", 1000)
    spec, folds = ranger("classification", tune(), **own), vfold_cv(CARSEATS, v=2, seed=1)

    def predictions(trees):
        control = control_grid(save_pred=True)
        result = spec.tune_grid("ShelveLoc ~ .", folds, grid={"trees": trees}, control=control)
        table = result.collect_predictions().sort_values(["trees", ".row"])
        return table.filter(like=".pred").reset_index(drop=True)

    separate = pd.concat([predictions([count]) for count in (1, 7, 12)], ignore_index=True)
    pd.testing.assert_frame_equal(predictions([1, 7, 12]), separate, check_exact=True)


@pytest.mark.parametrize("way", ["order", "partition"])
def test_a_forest_can_split_levels_out_of_their_order(way):
    data = pd.DataFrame({"g": list("abcd") * 25, "y": [0.0, 9, 1, 8] * 25})
    fitted = ranger(respect_unordered_factors=way, max_depth=1).fit("y ~ g", data)
    np.testing.assert_allclose(fitted.predict(data[:4])[".pred"], [0.5, 8.5, 0.5, 8.5], atol=0.3)


def test_each_class_is_drawn_in_its_own_number():
    spec = ranger("classification", sample_fraction=[0.1, 0.3], min_bucket=400)
    assert spec.fit("US ~ .", CARSEATS).predict(CARSEATS[:1], type="prob").iloc[
        0, 0
    ] == pytest.approx(0.25)
    with pytest.raises(PytidycvError, match='200 rows of the class "No", but there are only 142'):
        spec.set_args(sample_fraction=[0.5, 0.5], replace=False).fit("US ~ .", CARSEATS)


def test_class_weights_that_can_do_nothing_say_so():
    with pytest.warns(PytidycvWarning, match="changes no split"):
        ranger("classification", 2, class_weights=[5, 1]).fit("US ~ .", CARSEATS)


def test_without_probability_each_tree_is_grown_in_full_and_votes():
    """In R the out-of-bag error is 0.315, and every training row is classified rightly."""
    fitted = ranger("classification", 500, probability=False).fit("Urban ~ .", CARSEATS)
    assert "Target node size: 1\nOut-of-bag error (misclassified)" in repr(fitted)
    assert fitted._model.prediction_error == pytest.approx(0.315, abs=0.02)
    assert (fitted.predict(CARSEATS)[".pred_class"] == CARSEATS["Urban"]).all()


def test_predicting_leaves_the_stream_where_r_does():
    set_seed(63)
    rand_forest("regression", trees=5).fit("mpg ~ weight + year", AUTO).predict(AUTO)
    assert sample(1000, 3).tolist() == [84, 268, 858]


def test_a_forest_too_large_for_memory_is_refused():
    data = pd.DataFrame({"x": np.arange(50_000.0), "y": np.sin(np.arange(50_000.0))})
    with pytest.raises(PytidycvError, match="1,000,000 trees on 50,000 rows could need"):
        ranger(trees=1_000_000).fit("y ~ x", data)


@pytest.mark.parametrize(
    ("data", "formula", "min_n", "weights", "rangers"),
    [
        ("Auto", "I(mpg > 25) ~ weight + year", 80, [1, 9], 222),
        ("iris", "Species ~ Sepal.Length + Sepal.Width", 60, [1, 9, 1], 107),
    ],
)
def test_class_weights_count_in_a_leafs_vote(data, formula, min_n, weights, rangers):
    # Without the weights, ranger predicts the second class for 167 and 40 rows.
    spec = ranger("classification", 500, probability=False, class_weights=weights)
    data = load_dataset(data)
    shares = spec.set_args(min_n=min_n).fit(formula, data).predict(data, type="prob")
    assert (shares.to_numpy().argmax(axis=1) == 1).sum() == pytest.approx(rangers, abs=6)
