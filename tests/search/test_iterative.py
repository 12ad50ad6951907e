"""Bayesian search and simulated annealing."""

import pandas as pd
import pytest

import pytidycv as tm

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

auto = tm.load_dataset("Auto")
folds = tm.vfold_cv(auto, v=4, seed=1)
spec = tm.nearest_neighbor("regression", neighbors=tm.tune(), weight_func=tm.tune())
knn = tm.workflow("mpg ~ weight + year", spec)
RANGES = knn.extract_parameter_set_dials().update(neighbors=tm.neighbors((1, 250)))
searches = pytest.mark.parametrize("search", [tm.tune_bayes, tm.tune_sim_anneal])


@searches
def test_a_search_improves_on_its_start_and_scores_as_a_grid_does(search):
    start = knn.tune_grid(folds, grid={"neighbors": [150, 250], "weight_func": "rectangular"})
    found = search(knn, folds, initial=start, iter=10, param_info=RANGES, seed=1)
    table = found.collect_metrics().query("`.metric` == 'rmse'")
    assert table[".iter"].tolist() == [0, 0, *range(1, 11)]
    assert not table.duplicated(["neighbors", "weight_func"]).any()
    assert table["mean"].min() < 0.9 * table["mean"].iloc[0]
    best = found.select_best("rmse")
    alone = knn.finalize_workflow(best).fit_resamples(folds).collect_metrics()
    assert (list(best), alone["mean"][0]) == (
        ["neighbors", "weight_func", ".config"],
        pytest.approx(table["mean"].min()),
    )


@searches
def test_a_seed_fixes_the_search_and_every_verb_works(search):
    one, other = (
        search(knn, folds, iter=2, initial=3, control=tm.control_grid(save_pred=True), seed=2)
        for _ in range(2)
    )
    pd.testing.assert_frame_equal(one.collect_metrics(), other.collect_metrics())
    assert one.collect_metrics(training=True)["train_mean"].notna().all()
    assert len(one.collect_predictions()) == 5 * len(auto)
    assert len(one.collect_metrics(type="wide")) == 5
    assert len(one.fit_best().predict(auto)) == len(one.augment())
    for type in "marginals", "performance", "parameters":
        assert len(one.autoplot(type).data)
    further = search(knn, folds, iter=1, initial=one, seed=2).collect_metrics()
    assert further[".iter"].max() == 3
    assert further[".config"].nunique() == 6


@searches
def test_a_search_stops_when_every_candidate_is_tried(search):
    flow = knn.update_model(spec.set_args(weight_func="optimal"))
    ranges = flow.extract_parameter_set_dials().update(neighbors=tm.neighbors((1, 4)))
    found = search(flow, tm.loo_cv(auto.head(30)), param_info=ranges, initial=2, seed=1)
    assert sorted(set(found.collect_metrics()["neighbors"])) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "objective", [tm.exp_improve(0.01), tm.prob_improve(0.1), tm.conf_bound(1)]
)
def test_each_objective_finds_a_smooth_optimum(objective):
    def distance(truth, estimate):
        return abs(estimate.std() - 3)

    lasso = tm.workflow("mpg ~ weight", tm.linear_reg(engine="glmnet", penalty=tm.tune()))
    found = lasso.tune_bayes(
        tm.mc_cv(auto, times=1, seed=1),
        param_info=tm.parameters(tm.penalty((-1, 0.7))),
        metrics=tm.new_numeric_metric(distance, direction="minimize"),
        objective=objective,
        iter=8,
        seed=1,
    )
    assert found.show_best()["mean"][0] < 0.1


def test_no_improvement_ends_a_search():
    flat = tm.new_numeric_metric(lambda truth, estimate: 1.0, direction="minimize")
    control = tm.control_bayes(no_improve=2)
    found = knn.tune_bayes(folds, metrics=flat, initial=2, control=control, seed=1)
    assert found.collect_metrics()[".iter"].max() == 2


def test_results_from_other_resamples_are_no_start():
    start = knn.tune_grid(tm.vfold_cv(auto, v=4, seed=2), grid=2)
    with pytest.raises(tm.PytidycvError, match="other resamples"):
        knn.tune_bayes(folds, initial=start)


def test_a_set_maps_a_search():
    flows = tm.workflow_set(["mpg ~ weight"], {"knn": spec, "lm": tm.linear_reg()})
    flows = flows.workflow_map("tune_bayes", resamples=folds, initial=3, iter=1, metrics=tm.rmse)
    assert len(flows.rank_results()) == 5


def test_a_search_does_not_go_on_from_scores_of_another_outcome():
    start = knn.tune_grid(folds, grid={"neighbors": [5, 9], "weight_func": "rectangular"})
    with pytest.raises(tm.PytidycvError, match="different outcomes"):
        knn.update_formula("log(mpg) ~ weight").tune_sim_anneal(folds, initial=start, seed=1)


def test_annealing_follows_the_stream_from_where_its_initial_grid_left_it():
    flow = knn.update_model(tm.nearest_neighbor("regression", neighbors=tm.tune()))
    ranges, walks = tm.parameters(tm.neighbors((1, 250))), []
    for start in lambda: 2, lambda: flow.tune_grid(folds, grid=2, param_info=ranges):
        tm.set_seed(1)
        found = flow.tune_sim_anneal(folds, iter=2, initial=start(), param_info=ranges)
        walks.append(found.collect_metrics()["neighbors"].unique().tolist())
    assert walks == [[32, 240, 60, 81]] * 2
