# Records R's answers for test_against_r.py. From the project's root:
#   Rscript tests/evaluation/r/record.R
suppressMessages({library(tidymodels); library(splines)})
auto <- ISLR::Auto[, 1:8]; rownames(auto) <- NULL
seats <- ISLR::Carseats; hitters <- ISLR::Hitters; penguins <- modeldata::penguins
keep <- control_resamples(save_pred = TRUE)
from_zero <- function(x) mutate(x, .row = .row - 1)
degrees <- function(data) workflow(recipe(mpg ~ horsepower, data) |> step_poly(horsepower, degree = tune()), linear_reg())
tuned <- function() tune_grid(degrees(auto), vfold_cv(auto, v = 4), grid = tibble(degree = c(3, 1, 2, 6)), control = keep)
flows <- function() {
  folds <- vfold_cv(auto, v = 3)
  workflow_set(list(mpg ~ weight, mpg ~ year + weight), list(linear_reg(), linear_reg(engine = "glm"))) |>
    workflow_map(resamples = folds)
}
weighted <- function(kind) {
  data <- mutate(auto, cylinders = kind(as.integer(cylinders)))
  workflow(mpg ~ ., linear_reg()) |> add_case_weights(cylinders) |> fit_resamples(vfold_cv(data, v = 4)) |> collect_metrics()
}

