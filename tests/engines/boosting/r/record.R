# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite and xgboost.
source("tests/engines/learner_cases.R")

add_importance <- function(case, fitted, new) {
  gains <- xgboost::xgb.importance(model = extract_fit_engine(fitted))
  case$importance <- as.list(setNames(gains$Gain, gains$Feature))
  case
}

boost <- function(...) case("boost_tree", "xgboost", ...)
cases <- list(
  # Versions of xgboost bin a column of many values differently, which shows in these two.
  boost(sales), boost(us, own = list(tree_method = "exact")), boost(shelf, own = list(tree_method = "exact")),
  boost(on(sales, "Carseats_missing")), boost(sales, weighted = TRUE),
  boost(sales, trees = 40, tree_depth = 2, learn_rate = 0.1, min_n = 5, loss_reduction = 2),
  boost(us, trees = 60, loss_reduction = 3, stop_iter = 3)
)
record("boosting", cases, add_importance)
