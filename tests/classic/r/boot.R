# Records R's bootstraps. Run from the repository's root: Rscript tests/classic/r/boot.R
library(boot)
record <- function(seed, ...) {
  set.seed(seed)
  b <- boot(...)
  after <- runif(1)
  ci <- boot.ci(b, c(0.9, 0.8), c("norm", "basic", "perc", "bca"), index = length(b$t0))
  bounds <- function(level) lapply(ci[c("normal", "basic", "percent", "bca")], function(m) tail(m[level, ], 2))
  list(
    first = b$t[1:3, , drop = FALSE], tidy = broom::tidy(b, conf.int = TRUE), after = after,
    bounds = unname(do.call(rbind, c(bounds(1), bounds(2)))), printed = tail(capture.output(b), length(b$t0) + 2)
  )
}
jsonlite::write_json(list(
  slopes = record(1, mtcars, function(d, i) coef(lm(mpg ~ wt, d[i, ])), 200),
  strata = record(2, mtcars, function(d, i) sd(d$hp[i]), 499, strata = mtcars$carb),
  drawing = record(3, mtcars$mpg, function(v, i) mean(v[i]) + runif(1), 300)
), "tests/classic/r/boot.json", digits = I(15), auto_unbox = TRUE)
