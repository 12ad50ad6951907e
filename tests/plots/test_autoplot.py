import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import plotnine as p9
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text

import pytidycv as tm
from pytidycv.plots.splits import find_stripes
from pytidycv.plots.style import join_labels, make_labels

mpl.use("Agg")
pytestmark = pytest.mark.filterwarnings("error::plotnine.exceptions.PlotnineWarning")

AUTO = tm.load_dataset("Auto")
IRIS = tm.load_dataset("iris").set_axis(["a", "b", "c", "d", "kind"], axis=1)
FOLDS = tm.vfold_cv(AUTO, v=4, seed=1)
FORMULA = "mpg ~ weight + year"
KEEP = tm.control_resamples(save_pred=True)
# matplotlib cannot parse the first, and plotnine would run the second.
ODD = [r"a$\b^^$", "__import__('os')"]


def drawn(plot):
    """Render a plot, and give each text as the reader sees it."""
    figure = (plot + p9.theme(dpi=30)).draw()
    figure.draw_without_rendering()
    texts = [each.get_text() for each in figure.findobj(Text) if each.get_visible()]
    assert not any(mpl.cbook.is_math_text(text) for text in texts)
    return [text.replace(r"\$", "$") for text in texts]


def rows_of(table, role):
    runs = table[table["role"] == role]
    return [row for run in runs.itertuples() for row in range(run.start, run.stop)]


def glmnet(**arguments):
    return tm.linear_reg(**arguments).set_engine("glmnet")


def knn(**arguments):
    return tm.nearest_neighbor("regression", **arguments)


@pytest.fixture(scope="module")
def flows():
    models = {"lm": tm.linear_reg(), "knn": knn(neighbors=tm.tune())}
    unrun = tm.workflow_set({ODD[0]: "mpg ~ weight", ODD[1]: FORMULA}, models)
    return unrun.workflow_map(resamples=FOLDS, grid={"neighbors": [3, 9]}, seed=1)


@pytest.fixture(scope="module")
def large():
    x, noise = np.random.default_rng(1).normal(size=(2, 50_000))
    noise[123] = 40
    return pd.DataFrame({"x": x, "y": x + noise, "c": x + noise > 0, "p": 1 / (1 + np.exp(-x))})


def test_folds_show_the_rows_they_hold_out():
    folds = tm.vfold_cv(AUTO.head(30), v=3, seed=1)
    plot = tm.autoplot(folds)
    for at, split in enumerate(folds):
        bar = plot.data[plot.data["split"] == at]
        assert rows_of(bar, "Assessment") == split.out_id.tolist()
        assert rows_of(bar, "Analysis") == split.in_id.tolist()
    assert {"Fold1", "Fold3", "Row", "3-fold cross-validation"} <= set(drawn(plot))


def test_bootstraps_show_repeats_and_windows_show_unused_rows():
    boots = tm.bootstraps(AUTO.head(30), 1, seed=1)
    repeated = np.flatnonzero(np.bincount(boots.splits[0].in_id) > 1)
    assert rows_of(boots.autoplot().data, "Analysis, drawn again") == repeated.tolist()
    windows = tm.rolling_origin(AUTO.head(10), 4, 2, cumulative=False).autoplot().data
    assert rows_of(windows[windows["split"] == 1], "Not used") == [0, 7, 8, 9]


def test_a_split_names_its_sides():
    split = tm.initial_time_split(AUTO.head(20))
    assert rows_of(tm.autoplot(split).data, "Testing") == [15, 16, 17, 18, 19]


def test_many_resamples_are_thinned_and_say_so(large):
    plot = tm.loo_cv(large).autoplot()
    assert plot.data.query("role == 'Assessment'")["split"].tolist() == list(range(30))
    assert "30 of 50,000 resamples" in plot.labels.caption


@given(st.integers(10, 3000), st.integers(1, 5), st.floats(0, 1))
def test_stripes_cover_every_row_and_hide_no_part(n_rows, width, place):
    start = int(place * (n_rows - width - 1))
    parts = {"Analysis": np.arange(start, start + width), "Assessment": np.array([start + width])}
    table = find_stripes(n_rows, parts)
    assert [*table["start"], n_rows] == [0, *table["stop"]]
    assert [role for role in table["role"] if role != "Not used"] == list(parts)


