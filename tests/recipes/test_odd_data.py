"""What steps give where the data is odd, and where R has no answer or a wrong one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import (
    PytidycvWarning,
    all_predictors,
    frequency_weights,
    linear_reg,
    list_holidays,
    recipe,
    sample,
    workflow,
)
from pytidycv.core.design import Encoding
from pytidycv.core.table import Table
from pytidycv.recipes.holidays import holiday_dates

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

EACH = all_predictors()


def on(**columns):
    return recipe("~ .", pd.DataFrame(columns))


@pytest.mark.parametrize("n_rows", [6, 3000])
@pytest.mark.parametrize(
    "steps",
    [
        lambda r: r.step_normalize(EACH),
        lambda r: r.step_center(EACH).step_scale(EACH),
        lambda r: r.step_range(EACH, clipping=False).step_scale(EACH),
    ],
)
def test_a_column_that_is_constant_up_to_rounding_is_not_blown_up(n_rows, steps):
    rec = on(z=np.resize([0.3, 0.1 + 0.2], n_rows), x=np.arange(n_rows))
    new = pd.DataFrame({"z": [0.3, 0.1 + 0.2, 0.31], "x": 1})
    assert steps(rec).prep().bake(new).z.tolist() == [0, 0, pytest.approx(0.01)]
    assert list(rec.step_zv(EACH).prep().juice()) == ["x"]
    assert list(rec.step_nzv(EACH).prep().juice()) == ["x"]


def test_weights_of_one_change_no_median():
    data = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5, None], "y": [1, 2, 3, 9, 1.0], "w": 1})
    flow = workflow(recipe("y ~ x", data).step_impute_median("x"), linear_reg())
    fit = flow.add_case_weights(frequency_weights("w")).fit(data)
    assert fit.extract_recipe().tidy(1).value.tolist() == [3]


@pytest.mark.parametrize(
    "steps",
    [
        lambda r: r.step_unknown("g"),
        lambda r: r.step_impute_mode("g"),
        lambda r: r.step_impute_knn("g"),
        lambda r: r.step_relevel("g", ref_level="b"),
    ],
)
def test_a_new_level_gets_past_other_steps_to_step_novel(steps):
    trained = steps(on(g=["a", "b", "b", None], x=range(4))).step_novel("g").prep()
    assert trained.bake(pd.DataFrame({"g": ["z", "a"], "x": 1})).g.tolist() == ["new", "a"]


@pytest.mark.parametrize("levels", [["का", "की", "कि", "को"], ["A+", "A-", "O+", "O-"]])
def test_distinct_levels_get_distinct_dummies(levels):
    baked = on(g=levels).step_dummy("g", one_hot=True).prep().juice()
    assert sorted(baked) == sorted(f"g_{level}" for level in levels)


def test_text_left_for_lm_is_coded_as_in_r():
    data = pd.DataFrame({"g": list("abab"), "y": [1.0, 3, 1, 3]})
    table = workflow(recipe("y ~ g", data), linear_reg()).fit(data).tidy()
    assert dict(zip(table.term, table.estimate, strict=True)) == pytest.approx(
        {"(Intercept)": 1, "gb": 2}
    )


def test_a_new_level_is_a_missing_value_to_a_model_that_takes_those(train, new):
    trained, _ = recipe("y ~ g", train).learn(Table.of(train), Encoding("none", takes_missing=True))
    design = trained.replay(Table.of(new), outcome=False)
    assert design.unseen is None
    assert np.flatnonzero(design.missing["g"]).tolist() == [1]


def test_a_threshold_of_one_keeps_every_component():
    for seed in range(20):
        data = pd.DataFrame(np.random.default_rng(seed).normal(size=(12, 7))).add_prefix("x")
        assert recipe("~ .", data).step_pca(EACH, threshold=1).prep().juice().shape == (12, 7)


def test_knots_tied_with_the_upper_boundary_still_give_a_natural_spline():
    x = np.minimum(np.arange(60.0), 25)
    basis = on(x=x).step_ns("x", deg_free=4).prep().juice()
    assert np.linalg.matrix_rank(basis.assign(one=1)) == 5


@settings(max_examples=25)
@given(seed=st.integers(0, 1000), neighbors=st.integers(1, 30))
def test_neighbours_are_the_nearest_by_gowers_distance(seed, neighbors):
    rng = np.random.default_rng(seed)
    x = np.where(rng.random((25, 4)) < 0.2, np.nan, rng.normal(size=(25, 4)))
    filled = on(**{f"x{j}": x[:, j] for j in range(4)}).step_impute_knn(EACH, neighbors=neighbors)
    scaled, expected = x / (np.nanmax(x, 0) - np.nanmin(x, 0)), x.copy()
    for row, column in np.argwhere(np.isnan(x)):
        distances = pd.DataFrame(abs(scaled - scaled[row])).mean(axis=1)[~np.isnan(x[:, column])]
        nearest = distances.dropna().nsmallest(neighbors).index
        expected[row, column] = pd.Series(x[nearest, column]).mean()
    np.testing.assert_allclose(filled.prep().juice(), expected)


@settings(max_examples=25)
@given(seed=st.integers(0, 1000), n_rows=st.integers(2, 12))
def test_lincomb_keeps_the_first_columns_that_span_them_all(seed, n_rows):
    x = np.random.default_rng(seed).integers(0, 2, (n_rows, 8))
    ranks = [0, *(np.linalg.matrix_rank(x[:, : count + 1]) for count in range(8))]
    kept = on(**{str(j): x[:, j] * 10.0 ** (9 * j) for j in range(8)}).step_lincomb(EACH)
    assert list(kept.prep().juice()) == [str(j) for j in np.flatnonzero(np.diff(ranks))]


def test_linear_imputation_fills_each_row_that_it_can():
    trained = on(x=[2.0, 4, 6, 8], z=[1.0, 2, 3, 4], twice=[2.0, 4, 6, 8]).step_impute_linear("x")
    new = pd.DataFrame({"x": np.nan, "z": [5, np.nan], "twice": 10})
    with pytest.warns(PytidycvWarning, match="left 1 missing value in `x`"):
        np.testing.assert_allclose(trained.prep().bake(new).x, [10, np.nan])
    assert trained.prep().tidy(1).model[0].tolist() == pytest.approx([0, 2, 0])


@pytest.mark.parametrize(("outcome", "kind"), [("y", "numbers"), ("gm", "classes")])
def test_levels_are_encoded_by_rs_glm(train, answers, outcome, kind):
    trained = recipe(f"{outcome} ~ g", train).step_lencode_glm("g", outcome=outcome).prep()
    table, effects = trained.tidy(1), answers["effects"][kind]
    assert list(table) == ["level", "value", "terms", "id"]
    assert table.value.tolist() == pytest.approx([*effects, np.mean(effects)], abs=1e-6)
    others = trained.bake(pd.DataFrame({"g": ["never", None]})).g
    assert others.tolist() == [table.value.iloc[-1]] * 2


def test_order_norm_goes_on_smoothly_beyond_the_training_range():
    trained = on(x=[1, 2, 2, 4, 8, 16, None, 40]).step_orderNorm("x").prep()
    scores = trained.bake(pd.DataFrame({"x": [-1e9, 0, 1, 40, 40.001, 1e9]})).x
    assert np.isfinite(scores).all()
    assert (np.diff(scores) > 0).all()
    assert scores[4] - scores[3] < 0.001


def test_holidays_fall_on_timedates_days(answers):
    assert list_holidays() == list(answers["holidays"])
    for name, expected in answers["holidays"].items():
        if name in ("JPAutumnalEquinox", "JPShuubunNoHi"):
            # timeDate has the 23rd.
            expected = [x.replace("2020-09-23", "2020-09-22") for x in expected]
        dates = [str(x) for year in range(2019, 2024) for x in holiday_dates(name, year)]
        assert dates == expected, name


def test_a_holiday_is_a_day_of_the_local_calendar():
    moments = pd.to_datetime(["2024-12-25 23:30", None, "2024-12-24 23:30"])
    rec = on(t=moments.tz_localize("America/Chicago")).step_holiday("t", holidays="ChristmasDay")
    marks = rec.prep().juice().t_ChristmasDay.astype(float)
    np.testing.assert_array_equal(marks, [1, np.nan, 0])


@pytest.mark.parametrize("size", [1, 33, 700])
def test_downsampling_draws_as_rs_sample_with_equal_weights(size):
    data = pd.DataFrame({"y": ["a"] * 1000 + ["b"] * size})
    rows = recipe("~ y", data).step_downsample("y", seed=5).prep().juice().index[:size]
    assert rows.tolist() == sample(1000, size, prob=np.ones(1000), seed=5).tolist()


def test_smote_invents_no_identifier_and_no_held_out_row(train):
    rec = recipe("o ~ x + z + g", train).update_role("g", new_role="id").step_smote("o").prep()
    assert rec.juice().o.value_counts().nunique() == 1
    assert rec.juice().g.notna().sum() == len(rec.bake(train)) == len(train)


@pytest.mark.parametrize(
    ("distances", "chosen_in_r"),
    [
        ([2, 1, 2, 1], [1]),
        ([1, 1, 1], [1, 2]),
        ([0, 1, 1], [0, 1]),
        ([3, 1, 2, 3], [0, 1, 2]),
        ([0, 2, 3, 1, 1, 2, 2, 1, 1], [0, 7, 8]),
        ([0, 0, 2, 2, 2, 1, 1, 1, 3], [0, 1, 5]),
    ],
)
def test_equally_near_donors_are_chosen_as_in_r(distances, chosen_in_r):
    values = 2.0 ** np.arange(len(distances) + 1)
    data = pd.DataFrame({"z": [*distances, 7, 0], "x": [*values, np.nan]})
    steps = recipe("~ .", data).step_impute_knn("x", neighbors=len(chosen_in_r))
    assert steps.prep().juice()["x"].iloc[-1] == pytest.approx(values[chosen_in_r].mean())


@pytest.mark.parametrize("step", ["step_impute_mean", "step_impute_median", "step_impute_knn"])
def test_a_filling_keeps_its_fraction_in_new_rows_of_an_integer_dtype(step):
    trained = getattr(on(x=[1.0, 2, 3, 5], z=[1, 2, 3, 4]), step)("x").prep()
    new = pd.DataFrame({"x": pd.array([1, None], dtype="Int64"), "z": [1, 2]})
    assert trained.bake(new).x.tolist() == [1, 2.5 if "median" in step else 2.75]
