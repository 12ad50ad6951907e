"""Grids, choices, nested resampling and workflow sets."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

auto = tm.load_dataset("Auto").iloc[::4, :8]
folds = tm.vfold_cv(auto, v=4, seed=1)
knn = tm.workflow("mpg ~ weight + year", tm.nearest_neighbor("regression", neighbors=tm.tune()))
steps = tm.recipe("mpg ~ horsepower", auto).step_poly("horsepower", degree=tm.tune())


def test_each_candidate_scores_as_it_does_alone():
    flow = knn.update_model(knn.spec.set_args(weight_func=tm.tune("kernel")))
    grid = {"neighbors": [9, 1, 9, 4], "kernel": ["triangular", "optimal"]}
    table = flow.tune_grid(folds, grid=grid, metrics=tm.rmse).collect_metrics()
    assert table["neighbors"].tolist() == [1, 1, 4, 4, 9, 9]
    for _, row in table.iterrows():
        alone = flow.finalize_workflow(row).fit_resamples(folds, metrics=tm.rmse)
        assert alone.collect_metrics()["mean"].item() == pytest.approx(row["mean"])


def test_a_recipe_is_prepared_once_for_each_fold():
    sizes = []
    counting = tm.recipe("mpg ~ weight", auto).step_mutate(
        z=lambda rows: sizes.append(len(rows)) or rows["weight"] ** 2
    )
    spec = tm.nearest_neighbor("regression", neighbors=tm.tune(), dist_power=tm.tune())
    spec.tune_grid(counting, folds, grid={"neighbors": [1, 3], "dist_power": [1, 2]})
    assert sum(size in (73, 74) for size in sizes) == len(folds)


def test_a_size_spreads_over_the_parameters_ranges():
    chosen = knn.extract_parameter_set_dials().update(neighbors=tm.neighbors((2, 20)))
    table = knn.tune_grid(folds, grid=4, param_info=chosen, metrics=tm.rmse).collect_metrics()
    assert table["neighbors"].tolist() == [2, 8, 14, 20]


def test_mtry_learns_its_range_from_the_predictors():
    spec = tm.rand_forest("regression", mtry=tm.tune(), trees=3)
    assert set(
        spec.tune_grid("mpg ~ weight + year + origin", folds, grid=5).collect_metrics()["mtry"]
    ) == {1, 2, 3}


def test_an_impossible_submodel_costs_only_itself(monkeypatch):
    engine = knn.spec.engine_class()
    fit = engine.fit
    monkeypatch.setattr(
        engine, "fit", lambda self, rows: fit(self, rows) if self.neighbors < 9 else 1 / 0
    )
    with pytest.warns(tm.PytidycvWarning, match="failed"):
        results = knn.tune_grid(folds, grid={"neighbors": [2, 9]})
    assert set(results.collect_metrics()["neighbors"]) == {2}
    with pytest.warns(tm.PytidycvWarning, match="pre0_mod2_post0"):
        assert results.select_best()["neighbors"].item() == 2


def test_a_candidate_that_failed_in_a_fold_is_compared_on_the_others():
    data = pd.DataFrame({"x": [1, 2] * 7 + [3, 1]}).assign(
        y=lambda d: d["x"] ** 4 + np.arange(16) / 99
    )
    curved = tm.recipe("y ~ x", data).step_poly("x", degree=tm.tune())
    with pytest.warns(tm.PytidycvWarning):
        results = tm.linear_reg().tune_grid(
            curved, tm.vfold_cv(data, 4, seed=1), grid={"degree": [1, 2]}, metrics=tm.rmse
        )
    with pytest.warns(tm.PytidycvWarning, match="fewer resamples"):
        best, chosen = results.show_best(), results.select_best()
    each = results.collect_metrics(summarize=False).pivot(
        index="id", columns="degree", values=".estimate"
    )
    order = each.dropna().mean().sort_values().index.tolist()
    assert (best["degree"].tolist(), chosen["degree"].item()) == (order, order[0])
    assert sorted(best["n"]) == [3, 4]


def test_an_extract_sees_its_own_submodel():
    spec = tm.linear_reg(engine="glmnet", penalty=tm.tune())
    results = spec.tune_grid(
        "mpg ~ .", folds, grid={"penalty": [0.1, 2]}, control=tm.control_grid(extract=tm.coef)
    )
    for _, row in results.collect_extracts().query("id == 'Fold1'").iterrows():
        alone = spec.finalize_model(row).fit("mpg ~ .", folds.splits[0].analysis()).coef()
        pd.testing.assert_series_equal(row[".extracts"], alone)


def test_fit_best_is_the_finalized_fit():
    results = knn.tune_grid(folds, grid={"neighbors": [1, 7]})
    by_hand = tm.finalize_workflow(knn, results.select_best("rsq")).fit(auto)
    pd.testing.assert_frame_equal(results.fit_best("rsq").predict(auto), by_hand.predict(auto))


def test_nested_tuning_is_the_loop_one_would_write():
    flow, grid = tm.workflow(steps, tm.linear_reg()), {"degree": [1, 2, 5, 6]}

    def inside(rows):
        return tm.vfold_cv(rows, v=3, seed=2)

    results = flow.tune_nested(tm.nested_cv(auto, folds, inside), grid=grid, metrics=tm.rmse)
    chosen, errors = [], []
    for split in folds:
        best = flow.tune_grid(inside(split.analysis()), grid=grid).select_best()
        chosen.append(best["degree"].item())
        errors.append(
            flow.finalize_workflow(best).last_fit(split).collect_metrics()[".estimate"][0]
        )
    assert results.chosen.to_dict("list") == {"id": list(folds.id), "degree": chosen}
    assert results.collect_metrics(summarize=False)[".estimate"].tolist() == pytest.approx(errors)


def test_a_set_tunes_what_is_marked_and_ranks_it_all():
    flows = tm.workflow_set(
        {"two": "mpg ~ weight + year"}, {"lm": tm.linear_reg(), "knn": knn.spec}
    )
    flows = flows.option_add(grid={"neighbors": [1, 7]}, id="two_knn").workflow_map(
        resamples=folds, grid=5
    )
    ranked = flows.rank_results("rsq").query("`.metric` == 'rsq'")
    assert ranked["rank"].tolist() == [1, 2, 3]
    assert ranked["mean"].is_monotonic_decreasing
    assert len(flows.rank_results(select_best=True)) == 4
    assert set(flows.extract_workflow_set_result("two_knn").collect_metrics()["neighbors"]) == {
        1,
        7,
    }


def test_one_failing_workflow_does_not_lose_the_others():
    flows = tm.workflow_set({"bad": "mpg ~ nope", "good": "mpg ~ weight"}, {"lm": tm.linear_reg()})
    with pytest.warns(tm.PytidycvWarning, match="`bad_lm`: It failed"):
        flows = flows.workflow_map(resamples=folds)
    with pytest.warns(tm.PytidycvWarning, match="`bad_lm`"):
        assert set(flows.collect_metrics()["wflow_id"]) == {"good_lm"}


def test_ranking_says_when_scales_differ():
    flows = tm.workflow_set(["mpg ~ weight", "log(mpg) ~ weight"], [tm.linear_reg()])
    with pytest.warns(tm.PytidycvWarning, match="different scales"):
        flows.workflow_map(resamples=folds).rank_results()


def test_an_extract_sees_its_own_tree():
    spec = tm.decision_tree("regression", cost_complexity=tm.tune())
    keep = tm.control_grid(extract=lambda fit: len(fit.extract_fit_engine().nodes()))
    results = spec.tune_grid("mpg ~ .", folds, grid={"cost_complexity": [1e-4, 0.3]}, control=keep)
    large, small = results.collect_extracts()[".extracts"][:2]
    assert large > small == 3


def test_fit_best_leaves_out_the_validation_rows_unless_asked():
    split = tm.initial_validation_split(auto, seed=1)
    results = tm.linear_reg().fit_resamples("mpg ~ weight", tm.validation_set(split))
    sizes = [results.fit_best(add_validation_set=x).glance()["nobs"].item() for x in (False, True)]
    assert sizes == [len(split.in_id), len(auto) - len(split.out_id)]


def test_fit_best_of_a_set_is_its_best_workflow():
    flows = tm.workflow_set(["mpg ~ 1", "mpg ~ weight", "mpg ~ year"], [tm.linear_reg()])
    with pytest.warns(tm.PytidycvWarning, match="rsq"):
        best = flows.workflow_map(resamples=folds).fit_best("rsq")
    assert best.coef().index[-1] == "weight"


def test_the_users_names_overwrite_no_column():
    data = auto.rename(columns={"mpg": "neighbors"})
    keep, grid = tm.control_grid(save_pred=True), {"neighbors": [3]}
    results = knn.spec.tune_grid("neighbors ~ weight", tm.vfold_cv(data), grid=grid, control=keep)
    table = results.collect_predictions().sort_values(".row")
    assert (table[".outcome"].tolist(), set(table["neighbors"])) == (auto["mpg"].tolist(), {3})
    with pytest.raises(tm.PytidycvError, match="column `n` of their own"):
        knn.spec.set_args(neighbors=tm.tune("n")).tune_grid("mpg ~ weight", folds)


def test_none_in_a_grid_asks_for_the_default():
    spec = tm.decision_tree("regression", tree_depth=tm.tune())
    best = spec.tune_grid("mpg ~ .", folds, grid={"tree_depth": [1, None]}).select_best()
    assert dict(spec.finalize_model(best).args)["tree_depth"] is None
