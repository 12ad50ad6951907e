# Records dials' parameters and grids: Rscript record.R
suppressMessages(library(dials))
names <- c(
  "penalty", "mixture", "neighbors", "degree", "degree_int", "deg_free", "spline_degree",
  "num_comp", "threshold", "cost_complexity", "tree_depth", "min_n", "mtry", "trees", "learn_rate",
  "loss_reduction", "sample_size", "sample_prop", "stop_iter", "cost", "rbf_sigma", "scale_factor",
  "svm_margin", "weight_func", "dist_power", "smoothness", "Laplace", "over_ratio", "under_ratio",
  "freq_cut", "unique_cut", "hidden_units", "epochs", "adjust_deg_free", "select_features"
)
table <- as.data.frame(matrix(0, 57, 13))
describe <- function(name) {
  parameter <- get(name)()
  open <- has_unknowns(parameter)
  if (open) parameter <- finalize(parameter, table)
  set.seed(7)
  list(
    id = names(parameter$label), label = unname(parameter$label), type = parameter$type,
    open = open,
    regular = lapply(c(1, 2, 5, 12, 30), \(n) I(grid_regular(parameter, levels = n)[[1]])),
    random = grid_random(parameter, size = 12)[[1]],
    filling = grid_space_filling(list(a = parameter, b = mixture()), size = 12)$a
  )
}
powers <- new_quant_param(
  "integer", c(1, 5), c(TRUE, TRUE), trans = scales::transform_log2(), label = c(size = "Size")
)
inner <- new_quant_param("integer", c(1L, 6L), c(FALSE, FALSE), label = c(inner = "Inner"))
listed <- new_quant_param("double", values = c(5, 1, 3.5), label = c(listed = "Listed"))
mixed <- parameters(mixture(c(0.5, 0.5)), penalty(), weight_func(), powers, inner, listed)
set.seed(11)
grids <- list(
  random = grid_random(mixed, size = 8),
  logs = grid_random(mixed, size = 4, original = FALSE),
  regular = grid_regular(mixed, levels = c(2, 2, 2, 4, 2, 1)),
  filtered = grid_regular(mtry(c(1, 4)), min_n(c(2, 5)), levels = 4, filter = mtry < min_n)
)
filling <- function(names, size, type = "any") {
  set.seed(size)
  chosen <- sapply(names, \(name) get(name)(), simplify = FALSE)
  grid <- grid_space_filling(chosen, size = size, type = type)
  list(names = I(names), size = size, type = type, grid = lapply(grid, I), after = runif(1))
}
closed <- setdiff(names, c("mtry", "num_comp", "sample_size"))
fillings <- c(
  lapply(c(1, 2, 5, 10, 25, 50, 100), filling, names = "penalty"),
  lapply(c("neighbors", "weight_func", "cost", "trees"), filling, size = 10),
  lapply(c(1, 2, 7, 30), filling, names = c("min_n", "weight_func", "penalty")),
  list(filling(closed[1:10], 12), filling(closed[1:12], 13), filling(closed[1:2], 100)),
  lapply(c("latin_hypercube", "max_entropy"), filling, names = closed[1:3], size = 15)
)
answers <- list(
  parameters = sapply(names, describe, simplify = FALSE), grids = grids, fillings = fillings
)
jsonlite::write_json(answers, "dials.json", dataframe = "columns", auto_unbox = TRUE, digits = I(14))
