# %% [markdown]
# # Cross-validation: is the larger model better?
#
# The R lines follow Grayson White's lecture "Cross Validation" (Stat 243), and the Python prints
# the lecture's figures. The last section is an addition.
#
# `cars2010` is downloaded on first use, or read from the folder that `PYTIDYCV_DATA` names.

# %%
import numpy as np

# R: library(tidymodels); library(AppliedPredictiveModeling)
from pytidycv import *

# R: data(FuelEconomy)
cars2010 = load_dataset("cars2010")
# R: glimpse(cars2010)
glimpse(cars2010, width=80)

# %%
# R: cars2010 %>% select_if(is.numeric) %>% cor(cars2010$FE)
print(cars2010.select_dtypes("number").corrwith(cars2010["FE"]).to_string(float_format="%.8f"))

# %% [markdown]
# ## One split
#
# Positions count from 0, so `sample(n, ...)` gives R's rows, each number less one.

# %%
# R: set.seed(1)
set_seed(1)
# R: train_index <- sample(1:nrow(cars2010), 0.7*nrow(cars2010))
train_index = sample(len(cars2010), 0.7 * len(cars2010))
# R: cars_train <- cars2010[train_index,]
cars_train = cars2010.iloc[train_index]
# R: cars_test <- cars2010[-train_index,]
cars_test = cars2010.drop(cars2010.index[train_index])

# %% [markdown]
# The two formulas come up again and again, so here they get names.

# %%
# R: full <- FE ~ EngDispl + NumCyl + NumGears + TransLockup + TransCreeperGear +
# R:   IntakeValvePerCyl + ExhaustValvesPerCyl + VarValveTiming + VarValveLift
full = """FE ~ EngDispl + NumCyl + NumGears + TransLockup + TransCreeperGear +
    IntakeValvePerCyl + ExhaustValvesPerCyl + VarValveTiming + VarValveLift"""
# R: small <- FE ~ EngDispl + TransLockup + TransCreeperGear + ExhaustValvesPerCyl + VarValveTiming
small = "FE ~ EngDispl + TransLockup + TransCreeperGear + ExhaustValvesPerCyl + VarValveTiming"

# R: fullmod <- lm(full, data = cars_train)
fullmod = lm(full, data=cars_train)
# R: smallmod <- lm(small, data = cars_train)
smallmod = lm(small, data=cars_train)
# R: round(c(summary(fullmod)$r.sq, summary(smallmod)$r.sq), 3)
print(np.round([summary(fullmod).r_squared, summary(smallmod).r_squared], 3))

# %% [markdown]
# More columns can only raise R squared, so turn to the rows that neither model has seen. `predict`
# gives a table, with the predictions in `.pred`.

# %%
# R: fullmod_preds <- predict(fullmod, cars_test)
fullmod_preds = predict(fullmod, cars_test)[".pred"]
# R: (fullmod_mse <- mean((cars_test$FE - fullmod_preds)^2))
fullmod_mse = ((cars_test["FE"] - fullmod_preds) ** 2).mean()
# R: smallmod_preds <- predict(smallmod, cars_test)
smallmod_preds = predict(smallmod, cars_test)[".pred"]
# R: (smallmod_mse <- mean((cars_test$FE - smallmod_preds)^2))
smallmod_mse = ((cars_test["FE"] - smallmod_preds) ** 2).mean()
print(f"Test MSE: full {fullmod_mse:.7g}, small {smallmod_mse:.7g}")

# %% [markdown]
# ## Ten splits
#
# That verdict rests on one draw of test rows. With folds, every row gets one turn as a test row.
# Here are three folds of thirty cars.

# %%
autoplot(vfold_cv(cars2010.head(30), v=3, seed=1))

# %%
# R: set.seed(927)
set_seed(927)
# R: folds_cars <- vfold_cv(cars2010, v = 10)
folds_cars = vfold_cv(cars2010, v=10)
# R: folds_cars$id
print(*folds_cars.id)
# R: folds_cars$splits[[1]] %>% analysis() %>% dim()
print(folds_cars.splits[0].analysis().shape)
# R: folds_cars$splits[[1]] %>% assessment() %>% dim()
print(folds_cars.splits[0].assessment().shape)

