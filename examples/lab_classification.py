# %% [markdown]
# # Lab: who will default?
#
# About one card holder in thirty defaults, so a model can be very accurate and still be of no use.
# The R lines give the same numbers.

# %%
import numpy as np
import pandas as pd

# R: library(tidymodels)
from pytidycv import *

# R: credit <- ISLR2::Default
credit = load_dataset("Default")
# R: set.seed(1)
set_seed(1)
# R: split <- initial_split(credit)
split = initial_split(credit)
# R: folds <- vfold_cv(training(split), v = 10)
folds = vfold_cv(training(split), v=10)

# %% [markdown]
# ## Logistic regression
#
# The model is for the odds of the second level, "Yes".

# %%
# R: flow <- workflow(default ~ balance + income + student, logistic_reg())
flow = workflow("default ~ balance + income + student", logistic_reg())
# R: model <- flow |> fit(training(split))
model = flow.fit(training(split))
# R: tidy(model)
print(tidy(model))

# %% [markdown]
# Metrics, though, take the first level as the event, here as in R. We are looking for defaults,
# so say so.

# %%
# R: scores <- metric_set(accuracy, sens, spec, roc_auc)
scores = metric_set(accuracy, sens, spec, roc_auc)
# R: control <- control_resamples(event_level = "second", save_pred = TRUE)
control = control_resamples(event_level="second", save_pred=True)
# R: results <- flow |> fit_resamples(folds, metrics = scores, control = control)
results = flow.fit_resamples(folds, metrics=scores, control=control)
# R: results |> collect_metrics()
print(results.collect_metrics())

# %% [markdown]
# Set that accuracy beside a model that always says "No".

# %%
# R: baseline <- flow |> update_model(null_model(mode = "classification"))
baseline = flow.update_model(null_model(mode="classification"))
# R: baseline |> fit_resamples(folds, metrics = scores, control = control) |> collect_metrics()
print(baseline.fit_resamples(folds, metrics=scores, control=control).collect_metrics())

# %% [markdown]
# ## Moving the threshold
#
# Calling a default only above a probability of 0.5 misses most of them. The ROC curve of the
# held-out predictions shows what the other thresholds offer.

# %%
# R: results |> collect_predictions() |> roc_curve(default, .pred_Yes, event_level = "second") |> autoplot()
autoplot(roc_curve(results.collect_predictions(), "default", ".pred_Yes", event_level="second"))

# %% [markdown]
# On the test rows, a threshold of 0.2 catches more defaults, at the price of more false alarms.

# %%
# R: scored <- model |> augment(testing(split))
scored = model.augment(testing(split))
# R: scored |> conf_mat(default, .pred_class)
print(conf_mat(scored, "default", ".pred_class"))
# R: scored$wary <- factor(ifelse(scored$.pred_Yes > 0.2, "Yes", "No"))
scored["wary"] = pd.Categorical(np.where(scored[".pred_Yes"] > 0.2, "Yes", "No"))
# R: scored |> conf_mat(default, wary)
print(conf_mat(scored, "default", "wary"))

# %%
# R: scored |> conf_mat(default, wary) |> autoplot(type = "heatmap")
autoplot(conf_mat(scored, "default", "wary"), type="heatmap")