def test_resampling_results_show_each_score_but_the_apparent_one():
    boots = tm.bootstraps(AUTO, 4, apparent=True, seed=1)
    results = tm.fit_resamples(tm.linear_reg(), FORMULA, boots)
    each = results.collect_metrics(summarize=False).query(
        "`.metric` == 'rmse' and id != 'Apparent'"
    )
    plot = results.autoplot(metric=tm.rmse)
    assert plot.data["estimate"].tolist() == each[".estimate"].tolist()
    assert "Resample" in drawn(plot)


def test_leave_one_out_and_last_fit_show_one_score():
    pooled = tm.fit_resamples(tm.linear_reg(), FORMULA, tm.loo_cv(AUTO))
    assert pooled.autoplot().data["mean"].tolist() == pooled.collect_metrics()["mean"].tolist()
    last = tm.last_fit(tm.linear_reg(), FORMULA, tm.initial_split(AUTO, seed=1))
    assert {"Test set", f"{last.collect_metrics()['.estimate'][0]:.4g}"} <= set(
        drawn(last.autoplot())
    )


@pytest.mark.parametrize("least", [0.001, 0])
def test_a_tuning_curve_is_on_the_scale_of_its_parameter(least):
    grid = {"penalty": [least, 0.01, 0.1, 1]}
    tuned = tm.tune_grid(glmnet(penalty=tm.tune()), FORMULA, FOLDS, grid=grid, metrics=tm.rmse)
    plot, table = tm.autoplot(tuned), tuned.collect_metrics()
    assert plot.data[["value", "mean", "std_err"]].to_numpy().tolist() == (
        table[["penalty", "mean", "std_err"]].to_numpy().tolist()
    )
    assert plot.labels.x == "Amount of Regularization"
    steps = np.diff(plot.draw().axes[0].lines[0].get_xdata())
    assert len(steps) == 3
    assert steps.max() < 1.01 * steps.min()


def test_a_regular_grid_gets_colours_then_panels():
    spec = knn(neighbors=tm.tune(ODD[0]), weight_func=tm.tune(ODD[1]), dist_power=tm.tune("curve"))
    levels = [[3, 6, 9], ["rectangular", "inv"], [1.0, 2.0]]
    grid = pd.MultiIndex.from_product(levels, names=[*ODD, "curve"]).to_frame(index=False)
    plot = tm.tune_grid(spec, FORMULA, FOLDS, grid=grid).autoplot(metric="rmse")
    assert list(plot.data["curve"].cat.categories) == ["1", "2"]
    assert plot.data["mean"].between(2, 5).all()
    assert {ODD[0], f"{ODD[1]}:\ninv"} <= set(drawn(plot))


def test_an_irregular_grid_gets_a_panel_for_each_parameter():
    spec = glmnet(penalty=tm.tune(), mixture=tm.tune())
    tuned = tm.tune_grid(spec, FORMULA, FOLDS, grid=5, metrics=tm.rmse, seed=1)
    plot, table = tuned.autoplot(), tuned.collect_metrics()
    expected = [*np.log10(table["penalty"]), *table["mixture"]]
    assert sorted(plot.data["value"]) == pytest.approx(sorted(expected))
    assert "Amount of Regularization\n(log-10)" in drawn(plot)


def test_a_qualitative_parameter_is_an_axis_of_names():
    grid = {"weight_func": ["inv", "rectangular"]}
    tuned = tm.tune_grid(knn(weight_func=tm.tune()), FORMULA, FOLDS, grid=grid)
    assert {"inv", "rectangular", "rmse", "rsq"} <= set(drawn(tuned.autoplot()))


