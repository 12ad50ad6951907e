import numpy as np
import pytest
from scipy import stats

import pytidycv as tm

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

auto = tm.load_dataset("Auto")
auto["patchy"] = auto["year"].mask(auto.index == 5)
folds = tm.vfold_cv(auto, v=5, repeats=2, seed=1)


def scored(formula, resamples=folds, **options):
    return tm.linear_reg().fit_resamples(formula, resamples, **options)


@pytest.mark.parametrize(
    ("resamples", "ratio"), [(folds, 1 / 4), (tm.mc_cv(auto, times=8, seed=1), 98 / 294)]
)
def test_it_is_the_corrected_paired_t_test(resamples, ratio):
    one, other = (
        scored(f"mpg ~ {x}", resamples, metrics=tm.rmse) for x in ("weight", "horsepower")
    )
    differences = np.subtract(
        *(x.collect_metrics(summarize=False)[".estimate"] for x in (one, other))
    )
    count = len(differences)
    t = stats.t(count - 1, differences.mean(), np.sqrt(differences.var() * (1 / count + ratio)))
    row = tm.compare_models(one, other, conf_level=0.9).iloc[0]
    assert (row["model_1"], row["model_2"], row["df"]) == ("model_1", "model_2", count - 1)
    assert row[["conf.low", "conf.high"]].tolist() == pytest.approx(t.interval(0.9))
    assert row["p.value"] == pytest.approx(2 * t.sf(0))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (
            lambda: scored("mpg ~ year", tm.vfold_cv(auto, v=5, repeats=2, seed=2)),
            "different resamples",
        ),
        (lambda: scored("log(mpg) ~ year"), "different scales"),
        (lambda: scored("mpg ~ year", metrics=tm.mae), "no metric in common"),
    ],
)
def test_unlike_results_are_refused(other, message):
    with pytest.raises(tm.PytidycvError, match=message):
        tm.compare_models(scored("mpg ~ weight"), other())


def test_equal_folds_made_twice_are_accepted_and_a_model_ties_with_itself():
    again = scored("mpg ~ weight", tm.vfold_cv(auto, v=5, repeats=2, seed=1))
    assert tm.compare_models(scored("mpg ~ weight"), again)["p.value"].tolist() == [1, 1]


def test_a_set_gives_every_pair():
    flows = tm.workflow_set(
        {x: f"mpg ~ {x}" for x in ("year", "weight", "origin")}, {"lm": tm.linear_reg()}
    )
    table = flows.workflow_map(resamples=folds).compare_models(metric="rmse")
    assert table["model_2"].tolist() == ["weight_lm", "origin_lm", "origin_lm"]


def test_leave_one_out_compares_only_means_over_rows():
    chosen, loo = tm.metric_set(tm.rmse, tm.mse), tm.loo_cv(auto)
    pair = [scored(f"mpg ~ {x}", loo, metrics=chosen) for x in ("year", "weight")]
    table = tm.compare_models(*pair)
    assert table[".metric"].tolist() == ["mse"]
    assert table["estimate"].item() == pytest.approx(
        np.subtract(*(x.collect_metrics()["mean"][0] for x in pair))
    )
    with pytest.raises(tm.PytidycvError, match="mean over rows"):
        tm.compare_models(*pair, metric="rmse")


def test_other_weights_events_and_centred_scales_are_refused():
    counted = tm.workflow("mpg ~ weight", tm.linear_reg()).add_case_weights(
        tm.frequency_weights("cylinders")
    )
    with pytest.raises(tm.PytidycvError, match="frequency weights"):
        tm.compare_models(scored("mpg ~ weight"), counted.fit_resamples(folds))
    loo = tm.loo_cv(auto.assign(y=auto["mpg"] - auto["mpg"].mean()))
    with pytest.raises(tm.PytidycvError, match="different scales"):
        tm.compare_models([scored(f"{y} ~ year", loo, metrics=tm.mse) for y in ("y", "I(10 * y)")])
    first, second = (
        tm.logistic_reg().fit_resamples(
            "factor(origin == 1) ~ weight",
            folds,
            metrics=tm.metric_set(tm.sens, tm.accuracy),
            control=tm.control_resamples(event_level=level),
        )
        for level in ("first", "second")
    )
    with pytest.raises(tm.PytidycvError, match="different events"):
        tm.compare_models(first, second, metric="sens")
    assert tm.compare_models(first, second, metric="accuracy")["estimate"].item() == 0


def test_leave_one_out_made_twice_is_paired_by_row():
    pair = [scored("mpg ~ year", tm.loo_cv(auto, seed=seed), metrics=tm.mse) for seed in (1, 2)]
    assert tm.compare_models(pair)["std.error"].item() == 0


def test_a_baseline_without_rsq_is_still_compared():
    with pytest.warns(tm.PytidycvWarning, match="`rsq` is undefined"):
        table = tm.compare_models(scored("mpg ~ weight"), scored("mpg ~ 1"))
    assert table["p.value"].isna().tolist() == [False, True]


@pytest.mark.parametrize("resamples", [folds, tm.loo_cv(auto, seed=1)])
def test_models_that_scored_different_rows_are_compared_on_the_common_ones(resamples):
    keep = tm.control_resamples(save_pred=True)
    pair = [
        scored(f"mpg ~ {x}", resamples, metrics=tm.mse, control=keep) for x in ("weight", "patchy")
    ]
    means = []
    for each in pair:
        rows = each.collect_predictions().query("`.row` != 5")
        squares = (rows["mpg"] - rows[".pred"]) ** 2
        means.append(squares.groupby([rows[x] for x in ("id", "id2") if x in rows]).mean().mean())
    assert tm.compare_models(pair)["estimate"].item() == pytest.approx(means[0] - means[1])
