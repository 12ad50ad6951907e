"""What trees, boosting, neighbours, support vector machines and networks all promise."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest
from engines.learner_helpers import TREES, each, seeded_fit

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    bag_tree,
    boost_tree,
    decision_tree,
    extract_parameter_set_dials,
    load_dataset,
    mlp,
    multinom_reg,
    naive_Bayes,
    nearest_neighbor,
    rand_forest,
    svm_linear,
    svm_poly,
    svm_rbf,
    tune,
)

AUTO, IRIS, CARSEATS = map(load_dataset, ["Auto", "iris", "Carseats"])
BOOSTED = boost_tree(sample_size=0.8)
DISTANCES = [nearest_neighbor(), svm_linear(engine="kernlab"), svm_poly(degree=2), svm_rbf()]


@each([*TREES, BOOSTED, *DISTANCES, svm_linear(), mlp(penalty=0.1)])
def test_a_fit_repeats_pickles_prints_and_leaves_other_streams_alone(spec):
    before = pickle.dumps((np.random.get_state(), random.getstate()))
    first, second = (seeded_fit(spec, "Species ~ .", IRIS, "classification") for _ in range(2))
    copy = pickle.loads(pickle.dumps(second))
    pd.testing.assert_frame_equal(first.augment(IRIS), copy.augment(IRIS))
    if spec in TREES:
        pd.testing.assert_frame_equal(first.vi(), copy.vi())
    assert "150" in repr(copy)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before


@each([*TREES, BOOSTED, *DISTANCES, mlp(penalty=0.1)])
def test_a_class_with_no_rows_has_probability_zero(spec):
    data = IRIS[IRIS["Species"] != "versicolor"]
    fitted = seeded_fit(spec, "Species ~ .", data, "classification")
    chances = fitted.predict(data, type="prob")
    assert (chances[".pred_versicolor"] == 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6 * (spec is BOOSTED))
    assert (fitted.predict(data)[".pred_class"] == data["Species"]).all()


@each([BOOSTED, nearest_neighbor(), svm_rbf()])
@pytest.mark.parametrize(("offset", "unit"), [(1.7e12, 1), (0, 2.0**-60), (0, 2.0**200)])
def test_offset_and_unit_of_a_column_do_not_matter(spec, offset, unit):
    data = AUTO.drop_duplicates("weight")
    moved = data.assign(weight=data["weight"] * unit + offset)
    plain, other = (seeded_fit(spec, "mpg ~ weight + year", x).predict(x) for x in (data, moved))
    np.testing.assert_allclose(plain, other, rtol=1e-3)


@each([BOOSTED, *DISTANCES])
def test_a_row_does_not_depend_on_its_batch(spec):
    fitted = seeded_fit(spec, "Sales ~ .", CARSEATS)
    np.testing.assert_allclose(fitted.predict(CARSEATS[7:8]), fitted.predict(CARSEATS)[7:8])


@each([*TREES, BOOSTED, *DISTANCES])
def test_a_constant_outcome_is_predicted(spec):
    fitted = seeded_fit(spec, "mpg ~ weight", AUTO.assign(mpg=0.1))
    np.testing.assert_allclose(fitted.predict(AUTO), 0.1, rtol=1e-6 if spec is BOOSTED else 1e-7)


@each([*TREES, BOOSTED])
def test_trees_predict_rows_with_missing_values_or_infinities(spec):
    fitted = seeded_fit(spec, "mpg ~ weight + year", AUTO)
    new = pd.DataFrame({"weight": [np.nan, np.inf, 1e9], "year": 75})
    predicted = fitted.predict(new)[".pred"]
    assert predicted.between(9, 47).all()
    assert predicted[1] == predicted[2]


@each([*DISTANCES, svm_linear()])
def test_distances_from_infinity_are_refused(spec):
    with pytest.raises(PytidycvError, match="`weight` has infinite"):
        seeded_fit(spec, "mpg ~ weight", AUTO).predict(pd.DataFrame({"weight": [np.inf]}))


@each([*TREES, BOOSTED, *DISTANCES])
def test_no_predictors_is_refused(spec):
    with pytest.raises(PytidycvError, match="at least one predictor"):
        seeded_fit(spec, "mpg ~ 1", AUTO)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: nearest_neighbor(neighbors=2.5), "`neighbors` must be a whole number"),
        (lambda: nearest_neighbor(weight_func="gausian"), "Did you mean `gaussian`"),
        (lambda: boost_tree(sample_size=2), "`sample_size`"),
        (lambda: svm_rbf(cost=0), "`cost` must be a number above 0"),
        (lambda: seeded_fit(boost_tree(mtry=0.5), "mpg ~ year", AUTO), "counts=False"),
        (lambda: decision_tree(cost_complexity=-1), "`cost_complexity`"),
        (lambda: decision_tree(tree_depth=31), "from 1 to 30"),
        (lambda: rand_forest(trees=10**9), "`trees`"),
        (lambda: rand_forest().set_engine("ranger", importanse="impurity"), "`importance`"),
        (lambda: rand_forest().set_engine("ranger", sample_fraction=[0.5, 2]), "`sample_fraction`"),
        (lambda: rand_forest().set_engine("ranger", class_weights=[0, 1]), "`class_weights`"),
        (lambda: seeded_fit(bag_tree(class_cost=2), "mpg ~ year", AUTO), "two classes"),
    ],
)
def test_bad_arguments_are_refused(make, message):
    with pytest.raises(PytidycvError, match=message):
        make()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (nearest_neighbor(neighbors=np.float64(30)), "`neighbors` is 30, .* 25 is used"),
        (boost_tree(mtry=9), "`mtry` is 9, .* 2 is used"),
        (rand_forest(mtry=9, trees=2), "`mtry` is 9, .* 2 is used"),
        (decision_tree(min_n=99), "`min_n` is 99, .* 30 is used"),
    ],
)
def test_arguments_past_the_data_are_lowered(spec, message):
    with pytest.warns(PytidycvWarning, match=message):
        seeded_fit(spec, "mpg ~ weight + year", AUTO.head(30))


@pytest.mark.parametrize(
    ("make", "ranges"),
    [
        (nearest_neighbor, {"neighbors": (1, 15), "dist_power": (0.1, 2)}),
        (boost_tree, {"learn_rate": (-3, -0.5), "sample_size": (0.5, 1), "stop_iter": (3, 20)}),
        (svm_poly, {"cost": (-10, 5), "degree": (1, 3), "scale_factor": (-10, -1)}),
        (mlp, {"hidden_units": (1, 10), "penalty": (-10, 0), "epochs": (10, 1000)}),
        (svm_rbf, {"rbf_sigma": (-10, 0), "margin": (0, 0.2)}),
    ],
)
def test_tuning_ranges_are_rs(make, ranges):
    found = extract_parameter_set_dials(make(**dict.fromkeys(ranges, tune())))
    assert {name: found[name].range for name in ranges} == ranges


@each([*DISTANCES, svm_linear(), naive_Bayes()])
def test_a_predictor_too_large_to_square_is_named(spec):
    with pytest.raises(PytidycvError, match="`big` holds numbers beyond"):
        seeded_fit(spec, "Species ~ big", IRIS.assign(big=IRIS.index * 1e200), "classification")


@each([*TREES, BOOSTED, svm_linear(), svm_rbf()])
def test_an_outcome_too_large_to_square_is_named(spec):
    with pytest.raises(PytidycvError, match="`big` holds numbers beyond"):
        seeded_fit(spec, "big ~ weight", AUTO.assign(big=AUTO["mpg"] * 1e200))


@each([*TREES, nearest_neighbor(), svm_rbf()])
def test_later_changes_to_the_data_do_not_reach_a_fit(spec):
    data = AUTO[["mpg", "acceleration", "displacement"]].astype(float).copy()
    before, after = (seeded_fit(spec, "mpg ~ .", rows) for rows in (data.copy(), data))
    data.loc[data.index[:200], ["mpg", "acceleration"]] = 0.0
    pd.testing.assert_frame_equal(after.predict(AUTO), before.predict(AUTO))
    if spec in TREES:
        pd.testing.assert_frame_equal(after.vi(), before.vi())
    assert repr(after) == repr(before)


@each([*DISTANCES, naive_Bayes()])
@pytest.mark.filterwarnings("ignore:Left out of the fit")
def test_a_column_constant_up_to_rounding_is_constant(spec):
    noisy = IRIS.assign(flat=np.where(IRIS.index % 7 < IRIS.index // 50, 0.1 + 0.2, 0.3))
    flat, other = (
        seeded_fit(spec, "Species ~ Sepal.Width + flat", x, "classification").predict(x, "prob")
        for x in (IRIS.assign(flat=0.3), noisy)
    )
    np.testing.assert_allclose(other, flat, atol=1e-6)


@each([*TREES, BOOSTED, *DISTANCES, svm_linear()])
def test_an_interaction_is_a_product(spec):
    data = CARSEATS.assign(product=CARSEATS["Price"] * CARSEATS["Age"])
    asked, by_hand = (seeded_fit(spec, f"Sales ~ {x}", data) for x in ("Price:Age", "product"))
    np.testing.assert_allclose(asked.predict(data), by_hand.predict(data))


@each(
    [
        *TREES,
        BOOSTED,
        nearest_neighbor(),
        svm_rbf(),
        svm_linear(),
        mlp(),
        naive_Bayes(),
        multinom_reg(),
    ]
)
def test_too_many_classes_are_refused(spec):
    data = pd.DataFrame({"x": np.arange(3e4), "y": pd.Categorical(np.arange(30_000) // 2)})
    with pytest.raises(PytidycvError, match="15,000 classes"):
        seeded_fit(spec, "y ~ x", data, "classification")
