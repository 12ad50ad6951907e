# Records leaps' answers. Run from the repository's root: Rscript tests/classic/r/record_leaps.R
library(leaps)
hitters <- na.omit(ISLR::Hitters)
record <- function(fit) {
  c(summary(fit)[c("rsq", "rss", "adjr2", "cp", "bic")], list(third = as.list(coef(fit, 3))))
}
jsonlite::write_json(list(
  exhaustive = record(regsubsets(Salary ~ ., hitters, nvmax = 19)),
  forward = record(regsubsets(Salary ~ ., hitters, nvmax = 19, method = "forward")),
  backward = record(regsubsets(Salary ~ ., hitters, method = "backward")),
  several = record(regsubsets(mpg ~ ., mtcars, nbest = 3, nvmax = 5, force.in = "drat")),
  weighted = record(regsubsets(mpg ~ ., mtcars, weights = mtcars$carb)),
  no_intercept = record(regsubsets(mpg ~ ., mtcars, intercept = FALSE)),
  polynomial = record(regsubsets(mpg ~ poly(hp, 6, raw = TRUE) + wt, mtcars))
), "tests/classic/r/leaps.json", digits = I(12), auto_unbox = TRUE)