def test_a_workflow_set_is_drawn_in_order_of_rank(flows):
    ranked = flows.rank_results("rsq", select_best=True).query("`.metric` == 'rsq'")
    plot = tm.autoplot(flows, metric="rsq", select_best=True, std_errs=2)
    assert plot.data["mean"].tolist() == ranked["mean"].tolist()
    assert plot.data["reach"].tolist() == (2 * ranked["std_err"]).tolist()
    assert set(flows.wflow_id) <= set(drawn(plot))
    assert len(flows.autoplot(type="wflow_id").data) == 12
    assert flows.autoplot(id=flows.wflow_id[1], metric="rmse").data["value"].tolist() == [3, 9]


def test_compared_models_show_their_intervals(flows):
    compared = tm.compare_models(flows, metric="rmse")
    plot = tm.autoplot(compared)
    assert plot.data["low"].tolist() == compared["conf.low"].tolist()
    assert f"{ODD[0]}_lm \N{MINUS SIGN} {ODD[1]}_lm" in drawn(plot)


def test_curves_are_coloured_by_group_but_not_by_an_added_measure():
    scored = pd.DataFrame({ODD[1]: np.repeat(ODD, 4), "y": list("abab") * 2, "p": np.arange(8) / 8})
    curve = tm.roc_curve(scored.groupby(ODD[1]), "y", "p")
    plot = tm.autoplot(curve.assign(extra=np.arange(len(curve)) / 7))
    assert plot.data["x"].tolist() == (1 - curve["specificity"]).tolist()
    assert plot.data["curve"].nunique() == 2
    assert set(ODD) <= set(drawn(plot))


def test_curves_of_several_classes_get_a_panel_each():
    scored = tm.discrim_linear().fit("kind ~ a", IRIS).augment(IRIS)
    curve = tm.pr_curve(scored, "kind", *scored.columns[1:4])
    assert {"setosa", "virginica", "Recall"} <= set(drawn(tm.autoplot(pl.from_pandas(curve))))


def test_many_curves_are_thinned_and_say_so(large):
    groups = large.head(6000).assign(g=np.arange(6000) % 150).groupby("g")
    assert "Showing 100 of 150 curves." in drawn(tm.autoplot(tm.roc_curve(groups, "c", "p")))


def test_a_thinned_curve_keeps_its_area(large):
    points = tm.autoplot(tm.roc_curve(large, "c", "p")).data
    area = -np.trapezoid(points["y"], points["x"])
    assert len(points) < 2500
    assert area == pytest.approx(tm.roc_auc(large, "c", "p")[".estimate"].item(), abs=1e-4)


def test_a_confusion_matrix_shows_its_counts():
    scored = pd.DataFrame({"y": np.repeat(ODD, [3, 1]), "guess": np.repeat(ODD, [1, 3])})
    matrix = tm.conf_mat(scored, "y", "guess")
    cells = tm.autoplot(matrix).data.set_index(["prediction", "truth"])["count"]
    assert cells[ODD[1], r"a\$\b^^\$"] == 2
    assert {*ODD, "Truth", "Prediction"} <= set(drawn(matrix.autoplot()))
    mosaic = matrix.autoplot(type="mosaic")
    areas = mosaic.data.eval("(right - left) * (top - bottom)")
    assert areas.tolist() == pytest.approx((mosaic.data["count"] / 4).tolist())
    assert set(ODD) <= set(drawn(mosaic))


def test_a_path_names_its_largest_terms():
    data = AUTO[["mpg", "weight", "year"]].rename(columns={"year": "a$b$"})
    fit = glmnet(penalty=0.5).fit("mpg ~ .", data)
    plot = fit.autoplot(top_n=1, min_penalty=0.1)
    path = tm.extract_fit_engine(fit).tidy(return_zeros=True).sort_values("step", kind="stable")
    path = path[(path["term"] != "(Intercept)") & (path["lambda"] >= 0.1)]
    assert plot.data["estimate"].tolist() == path["estimate"].tolist()
    texts = drawn(plot)
    assert any("a$b$" in text for text in texts)
    assert "weight" not in texts


