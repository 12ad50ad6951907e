"""A choice follows the metric that R follows, on rows that every candidate scored."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm
from pytidycv.evaluation import job

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

seats = tm.load_dataset("Carseats")


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        (None, "roc_auc"),
        (tm.metric_set(tm.brier_class, tm.accuracy), "brier_class"),
        ([tm.sens, tm.roc_auc], "sens"),
    ],
)
def test_the_default_metric_is_rs_and_is_named(metrics, expected):
    knn = tm.nearest_neighbor("classification", neighbors=tm.tune())
    flows = tm.workflow_set({"all": "US ~ Advertising + Price"}, {"knn": knn}).workflow_map(
        resamples=tm.vfold_cv(seats, v=3, seed=1), grid={"neighbors": [1, 9, 90]}, metrics=metrics
    )
    tuned = flows.extract_workflow_set_result("all_knn")
    for choose in (
        tuned.show_best,
        tuned.select_best,
        lambda *metric: tuned.select_by_one_std_err("-neighbors", metric=(*metric, None)[0]),
        lambda *metric: tuned.select_by_pct_loss("-neighbors", metric=(*metric, None)[0]),
        lambda *metric: tuned.fit_best(*metric).predict(seats),
        flows.rank_results,
    ):
        with pytest.warns(tm.PytidycvWarning, match=f'"{expected}" is used'):
            pd.testing.assert_frame_equal(choose(), choose(expected))


def with_one_missing_cell():
    i = np.arange(300)
    data = pd.DataFrame({"x": np.sin(i), "flag": (i % 8 == 0) * 1.0})
    data["y"] = data.x + 20 * data.flag + np.cos(i**2)
    data.loc[1, "flag"] = np.nan
    return data, [5, 19], 19


def with_hard_rows_missing():
    draws, i = np.random.default_rng(2), np.arange(120)
    hard = i % 10 == 3
    y = np.sin(i) + draws.normal(size=120) * np.where(hard, 9, 1)
    noise = pd.DataFrame((draws.random((120, 40)) < 0.15) * 1.0).add_prefix("noise")
    noise.loc[hard] = np.nan
    return pd.DataFrame({"x": np.sin(i), "y": y}).join(noise), [1.5, 99], 1.5


@pytest.mark.parametrize("kept", [0, 10**9], ids=["fitted again", "kept"])
@pytest.mark.parametrize("scheme", [lambda x: tm.vfold_cv(x, v=5, seed=1), tm.loo_cv])
@pytest.mark.parametrize("case", [with_one_missing_cell, with_hard_rows_missing])
def test_candidates_are_compared_on_the_rows_that_all_scored(case, scheme, kept, monkeypatch):
    monkeypatch.setattr(job, "_FEW_PREDICTIONS", kept)
    data, cuts, winner = case()
    data = data.head(120)
    steps = tm.recipe("y ~ .", data).step_nzv(tm.all_predictors(), freq_cut=tm.tune())
    tuned = tm.linear_reg().tune_grid(steps, scheme(data), grid={"freq_cut": cuts})
    with pytest.warns(tm.PytidycvWarning, match="on the rows that all scored"):
        assert tuned.select_best("rmse")["freq_cut"].item() == winner


def test_a_set_is_ranked_on_the_rows_that_all_scored():
    data, _, _ = with_hard_rows_missing()
    flows = tm.workflow_set({"skips": "y ~ .", "whole": "y ~ x"}, {"lm": tm.linear_reg()})
    flows = flows.workflow_map(resamples=tm.vfold_cv(data, v=5, seed=1), metrics=tm.rmse)
    ranked = flows.rank_results()
    assert ranked["wflow_id"].tolist() == ["whole_lm", "skips_lm"]
    assert ranked["mean"][1] < ranked["mean"][0]


def test_a_candidate_that_scored_few_rows_is_never_chosen():
    data = seats.assign(leak=seats["Sales"].where(seats.index % 4 == 0) + seats["Age"] / 99)
    flows = tm.workflow_set({"few": "Sales ~ leak", "all": "Sales ~ Price"}, [tm.linear_reg()])
    flows = flows.workflow_map(resamples=tm.vfold_cv(data, v=5, seed=1), metrics=tm.rmse)
    with pytest.warns(tm.PytidycvWarning, match="could not be computed on most"):
        assert flows.rank_results()["wflow_id"][0] == "all_linear_reg"


@pytest.mark.parametrize("scheme", [lambda x: tm.vfold_cv(x, v=3, seed=1), tm.loo_cv])
@pytest.mark.parametrize("share", [0.3, None], ids=["few rows in common", "none"])
def test_a_set_is_ranked_well_where_all_scored_few_of_the_same_rows(scheme, share):
    draws = np.random.default_rng(1)
    data = pd.DataFrame(draws.normal(size=(200, 12))).add_prefix("x")
    y = data["x11"] + draws.normal(size=200)
    alternate = np.add.outer(np.arange(200), np.arange(12)) % 2 == 0
    data = data.mask(draws.random(data.shape) < share if share else alternate)
    flows = tm.workflow_set({name: f"y ~ {name}" for name in data}, {"lm": tm.linear_reg()})
    flows = flows.workflow_map(resamples=scheme(data.assign(y=y)), metrics=tm.rmse)
    with pytest.warns(tm.PytidycvWarning, match="Few rows were scored by every"):
        assert flows.rank_results()["wflow_id"][0] == "x11_lm"


def test_a_set_is_ranked_by_a_metric_that_all_have():
    folds, spec = tm.vfold_cv(seats, v=2, seed=1), tm.logistic_reg()
    flows = tm.as_workflow_set(
        price=spec.fit_resamples("US ~ Price", folds),
        adverts=spec.fit_resamples("US ~ Advertising", folds, metrics=tm.accuracy),
    )
    with pytest.warns(tm.PytidycvWarning, match='"accuracy" is used'):
        assert flows.rank_results()["wflow_id"][0] == "adverts"
    with pytest.raises(tm.PytidycvError, match="`roc_auc` was not computed for `adverts`"):
        flows.rank_results("roc_auc")


def test_no_choice_is_made_among_infinite_scores():
    steps = tm.recipe("Sales ~ Price", seats).step_poly("Price", degree=tm.tune())
    folds = tm.vfold_cv(seats, v=2, seed=1)
    tuned = tm.linear_reg().tune_grid(steps, folds, grid={"degree": [1, 2]}, metrics=tm.mape)
    with pytest.raises(tm.PytidycvError, match="finite"):
        tuned.select_best()
