"""Making, training, applying and showing a recipe."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.random_projection import GaussianRandomProjection

from pytidycv import PytidycvError, PytidycvWarning, load_dataset, set_seed, tidy, tune
from pytidycv.recipes import (
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_of,
    all_outcomes,
    all_predictors,
    any_of,
    bake,
    contains,
    ends_with,
    everything,
    has_role,
    has_type,
    matches,
    prep,
    recipe,
    starts_with,
)


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        ((all_numeric(), -all_outcomes()), "x xm"),
        ((all_numeric() - "x" - ["y"],), "xm"),
        ((-all_numeric(), "x"), "g gm day x"),
        ((-all_of(["x", "y"]), "-g"), "xm gm day"),
        (("y", "x", "-y", starts_with("G")), "x g gm"),
        ((starts_with("G", ignore_case=False),), ""),
        ((ends_with("m") & all_nominal(),), "gm"),
        ((contains("a") | has_role("outcome"),), "day y"),
        ((matches("^.$"), ~has_type("string")), "x y"),
        ((any_of(["day", "absent"]), pd.Index(["g"])), "day g"),
        ((everything(), -all_predictors()), "y"),
        (("y" | all_nominal(),), "y g gm"),
        ((["day", "y", "x"] & all_numeric(),), "y x"),
        ((["day", "y", "x"] - all_outcomes(),), "day x"),
    ],
)
def test_selectors_pick_in_rs_order(train, selectors, expected):
    rec = recipe("y ~ x + xm + g + gm + day", train).step_rm(*selectors)
    assert list(rec.prep().tidy(1).terms) == expected.split()


def test_the_data_may_come_first_and_roles_later(train):
    by_formula = recipe("y ~ x + z", train).summary()
    listed = recipe(train, vars=["x", "z", "y"], roles=["predictor", "predictor", "outcome"])
    updated = (
        recipe(train[["x", "z", "y"]]).update_role("x", "z").update_role("y", new_role="outcome")
    )
    for rec in (recipe(train, "y ~ x + z"), listed, updated):
        pd.testing.assert_frame_equal(rec.summary(), by_formula)


def test_a_recipe_is_not_changed_by_steps_nor_by_edits_to_its_data(train):
    rec, mean = recipe("y ~ x", train), train.x.mean()
    centred = rec.step_center("x")
    baked = centred.prep()
    train.loc[:, "x"] = 0.0
    first = baked.juice()
    first.iloc[0] = 99.0
    assert rec.tidy().empty
    assert centred.prep().tidy(1).value[0] == pytest.approx(mean)
    assert baked.juice().iloc[0].tolist() != [99, 99]


def test_bake_keeps_the_index_and_needs_neither_outcome_nor_ids(train, new):
    rec = recipe("y ~ xm + g", train).update_role("g", new_role="id").step_log("y")
    trained = prep(rec.step_naomit("xm", skip=False))
    baked = bake(trained, new_data=new[["xm"]])
    assert list(baked) == ["xm"]
    assert list(baked.index) == list(new.index[new.xm.notna()])
    assert trained.bake(new, "xm", "y", composition="matrix").shape == (len(baked), 2)


def test_prep_keeps_what_is_trained_unless_fresh(train, new):
    trained = recipe("y ~ x + z", train).step_center("x").prep()
    with pytest.warns(PytidycvWarning, match="fresh=True"):
        assert trained.prep(new).tidy(1).value[0] == pytest.approx(train.x.mean())
    assert trained.prep(new, fresh=True).tidy(1).value[0] == pytest.approx(new.x.mean())
    longer = trained.step_center("z", id="second")
    assert list(longer.tidy().trained) == [True, False]
    assert tidy(longer.prep(), id="second").value[0] == pytest.approx(train.z.mean())


def test_printing_reads_like_rs(train):
    rec = recipe("y ~ x + xm + f + g", train).update_role("g", new_role="id")
    rec = rec.step_dummy(all_nominal_predictors()).step_zv(all_predictors(), -all_of("x"))
    assert repr(rec).splitlines()[2:] == [
        "── Inputs",
        "Number of variables by role",
        "outcome:   1",
        "predictor: 3",
        "id:        1",
        "",
        "── Operations",
        "• Dummy variables from: all_nominal_predictors()",
        "• Zero variance filter on: all_predictors(), -x",
    ]
    assert repr(rec.prep()).splitlines()[-5:] == [
        "Training data contained 40 data points and 3 incomplete rows.",
        "",
        "── Operations",
        "• Dummy variables from: f | Trained",
        "• Zero variance filter removed: f_unused | Trained",
    ]
    assert rec.outline() == "2 Recipe Steps\n\n• step_dummy()\n• step_zv()"


@pytest.mark.parametrize(
    "convert",
    [
        lambda data: data.convert_dtypes(),
        lambda data: data.convert_dtypes(dtype_backend="pyarrow"),
        lambda data: data.astype(object),
        pl.from_pandas,
    ],
)
def test_dtypes_do_not_change_the_result(train, convert):
    def processed(data):
        rec = recipe("y ~ .", data).step_impute_mean(all_numeric_predictors()).step_unknown("gm")
        rec = rec.step_dummy(all_nominal()).step_normalize(all_predictors())
        return rec.prep().bake(data, composition="matrix")

    data = train[["y", "xm", "km", "g", "gm"]]
    np.testing.assert_allclose(processed(convert(data)), processed(data))


def test_a_constant_column_is_centred_but_not_divided():
    rec = recipe("~ .", pd.DataFrame({"x": [1e6 + 0.1] * 7, "z": range(7)}))
    with pytest.warns(PytidycvWarning, match="cannot scale `x`"):
        trained = rec.step_normalize(everything()).prep()
    assert trained.juice().x.tolist() == [0] * 7
    assert trained.bake(pd.DataFrame({"x": [1e6 + 2.1], "z": 1})).x[0] == pytest.approx(2)


@pytest.mark.parametrize("unit", [1e-200, 1e-20, 1e200])
def test_normalizing_does_not_depend_on_units(unit):
    rec = recipe("~ x", pd.DataFrame({"x": np.array([1, 2, 3]) * unit})).step_normalize("x")
    np.testing.assert_allclose(rec.prep().juice().x, [-1, 0, 1], atol=1e-12)


@pytest.mark.parametrize("step", ["step_impute_mean", "step_impute_median", "step_impute_knn"])
@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("float64", 2.5), ("Float64", 2.5), ("Int64", 2), ("int64[pyarrow]", 2)],
)
def test_only_integer_dtypes_are_rounded_when_imputed(step, dtype, expected):
    data = pd.DataFrame({"k": pd.array([1, 2, 3, 4, None], dtype), "z": [1, 2, 3, 4, 5]})
    assert getattr(recipe("~ .", data), step)("k").prep().juice().k.iloc[-1] == expected


@pytest.mark.parametrize("skip", [False, True])
def test_scaled_rows_are_the_callers_own(train, skip):
    expected = (train.k - train.k.mean()).to_numpy()
    trained = recipe("y ~ x + k", train).step_center("x", "k", skip=skip).prep()
    assert trained.summary().type[1] == ["double", "numeric"]
    before = trained.juice()
    for baked in (trained.juice(), trained.bake(train), train):
        baked.loc[:, ["x", "k"]] = 0
    pd.testing.assert_frame_equal(trained.juice(), before)
    np.testing.assert_allclose(before.k, expected)
    np.testing.assert_allclose(trained.step_rm("x").prep().juice().k, expected)
    np.testing.assert_allclose(trained.bake(None, "k", composition="matrix")[:, 0], expected)


def test_prep_reports_when_asked(train, capsys):
    trained = recipe("y ~ gm", train).step_dummy("gm").prep(log_changes=True)
    trained.step_center("y").prep(verbose=True).step_scale("y").prep()
    assert capsys.readouterr().out.splitlines() == [
        "1. step_dummy() trained",
        "   added 1: gm_up",
        "   removed 1: gm",
        "1. step_dummy() was trained already",
        "2. step_center() trained",
    ]


def test_balancing_follows_its_seed_and_ratio(train):
    counts = train.o.value_counts()
    rec = recipe("o ~ x", train.reset_index())
    down = rec.step_downsample("o", seed=3).prep()
    assert set(down.juice().o.value_counts()) == {counts.min()}
    assert down.juice().index.is_unique
    assert down.juice().equals(rec.step_downsample("o", seed=3).prep().juice())
    assert not down.juice().equals(rec.step_downsample("o", seed=4).prep().juice())
    assert len(down.bake(train)) == len(train)
    up = rec.step_upsample("o", over_ratio=2).prep().juice()
    assert set(up.o.value_counts()) == {2 * counts.max()}
    assert set(up.index) == set(range(len(train)))


def test_sklearn_transformers_replace_add_and_select_columns(train, new):
    rec, both = recipe("y ~ x + z + u + gm", train), ["x", "z"]
    scaler = StandardScaler()
    scaled = rec.step_sklearn(scaler, both).prep().bake(new)
    assert not hasattr(scaler, "mean_")
    assert list(scaled) == ["x", "z", "u", "gm", "y"]
    np.testing.assert_allclose(scaled[both], scaler.fit(train[both]).transform(new[both]))
    hot = rec.step_sklearn(OneHotEncoder(), "gm").prep().juice()
    assert list(hot)[3:6] == ["y", "gm_down", "gm_up"]
    best = rec.step_sklearn(SelectKBest(f_regression, k=1), "x", "z").prep().juice()
    assert len(set(best) & set(both)) == 1


def test_a_missing_value_costs_only_its_row_in_a_transformer_that_refuses_it(train, new):
    trained = recipe("y ~ x + z", train).step_sklearn(PCA(1), all_predictors()).prep()
    result = trained.bake(new.assign(x=[np.nan, *new.x[1:]])).pca0
    np.testing.assert_allclose(result, [np.nan, *trained.bake(new).pca0[1:]])


def test_a_transformer_keeps_its_own_guard_against_leaks_in_training(train):
    trained = recipe("y ~ gm", train).step_sklearn(TargetEncoder(), "gm").prep()
    assert trained.juice().gm.nunique() > trained.bake(train).gm.nunique()
    assert trained.step_center("y").prep().juice().gm.equals(trained.juice().gm)


@pytest.mark.parametrize("transformer", [GaussianRandomProjection(1), TargetEncoder()])
def test_a_random_transformer_follows_rs_seed_and_leaves_numpys_alone(train, transformer):
    def projected(seed):
        set_seed(seed)
        rec = recipe("y ~ k", train).step_sklearn(transformer, "k")
        return rec.prep().juice()

    state = repr(np.random.get_state())
    assert projected(1).equals(projected(1))
    assert not projected(1).equals(projected(2))
    assert repr(np.random.get_state()) == state


def test_tunable_arguments_have_rs_parameters_and_ranges(train):
    rec = recipe("y ~ .", train).step_ns("x", deg_free=tune()).step_poly("z", degree=tune("p"))
    rec = rec.step_other("g", threshold=tune()).step_sklearn(PCA(tune()), "u", "v")
    assert [(x.id, x.parameter and x.parameter.range) for x in rec.tunables()] == [
        ("deg_free", (1, 15)),
        ("p", (1, 3)),
        ("threshold", (0, 0.1)),
        ("n_components", None),
    ]
    assert rec.extract_parameter_set_dials()["deg_free"].range == (1, 15)
    final = rec.finalize_marks(
        {"deg_free": 3.0, "p": 1, "threshold": 0.1, "n_components": 1, "k": 2}
    )
    assert list(final.prep().juice())[-5:] == ["x_ns_1", "x_ns_2", "x_ns_3", "z_poly_1", "pca0"]
    with pytest.raises(PytidycvError, match=r"step_poly\(\): `degree` must be a whole number"):
        rec.finalize_marks({"p": 0})


def test_an_identifier_and_misread_numbers_are_refused():
    data = pd.DataFrame(
        {"id": [f"row{i}" for i in range(30_000)], "x": ["?", *map(str, range(29_999))]}
    )
    with pytest.raises(PytidycvError, match=r"`id` has 30,000 levels.*update_role"):
        recipe("~ id", data).step_dummy("id").prep()
    with pytest.raises(PytidycvError, match=r'`x` holds numbers read as text.*"\?"'):
        recipe("~ x", data).step_dummy(all_nominal()).prep()


def test_yeo_johnson_does_not_flatten_a_column_far_from_zero():
    wage = load_dataset("Wage").iloc[25:]
    years = recipe("~ year", wage).step_YeoJohnson("year").prep().juice().year
    assert years.tolist() == wage.year.tolist()


def test_a_trained_recipe_does_not_hold_the_scaled_columns_that_it_removed():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(20_000, 20))).add_prefix("x")
    rec = recipe("~ .", data).step_normalize(all_predictors()).step_rm("-x0")
    tracemalloc.start()
    trained = rec.prep()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert trained.juice().x0.std() == pytest.approx(1)
    assert held < data.to_numpy().nbytes / 4
