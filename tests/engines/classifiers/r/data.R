# What record.R and record_klar.R share.
shown_rows <- c(1, 2, 3, 50, 51, 71, 84, 107, 120, 134, 150)

dataset <- function(name) {
  read.csv(file.path("pytidycv/datasets/data", paste0(name, ".csv")), stringsAsFactors = TRUE)
}

record <- function(name, answers) {
  path <- file.path("tests/engines/classifiers/r", name)
  jsonlite::write_json(answers, path, digits = I(12), auto_unbox = TRUE, null = "null", na = "null")
}

# Each is trained on the first 45 rows, so that some new rows lie outside the densities' grids.
bayes_cases <- function(posterior) {
  rows <- dataset("Carseats")
  predictors <- c("Sales", "Advertising", "Price", "Urban", "US")
  one <- function(usekernel, laplace, adjust) {
    found <- suppressWarnings(posterior(
      rows[1:45, predictors], rows$ShelveLoc[1:45], rows[c(shown_rows, 175, 377), predictors],
      usekernel, laplace, adjust
    ))
    list(usekernel = usekernel, Laplace = laplace, smoothness = adjust, probabilities = unname(found))
  }
  list(one(TRUE, 0, 1), one(TRUE, 2, 0.5), one(FALSE, 0.5, 1))
}
