"""The shared route gives what plain refits give, and it is really taken."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pytidycv as tm
from pytidycv.engines.linear import sharing
from pytidycv.evaluation import run

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

MODELS = {
    "lm": (tm.linear_reg(), "y", None),
    "logistic": (tm.logistic_reg(), "side", None),
    "poisson": (tm.poisson_reg(), "count", None),
    "net": (tm.linear_reg(engine="glmnet", penalty=tm.tune(), mixture=0.5), "y", [0.01, 0.3]),
}
SCHEMES = {
    "vfold": lambda data: tm.vfold_cv(data, v=4, repeats=2),
    "loo": tm.loo_cv,
    "bootstraps": lambda data: tm.bootstraps(data, times=5, apparent=True),
    "monte_carlo": lambda data: tm.mc_cv(data, times=4),
    "groups": lambda data: tm.group_vfold_cv(data, "group", v=3),
    "rolling": lambda data: tm.rolling_origin(data, initial=25, assess=5, skip=3),
}
PREPROCESSORS = {
    "numbers": lambda y, data: f"{y} ~ a + b",
    "factors": lambda y, data: f"{y} ~ a * kind + text",
    "no_intercept": lambda y, data: f"{y} ~ a + kind - 1",
    "poly": lambda y, data: f"{y} ~ poly(a, 3) + scale(b)",
    "raw_poly": lambda y, data: f"{y} ~ poly(I(a + 8), 4, raw = TRUE)",
    "aliased": lambda y, data: f"{y} ~ a + I(2 * a) + b",
    "bare_recipe": lambda y, data: tm.recipe(f"{y} ~ a + b + kind", data).step_center("a"),
    "recipe": lambda y, data: (
        tm.recipe(f"{y} ~ a + b + kind + text", data)
        .step_dummy(tm.all_nominal_predictors())
        .step_zv(tm.all_predictors())
        .step_normalize(tm.all_predictors())
    ),
}
MESSES = ["missing", "missing_outcome", "rare_text", "rare_category", "unused", "offset", "outlier"]


def messy(seed, messes, n=44):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    data = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "kind": pd.Categorical(rng.choice(["p", "q"], n), ["p", "q", "r"]),
            "text": rng.choice(["u", "v"], n),
            "group": np.arange(n) % 7,
            "w": rng.integers(0, 4, n),
            "y": a - b + rng.normal(size=n),
            "side": np.where(a / 2 + rng.logistic(size=n) > 0, "up", "down"),
            "count": rng.poisson(np.exp(1 + a / 3)).astype(float),
        }
    )
    rows = iter(rng.permutation(n))
    changes = {
        "missing": {"b": np.nan, "text": None},
        "missing_outcome": {"y": np.nan, "side": None, "count": np.nan},
        "rare_text": {"text": "a rare one"},
        "rare_category": {"kind": "r"},
        "outlier": {"b": 300.0, "y": 1e6},
    }
    for mess in sorted(messes):
        for column, value in changes.get(mess, {}).items():
            data.loc[next(rows), column] = value
    if "offset" in messes:
        data["b"] = data["b"] * 1e3 + 1.7e9
    if "unused" not in messes:
        data["kind"] = data["kind"].cat.remove_unused_categories()
    return data


def evaluated(flow, folds, penalties, share_work):
    control = tm.control_resamples(save_pred=True, share_work=share_work)
    try:
        if penalties:
            return flow.tune_grid(folds, grid={"penalty": penalties}, control=control)
        return flow.fit_resamples(folds, control=control)
    except tm.PytidycvError as error:
        return type(error)


@settings(max_examples=250)
@given(
    st.sampled_from(sorted(MODELS)),
    st.sampled_from(sorted(SCHEMES)),
    st.sampled_from(sorted(PREPROCESSORS)),
    st.sets(st.sampled_from(MESSES), max_size=3),
    st.sampled_from([None, None, tm.frequency_weights("w"), tm.importance_weights("w")]),
    st.integers(0, 10_000),
)
def test_shared_work_equals_plain_refits(model, scheme, preprocessor, messes, weights, seed):
    data = messy(seed, messes)
    spec, outcome, penalties = MODELS[model]
    flow = tm.workflow(PREPROCESSORS[preprocessor](outcome, data), spec)
    flow = flow.add_case_weights(weights) if weights else flow
    tm.set_seed(seed)
    folds = SCHEMES[scheme](data)
    shared, plain = (evaluated(flow, folds, penalties, each) for each in (True, False))
    if isinstance(plain, type):
        assert shared is plain
        return
    # R's rule for stopping a glm's iterations leaves errors of about this size.
    tolerance = {"rtol": 1e-7, "atol": 1e-7} if outcome == "y" else {"rtol": 1e-5, "atol": 1e-6}
    for collect in (tm.collect_predictions, tm.collect_metrics):
        pd.testing.assert_frame_equal(collect(shared), collect(plain), **tolerance)
    failed = [x.collect_notes().query("type == 'error'")["id"].tolist() for x in (shared, plain)]
    assert failed[0] == failed[1]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("preprocessor", PREPROCESSORS)
def test_least_squares_needs_no_refit(scheme, preprocessor, monkeypatch):
    data = messy(1, {"missing_outcome", "offset"}, n=120)
    monkeypatch.setattr(run, "refit_resample", None)
    tm.set_seed(1)
    folds = SCHEMES[scheme](data)
    results = tm.linear_reg().fit_resamples(PREPROCESSORS[preprocessor]("y", data), folds)
    assert len(results.collect_metrics(summarize=False)) == 2 * len(folds)


@pytest.mark.parametrize("held_cells", [0, 10**9])
def test_many_blocks_of_rows_give_the_same(held_cells, monkeypatch):
    monkeypatch.setattr(sharing, "_HELD_CELLS", held_cells)
    data = messy(2, {"missing", "rare_text"}, n=70_000)
    flow = tm.workflow("y ~ a * kind + b + text", tm.linear_reg())
    for folds in (tm.vfold_cv(data, v=3, seed=1), tm.bootstraps(data, times=2, seed=1)):
        shared, plain = (evaluated(flow, folds, None, each) for each in (True, False))
        pd.testing.assert_frame_equal(
            shared.collect_predictions(), plain.collect_predictions(), atol=1e-9
        )


@pytest.mark.parametrize("share_work", [True, False])
def test_a_held_out_outcome_does_not_reach_its_fold(share_work):
    data = messy(3, set())
    folds = tm.vfold_cv(data, v=4, seed=1)
    changed = data.copy()
    changed.loc[folds.splits[0].out_id, "y"] = 1e15
    with warnings.catch_warnings(action="ignore"):
        before, after = (
            evaluated(
                tm.workflow("y ~ a + b", tm.linear_reg()),
                tm.vfold_cv(x, v=4, seed=1),
                None,
                share_work,
            )
            .collect_predictions()
            .query("id == 'Fold1'")[".pred"]
            for x in (data, changed)
        )
    np.testing.assert_allclose(after, before, rtol=1e-12)


@pytest.mark.parametrize("scheme", ["vfold", "bootstraps"])
@pytest.mark.parametrize(
    ("spec", "outcome"), [(tm.linear_reg(), "y"), (tm.decision_tree("classification"), "side")]
)
def test_a_wide_design_made_once_gives_the_same(spec, outcome, scheme):
    data = messy(4, {"missing", "missing_outcome"})[[outcome, "a", "b", "w"]]
    data = data.join(pd.DataFrame(np.random.default_rng(4).normal(size=(len(data), 110))))
    flow = tm.workflow(f"{outcome} ~ . + log(abs(a))", spec).add_case_weights(
        tm.frequency_weights("w")
    )
    tm.set_seed(4)
    folds = SCHEMES[scheme](data)
    shared, plain = (evaluated(flow, folds, None, each) for each in (True, False))
    for collect in (tm.collect_predictions, tm.collect_metrics, tm.collect_notes):
        pd.testing.assert_frame_equal(collect(shared), collect(plain))
    assert repr(shared) == repr(plain)


@settings(max_examples=15)
@given(
    st.sampled_from(["step_pca", "step_pls"]),
    st.sampled_from(["vfold", "bootstraps"]),
    st.sets(st.sampled_from(["missing", "missing_outcome", "rare_text"])),
    st.integers(0, 10_000),
)
def test_candidates_that_share_steps_score_as_they_do_alone(step, scheme, messes, seed):
    data = messy(seed, messes)
    steps = tm.recipe("y ~ a + b + group + count + text", data).step_impute_mean("b", "count")
    steps = steps.step_ns("a", deg_free=tm.tune()).step_rm("text")
    outcome = {"outcome": "y"} if step == "step_pls" else {}
    steps = getattr(steps, step)(tm.all_predictors(), num_comp=tm.tune(), **outcome)
    tm.set_seed(seed)
    flow, folds = tm.workflow(steps, tm.linear_reg()), SCHEMES[scheme](data)
    tuned = flow.tune_grid(folds, grid={"deg_free": [2, 3], "num_comp": [1, 2, 4]}, metrics=tm.rmse)
    for _, row in tuned.collect_metrics().iterrows():
        alone = flow.finalize_workflow(row).fit_resamples(folds, metrics=tm.rmse)
        assert alone.collect_metrics()["mean"].item() == pytest.approx(row["mean"], rel=1e-7)


@settings(max_examples=25)
@given(
    st.sampled_from(["lm", "logistic", "poisson"]),
    st.sampled_from(["vfold", "bootstraps", "rolling"]),
    st.sampled_from(sorted(PREPROCESSORS)),
    st.sets(st.sampled_from(MESSES), max_size=2),
    st.integers(0, 10_000),
)
def test_extracts_of_shared_work_equal_those_of_refits(model, scheme, preprocessor, messes, seed):
    data, (spec, outcome, _) = messy(seed, messes, n=80), MODELS[model]
    tm.set_seed(seed)
    flow, folds = (
        tm.workflow(PREPROCESSORS[preprocessor](outcome, data), spec),
        SCHEMES[scheme](data),
    )
    tables = []
    for share_work in True, False:
        control = tm.control_resamples(extract=tm.tidy, share_work=share_work)
        try:
            tables.append(flow.fit_resamples(folds, control=control).collect_extracts(unnest=True))
        except tm.PytidycvError:
            tables.append(pd.DataFrame())
    pd.testing.assert_frame_equal(*tables, rtol=1e-4, atol=1e-6)
