# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite and kknn.
source("tests/engines/learner_cases.R")

knn <- function(...) case("nearest_neighbor", "kknn", ...)
kernels <- c("optimal", "rectangular", "triangular", "epanechnikov", "biweight", "triweight", "cos", "inv", "gaussian", "rank")
cases <- c(
  lapply(kernels, function(each) knn(sales, neighbors = 7, weight_func = each)),
  lapply(c(0.5, 1, 3), function(power) knn(shelf, neighbors = 9, weight_func = "biweight", dist_power = power)),
  list(knn(us), knn(sales, neighbors = 1), knn(shelf, neighbors = 4, weight_func = "rectangular"))
)
record("neighbors", cases)
