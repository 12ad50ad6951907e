"""A race drops what is clearly worse, and scores the rest as a grid does."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pytidycv as tm

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

auto = tm.load_dataset("Auto")
folds = tm.vfold_cv(auto, v=10, seed=1)
knn = tm.workflow("mpg ~ weight + year", tm.nearest_neighbor("regression", neighbors=tm.tune()))
lasso = tm.workflow("mpg ~ weight + year", tm.linear_reg(engine="glmnet", penalty=tm.tune()))
GRID = {"neighbors": [1, 2, 10, 20, 30, 200, 300]}


@settings(max_examples=8)
@given(st.integers(0, 1000), st.booleans())
def test_every_score_is_the_grids(seed, shares):
    flow, grid = (lasso, {"penalty": [0.01, 0.3, 2, 9]}) if shares else (knn, GRID)
    race = flow.tune_race_anova(folds, grid=grid, seed=seed)
    raced = race.collect_metrics(summarize=False, all_configs=True)
    whole = flow.tune_grid(folds, grid=grid).collect_metrics(summarize=False)
    both = raced.merge(whole, on=["id", ".config", ".metric"])
    assert len(both) == len(raced) < len(whole)
    np.testing.assert_allclose(both[".estimate_x"], both[".estimate_y"], rtol=1e-6)
    assert set(race.collect_metrics()["n"]) == {10}


def test_a_dropped_candidate_is_never_chosen_or_shown():
    control = tm.control_race(save_pred=True, extract=lambda fit: 1)
    race = knn.tune_race_anova(folds, grid=GRID, control=control, seed=1)
    finished = set(race.collect_metrics()["neighbors"])
    assert 300 not in finished
    assert race.select_by_pct_loss("-neighbors", limit=900)["neighbors"].item() == max(finished)
    assert set(race.show_best(n=99)["neighbors"]) == finished
    assert set(race.collect_predictions()["neighbors"]) == finished
    assert set(race.collect_predictions(all_configs=True)["neighbors"]) == set(GRID["neighbors"])
    assert race.collect_metrics(training=True)["train_mean"].notna().all()
    assert len(race.augment()) == len(race.fit_best().predict(auto)) == len(auto)
    assert tm.as_workflow_set(race=race).rank_results()["rank"].max() == len(finished)
    assert "lost the race" in repr(race)
    assert set(tm.plot_race(race).data["fate"]) == {"dropped", "finished"}


def test_a_larger_is_better_metric_keeps_the_larger():
    race = knn.tune_race_anova(folds, grid={"neighbors": [1, 20]}, metrics=tm.rsq, seed=1)
    assert race.select_best()["neighbors"].item() == 20


def test_workers_change_nothing():
    flow = knn.update_model(knn.spec.set_args(dist_power=tm.tune()))
    alone, shared = (
        flow.tune_race_anova(
            folds, grid=GRID | {"dist_power": [1, 2]}, control=tm.control_race(n_jobs=n), seed=1
        ).collect_metrics(all_configs=True)
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(alone, shared)


def test_ctrl_c_keeps_the_finished_rounds():
    calls = iter(range(99))

    def extract(_):
        if next(calls) == 9:
            raise KeyboardInterrupt

    control = tm.control_race(extract=extract, alpha=1e-9)
    with pytest.warns(tm.PytidycvWarning, match="first 2 rounds are kept"):
        race = knn.tune_race_anova(folds, grid={"neighbors": [19, 20]}, control=control, seed=1)
    assert set(race.collect_metrics()["n"]) == {4}
    assert len(race.select_best()) == 1


@pytest.mark.parametrize(
    ("resamples", "message"), [(tm.vfold_cv(auto, 3), "burn_in"), (tm.loo_cv(auto), "one row")]
)
def test_resamples_that_cannot_be_raced_are_refused(resamples, message):
    with pytest.raises(tm.PytidycvError, match=message):
        knn.tune_race_anova(resamples, grid=GRID)


def test_ctrl_c_in_the_first_round_keeps_the_finished_fits():
    calls = iter(range(99))

    def extract(_):
        if next(calls) == 4:
            raise KeyboardInterrupt

    control = tm.control_race(extract=extract)
    with pytest.warns(tm.PytidycvWarning, match="partial"):
        race = knn.tune_race_anova(folds, grid={"neighbors": [19, 20]}, control=control, seed=1)
    with pytest.warns(tm.PytidycvWarning, match="partial"):
        assert set(race.collect_metrics()["n"]) == {2}
    with pytest.raises(tm.PytidycvError, match="partial"):
        race.select_best()
