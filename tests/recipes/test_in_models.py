"""A recipe as a model's preprocessor."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    control_resamples,
    fit_resamples,
    linear_reg,
    make_splits,
    manual_rset,
    metric_set,
    rmse,
    vfold_cv,
    workflow,
)
from pytidycv.core.design import CaseWeights, Encoding, Invariance
from pytidycv.core.table import Table
from pytidycv.recipes import (
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_predictors,
    recipe,
)

D = pd.DataFrame({"x": range(1, 9), "y": [2, 3, 7, 6, 11, 10, 17, 15]})
NUMERIC, TREES = Encoding(), Encoding(indicators="none")
NUMBERS, NOMINAL = all_numeric_predictors(), all_nominal_predictors()


def mean_rmse(rec):
    odd, even = [0, 2, 4, 6], [1, 3, 5, 7]
    splits = [
        make_splits({"analysis": a, "assessment": b}, D) for a, b in [(even, odd), (odd, even)]
    ]
    folds = manual_rset(splits, ["Fold1", "Fold2"])
    results = fit_resamples(linear_reg(), rec, folds, metrics=metric_set(rmse))
    return results.collect_metrics()["mean"][0]


def test_a_trained_recipe_is_trained_again_in_each_fold():
    trained = recipe("y ~ x", D).step_range("x").prep()
    assert mean_rmse(trained) == pytest.approx(mean_rmse(recipe("y ~ x", D).step_range("x")))
    assert mean_rmse(recipe("y ~ x", D).step_normalize("x").prep()) == pytest.approx(3.1747867)


@pytest.mark.parametrize("skip", [False, True])
def test_a_transformed_outcome_is_scored_on_its_own_scale_and_not_needed_to_predict(skip):
    rec = recipe("y ~ x", D).step_log("y", skip=skip)
    assert mean_rmse(rec) == pytest.approx(0.3830707)
    predicted = workflow(rec, linear_reg()).fit(D).predict(D[["x"]])[".pred"]
    np.testing.assert_allclose(predicted, np.polyval(np.polyfit(D.x, np.log(D.y), 1), D.x))


def test_a_workflow_swaps_removes_and_gives_back_its_recipe():
    plain = recipe("y ~ x", D)
    flow = workflow().add_model(linear_reg()).add_recipe(plain)
    fitted = flow.update_recipe(plain.step_center("x")).fit(D)
    assert fitted.extract_recipe().tidy(1).value.tolist() == [4.5]
    assert fitted.tidy().estimate[0] == pytest.approx(D.y.mean())
    assert flow.remove_recipe().add_formula("y ~ 1").fit(D).tidy().term.tolist() == ["(Intercept)"]


def test_a_skipped_imputation_invents_no_truth(train):
    rec = recipe("xm ~ x", train).step_impute_mean("xm", skip=True)
    trained, design = rec.learn(Table.of(train), NUMERIC)
    assert design.outcome.missing() is None
    assert trained.replay(Table.of(train), outcome=True).outcome.missing().sum() == 3


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("skip", [False, True])
def test_predictions_stay_on_their_rows_when_a_step_removes_rows(train, skip):
    rec = recipe("y ~ x + xm", train).step_naomit("xm", skip=skip).step_rm("xm")
    predicted = workflow(rec, linear_reg()).fit(train).predict(train)[".pred"]
    kept = train.xm.notna()
    line = np.polyval(np.polyfit(train.x[kept], train.y[kept], 1), train.x)
    np.testing.assert_allclose(predicted, np.where(kept | skip, line, np.nan))


def test_a_new_level_is_marked_unless_a_step_takes_it(train, new):
    rec = recipe("y ~ g + gm", train)
    for encoding, steps in [(NUMERIC, rec.step_dummy(NOMINAL)), (TREES, rec)]:
        trained, _ = steps.learn(Table.of(train), encoding)
        with pytest.warns(PytidycvWarning, match='`g`.*"never".*step_novel'):
            design = trained.replay(Table.of(new), outcome=False)
        assert np.flatnonzero(design.unseen).tolist() == [1]
        assert [np.flatnonzero(marks).tolist() for marks in design.missing.values()] == [[2, 4]]
    trained, _ = rec.step_novel("g").step_dummy(NOMINAL).learn(Table.of(train), NUMERIC)
    assert trained.replay(Table.of(new), outcome=False).unseen is None


def test_trees_get_codes_and_levels(train):
    _, design = recipe("y ~ x + o + gm", train).learn(Table.of(train), TREES)
    assert design.levels == {1: ("low", "mid", "high"), 2: ("down", "up")}
    assert design.ordered == {1}
    np.testing.assert_array_equal(design.x.dense()[:, 1], train.o.cat.codes)


def test_weights_are_no_predictor_and_count_as_repeated_rows(train):
    rec = recipe("y ~ x + z + xm + k", train).step_impute_mean("xm", trim=0.1)
    rec = rec.step_center(NUMBERS - "z").step_pca(NUMBERS)
    trained, design = rec.learn(Table.of(train), Encoding(weights=CaseWeights("k", True)))
    repeated = rec.update_role("k", new_role="id").prep(train.iloc[np.arange(40).repeat(train.k)])
    assert design.names == ("PC1", "PC2", "PC3")
    replayed = trained.replay(Table.of(train.drop(columns="k")), outcome=False)
    np.testing.assert_allclose(abs(replayed.x.dense()), abs(repeated.bake(train, design.names)))


def test_a_function_needs_only_the_columns_that_it_uses(train):
    rec = recipe("y ~ x + g", train).update_role("g", new_role="id")
    rec = rec.step_mutate(a=lambda data: data.x * 2, y=lambda data: data.y / data.x)
    trained, design = rec.learn(Table.of(train), NUMERIC)
    np.testing.assert_allclose(design.outcome.values, train.y / train.x)
    assert trained.replay(Table.of(train[["x"]]), outcome=False).names == ("x", "a")


def test_text_that_no_step_converts_is_refused_before_any_fit(train):
    rec = recipe("y ~ x + g + f", train).step_dummy("f").step_zv("f_p").step_normalize(NUMBERS)
    with pytest.raises(PytidycvError, match=r"`g`\. Add step_dummy"):
        rec.check(Table.of(train), NUMERIC)
    assert rec.check(Table.of(train), TREES) == ("x", "g", "f", "y")


@pytest.mark.parametrize(
    ("formula", "steps", "message"),
    [
        ("y ~ x", lambda r: r.step_cut("x", breaks=1), r"`x`\. Add step_dummy"),
        ("y ~ x", lambda r: r.step_mutate(a="y / x"), "predictors `a` from the outcome"),
        ("y ~ x", lambda r: r.step_mutate(x=lambda d: d.y), "predictors `x` from the outcome"),
        ("y ~ xm", lambda r: r.step_impute_knn("xm", impute_with="y"), "from the outcome"),
        ("o ~ f", lambda r: r.step_dummy(all_nominal()), "no outcome.*all_nominal_predictors"),
        ("y + z ~ x", lambda r: r, "one outcome"),
        ("y ~ x", lambda r: r.step_poly("x", skip=True), "`x_poly_1`.*skip=True"),
        ("y ~ rare", lambda r: r.step_log("rare"), "`rare` is infinite"),
    ],
)
def test_a_recipe_that_no_model_can_use_is_refused(train, formula, steps, message):
    with pytest.raises(PytidycvError, match=message):
        workflow(steps(recipe(formula, train)), linear_reg(engine="glmnet", penalty=1)).fit(train)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (lambda r: r.step_log("y", skip=True).step_interact("~ x:z").step_dummy("g"), "ROWS"),
        (lambda r: r.step_impute_mean("x").step_mutate(k="factor(k)"), "ROWS"),
        (lambda r: r.step_dummy("g").step_zv(all_predictors()).step_normalize(NUMBERS), "SCALE"),
        (lambda r: r.step_normalize(NUMBERS).step_dummy("g"), "SCALE"),
        (lambda r: r.step_poly("x").step_normalize(NUMBERS), "SPAN"),
        (lambda r: r.step_poly("x").step_rm("x_poly_1"), "NONE"),
        (lambda r: r.step_center("x").step_interact("~ x:z"), "NONE"),
        (lambda r: r.step_normalize(all_numeric()), "NONE"),
        (lambda r: r.step_zv("x").step_center("x"), "NONE"),
        (lambda r: r.step_log("x", skip=True), "NONE"),
        (lambda r: r.step_mutate(x="x - mean(x)"), "NONE"),
        (lambda r: r.step_mutate(x="ifelse(x > 1, NA, x)").step_impute_mean("x"), "NONE"),
        (lambda r: r.step_range("x"), "NONE"),
    ],
)
def test_invariance_is_claimed_only_where_it_holds(train, steps, expected):
    rec = steps(recipe("y ~ x + z + k + g", train))
    assert rec.invariance(Table.of(train), NUMERIC) == Invariance[expected]


STEPS = [
    lambda r: r.step_normalize(NUMBERS),
    lambda r: r.step_center("x"),
    lambda r: r.step_scale(all_numeric()),
    lambda r: r.step_zv(all_predictors()),
    lambda r: r.step_zv(NUMBERS),
    lambda r: r.step_poly("z"),
    lambda r: r.step_rm("z_poly_1"),
    lambda r: r.step_rm("rare"),
    lambda r: r.step_sqrt("x"),
    lambda r: r.step_log("y", skip=True),
    lambda r: r.step_interact("~ x:z"),
    lambda r: r.step_mutate(a="abs(x - 1)", k="factor(k)"),
    lambda r: r.step_impute_mean(NUMBERS),
    lambda r: r.step_naomit(all_predictors()),
    lambda r: r.step_novel(NOMINAL),
    lambda r: r.step_unknown(NOMINAL),
    lambda r: r.step_dummy(NOMINAL),
]


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@settings(max_examples=100)
@given(
    columns=st.sets(st.sampled_from(["rare", "same", "g", "f", "o", "xm", "gm"]), max_size=3),
    steps=st.lists(st.sampled_from(STEPS), max_size=4),
    penalised=st.booleans(),
    seed=st.integers(1, 50),
)
def test_sharing_work_never_changes_a_result(mixed, columns, steps, penalised, seed):
    rec = recipe(" + ".join(["y ~ x + z + k", *sorted(columns)]), mixed)
    for step in steps:
        rec = step(rec)
    spec = linear_reg(penalty=0.1, mixture=0).set_engine("glmnet") if penalised else linear_reg()
    flow, folds = workflow(rec.step_dummy(NOMINAL), spec), vfold_cv(mixed, v=3, seed=seed)

    def predictions(share_work):
        control = control_resamples(save_pred=True, share_work=share_work)
        try:
            return flow.fit_resamples(folds, control=control).collect_predictions()
        except PytidycvError as error:
            return pd.DataFrame({"error": [type(error).__name__]})

    pd.testing.assert_frame_equal(predictions(True), predictions(False), rtol=1e-7, atol=1e-9)
