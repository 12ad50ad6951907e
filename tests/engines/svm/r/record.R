# Writes answers.json. Run from the project's root, with parsnip, workflows, jsonlite,
# kernlab and LiblineaR.
source("tests/engines/learner_cases.R")

cases <- list(
  case("svm_linear", "kernlab", sales), case("svm_linear", "kernlab", us, cost = 0.1),
  case("svm_poly", "kernlab", sales, degree = 2, scale_factor = 0.1, margin = 0.2),
  case("svm_poly", "kernlab", shelf, degree = 2, scale_factor = 0.1),
  case("svm_rbf", "kernlab", on(sales, "Carseats_ordered"), rbf_sigma = 0.05, cost = 4),
  case("svm_rbf", "kernlab", shelf, rbf_sigma = 0.05),
  case("svm_linear", "LiblineaR", c("iris", "Sepal.Length ~ Sepal.Width + Petal.Length", "regression"), own = list(epsilon = 1e-8)),
  case("svm_linear", "LiblineaR", c("iris", "Species ~ .", "classification"), cost = 0.1),
  case("svm_rbf", "kernlab", us), case("svm_rbf", "kernlab", sales),
  case("svm_rbf", "kernlab", c("Carseats", "US ~ Price * Advertising + Urban", "classification"), cost = 8)
)
record("svm", cases)
