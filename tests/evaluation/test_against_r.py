"""Whole jobs, from data to table, against the answers that r/record.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

ANSWERS = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())
auto = tm.load_dataset("Auto").iloc[:, :8]
seats, hitters, penguins = map(tm.load_dataset, ("Carseats", "Hitters", "penguins"))
keep = tm.control_resamples(save_pred=True)
linear, logistic = tm.linear_reg(), tm.logistic_reg()


def polynomial(formula="mpg ~ horsepower"):
    return tm.recipe(formula, auto).step_poly("horsepower", degree=tm.tune())


def tuned():
    flow = tm.workflow(polynomial(), linear)
    return flow.tune_grid(tm.vfold_cv(auto, v=4), grid={"degree": [3, 1, 2, 6]}, control=keep)


def flows():
    folds = tm.vfold_cv(auto, v=3)
    specs = [linear, tm.linear_reg(engine="glm")]
    return tm.workflow_set(["mpg ~ weight", "mpg ~ year + weight"], specs).workflow_map(
        resamples=folds
    )


def weighted(kind):
    flow = tm.workflow("mpg ~ .", linear).add_case_weights(kind("cylinders"))
    return flow.fit_resamples(tm.vfold_cv(auto, v=4)).collect_metrics()


def intervals():
    model, rows = (
        tm.workflow("body_mass_g ~ bill_length_mm + sex", linear).fit(penguins),
        penguins.head(6),
    )
    return pd.concat([model.predict(rows, "conf_int", level=0.8), model.predict(rows, "pred_int")])


def configs():
    spec = tm.linear_reg(penalty=tm.tune(), mixture=tm.tune(), engine="glmnet")
    grid = pd.DataFrame(
        {
            "degree": [3, 2, 2, 3, 2],
            "mixture": [1, 0.5, 0.2, 0.2, 0.5],
            "penalty": [0.1, 0.1, 1, 1, 0.01],
        }
    )
    results = spec.tune_grid(
        polynomial("mpg ~ horsepower + weight"), tm.vfold_cv(auto, 2), grid=grid
    )
    return results.collect_metrics().drop(columns=["mean", "std_err"])


def uneven():
    result = tm.cv_glm(auto.head(23), tm.glm("mpg ~ weight", data=auto.head(23)), K=7)
    return [result.K, *result.delta]


def repeated():
    return linear.fit_resamples("mpg ~ weight", tm.vfold_cv(auto, v=3, repeats=2))


def next_draws(_):
    return tm.sample(1000, 3)


def many_fits():
    steps = tm.recipe("Sales ~ .", seats).step_impute_mode(tm.all_nominal_predictors())
    tree, forest = tm.decision_tree("regression"), tm.rand_forest("regression", trees=2)
    linear.fit(steps, seats)
    tree.last_fit(steps, tm.initial_split(seats))
    tm.decision_tree("classification").fit("species ~ .", penguins)
    for spec in (
        tree.set_engine("rpart", xval=0),
        forest,
        forest.set_engine("ranger", seed=1),
        tm.boost_tree("regression", trees=2),
    ):
        spec.fit("mpg ~ .", auto)


CASES = {
    "stream_after_fits": lambda: next_draws(many_fits()),
    "categories_in_lm": lambda: linear.fit(
        tm.recipe("Sales ~ ShelveLoc + Price + US", seats).step_normalize("Price"), seats
    ).tidy(),
    "unused_level_in_lm": lambda: linear.fit(
        tm.recipe("Sales ~ ShelveLoc + Price", seats), seats.query("ShelveLoc != 'Bad'")
    ).tidy(),
    "stream_after_empty_rows": lambda: (
        tm.decision_tree("regression").fit("body_mass_g ~ sex", penguins) and tm.sample(10**6, 3)
    ),
    "categories_in_glm": lambda: logistic.fit_resamples(
        tm.recipe("US ~ ShelveLoc + Advertising", seats).step_center("Advertising"),
        tm.vfold_cv(seats, 3),
    ).collect_metrics(),
    "tidy": lambda: tm.tidy(
        tm.lm("Sales ~ Price * US + ShelveLoc", seats), conf_int=True, conf_level=0.9
    ),
    "glance": lambda: pd.concat(
        tm.lm(f"mpg ~ {right}", auto, weights=weights).glance()
        for right, weights in [
            ("weight + year", None),
            ("weight - 1", None),
            ("1", None),
            ("weight", "cylinders"),
            ("weight + offset(year)", None),
        ]
    ),
    "summary": lambda: tm.summary(tm.lm("mpg ~ weight + I(2 * weight) + year", auto)).coefficients,
    "influence": lambda: tm.augment(tm.lm("mpg ~ weight + year", auto)).head(6),
    "weighted_influence": lambda: (
        tm.lm("mpg ~ weight", auto, weights="cylinders").augment().head(6).loc[:, ".fitted":]
    ),
    "glm_influence": lambda: (
        tm.glm("US ~ Price + Advertising", "binomial", seats).augment().head(6).loc[:, ".fitted":]
    ),
    "glm_link": lambda: tm.glm("US ~ Price", "binomial", seats).predict(seats.head(6)),
    "glm_response": lambda: tm.predict(
        tm.glm("Education ~ Age", "poisson", seats), newdata=seats.head(6), type="response"
    ),
    "glm_proportions": lambda: tm.coef(
        tm.glm("I(Advertising / 30) ~ Price", "binomial", seats, weights=[30] * 400)
    ),
    "importance": lambda: tm.lm("mpg ~ year + weight + origin", auto).vi(),
    "odds_ratios": lambda: (
        logistic.fit("US ~ Price + Advertising", seats).tidy(exponentiate=True).iloc[:, :3]
    ),
    "class_intervals": lambda: logistic.fit("US ~ Price", seats).predict(seats.head(6), "conf_int"),
    "intervals": intervals,
    "wide": lambda: repeated().collect_metrics(type="wide"),
    "wide_per_fold": lambda: repeated().collect_metrics(type="wide", summarize=False),
    "missing": lambda: linear.fit_resamples(
        "Salary ~ Years + League", tm.mc_cv(hitters, times=5)
    ).collect_metrics(),
    "rolling": lambda: linear.fit_resamples(
        "mpg ~ weight", tm.rolling_origin(auto, 100, 20, skip=50)
    ).collect_metrics(summarize=False),
    "averaged_predictions": lambda: linear.fit_resamples(
        "mpg ~ weight", tm.bootstraps(auto.head(15), 4), control=keep
    ).collect_predictions(summarize=True),
    "augmented": lambda: tm.augment(
        linear.fit_resamples("mpg ~ weight", tm.vfold_cv(auto.iloc[:12, :5], 3, 2), control=keep)
    ),
    "class_predictions": lambda: (
        logistic.fit_resamples("US ~ Price", tm.vfold_cv(seats.head(40), 2), control=keep)
        .collect_predictions()
        .head(25)
    ),
    "confusion": lambda: logistic.fit_resamples(
        "US ~ Advertising", tm.vfold_cv(seats, 3), control=keep
    ).conf_mat_resampled(),
    "second_event": lambda: logistic.fit_resamples(
        "US ~ Advertising + Price",
        tm.vfold_cv(seats, 3),
        metrics=tm.metric_set(tm.sens, tm.precision, tm.pr_auc),
        control=tm.control_resamples(event_level="second"),
    ).collect_metrics(),
    "frequency_weights": lambda: weighted(tm.frequency_weights),
    "importance_weights": lambda: weighted(tm.importance_weights),
    "last_fit": lambda: logistic.last_fit(
        "US ~ Advertising", tm.initial_split(seats, strata="US")
    ).collect_metrics(),
    "last_fit_predictions": lambda: linear.last_fit(
        "mpg ~ weight", tm.initial_split(auto.head(20))
    ).collect_predictions(),
    "three_way": lambda: linear.last_fit(
        "mpg ~ weight", tm.initial_validation_split(auto), add_validation_set=True
    ).collect_metrics(),
    "tuned_per_fold": lambda: tuned().collect_metrics(summarize=False),
    "tuned_predictions": lambda: tuned().collect_predictions(parameters={"degree": 2}).head(6),
    "show_best": lambda: tuned().show_best(metric="rsq", n=3),
    "pct_loss": lambda: tuned().select_by_pct_loss("degree", metric="rmse", limit=5),
    "one_std_err": lambda: tuned().select_by_one_std_err(tm.desc("degree"), metric="rsq"),
    "configs": configs,
    "bootstrapped_metrics": lambda: tm.int_pctl(
        tm.linear_reg().fit_resamples(
            "mpg ~ weight", tm.vfold_cv(auto, 3), control=tm.control_resamples(save_pred=True)
        )
    ),
    "thresholds": lambda: (
        tm.workflow(
            "US ~ Price + Advertising",
            tm.logistic_reg(),
            tm.tailor().adjust_probability_threshold(tm.tune()),
        )
        .tune_grid(tm.vfold_cv(seats, 3), grid={"threshold": [0.3, 0.6]})
        .collect_metrics()
    ),
    "set_metrics": lambda: flows().collect_metrics(),
    "set_stream": lambda: next_draws(flows()),
    "cv_glm_uneven": uneven,
    "cv_glm_spline": lambda: tm.cv_glm(auto, tm.glm("mpg ~ ns(weight, 3)", data=auto), K=5).delta,
    "cv_glm_weights": lambda: (
        tm.cv_glm(auto, tm.glm("mpg ~ weight", data=auto, weights="cylinders"), K=5).delta
    ),
    "cv_glm_weights_loo": lambda: (
        tm.cv_glm(
            auto, tm.glm("mpg ~ weight + offset(year)", data=auto, weights=auto["cylinders"])
        ).delta
    ),
    "cv_glm_zero_weights": lambda: (
        tm.cv_glm(seats, tm.glm("Sales ~ Price", data=seats, weights="Advertising"), K=5).delta
    ),
    "cv_glm_cost": lambda: (
        tm.cv_glm(
            auto,
            tm.glm("mpg ~ poly(weight, 2)", data=auto),
            lambda y, p: np.median(abs(y - p)),
            K=4,
        ).delta
    ),
    "cv_glm_binomial": lambda: (
        tm.cv_glm(seats, tm.glm("US ~ Price + Advertising", "binomial", seats)).delta
    ),
    "cv_glm_poisson": lambda: (
        tm.cv_glm(seats, tm.glm("Education ~ Age + Urban", "poisson", seats), K=10).delta
    ),
    "cv_glm_stream": lambda: next_draws(
        tm.cv_glm(auto.head(20), tm.glm("mpg ~ weight", data=auto.head(20)))
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_answer_is_rs(name):
    tm.set_seed(2027)
    got = CASES[name]()
    if not isinstance(got, pd.DataFrame):
        got = pd.DataFrame({"value": list(got)})
    assert list(got.columns) == list(ANSWERS[name])
    for column, expected in ANSWERS[name].items():
        if isinstance(expected[0], str):
            assert got[column].tolist() == expected, column
        else:
            wanted = np.array(expected, dtype=float)
            np.testing.assert_allclose(
                got[column].to_numpy(float), wanted, rtol=1e-7, atol=1e-10, err_msg=column
            )
