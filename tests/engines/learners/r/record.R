# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite, kknn, nnet,
# xgboost, kernlab and LiblineaR. A case whose package is absent keeps its stored answer.
suppressMessages({ library(parsnip); library(workflows) })

read <- function(name) read.csv(file.path("pytidycv/datasets/data", paste0(name, ".csv")), stringsAsFactors = TRUE, na.strings = c("", "NA"))
data_of <- function(name) {
  d <- read(sub("_.*", "", name))
  i <- seq_len(nrow(d)) - 1
  if (name == "Carseats_missing") {
    d$Price[i %% 7 == 0] <- NA; d$ShelveLoc[i %% 11 == 0] <- NA; d$Age[i %% 5 == 0] <- NA
  }
  if (name == "Carseats_ordered") d$Education <- ordered(d$Education %/% 3)
  d
}

# Every fourth row is held out, and the first `kept` of those are predicted.
answer <- function(case, kept = 25) {
  d <- data_of(case$data)
  held <- seq_len(nrow(d)) %% 4 == case$fold
  spec <- do.call(case$model, c(list(mode = case$mode), case$args))
  spec <- do.call(set_engine, c(list(spec, case$engine), case$engine_args))
  flow <- workflow(as.formula(case$formula), spec)
  if (case$weighted) {
    d$w <- importance_weights(1 + seq_len(nrow(d)) %% 3)
    flow <- add_case_weights(flow, w)
  }
  set.seed(1)
  capture.output(fitted <- fit(flow, d[!held, ]))
  case$next_draw <- runif(1)
  new <- head(d[held, ], kept)
  inner <- extract_fit_engine(fitted)
  if (case$mode == "regression") {
    case$values <- predict(fitted, new)$.pred
  } else {
    case$classes <- as.character(predict(fitted, new)$.pred_class)
    if (case$engine != "LiblineaR") case$values <- unname(as.matrix(predict(fitted, new, type = "prob")))
  }
  if (case$engine == "nnet" && case$mode == "classification") {
    # parsnip takes the softmax of what are probabilities already, so ask nnet itself.
    chances <- unname(predict(inner, hardhat::forge(new, extract_mold(fitted)$blueprint)$predictors))
    case$values <- if (ncol(chances) == 1) cbind(1 - chances, chances) else chances
  }
  if (case$engine == "xgboost") {
    gains <- xgboost::xgb.importance(model = inner)
    case$importance <- as.list(setNames(gains$Gain, gains$Feature))
  }
  case
}

case <- function(model, engine, task, ..., own = list(), weighted = FALSE, fold = 0) {
  list(model = model, engine = engine, data = task[1], formula = task[2], mode = task[3],
       args = list(...), engine_args = own, weighted = weighted, fold = fold)
}
sales <- c("Carseats", "Sales ~ .", "regression")
us <- c("Carseats", "US ~ .", "classification")
shelf <- c("Carseats", "ShelveLoc ~ .", "classification")
on <- function(task, data) replace(task, 1, data)
knn <- function(...) case("nearest_neighbor", "kknn", ...)
boost <- function(...) case("boost_tree", "xgboost", ...)

kernels <- c("optimal", "rectangular", "triangular", "epanechnikov", "biweight", "triweight", "cos", "inv", "gaussian", "rank")
cases <- c(
  lapply(kernels, function(each) knn(sales, neighbors = 7, weight_func = each)),
  lapply(c(0.5, 1, 3), function(power) knn(shelf, neighbors = 9, weight_func = "biweight", dist_power = power)),
  list(
    knn(us), knn(sales, neighbors = 1), knn(shelf, neighbors = 4, weight_func = "rectangular"),
    # Versions of xgboost bin a column of many values differently, which shows in these two.
    boost(sales), boost(us, own = list(tree_method = "exact")), boost(shelf, own = list(tree_method = "exact")),
    boost(on(sales, "Carseats_missing")), boost(sales, weighted = TRUE),
    boost(sales, trees = 40, tree_depth = 2, learn_rate = 0.1, min_n = 5, loss_reduction = 2),
    boost(us, trees = 60, loss_reduction = 3, stop_iter = 3),
    case("svm_linear", "kernlab", sales), case("svm_linear", "kernlab", us, cost = 0.1),
    case("svm_poly", "kernlab", sales, degree = 2, scale_factor = 0.1, margin = 0.2),
    case("svm_poly", "kernlab", shelf, degree = 2, scale_factor = 0.1),
    case("svm_rbf", "kernlab", on(sales, "Carseats_ordered"), rbf_sigma = 0.05, cost = 4),
    case("svm_rbf", "kernlab", shelf, rbf_sigma = 0.05),
    case("svm_linear", "LiblineaR", c("iris", "Sepal.Length ~ Sepal.Width + Petal.Length", "regression"), own = list(epsilon = 1e-8)),
    case("svm_linear", "LiblineaR", c("iris", "Species ~ .", "classification"), cost = 0.1),
    case("svm_rbf", "kernlab", us), case("svm_rbf", "kernlab", sales),
    case("svm_rbf", "kernlab", c("Carseats", "US ~ Price * Advertising + Urban", "classification"), cost = 8),
    case("mlp", "nnet", c("iris", "Sepal.Length ~ .", "regression"), epochs = 20),
    case("mlp", "nnet", c("iris", "Sepal.Length ~ .", "regression"), hidden_units = 2, penalty = 0.1, epochs = 500),
    case("mlp", "nnet", c("iris", "Species ~ .", "classification"), hidden_units = 3, penalty = 0.01, epochs = 25),
    case("mlp", "nnet", c("Carseats", "US ~ Sales + Advertising + Urban", "classification"), penalty = 0.1, epochs = 30)
  )
)

if (sys.nframe() == 0) {
  path <- "tests/engines/learners/r/answers.json"
  lines <- if (file.exists(path)) sub(",$", "", readLines(path)[1 + seq_along(cases)]) else character()
  for (i in seq_along(cases)) {
    if (requireNamespace(cases[[i]]$engine, quietly = TRUE)) {
      lines[i] <- jsonlite::toJSON(answer(cases[[i]]), auto_unbox = TRUE, digits = I(12))
    }
  }
  writeLines(c("[", paste(lines, collapse = ",\n"), "]"), path)
}
