"""Specs, workflows, fits and results: immutable, picklable, printable, and safe with any data."""

import pickle

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pytidycv as tm

seats = tm.load_dataset("Carseats").iloc[:90]
FORMULA = "Sales ~ Price + ShelveLoc * US"
flow = tm.workflow(FORMULA, tm.linear_reg())
keep = tm.control_resamples(save_pred=True)
text = seats.astype({"ShelveLoc": object, "US": object})

FORMS = {
    "duplicate index": seats.set_axis([7] * len(seats)),
    "multi-index": seats.set_index(["Age", "Urban"]),
    "text": text,
    "nullable": text.convert_dtypes(),
    "arrow": text.convert_dtypes(dtype_backend="pyarrow"),
    "arrow dictionary": pa.table(seats).to_pandas(types_mapper=pd.ArrowDtype),
    "objects": seats.astype(object),
    "narrow": seats.astype({"Price": "uint8"}),
    "polars": pl.from_pandas(seats),
    "pyarrow": pa.table(seats),
    "odd neighbours": seats.assign(lists=[[1]] * len(seats)).rename(columns={"Age": 0}),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_data_gives_the_same(form):
    data = FORMS[form]
    got, clean = (
        flow.fit_resamples(tm.vfold_cv(x, v=3, seed=1), control=keep) for x in (data, seats)
    )
    pd.testing.assert_frame_equal(got.collect_predictions(), clean.collect_predictions())
    assert got.augment()[".pred"].tolist() == pytest.approx(clean.augment()[".pred"].tolist())
    predicted = flow.fit(data).augment(data)
    np.testing.assert_allclose(predicted[".pred"], flow.fit(seats).predict(seats)[".pred"])
    if isinstance(data, pd.DataFrame):
        assert predicted.index.equals(data.index)


def test_later_changes_to_the_data_reach_nothing():
    data = seats.copy()
    folds, model = tm.vfold_cv(data, v=3, seed=1), tm.lm(FORMULA, data)
    before = flow.fit_resamples(folds).collect_metrics(), model.residuals()
    pd.testing.assert_frame_equal(data, seats)
    data.loc[:, "Sales"] = 0.0
    pd.testing.assert_frame_equal(flow.fit_resamples(folds).collect_metrics(), before[0])
    pd.testing.assert_series_equal(model.residuals(), before[1])


def test_changing_a_table_of_results_changes_nothing_else():
    results = flow.fit_resamples(tm.vfold_cv(seats, v=3, seed=1), control=keep)
    for collect in (tm.collect_metrics, tm.collect_predictions, tm.augment):
        table, before = collect(results), collect(results).copy()
        for name in table.select_dtypes("number"):
            table.loc[:, name] = 0
        pd.testing.assert_frame_equal(collect(results), before)


def test_verbs_give_new_objects():
    spec = tm.linear_reg()
    changed = tm.set_args(tm.set_engine(spec, "glmnet"), penalty=1)
    assert (spec.engine, changed.engine, dict(changed.args)["penalty"]) == ("lm", "glmnet", 1)
    assert flow.update_model(changed).spec is changed
    assert flow.remove_model().spec is flow.remove_formula().preprocessor is None
    assert flow.update_formula("Sales ~ Age").preprocessor.text == "Sales ~ Age"
    assert (flow.spec.engine, flow.preprocessor.text) == ("lm", FORMULA)
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        flow.spec = changed


def test_rs_keywords_work_in_function_style():
    folds = tm.vfold_cv(seats, v=3, seed=1)
    results = tm.fit_resamples(object=flow, resamples=folds)
    same = tm.fit_resamples(tm.linear_reg(), preprocessor=FORMULA, resamples=folds)
    pd.testing.assert_frame_equal(tm.collect_metrics(x=results), same.collect_metrics())
    assert len(tm.predict(object=tm.fit(object=flow, data=seats), new_data=seats)) == len(seats)


def test_everything_pickles():
    model = flow.fit(seats)
    results = flow.fit_resamples(tm.vfold_cv(seats, v=3, seed=1), control=keep)
    model_again, results_again = pickle.loads(pickle.dumps((model, results)))
    pd.testing.assert_frame_equal(model_again.augment(seats), model.augment(seats))
    pd.testing.assert_frame_equal(
        results_again.collect_predictions(), results.collect_predictions()
    )
    assert repr(results_again.extract_workflow()) == repr(flow)


def test_resampling_leaves_every_random_stream_alone():
    folds, before = tm.vfold_cv(seats, v=3, seed=1), np.random.get_state()[1].copy()
    tm.set_seed(1)
    tm.rand_forest("regression", trees=3).fit_resamples(FORMULA, folds)
    assert tm.sample(100, 5).tolist() == tm.sample(100, 5, seed=1).tolist()
    assert (np.random.get_state()[1] == before).all()


def test_predicting_no_rows_and_rows_with_missing_values():
    for model in (flow.fit(seats), tm.logistic_reg().fit("US ~ Price", seats)):
        assert model.predict(seats.head(0)).shape == (0, 1)
        with pytest.warns(tm.PytidycvWarning, match="1 row with missing values in `Price`"):
            predicted = model.predict(seats.head(2).assign(Price=[np.nan, 100]))
        assert predicted.iloc[:, 0].isna().tolist() == [True, False]


def test_a_class_that_a_fold_never_saw_gets_probability_zero():
    data = seats.assign(g=["rare", *seats["US"].iloc[1:]])
    with pytest.warns(tm.PytidycvWarning):
        results = tm.decision_tree("classification").fit_resamples(
            "g ~ Price", tm.vfold_cv(data, 3, seed=1), control=keep
        )
    table = results.collect_predictions().set_index(".row")
    assert table.loc[0, ".pred_rare"] == 0
    np.testing.assert_allclose(table[[".pred_No", ".pred_rare", ".pred_Yes"]].sum(axis=1), 1)


def test_the_training_error_is_each_fits_own():
    folds = tm.vfold_cv(seats, v=3, seed=1)
    results = flow.fit_resamples(folds, metrics=tm.mse)
    own = [(tm.lm(FORMULA, split.analysis()).residuals() ** 2).mean() for split in folds]
    assert results.collect_metrics(False, training=True)[
        ".train_estimate"
    ].tolist() == pytest.approx(own)
    assert results.collect_metrics(type="wide", training=True)["train_mse"].item() == pytest.approx(
        np.mean(own)
    )


def test_extracts_are_each_folds_fit():
    folds = tm.vfold_cv(seats, v=3, seed=1)
    results = flow.fit_resamples(folds, control=tm.control_resamples(extract=tm.tidy))
    expected = [tm.lm(FORMULA, split.analysis()).tidy() for split in folds]
    pd.testing.assert_frame_equal(results.collect_extracts()[".extracts"][2], expected[2])
    assert results.collect_extracts(unnest=True)["estimate"].tolist() == pytest.approx(
        pd.concat(expected)["estimate"].tolist()
    )


def test_what_is_inside_a_last_fit():
    split = tm.initial_split(seats, seed=1)
    last, direct = flow.last_fit(split), tm.lm(FORMULA, split.training())
    pd.testing.assert_frame_equal(last.extract_fit_parsnip().tidy(), direct.tidy())
    ours, theirs = (x.augment().filter(regex=r"^\.") for x in (last.extract_fit_engine(), direct))
    assert ours.shape == (len(split.in_id), 6)
    pd.testing.assert_frame_equal(ours, theirs)
    pd.testing.assert_frame_equal(last.augment(), last.extract_workflow().augment(split.testing()))


def test_printing_reads_like_rs():
    spec = tm.linear_reg(penalty=tm.tune(), engine="glmnet")
    assert repr(spec).startswith(
        "Linear Regression Model Specification (regression)\n\nMain Arguments:\n  penalty = tune()"
    )
    assert "Preprocessor: Formula\nModel: linear_reg()" in repr(flow)
    assert repr(flow.fit(seats)).startswith("══ Workflow [trained]")
    assert repr(flow.fit(seats).extract_fit_parsnip()).startswith("parsnip model object\n\nCall:")
    text = repr(tm.lm("mpg ~ horsepower", tm.load_dataset("Auto")).summary())
    assert "horsepower  -0.157845   0.006446  -24.49   <2e-16 ***" in text
    assert "F-statistic: 599.7 on 1 and 390 DF, p-value: < 2.2e-16" in text


def test_subset_takes_positions_or_a_mask():
    cheap = (seats["Price"] < 120).to_numpy()
    expected = tm.lm(FORMULA, seats[cheap], weights="Age").tidy()
    for subset in (cheap, np.flatnonzero(cheap)):
        pd.testing.assert_frame_equal(tm.lm(FORMULA, seats, subset, "Age").tidy(), expected)
    with pytest.raises(tm.PytidycvError, match="`subset` must be positions from 0"):
        tm.glm(FORMULA, data=seats, subset=[-1])


def test_a_short_frame_is_read_as_a_long_one_is():
    ids = 2**60 + np.arange(len(seats)) % 3
    short = seats.assign(id=ids, count=np.arange(len(seats)) % 4)
    long = pd.concat([short] * 30)
    formula = "Sales ~ Price + Age + Income + factor(id) + factor(count)"
    pd.testing.assert_series_equal(tm.lm(formula, short).coef(), tm.lm(formula, long).coef())


def test_polars_factors_are_coded_as_rs_are():
    values = pl.Series("g", list("zam"))
    for dtype, expected in [(pl.Categorical, ["gm", "gz"]), (pl.Enum(list("mza")), ["gz", "ga"])]:
        assert list(tm.model_matrix("~ g", values.cast(dtype).to_frame()))[1:] == expected


def test_the_training_error_of_a_last_fit_is_that_fits():
    split = tm.initial_split(seats, seed=1)
    last = tm.rand_forest("regression", trees=3).last_fit(FORMULA, split, metrics=tm.mse)
    own = (last.extract_workflow().augment(split.training())[".resid"] ** 2).mean()
    for _ in range(2):
        assert last.collect_metrics(training=True)[".train_estimate"].item() == pytest.approx(own)


def test_a_recipe_refuses_moments_that_lost_their_time_zone():
    data = seats.assign(
        at=pd.date_range("2020-01-31 21:00", periods=len(seats), freq="h", tz="Asia/Tokyo")
    )
    trained = tm.recipe("Sales ~ at", data).step_date("at", features=["doy"]).prep()
    with pytest.raises(tm.PytidycvError, match="time zone"):
        trained.bake(data.assign(at=data["at"].dt.tz_localize(None)))


def test_a_category_left_for_lm_never_predicts_as_another_level():
    bare = tm.workflow(tm.recipe("Sales ~ Price + ShelveLoc", seats), tm.linear_reg())
    model = bare.fit(seats.query("ShelveLoc != 'Bad'"))
    with pytest.warns(
        tm.PytidycvWarning, match='`ShelveLoc` has levels with no training rows .*"Bad"'
    ):
        predicted = model.predict(seats)[".pred"]
    assert predicted.isna().tolist() == (seats["ShelveLoc"] == "Bad").tolist()
    with pytest.raises(tm.PytidycvError, match="fewer than 2 levels"):
        bare.fit(seats.query("ShelveLoc == 'Bad'"))
