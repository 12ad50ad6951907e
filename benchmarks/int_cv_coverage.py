"""How often 90% intervals hold the true prediction error of the fitted model, by simulation."""

import warnings

import numpy as np
import pandas as pd
from scipy import special

import pytidycv as tm

DATA_SETS, ALPHA, NEW_ROWS = 400, 0.1, 50_000
# A title, the numbers of rows and of predictors, and the metric.
CASES = [
    ("lm", 100, 5, tm.mse),
    ("lm", 100, 20, tm.mse),
    ("lm", 100, 50, tm.mse),
    ("Logistic", 100, 5, tm.accuracy),
    ("Logistic", 200, 20, tm.brier_class),
]


def simulate(rng, n_rows, n_columns, classes):
    data = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")
    noise = rng.logistic(size=n_rows) if classes else rng.normal(size=n_rows)
    return data.assign(y=data["x0"] + noise > 0 if classes else data["x0"] + noise)


def true_error(fit, new, metric):
    rows = fit.augment(new)
    column = {"numeric": ".pred", "class": ".pred_class", "prob": ".pred_True"}[metric.needs]
    return metric(rows, "y", column)[".estimate"].item()


def coverages(n_rows, n_columns, metric):
    rng, classes, held = np.random.default_rng(1), metric.needs != "numeric", []
    flow = tm.workflow("y ~ .", tm.logistic_reg() if classes else tm.linear_reg())
    new = simulate(rng, NEW_ROWS, n_columns, classes)
    tm.set_seed(1)
    for _ in range(DATA_SETS):
        data = simulate(rng, n_rows, n_columns, classes)
        truth = true_error(flow.fit(data), new, metric)
        plain = flow.fit_resamples(tm.vfold_cv(data), metrics=metric).collect_metrics().iloc[0]
        nested = tm.int_cv(flow, data, metrics=metric, alpha=ALPHA).iloc[0]
        reach = special.ndtri(1 - ALPHA / 2) * plain["std_err"]
        held.append(
            [abs(plain["mean"] - truth) <= reach, nested[".lower"] <= truth <= nested[".upper"]]
        )
    return np.mean(held, axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Model | Rows x predictors | Metric | `mean` ± 1.645 `std_err` | `int_cv` |")
    print("|---" * 5 + "|")
    for title, n_rows, n_columns, metric in CASES:
        plain, nested = coverages(n_rows, n_columns, metric)
        cells = title, f"{n_rows} x {n_columns}", metric.name, f"{plain:.0%}", f"{nested:.0%}"
        print(f"| {' | '.join(cells)} |", flush=True)
