# %% [markdown]
# # Lab: ridge and lasso
#
# Predict baseball salaries from 19 predictors, many of which say nearly the same thing.
#
# pytidycv solves each penalty to convergence. R by default interpolates along a loosely converged
# path, so its figures differ (see docs/penalised.md). The `set_engine` arguments in the R lines
# make R converge too; then the metrics agree to seven digits, and the coefficients to 0.001.

# %%
# R: library(tidymodels)
from pytidycv import *

# R: hitters <- ISLR2::Hitters |> drop_na()
hitters = load_dataset("Hitters").dropna()
# R: set.seed(1)
set_seed(1)
# R: split <- initial_split(hitters, strata = Salary)
split = initial_split(hitters, strata="Salary")
# R: folds <- vfold_cv(training(split), v = 10)
folds = vfold_cv(training(split), v=10)

# R: rec <- recipe(Salary ~ ., data = training(split)) |>
# R:   step_dummy(all_nominal_predictors()) |>
# R:   step_normalize(all_predictors())
rec = (
    recipe("Salary ~ .", data=training(split))
    .step_dummy(all_nominal_predictors())
    .step_normalize(all_predictors())
)
# R: grid <- grid_regular(penalty(range = c(-1, 4)), levels = 26)
grid = grid_regular(penalty(range=(-1, 4)), levels=26)

# %% [markdown]
# ## Ridge
#
# `mixture=0` pulls every coefficient towards zero, and removes none.

# %%
# R: ridge <- linear_reg(penalty = tune(), mixture = 0) |>
# R:   set_engine("glmnet", path_values = !!grid$penalty, thresh = 1e-15, maxit = 1e7)
ridge = linear_reg(penalty=tune(), mixture=0).set_engine("glmnet")
# R: ridge_results <- workflow(rec, ridge) |> tune_grid(folds, grid = grid, metrics = metric_set(rmse))
ridge_results = workflow(rec, ridge).tune_grid(folds, grid=grid, metrics=metric_set(rmse))
# R: ridge_results |> show_best(metric = "rmse", n = 3) |> select(penalty, mean, std_err)
print(ridge_results.show_best(metric="rmse", n=3)[["penalty", "mean", "std_err"]])

# %%
# R: autoplot(ridge_results)
autoplot(ridge_results)

# %% [markdown]
# ## Lasso
#
# `mixture=1` sets some coefficients to exactly zero.

# %%
# R: lasso <- ridge |> set_args(mixture = 1)
lasso = ridge.set_args(mixture=1)
# R: lasso_results <- workflow(rec, lasso) |> tune_grid(folds, grid = grid, metrics = metric_set(rmse))
lasso_results = workflow(rec, lasso).tune_grid(folds, grid=grid, metrics=metric_set(rmse))
# R: lasso_results |> show_best(metric = "rmse", n = 3) |> select(penalty, mean, std_err)
print(lasso_results.show_best(metric="rmse", n=3)[["penalty", "mean", "std_err"]])

# %% [markdown]
# `compare_models`, which R lacks, asks whether the best of one really beats the best of the other.

# %%
print(compare_models(ridge=ridge_results, lasso=lasso_results).round(3).to_string())

# %% [markdown]
# The folds cannot tell them apart, so take the lasso for its shorter list of predictors.

# %%
# R: best <- lasso_results |> select_best(metric = "rmse")
best = lasso_results.select_best(metric="rmse")
# R: final <- workflow(rec, lasso) |> finalize_workflow(best) |> last_fit(split)
final = workflow(rec, lasso).finalize_workflow(best).last_fit(split)
# R: final |> collect_metrics()
print(final.collect_metrics())
# R: final |> extract_fit_parsnip() |> tidy() |> filter(estimate != 0)
print(final.extract_fit_parsnip().tidy().query("estimate != 0"))

# %%
# R: final |> extract_fit_parsnip() |> autoplot()
autoplot(final.extract_fit_parsnip())