cases <- alist(
  tidy = tidy(lm(Sales ~ Price * US + ShelveLoc, seats), conf.int = TRUE, conf.level = 0.9),
  glance = rbind(
    glance(lm(mpg ~ weight + year, auto)), glance(lm(mpg ~ weight - 1, auto)), glance(lm(mpg ~ 1, auto)),
    glance(lm(mpg ~ weight, auto, weights = cylinders)), glance(lm(mpg ~ weight + offset(year), auto))),
  summary = as.data.frame(summary(lm(mpg ~ weight + I(2 * weight) + year, auto))$coefficients),
  influence = head(augment(lm(mpg ~ weight + year, auto))),
  weighted_influence = head(select(augment(lm(mpg ~ weight, auto, weights = cylinders)), .fitted:.std.resid)),
  glm_influence = head(select(augment(glm(US ~ Price + Advertising, binomial, seats)), .fitted:.std.resid)),
  glm_link = predict(glm(US ~ Price, binomial, seats), head(seats)),
  glm_response = predict(glm(Education ~ Age, poisson, seats), head(seats), type = "response"),
  glm_proportions = coef(glm(I(Advertising / 30) ~ Price, binomial, seats, weights = rep(30, 400))),
  importance = as.data.frame(vip::vi(lm(mpg ~ year + weight + origin, auto))),
  odds_ratios = tidy(fit(logistic_reg(), US ~ Price + Advertising, seats), exponentiate = TRUE)[, 1:3],
  class_intervals = predict(fit(logistic_reg(), US ~ Price, seats), head(seats), type = "conf_int"),
  intervals = {
    model <- fit(workflow(body_mass_g ~ bill_length_mm + sex, linear_reg()), penguins)
    rbind(predict(model, head(penguins), type = "conf_int", level = 0.8), predict(model, head(penguins), type = "pred_int"))
  },
  wide = collect_metrics(fit_resamples(linear_reg(), mpg ~ weight, vfold_cv(auto, v = 3, repeats = 2)), type = "wide"),
  wide_per_fold = collect_metrics(fit_resamples(linear_reg(), mpg ~ weight, vfold_cv(auto, v = 3, repeats = 2)), type = "wide", summarize = FALSE),
  missing = collect_metrics(fit_resamples(linear_reg(), Salary ~ Years + League, mc_cv(hitters, times = 5))),
  rolling = collect_metrics(fit_resamples(linear_reg(), mpg ~ weight, rolling_origin(auto, 100, 20, skip = 50)), summarize = FALSE),
  averaged_predictions = fit_resamples(linear_reg(), mpg ~ weight, bootstraps(auto[1:15, ], 4), control = keep) |>
    collect_predictions(summarize = TRUE) |> from_zero(),
  augmented = augment(fit_resamples(linear_reg(), mpg ~ weight, vfold_cv(auto[1:12, 1:5], 3, 2), control = keep)),
  class_predictions = fit_resamples(logistic_reg(), US ~ Price, vfold_cv(seats[1:40, ], 2), control = keep) |>
    collect_predictions() |> from_zero() |> head(25),
  confusion = conf_mat_resampled(fit_resamples(logistic_reg(), US ~ Advertising, vfold_cv(seats, 3), control = keep)),
  second_event = collect_metrics(fit_resamples(logistic_reg(), US ~ Advertising + Price, vfold_cv(seats, 3),
    metrics = metric_set(sens, precision, pr_auc), control = control_resamples(event_level = "second"))),
  frequency_weights = weighted(frequency_weights),
  importance_weights = weighted(importance_weights),
  last_fit = collect_metrics(last_fit(logistic_reg(), US ~ Advertising, initial_split(seats, strata = US))),
  last_fit_predictions = last_fit(linear_reg(), mpg ~ weight, initial_split(auto[1:20, ])) |> collect_predictions() |> from_zero(),
  three_way = collect_metrics(last_fit(linear_reg(), mpg ~ weight, initial_validation_split(auto), add_validation_set = TRUE)),
  tuned_per_fold = collect_metrics(tuned(), summarize = FALSE),
  tuned_predictions = head(from_zero(collect_predictions(tuned(), parameters = tibble(degree = 2)))),
  show_best = show_best(tuned(), metric = "rsq", n = 3),
  pct_loss = select_by_pct_loss(tuned(), degree, metric = "rmse", limit = 5),
  one_std_err = select_by_one_std_err(tuned(), desc(degree), metric = "rsq"),
  configs = tune_grid(update_model(degrees(auto), linear_reg(penalty = tune(), mixture = tune(), engine = "glmnet")) |>
      update_recipe(recipe(mpg ~ horsepower + weight, auto) |> step_poly(horsepower, degree = tune())), vfold_cv(auto, 2),
    grid = tibble(degree = c(3, 2, 2, 3, 2), mixture = c(1, .5, .2, .2, .5), penalty = c(.1, .1, 1, 1, .01))) |>
    collect_metrics() |> select(-mean, -std_err),
  stream_after_fits = {
    steps <- recipe(Sales ~ ., seats) |> step_impute_mode(all_nominal_predictors())
    fit(workflow(steps, linear_reg()), seats)
    last_fit(decision_tree("regression"), steps, initial_split(seats))
    fit(decision_tree("classification"), species ~ ., penguins)
    fit(set_engine(decision_tree("regression"), "rpart", xval = 0), mpg ~ ., auto)
    fit(rand_forest("regression", trees = 2), mpg ~ ., auto)
    fit(set_engine(rand_forest("regression", trees = 2), "ranger", seed = 1), mpg ~ ., auto)
    fit(boost_tree("regression", trees = 2), mpg ~ ., auto)
    sample(1000, 3) - 1
  },
  categories_in_lm = tidy(fit(workflow(recipe(Sales ~ ShelveLoc + Price + US, seats) |> step_normalize(Price), linear_reg()), seats)),
  unused_level_in_lm = tidy(fit(workflow(recipe(Sales ~ ShelveLoc + Price, seats), linear_reg()), filter(seats, ShelveLoc != "Bad"))),
  stream_after_empty_rows = { fit(decision_tree("regression"), body_mass_g ~ sex, penguins); sample(1e6, 3) - 1 },
  categories_in_glm = {
    steps <- recipe(US ~ ShelveLoc + Advertising, seats) |> step_center(Advertising)
    collect_metrics(fit_resamples(logistic_reg(), steps, vfold_cv(seats, 3)))
  },
  bootstrapped_metrics = {
    keep <- control_resamples(save_pred = TRUE)
    int_pctl(fit_resamples(linear_reg(), mpg ~ weight, vfold_cv(auto, 3), control = keep))
  },
  thresholds = {
    post <- tailor::adjust_probability_threshold(tailor::tailor(), tune())
    flow <- workflow(US ~ Price + Advertising, logistic_reg(), post)
    collect_metrics(tune_grid(flow, vfold_cv(seats, 3), grid = tibble(threshold = c(0.3, 0.6))))
  },
  set_metrics = collect_metrics(flows()),
  set_stream = { flows(); sample(1000, 3) - 1 },
  cv_glm_uneven = boot::cv.glm(auto[1:23, ], glm(mpg ~ weight, data = auto[1:23, ]), K = 7)[c("K", "delta")] |> unlist(),
  cv_glm_spline = boot::cv.glm(auto, glm(mpg ~ ns(weight, 3), data = auto), K = 5)$delta,
  cv_glm_weights = boot::cv.glm(auto, glm(mpg ~ weight, data = auto, weights = cylinders), K = 5)$delta,
  cv_glm_weights_loo = boot::cv.glm(auto, glm(mpg ~ weight + offset(year), data = auto, weights = cylinders))$delta,
  cv_glm_zero_weights = boot::cv.glm(seats, glm(Sales ~ Price, data = seats, weights = Advertising), K = 5)$delta,
  cv_glm_cost = boot::cv.glm(auto, glm(mpg ~ poly(weight, 2), data = auto), function(y, p) median(abs(y - p)), K = 4)$delta,
  cv_glm_binomial = boot::cv.glm(seats, glm(US ~ Price + Advertising, binomial, seats))$delta,
  cv_glm_poisson = boot::cv.glm(seats, glm(Education ~ Age + Urban, poisson, seats), K = 10)$delta,
  cv_glm_stream = { boot::cv.glm(auto[1:20, ], glm(mpg ~ weight, data = auto[1:20, ])); sample(1000, 3) - 1 }
)

answers <- lapply(cases, function(case) {
  set.seed(2027)
  value <- suppressMessages(suppressWarnings(eval(case)))
  if (!is.data.frame(value)) value <- data.frame(value = as.vector(value))
  lapply(value, function(x) I(if (is.factor(x)) as.character(x) else as.vector(x)))
})
lines <- sprintf('"%s": %s', names(answers), sapply(answers, jsonlite::toJSON, digits = I(13), na = "null"))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "tests/evaluation/r/answers.json")
