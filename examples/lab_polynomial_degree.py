# %% [markdown]
# # Lab: choosing a polynomial's degree
#
# Fuel economy falls with horsepower along a curve. How flexible should the curve be? The R lines
# give the same numbers.

# %%
# R: library(tidymodels)
from pytidycv import *

# R: auto <- ISLR2::Auto
auto = load_dataset("Auto")
# R: set.seed(1)
set_seed(1)
# R: split <- initial_split(auto, strata = mpg)
split = initial_split(auto, strata="mpg")
# R: folds <- vfold_cv(training(split), v = 10)
folds = vfold_cv(training(split), v=10)

# %% [markdown]
# `tune()` leaves the degree open. Every degree is then scored on the same folds.

# %%
# R: rec <- recipe(mpg ~ horsepower, data = training(split)) |> step_poly(horsepower, degree = tune())
rec = recipe("mpg ~ horsepower", data=training(split)).step_poly("horsepower", degree=tune())
# R: flow <- workflow() |> add_recipe(rec) |> add_model(linear_reg())
flow = workflow().add_recipe(rec).add_model(linear_reg())
# R: grid <- grid_regular(degree(range = c(1, 10)), levels = 10)
grid = grid_regular(degree(range=(1, 10)), levels=10)
# R: results <- flow |> tune_grid(folds, grid = grid, metrics = metric_set(rmse))
results = flow.tune_grid(folds, grid=grid, metrics=metric_set(rmse))
# R: results |> collect_metrics() |> select(degree, mean, std_err)
print(results.collect_metrics()[["degree", "mean", "std_err"]])

# %%
# R: autoplot(results)
autoplot(results)

# %% [markdown]
# Past the square, the differences are small beside the error bars. So prefer the lowest degree
# within one standard error of the best to the best itself.

# %%
# R: results |> select_best(metric = "rmse")
print(results.select_best(metric="rmse"))
# R: (chosen <- results |> select_by_one_std_err(degree, metric = "rmse"))
chosen = results.select_by_one_std_err("degree", metric="rmse")
print(chosen)

# %% [markdown]
# The test rows have had no part in the choice. Use them once.

# %%
# R: final <- flow |> finalize_workflow(chosen) |> last_fit(split)
final = flow.finalize_workflow(chosen).last_fit(split)
# R: final |> collect_metrics()
print(final.collect_metrics())
# R: final |> extract_workflow() |> tidy()
print(final.extract_workflow().tidy())
