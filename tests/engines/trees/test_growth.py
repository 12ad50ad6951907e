"""What every model that stands on the tree grower promises."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    bag_tree,
    decision_tree,
    load_dataset,
    rand_forest,
    set_seed,
    workflow,
)
from pytidycv.engines.trees import growth

AUTO, IRIS, CARSEATS = map(load_dataset, ["Auto", "iris", "Carseats"])
SPECS = [
    decision_tree(),
    bag_tree(),
    rand_forest(trees=10),
    rand_forest("unknown", "randomForest", trees=10),
]
each_spec = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: f"{spec.name}-{spec.engine}")


def seeded_fit(spec, formula, data, mode="regression"):
    set_seed(3)
    return workflow(formula, spec.set_mode(mode)).fit(data)


@each_spec
def test_a_fit_repeats_pickles_prints_and_leaves_other_streams_alone(spec):
    before = pickle.dumps((np.random.get_state(), random.getstate()))
    first, second = (seeded_fit(spec, "Species ~ .", IRIS, "classification") for _ in range(2))
    copy = pickle.loads(pickle.dumps(second))
    pd.testing.assert_frame_equal(first.augment(IRIS), copy.augment(IRIS))
    pd.testing.assert_frame_equal(first.vi(), copy.vi())
    assert "150" in repr(copy)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before


@each_spec
def test_a_class_with_no_rows_has_probability_zero(spec):
    data = IRIS[IRIS["Species"] != "versicolor"]
    fitted = seeded_fit(spec, "Species ~ .", data, "classification")
    chances = fitted.predict(data, type="prob")
    assert (chances[".pred_versicolor"] == 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (fitted.predict(data)[".pred_class"] == data["Species"]).all()


@each_spec
@pytest.mark.parametrize(("offset", "unit"), [(1.7e12, 1), (0, 2.0**-600), (0, 2.0**400)])
def test_offsets_and_units_do_not_matter(spec, offset, unit):
    moved = AUTO.assign(weight=AUTO["weight"] * unit + offset, mpg=AUTO["mpg"] * unit)
    plain, other = (seeded_fit(spec, "mpg ~ weight + year", x).predict(x) for x in (AUTO, moved))
    np.testing.assert_array_equal(plain, other / unit)


@each_spec
def test_a_row_does_not_depend_on_its_batch(spec):
    fitted = seeded_fit(spec, "Sales ~ .", CARSEATS)
    new = CARSEATS.assign(Price=CARSEATS["Price"].mask(CARSEATS.index % 7 == 0))
    np.testing.assert_array_equal(fitted.predict(new[7:8]), fitted.predict(new)[7:8])


@each_spec
def test_a_constant_outcome_is_predicted(spec):
    fitted = seeded_fit(spec, "mpg ~ weight", AUTO.assign(mpg=0.1))
    np.testing.assert_allclose(fitted.predict(AUTO), 0.1)


@each_spec
def test_rows_with_missing_or_infinite_values_are_predicted(spec):
    fitted = seeded_fit(spec, "mpg ~ weight + year", AUTO)
    predicted = fitted.predict(pd.DataFrame({"weight": [np.nan, np.inf, 1e9], "year": 75}))[".pred"]
    assert predicted.between(9, 47).all()
    assert predicted[1] == predicted[2]


@each_spec
@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
def test_an_unseen_level_is_a_missing_value(spec):
    fitted = seeded_fit(spec, "Sales ~ .", CARSEATS)
    unseen, missing = (
        CARSEATS.assign(ShelveLoc=pd.Series([x] * 400, dtype="string")) for x in ("new", None)
    )
    np.testing.assert_array_equal(fitted.predict(unseen), fitted.predict(missing))
    assert fitted.predict(unseen)[".pred"].notna().all()


@each_spec
def test_many_levels_among_many_classes_are_learned(spec):
    level = np.arange(3000) % 150
    data = pd.DataFrame({"g": pd.Categorical(level), "y": pd.Categorical(level * 7 % 150 // 5)})
    fitted = seeded_fit(spec, "y ~ g", data, "classification")
    assert (fitted.predict(data)[".pred_class"] == data["y"]).mean() > 0.99


@each_spec
def test_growing_goes_on_where_it_stopped(spec, monkeypatch):
    data = CARSEATS.assign(Price=CARSEATS["Price"].mask(CARSEATS.index % 7 == 0))
    whole = seeded_fit(spec, "ShelveLoc ~ .", data, "classification").augment(data)
    monkeypatch.setattr(growth, "_STEPS_PER_CALL", 500)
    paused = seeded_fit(spec, "ShelveLoc ~ .", data, "classification").augment(data)
    pd.testing.assert_frame_equal(whole, paused, check_exact=True)


@each_spec
def test_later_changes_to_the_data_do_not_reach_a_fit(spec):
    data = AUTO[["mpg", "acceleration", "displacement"]].astype(float).copy()
    before, after = (seeded_fit(spec, "mpg ~ .", rows) for rows in (data.copy(), data))
    data.loc[data.index[:200], ["mpg", "acceleration"]] = 0.0
    pd.testing.assert_frame_equal(after.predict(AUTO), before.predict(AUTO))
    pd.testing.assert_frame_equal(after.vi(), before.vi())
    assert repr(after) == repr(before)


@each_spec
def test_what_cannot_be_fitted_is_named(spec):
    with pytest.raises(PytidycvError, match="at least one predictor"):
        seeded_fit(spec, "mpg ~ 1", AUTO)
    with pytest.raises(PytidycvError, match="`big` holds numbers beyond"):
        seeded_fit(spec, "big ~ weight", AUTO.assign(big=AUTO["mpg"] * 1e200))
    many = pd.DataFrame({"x": np.arange(2e4), "y": pd.Categorical(np.arange(20_000))})
    with pytest.raises(PytidycvError, match="20,000 classes"):
        seeded_fit(spec, "y ~ x", many, "classification")


@pytest.mark.parametrize(
    ("make", "message"),
    [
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
        (rand_forest(mtry=9, trees=2), "`mtry` is 9, .* 2 is used"),
        (decision_tree(min_n=99), "`min_n` is 99, .* 30 is used"),
    ],
)
def test_arguments_past_the_data_are_lowered(spec, message):
    with pytest.warns(PytidycvWarning, match=message):
        seeded_fit(spec, "mpg ~ weight + year", AUTO.head(30))
