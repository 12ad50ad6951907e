"""How often compare_models' 95% interval holds the true difference, by simulation.

The truth is the difference in expected MSE between two models trained on as many rows as a
resample has. Every resample's held-out MSE is an unbiased estimate of that, so it is taken to be
their mean over all the simulated data sets.
"""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

import pytidycv as tm

DATA_SETS = 1000
LINEAR, TREE = tm.linear_reg(), tm.decision_tree("regression", min_n=20)
KNN = tm.nearest_neighbor("regression", neighbors=10)
PAIRS = {
    "lm with x0 against lm with x1": ((LINEAR, "y ~ x0"), (LINEAR, "y ~ x1")),
    "lm against lm with 4 useless columns": ((LINEAR, "y ~ x0 + x1"), (LINEAR, "y ~ .")),
    "nearest neighbours against a tree": ((KNN, "y ~ x0 + x1"), (TREE, "y ~ x0 + x1")),
}
SCHEMES = {
    "10 folds": lambda data: tm.vfold_cv(data, v=10),
    "10 folds, 5 repeats": lambda data: tm.vfold_cv(data, v=10, repeats=5),
    "25 bootstraps": tm.bootstraps,
}


def coverages(pair, scheme):
    rng, rows = np.random.default_rng(1), []
    tm.set_seed(1)
    for _ in range(DATA_SETS):
        data = pd.DataFrame(rng.normal(size=(200, 6))).add_prefix("x")
        data["y"] = data["x0"] + data["x1"] + rng.normal(size=len(data))
        folds = scheme(data)
        results = [spec.fit_resamples(formula, folds, metrics=tm.mse) for spec, formula in pair]
        differences = np.subtract(*(x.collect_metrics(False)[".estimate"] for x in results))
        plain = stats.t.ppf(0.975, len(folds) - 1) * differences.sem()
        rows.append(tm.compare_models(*results).assign(plain=plain))
    table = pd.concat(rows)
    error = abs(table["estimate"] - table["estimate"].mean())
    return (error <= table["conf.high"] - table["estimate"]).mean(), (
        error <= table["plain"]
    ).mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Models | Resamples | compare_models | Plain paired t |\n|---|---|---|---|")
    for name, pair in PAIRS.items():
        for title, scheme in SCHEMES.items():
            corrected, plain = coverages(pair, scheme)
            print(f"| {name} | {title} | {corrected:.1%} | {plain:.1%} |", flush=True)
