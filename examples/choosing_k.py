# %% [markdown]
# # How many folds?
#
# A cross-validated error depends on the number of folds, k, and on which rows happen to fall
# together. To see both effects, cross-validate one model 100 times at each k.

# %%
import pandas as pd
from plotnine import aes, geom_boxplot, geom_hline, ggplot, labs

# R: library(tidymodels); library(boot)
from pytidycv import *

# R: auto <- ISLR2::Auto
auto = load_dataset("Auto")
# R: model <- glm(mpg ~ poly(horsepower, 2), data = auto)
model = glm("mpg ~ poly(horsepower, 2)", data=auto)

# %% [markdown]
# Leave-one-out is the largest k there is. It leaves nothing to chance, so once is enough.

# %%
# R: (loo <- cv.glm(auto, model)$delta[1])
loo = cv_glm(auto, model).delta[0]
print(f"Leave-one-out: {loo:.5f}")

# %%
# R: set.seed(1)
set_seed(1)
# R: runs <- tibble(k = rep(c(2, 3, 5, 10, 20), each = 100))
runs = pd.DataFrame({"k": [2, 3, 5, 10, 20]}).loc[lambda ks: ks.index.repeat(100)]
# R: runs$mse <- map_dbl(runs$k, \(k) cv.glm(auto, model, K = k)$delta[1])
runs["mse"] = [cv_glm(auto, model, K=k).delta[0] for k in runs["k"]]
# R: runs |> group_by(k) |> summarize(mean = mean(mse), std = sd(mse))
print(runs.groupby("k")["mse"].agg(["mean", "std"]))

# %%
# R: ggplot(runs, aes(factor(k), mse)) + geom_boxplot() +
# R:   geom_hline(yintercept = loo, linetype = "dashed") +
# R:   labs(x = "Folds", y = "Cross-validated MSE", caption = "Dashed: leave-one-out")
(
    ggplot(runs, aes("factor(k)", "mse"))
    + geom_boxplot()
    + geom_hline(yintercept=loo, linetype="dashed")
    + labs(x="Folds", y="Cross-validated MSE", caption="Dashed: leave-one-out")
)

# %% [markdown]
# With few folds the estimate runs high, because each fit is made from fewer rows, and it swings
# more from one shuffle to the next. By k = 10 little of either is left.
#
# ## What more folds cannot do
#
# That spread comes from reshuffling the same 392 cars. `std_err` gauges something larger: how far
# the estimate might move with other cars. Adding folds does not drive it to zero.

# %%
# R: for (k in c(5, 10, 20, 50)) {
for k in [5, 10, 20, 50]:
    # R: set.seed(1); folds <- vfold_cv(auto, v = k)
    folds = vfold_cv(auto, v=k, seed=1)
    # R: results <- fit_resamples(linear_reg(), mpg ~ poly(horsepower, 2), folds)
    results = fit_resamples(linear_reg(), "mpg ~ poly(horsepower, 2)", folds)
    # R: scores <- collect_metrics(results) |> filter(.metric == "rmse")
    scores = collect_metrics(results).set_index(".metric").loc["rmse"]
    # R: cat(k, scores$mean, scores$std_err, "\n") }
    print(f"k = {k:2}: RMSE {scores['mean']:.4f}, std_err {scores['std_err']:.4f}")

# %% [markdown]
# The fall in RMSE at large k is no real gain. The root is taken within each fold, and the mean of
# roots shrinks as folds get smaller. Compare RMSEs only at one k, or use `metric_set(mse)`.
