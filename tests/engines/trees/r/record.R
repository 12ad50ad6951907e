# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite,
# rpart, ranger and randomForest.
source("tests/engines/learner_cases.R")

add_details <- function(case, fitted, new) {
  inner <- extract_fit_engine(fitted)
  case$importance <- as.list(inner$variable.importance)
  if (case$engine == "rpart") case$nodes <- list(node = as.numeric(rownames(inner$frame)), n = inner$frame$n, loss = inner$frame$dev)
  if (case$engine == "ranger") case$error <- inner$prediction.error
  if (case$engine == "randomForest") {
    case$error <- if (case$mode == "regression") tail(inner$mse, 1) else unname(inner$err.rate[inner$ntree, "OOB"])
    case$importance <- as.list(randomForest::importance(inner, type = if (isTRUE(case$engine_args$importance)) 1 else 2)[, 1])
  }
  case
}

tree <- function(...) case("decision_tree", "rpart", ...)
parms <- function(...) list(parms = list(...))
ranger <- function(task, ..., importance = "impurity", own = list()) {
  case("rand_forest", "ranger", task, trees = 5000, ..., own = c(own, importance = importance))
}
breiman <- function(task, ...) case("rand_forest", "randomForest", task, ...)

cases <- list(
  tree(sales), tree(us), tree(shelf, min_n = 40), tree(sales, tree_depth = 3, min_n = 45),
  tree(sales, cost_complexity = 0.03, own = list(minbucket = 12)), tree(sales, weighted = TRUE),
  tree(us, weighted = TRUE), tree(us, own = parms(split = "information")),
  tree(on(sales, "Carseats_missing")), tree(on(sales, "Carseats_missing"), own = list(maxsurrogate = 0)),
  tree(on(us, "Carseats_missing"), own = parms(prior = c(0.75, 0.25))),
  tree(on(sales, "Carseats_levels")), tree(on(sales, "Carseats_ordered")),
  tree(on(shelf, "Carseats_levels")), tree(on(shelf, "Carseats_levels"), own = parms(split = "information")),
  tree(shelf, own = parms(prior = c(0.25, 0.25, 0.5), loss = rbind(c(0, 3, 2), c(1, 0, 2), c(2, 1, 0)))),
  tree(c("penguins", "species ~ .", "classification")),
  tree(c("Wage", "education ~ age + wage + maritl + race", "classification"), cost_complexity = 0.003),
  ranger(sales), ranger(us), ranger(sales, mtry = 6, min_n = 20, importance = "permutation"),
  ranger(shelf, importance = "permutation"), ranger(sales, weighted = TRUE),
  ranger(sales, own = list(splitrule = "extratrees")),
  ranger(shelf, own = list(class_weights = c(1, 9, 1))),
  ranger(us, own = list(sample_fraction = c(0.3, 0.15), replace = FALSE)),
  ranger(on(sales, "Carseats_levels"), own = list(respect_unordered_factors = "order", min_bucket = 4)),
  ranger(on(us, "Carseats_missing")),
  breiman(sales, trees = 5000), breiman(on(shelf, "Carseats_levels"), trees = 5000),
  breiman(sales, trees = 1000, own = list(importance = TRUE)),
  breiman(us, trees = 5000, own = list(sampsize = c(60, 60)))
)
record("trees", cases, add_details)