def test_a_tree_shows_its_rules_with_parents_between_children():
    data = pd.DataFrame({"x": np.repeat(ODD, 20), "y": np.repeat(ODD, 20)})
    plot = tm.decision_tree("classification").fit("y ~ x", data).autoplot()
    assert plot.data["x"].tolist() == [0.5, 0, 1]
    texts = drawn(plot)
    assert f"x = {ODD[0]}" in texts
    assert any(text.startswith(ODD[0]) and text.endswith("\nn = 20") for text in texts)


def test_a_stump_draws_and_a_deep_tree_is_cut():
    stump = tm.decision_tree("regression", cost_complexity=1).fit(FORMULA, AUTO)
    assert "23.45\nn = 392" in drawn(stump.autoplot())
    deep = tm.decision_tree("regression", cost_complexity=0, min_n=2).fit(FORMULA, AUTO).autoplot()
    assert len(deep.data) < 40
    assert "print the model" in deep.labels.caption


def test_importance_has_three_spellings():
    fit = tm.lm("mpg ~ weight + year + horsepower", AUTO)
    plots = [
        tm.vip(fit, num_features=2),
        tm.autoplot(tm.vi(fit), num_features=2),
        fit.autoplot("importance", num_features=2),
    ]
    assert [each.data["Variable"].tolist() for each in plots] == [["weight", "year"]] * 3
    assert set(ODD) <= set(drawn(tm.vip(pd.DataFrame({"Variable": ODD, "Importance": [1, 2]}))))


def test_residual_checks_match_the_fit():
    data = AUTO.set_axis([f"${at}^^$" for at in range(len(AUTO))])
    fit = tm.lm("mpg ~ horsepower", data)
    plot, table = fit.autoplot(), fit.augment()
    first, normal, _, last = (x for _, x in plot.data.groupby("panel", observed=True))
    assert first["y"].tolist() == table[".resid"].tolist()
    assert last["x"].tolist() == table[".hat"].tolist()
    assert normal["x"].max() == pytest.approx(3.0172, abs=1e-4)  # R's qnorm(ppoints(392))
    assert f" {table['.cooksd'].idxmax()} " in drawn(plot)


def test_residual_checks_survive_a_model_with_one_fitted_value():
    fit = tm.glm("cylinders ~ 1", family="poisson", data=AUTO)
    assert any("deviance residuals" in text for text in drawn(fit.autoplot()))


def test_the_truth_is_found_beside_the_predictions():
    results = tm.fit_resamples(tm.linear_reg(), FORMULA, FOLDS, control=KEEP)
    for table in (results.collect_predictions(), results.augment()):
        plot = tm.autoplot(table)
        assert (plot.labels.y, plot.data["y"].tolist()) == ("Observed mpg", table["mpg"].tolist())
    logged = tm.linear_reg().fit("log(mpg) ~ weight", AUTO).augment(AUTO)
    assert tm.autoplot(logged).data["y"].tolist() == pytest.approx(np.log(AUTO["mpg"]).tolist())


@pytest.mark.parametrize("name", ODD)
def test_a_named_truth_may_have_missing_values_and_any_name(name):
    table = pd.DataFrame({".pred": [1.0, 2, 3], name: pd.array([2, None, 5], dtype="Int64")})
    plot = tm.autoplot(table.set_axis([7, 7, 7]), truth=name, type="residuals")
    assert plot.data["y"].tolist() == [1, 2]
    assert {f"Predicted {name}", "Left out: 1 row with a missing value."} <= set(drawn(plot))


def test_many_points_are_binned_with_no_outlier_lost_and_no_random_draw(large):
    table = tm.linear_reg().fit("y ~ x", large).augment(large)
    tm.set_seed(1)
    before = np.random.get_state()[1:3]
    plot = tm.autoplot(table)
    assert "Rows" in drawn(plot)
    assert len(plot.data) < 2000
    assert (plot.data["rows"].sum(), plot.data["y"].max()) == (len(large), large["y"].max())
    np.testing.assert_equal(np.random.get_state()[1:3], before)
    np.testing.assert_equal(tm.sample(100), tm.sample(100, seed=1))


