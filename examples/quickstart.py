"""How well does horsepower predict a car's fuel economy? Two ways to cross-validate the answer.

A comment that starts with `R:` is the R for the Python below it, and gives the same numbers.
"""

# R: library(tidymodels); library(boot)
from pytidycv import *

# R: auto <- ISLR2::Auto
auto = load_dataset("Auto")
print(f"Predicting mpg from a parabola in horsepower, for {len(auto)} cars.")

# R: set.seed(1); folds <- vfold_cv(auto, v = 10)
set_seed(1)
folds = vfold_cv(auto, v=10)
# R: flow <- workflow() |> add_model(linear_reg()) |> add_formula(mpg ~ poly(horsepower, 2))
flow = workflow().add_model(linear_reg()).add_formula("mpg ~ poly(horsepower, 2)")
# R: flow |> fit_resamples(folds) |> collect_metrics()
scores = flow.fit_resamples(folds).collect_metrics()
print("\n10-fold cross-validation, as in tidymodels (rmse is in mpg, and rsq is R squared):")
print(scores[[".metric", "mean", "n", "std_err"]].to_string(index=False))

# R: cv.glm(auto, glm(mpg ~ poly(horsepower, 2), data = auto))$delta
delta = cv_glm(auto, glm("mpg ~ poly(horsepower, 2)", data=auto)).delta
print("\nLeave-one-out cross-validation, as in boot's cv.glm:")
print(f"Mean squared error {delta[0]:.5f}, or {delta[1]:.5f} adjusted for bias")
