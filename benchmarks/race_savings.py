"""How many fits a race saves, and whether its winner is as good as the full grid's."""

import warnings

import numpy as np
from contest import simulated

import pytidycv as tm

SEEDS = range(1, 11)
OPEN = tm.tune()
JOBS = {
    "Neighbours on concrete": (
        tm.nearest_neighbor("regression", neighbors=OPEN, weight_func=OPEN, dist_power=OPEN),
        "compressive_strength ~ .",
        tm.load_dataset("concrete"),
    ),
    "Tree on Sacramento": (
        tm.decision_tree("regression", cost_complexity=OPEN, tree_depth=OPEN, min_n=OPEN),
        "price ~ beds + baths + sqft + latitude + longitude",
        tm.load_dataset("Sacramento"),
    ),
    "Boosting on simulated classes": (
        tm.boost_tree("classification", trees=30, learn_rate=OPEN, tree_depth=OPEN, min_n=OPEN),
        "y ~ .",
        simulated(600, 6, classes=True, curved=True),
    ),
}


def compare(spec, formula, data, seed):
    """Give the race's share of the fits, and its winner's distance in standard errors."""
    folds = tm.vfold_cv(data, v=10, repeats=2, seed=seed)
    metric = tm.rmse if spec.mode == "regression" else tm.roc_auc
    options = {"grid": 30, "metrics": metric, "seed": seed}
    grid, race = (x(spec, formula, folds, **options) for x in (tm.tune_grid, tm.tune_race_anova))
    table = grid.show_best(n=30).set_index(".config")
    best, winner = table.iloc[0], table.loc[race.select_best()[".config"].item()]
    share = race.collect_metrics(all_configs=True)["n"].sum() / table["n"].sum()
    return share, abs(winner["mean"] - best["mean"]) / best["std_err"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Job | Share of the grid's fits | The grid's winner | Within its standard error |")
    print("|---" * 4 + "|")
    for name, job in JOBS.items():
        shares, distances = np.transpose([compare(*job, seed) for seed in SEEDS])
        counts = (f"{(distances <= most).sum()} of {len(SEEDS)}" for most in (0, 1))
        print(f"| {name} | {shares.mean():.0%} | {' | '.join(counts)} |", flush=True)