@given(
    st.lists(
        st.sampled_from([1, "1", "a, b", "a", "b, a", "1 (2)", "x" * 50, "x" * 51]), min_size=1
    )
)
def test_distinct_values_keep_distinct_names(values):
    assert len(set(make_labels(values))) == len(set(values))
    pairs = pd.DataFrame({"one": values, "other": values[::-1]})
    assert len(set(join_labels(pairs))) == len(set(zip(values, values[::-1], strict=True)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tm.autoplot(AUTO), "got a table of `mpg`"),
        (lambda: tm.autoplot([1]), "takes resamples"),
        (lambda: tm.autoplot(tm.recipe("mpg ~ .", AUTO)), "takes resamples"),
        (lambda: tm.autoplot(tm.linear_reg()), "Fit or resample it first"),
        (lambda: tm.autoplot(pd.DataFrame({".pred_class": ["a"]})), "conf_mat"),
        (lambda: tm.autoplot(pd.DataFrame({".metric": ["rmse"]})), "results themselves"),
        (lambda: tm.autoplot(pd.DataFrame({".pred": [1], "x": [1]})), "truth="),
        (lambda: tm.autoplot(pd.DataFrame({".pred": [1]}), truht="y"), "Did you mean `truth`"),
        (lambda: tm.autoplot(pd.DataFrame({".pred": [1], "y": ["a"]}), "y"), "must hold numbers"),
        (lambda: tm.autoplot(FOLDS, metric="rmse"), "no argument `metric`"),
        (lambda: tm.lm(FORMULA, AUTO).autoplot("tree"), '"residuals", "importance"'),
        (lambda: knn().fit(FORMULA, AUTO).autoplot(), "augment"),
        (lambda: tm.cv_glmnet(IRIS[["a", "b"]], IRIS["c"], lambda_=[0, 0]).autoplot(), "above 0"),
        (
            lambda: tm.autoplot(pd.DataFrame([{".threshold": 1, "recall": "a", "precision": 1}])),
            "`recall` must hold numbers",
        ),
        (lambda: tm.vip(AUTO), "a fitted model"),
        (lambda: tm.vip(pd.DataFrame({"Variable": ["a"], "Importance": ["b"]})), "hold numbers"),
        (lambda: tm.fit_resamples(knn(), FORMULA, FOLDS).autoplot(metric="mae"), '"rmse", "rsq"'),
        (lambda: tm.workflow_set([FORMULA], [knn()]).autoplot(), "workflow_map"),
    ],
)
def test_what_cannot_be_drawn_says_what_to_do(call, message):
    with pytest.raises(tm.PytidycvError, match=message):
        call()


def test_without_plotnine_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "plotnine", None)
    with pytest.raises(ImportError, match="`plot` extra"):
        FOLDS.autoplot()


def test_importing_the_package_loads_no_plotting_library():
    code = "import sys, pytidycv; print({'plotnine', 'matplotlib', 'mizani'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.fixture(scope="module")
def tuned():
    grid = {"penalty": np.logspace(-2, 0, 50), "mixture": [0, 1]}
    model = glmnet(penalty=tm.tune(), mixture=tm.tune())
    return model.tune_grid(FORMULA, FOLDS, grid=grid, metrics=tm.rmse)


def test_fifty_points_get_bands_as_wide_as_asked(tuned):
    plot = tuned.autoplot(std_errs=2)
    assert "Bands: ± 2 standard errors." in drawn(plot)
    assert plot.layers[1].mapping["ymax"] == "mean + 2.000000 * std_err"
    assert not tuned.autoplot(std_errs=0).labels.caption


def test_an_added_layer_may_bring_its_own_data(tuned, flows):
    own = pd.DataFrame({"a": [1.0], "b": [1.0], "word": ["mine"]})
    curve = tm.roc_curve(IRIS.assign(y=IRIS["a"] > 5.5), "y", "b")
    for plot in (tuned.autoplot(), flows.autoplot("rmse"), tm.autoplot(curve), FOLDS.autoplot()):
        assert "mine" in drawn(plot + p9.geom_text(p9.aes("a", "b", label="word"), own))
