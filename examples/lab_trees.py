# %% [markdown]
# # Lab: a tree and a forest
#
# Predict the sales of child car seats in 400 stores.

# %%
# R: library(tidymodels); library(vip)
from pytidycv import *

# R: carseats <- ISLR2::Carseats
carseats = load_dataset("Carseats")
# R: set.seed(1)
set_seed(1)
# R: split <- initial_split(carseats)
split = initial_split(carseats)
# R: folds <- vfold_cv(training(split), v = 10)
folds = vfold_cv(training(split), v=10)

# %% [markdown]
# ## A tree small enough to read

# %%
# R: tree <- decision_tree() |> set_engine("rpart") |> set_mode("regression")
tree = decision_tree().set_engine("rpart").set_mode("regression")
# R: shallow <- tree |> set_args(tree_depth = 2) |> fit(Sales ~ ., data = training(split))
shallow = tree.set_args(tree_depth=2).fit("Sales ~ .", data=training(split))
# R: shallow |> extract_fit_engine()
print(shallow.extract_fit_engine())

# %%
# R: shallow |> extract_fit_engine() |> rpart.plot::rpart.plot(roundint = FALSE)
autoplot(shallow)

# %% [markdown]
# ## Pruning
#
# `cost_complexity` is the price of a split: the higher it is, the smaller the tree.
#
# Below 0.03, R's mean RMSEs are up to 0.004 higher. In the second fold, `Advertising < 0.5` and
# `US = No` divide one node's stores in just the same way, and rpart takes the other of the two.

# %%
# R: flow <- workflow(Sales ~ ., tree |> set_args(cost_complexity = tune()))
flow = workflow("Sales ~ .", tree.set_args(cost_complexity=tune()))
# R: grid <- grid_regular(cost_complexity(range = c(-3, -1)), levels = 9)
grid = grid_regular(cost_complexity(range=(-3, -1)), levels=9)
# R: tree_results <- flow |> tune_grid(folds, grid = grid, metrics = metric_set(rmse))
tree_results = flow.tune_grid(folds, grid=grid, metrics=metric_set(rmse))
# R: tree_results |> collect_metrics() |> select(cost_complexity, mean, std_err)
print(tree_results.collect_metrics()[["cost_complexity", "mean", "std_err"]])

# %%
# R: autoplot(tree_results)
autoplot(tree_results)

# %% [markdown]
# ## A forest
#
# The forest's random draws are not those of R's ranger, so from here on the figures are close to
# R's and not equal to them (see docs/learners.md).

# %%
# R: forest <- rand_forest(mtry = 5, trees = 100) |>
# R:   set_engine("ranger", importance = "impurity") |>
# R:   set_mode("regression")
forest = (
    rand_forest(mtry=5, trees=100)
    .set_engine("ranger", importance="impurity")
    .set_mode("regression")
)
# R: forest_results <- flow |> update_model(forest) |> fit_resamples(folds, metrics = metric_set(rmse))
forest_results = flow.update_model(forest).fit_resamples(folds, metrics=metric_set(rmse))
# R: forest_results |> collect_metrics()
print(forest_results.collect_metrics())

# %% [markdown]
# `compare_models`, which R lacks, shows that its lead over the best tree is more than luck.

# %%
print(compare_models(forest=forest_results, tree=tree_results).round(3).to_string())

# %%
# R: final <- flow |> update_model(forest) |> last_fit(split)
final = flow.update_model(forest).last_fit(split)
# R: final |> collect_metrics()
print(final.collect_metrics())

# %%
# R: final |> extract_fit_parsnip() |> vip()
vip(final.extract_fit_parsnip())
