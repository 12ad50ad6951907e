# Run from the project's root: Rscript tests/engines/net/r/record_paths.R
suppressMessages({library(glmnet); library(ISLR2)})
data <- jsonlite::read_json("tests/engines/net/r/glmnet.json", simplifyVector = TRUE)$data
tight <- list(thresh = 1e-20, maxit = 1e8, epsnr = 1e-12)

case <- function(shape, family, measure, alpha = 1, nfolds = 5, weighted = FALSE, grouped = TRUE) {
  d <- data[[shape]]
  offset <- if (weighted && family != "multinomial") d$offset
  set.seed(7)
  cv <- cv.glmnet(
    d$x, d[[family]], family = family, alpha = alpha, type.measure = measure, nfolds = nfolds,
    weights = if (weighted) d$weights, offset = offset, grouped = grouped, control = tight
  )
  fit <- cv$glmnet.fit
  s <- mean(fit$lambda[20:21])
  at <- function(type) c(predict(fit, d$x[1:3, ], s = s, type = type, newoffset = offset[1:3]))
  some <- seq(1, length(fit$lambda), by = 9)
  list(
    shape = shape, family = family, measure = measure, alpha = alpha, nfolds = nfolds,
    weighted = weighted, grouped = grouped, name = unname(cv$name), length = length(fit$lambda),
    lambda = fit$lambda[some], df = fit$df[some], dev_ratio = fit$dev.ratio[some],
    cvm = cv$cvm[some], cvsd = cv$cvsd[some], nzero = unname(cv$nzero[some]),
    chosen = c(cv$lambda.min, cv$lambda.1se), s = s, link = at("link"), response = at("response"),
    next_draw = sample(1000, 1)
  )
}
cases <- list(
  case("tall", "gaussian", "default"), case("tall", "gaussian", "mae", 0, weighted = TRUE),
  case("tall", "gaussian", "mse", 0.5, 30, grouped = FALSE), case("wide", "gaussian", "mse"),
  case("wide", "gaussian", "mse", 0),
  case("tall", "binomial", "default", weighted = TRUE), case("tall", "binomial", "class"),
  case("tall", "binomial", "auc", 0.5, 3), case("tall", "binomial", "mse", 0),
  case("wide", "binomial", "mae", 0.5),
  case("tall", "poisson", "default", weighted = TRUE), case("tall", "poisson", "mse", 0.5),
  case("tall", "multinomial", "default", weighted = TRUE), case("tall", "multinomial", "class"),
  case("tall", "multinomial", "mse", 0.5)
)

# Ridge and the lasso on Hitters, with a training half and a grid, at glmnet's own tolerance too.
players <- na.omit(Hitters)
x <- model.matrix(Salary ~ ., players)[, -1]
y <- players$Salary
halves <- function(control) {
  grid <- 10^seq(10, -2, length.out = 100)
  set.seed(1)
  seen <- sample(nrow(x), nrow(x) / 2)
  lapply(c(ridge = 0, lasso = 1), function(alpha) {
    fit <- glmnet(x[seen, ], y[seen], alpha = alpha, lambda = grid, control = control)
    set.seed(1)
    best <- cv.glmnet(x[seen, ], y[seen], alpha = alpha, control = control)$lambda.min
    whole <- glmnet(x, y, alpha = alpha, lambda = grid, control = control)
    list(
      best = best, errors = unname(colMeans((predict(fit, x[-seen, ], s = c(4, 1e10, best)) - y[-seen])^2)),
      coefficients = as.vector(coef(whole, s = best))
    )
  })
}

jsonlite::write_json(
  list(cases = cases, converged = halves(tight), default = halves(list())),
  "tests/engines/net/r/paths.json", auto_unbox = TRUE, digits = I(10)
)
