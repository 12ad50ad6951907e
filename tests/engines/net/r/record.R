# Run from the project's root: Rscript tests/engines/net/r/record.R
suppressMessages(library(glmnet))

set.seed(1)
made <- function(n, p) {
  x <- round((matrix(rnorm(n * p), n) + rnorm(n) + 1) %*% diag(rep_len(c(1, 5, 0.3), p)), 2)
  signal <- drop(scale(x[, 1:3]) %*% c(1, -1, 0.5))
  list(
    x = x, weights = round(runif(n) + 0.1, 2), offset = round(rnorm(n) / 2, 2),
    gaussian = round(3 + 4 * signal + rnorm(n), 2),
    binomial = as.integer(signal + rlogis(n) > 0),
    multinomial = findInterval(signal + rlogis(n), c(-0.7, 0.7)),
    poisson = rpois(n, exp(signal / 2 + 0.5))
  )
}
data <- list(tall = made(60, 5), wide = made(30, 70))

settings <- list(
  list(mixture = 1), list(mixture = 0), list(mixture = 0.3, weights = TRUE, offset = TRUE),
  list(mixture = 0.5, standardize = FALSE), list(mixture = 0.5, intercept = FALSE),
  list(mixture = 0.5, factors = TRUE)
)
cases <- list()
for (shape in names(data)) for (family in c("gaussian", "binomial", "multinomial", "poisson")) {
  for (setting in if (shape == "tall") settings else settings[1:3]) {
    d <- data[[shape]]
    if (family == "multinomial") setting$offset <- NULL
    arguments <- list(
      d$x, d[[family]], family = family, alpha = setting$mixture,
      weights = if (isTRUE(setting$weights)) d$weights,
      offset = if (isTRUE(setting$offset)) d$offset,
      standardize = !isFALSE(setting$standardize), intercept = !isFALSE(setting$intercept),
      penalty.factor = if (isTRUE(setting$factors)) c(1, 2, 0, 3, Inf) else rep(1, ncol(d$x)),
      control = list(thresh = 1e-22, maxit = 1e8, epsnr = 1e-12)
    )
    penalties <- if (shape == "tall") c(0.1, 0.01) else 0.05
    fit <- do.call(glmnet, c(arguments, list(lambda = penalties)))
    estimates <- coef(fit)
    if (is.list(estimates)) estimates <- do.call(rbind, estimates)
    cases[[length(cases) + 1]] <- list(
      shape = shape, family = family, setting = setting, penalties = I(penalties),
      estimates = t(as.matrix(estimates)), nulldev = fit$nulldev,
      path = do.call(glmnet, arguments)$lambda[1:3]
    )
  }
}

hitters <- na.omit(read.csv("pytidycv/datasets/data/Hitters.csv"))
on_hitters <- lapply(c(lasso = 1, ridge = 0, net = 0.5), function(mixture) {
  fit <- glmnet(
    model.matrix(Salary ~ ., hitters)[, -1], hitters$Salary, alpha = mixture,
    lambda = c(100, 1, 0.01), control = list(thresh = 1e-24, maxit = 1e8)
  )
  t(as.matrix(coef(fit)))
})

jsonlite::write_json(
  list(data = data, cases = cases, hitters = on_hitters), "tests/engines/net/r/glmnet.json",
  auto_unbox = TRUE, digits = I(11)
)
