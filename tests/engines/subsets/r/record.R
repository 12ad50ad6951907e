# Records leaps' answers. Run from the repository's root: Rscript tests/engines/subsets/r/record.R
library(leaps)
hitters <- na.omit(ISLR::Hitters)
record <- function(...) {
  fit <- regsubsets(...)
  c(summary(fit)[c("rsq", "rss", "adjr2", "cp", "bic")], list(third = as.list(coef(fit, 3))))
}
jsonlite::write_json(list(
  exhaustive = record(Salary ~ ., hitters, nvmax = 19),
  forward = record(Salary ~ ., hitters, nvmax = 19, method = "forward"),
  backward = record(Salary ~ ., hitters, method = "backward"),
  several = record(mpg ~ ., mtcars, nbest = 3, nvmax = 5, force.in = "drat"),
  weighted = record(mpg ~ ., mtcars, weights = mtcars$carb),
  no_intercept = record(mpg ~ ., mtcars, intercept = FALSE),
  polynomial = record(mpg ~ poly(hp, 6, raw = TRUE) + wt, mtcars)
), "tests/engines/subsets/r/leaps.json", digits = I(12), auto_unbox = TRUE)