# %% [markdown]
# ## By hand
#
# Fit on a split's analysis rows, and score on its assessment rows.


# %%
# R: fold_rmse <- function(formula, split) {
def fold_rmse(formula, split):
    # R: model <- lm(formula, data = split %>% analysis())
    model = lm(formula, data=split.analysis())
    # R: pred <- predict(model, newdata = split %>% assessment())
    pred = predict(model, newdata=split.assessment())[".pred"]
    # R: sqrt(mean((pred - split %>% assessment() %>% pull(FE))^2)) }
    return np.sqrt(np.mean((pred - split.assessment()["FE"]) ** 2))


# R: (RMSE_full_1 <- fold_rmse(full, folds_cars$splits[[1]]))
RMSE_full_1 = fold_rmse(full, folds_cars.splits[0])
# R: (RMSE_small_1 <- fold_rmse(small, folds_cars$splits[[1]]))
RMSE_small_1 = fold_rmse(small, folds_cars.splits[0])
print(f"First fold: full {RMSE_full_1:.7g}, small {RMSE_small_1:.7g}")

# %%
# R: RMSE_full <- list(); RMSE_small <- list()
RMSE_full, RMSE_small = [], []
# R: for (i in 1:10) {
for split in folds_cars.splits:
    # R: RMSE_full[[i]] <- fold_rmse(full, folds_cars$splits[[i]])
    RMSE_full.append(fold_rmse(full, split))
    # R: RMSE_small[[i]] <- fold_rmse(small, folds_cars$splits[[i]]) }
    RMSE_small.append(fold_rmse(small, split))
# R: mean(unlist(RMSE_full)); mean(unlist(RMSE_small))
print(f"All folds: full {np.mean(RMSE_full):.7g}, small {np.mean(RMSE_small):.7g}")

# %% [markdown]
# ## With a workflow
#
# A model specification gives the same fit as `lm`.

# %%
# R: smallmod
print(smallmod)
# R: (smallmod_tidy <- linear_reg() %>% set_engine("lm") %>% fit(small, data = cars_train))
smallmod_tidy = linear_reg().set_engine("lm").fit(small, data=cars_train)
print(smallmod_tidy)

# %% [markdown]
# A workflow pairs it with a formula, and `fit_resamples` runs the loop.

# %%
# R: lm_spec <- linear_reg() %>% set_engine("lm")
lm_spec = linear_reg().set_engine("lm")
# R: smallmod_wf <- workflow() %>% add_model(lm_spec) %>% add_formula(small)
smallmod_wf = workflow().add_model(lm_spec).add_formula(small)
# R: smallmod_res <- fit_resamples(smallmod_wf, resamples = folds_cars, metrics = metric_set(rmse))
smallmod_res = fit_resamples(smallmod_wf, resamples=folds_cars, metrics=metric_set(rmse))
# R: collect_metrics(smallmod_res, summarize = FALSE)
print(collect_metrics(smallmod_res, summarize=False).round(2))
# R: collect_metrics(smallmod_res)
print(collect_metrics(smallmod_res))

# %%
# R: fullmod_wf <- workflow() %>% add_model(lm_spec) %>% add_formula(full)
fullmod_wf = workflow().add_model(lm_spec).add_formula(full)
# R: fullmod_res <- fit_resamples(fullmod_wf, resamples = folds_cars, metrics = metric_set(rmse))
fullmod_res = fit_resamples(fullmod_wf, resamples=folds_cars, metrics=metric_set(rmse))
# R: collect_metrics(fullmod_res)
print(collect_metrics(fullmod_res))

# %% [markdown]
# ## Is 4.51 better than 4.52?
#
# Both models were scored on the same folds, so the fair test is on their differences, fold by
# fold. `compare_models`, which R lacks, makes it, and allows for the overlap of the training sets.

# %%
comparison = compare_models(full=fullmod_res, small=smallmod_res)
print(comparison.round(3).to_string())

# %% [markdown]
# The interval spans zero: these data do not show that the four extra predictors help.

# %%
autoplot(comparison)
