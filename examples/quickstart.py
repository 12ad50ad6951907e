# %% [markdown]
# # Quick start
#
# How well does horsepower predict a car's fuel economy? Two ways to cross-validate the answer.
# Each `R:` comment gives the same numbers in R as the Python below it.

# %%
# R: library(tidymodels); library(boot)
from pytidycv import *

# R: auto <- ISLR2::Auto
auto = load_dataset("Auto")

# %% [markdown]
# ## The tidymodels way

# %%
# R: set.seed(1)
set_seed(1)
# R: folds <- vfold_cv(auto, v = 10)
folds = vfold_cv(auto, v=10)
# R: flow <- workflow() |> add_model(linear_reg()) |> add_formula(mpg ~ poly(horsepower, 2))
flow = workflow().add_model(linear_reg()).add_formula("mpg ~ poly(horsepower, 2)")
# R: flow |> fit_resamples(folds) |> collect_metrics()
print(flow.fit_resamples(folds).collect_metrics())

# %% [markdown]
# ## The boot way
#
# Without `K`, each row is left out in turn. `delta` is the mean squared error, raw and adjusted.

# %%
# R: cv.glm(auto, glm(mpg ~ poly(horsepower, 2), data = auto))$delta
print(cv_glm(auto, glm("mpg ~ poly(horsepower, 2)", data=auto)).delta)
