# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite and nnet.
source("tests/engines/learner_cases.R")

# parsnip takes the softmax of what are probabilities already, so ask nnet itself.
add_probabilities <- function(case, fitted, new) {
  if (case$mode == "regression") return(case)
  x <- hardhat::forge(new, extract_mold(fitted)$blueprint)$predictors
  chances <- unname(predict(extract_fit_engine(fitted), x))
  case$values <- if (ncol(chances) == 1) cbind(1 - chances, chances) else chances
  case
}

cases <- list(
  case("mlp", "nnet", c("iris", "Sepal.Length ~ .", "regression"), epochs = 20),
  case("mlp", "nnet", c("iris", "Sepal.Length ~ .", "regression"), hidden_units = 2, penalty = 0.1, epochs = 500),
  case("mlp", "nnet", c("iris", "Species ~ .", "classification"), hidden_units = 3, penalty = 0.01, epochs = 25),
  case("mlp", "nnet", c("Carseats", "US ~ Sales + Advertising + Urban", "classification"), penalty = 0.1, epochs = 30),
  case("mlp", "nnet", c("iris", "Sepal.Length ~ .", "regression"), epochs = 1)
)
record("network", cases, add_probabilities)
