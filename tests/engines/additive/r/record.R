# Records mgcv's answers. Run it from this folder: Rscript record.R
suppressMessages(library(mgcv))

set.seed(1)
sim <- data.frame(a = runif(2500), b = -log(runif(2500)), u = runif(2500))
sim$y <- sin(6 * sim$a) + log1p(sim$b) + sim$u
sim$time <- 1.7e9 + 1000 * sim$a
sets <- list(Auto = ISLR::Auto, Wage = ISLR::Wage, sim = sim)
sets$Auto$thrifty <- factor(ifelse(sets$Auto$mpg > 25, "yes", "no"))
sets$Wage$high <- factor(ifelse(sets$Wage$wage > 250, "yes", "no"))

# The last rows to predict lie far outside the training range.
case <- function(set, formula, weights = NULL, select = FALSE, gamma = 1, method = "GCV.Cp") {
  d <- sets[[set]]
  classes <- is.factor(d[[all.vars(as.formula(formula))[1]]])
  d$.w <- if (is.null(weights)) 1 else d[[weights]]
  m <- gam(as.formula(formula), if (classes) binomial() else gaussian(), d, .w,
           select = select, gamma = gamma, method = method)
  new <- d[c(1, 50, 200, 300, 1, 1), ]
  x <- m$smooth[[1]]$term
  new[5:6, x] <- range(d[[x]]) + c(-0.3, 0.3) * diff(range(d[[x]]))
  p <- predict(m, new, se.fit = TRUE)
  reach <- qt(0.975, m$df.residual) * p$se.fit
  inverse <- function(link) as.vector(m$family$linkinv(link))
  list(set = set, formula = formula, weights = weights, select = select, gamma = gamma,
       method = method, classes = classes, x = x, outside = new[5:6, x], mean = inverse(p$fit),
       upper = inverse(p$fit + reach), score = unname(m$gcv.ubre),
       smooths = unname(summary(m)$s.table), parametric = unname(summary(m)$p.table),
       glance = as.list(broom::glance(m)))
}

answers <- list(
  lab = case("Wage", "wage ~ s(age) + s(year, k = 5) + education"),
  lab_fixed = case("Wage", "wage ~ s(year, k = 5, fx = TRUE) + s(age, k = 6, fx = TRUE) + education"),
  lab_separated = case("Wage", "high ~ year + s(age) + education"),
  few_values = case("Auto", "mpg ~ s(cylinders, k = 5) + s(weight)"),
  cubic = case("Auto", 'mpg ~ s(horsepower, bs = "cr") + s(weight, bs = "cr", k = 5) + year'),
  given_sp = case("Auto", 'mpg ~ s(weight, sp = 0.1) + s(year, bs = "cr", sp = 3) + s(horsepower)'),
  weighted = case("Auto", "mpg ~ s(weight) + s(acceleration) + offset(year)", "cylinders"),
  selected = case("Auto", "mpg ~ s(weight) + s(acceleration) + s(year)", select = TRUE, gamma = 2),
  classes = case("Auto", "thrifty ~ s(acceleration) + s(year, k = 5)"),
  weighted_classes = case("Auto", "thrifty ~ s(acceleration) + origin", "cylinders", gamma = 3),
  many_values = case("sim", "y ~ s(a) + s(b, k = 15)"),
  timestamps = case("sim", "y ~ s(time) + b"),
  reml = case("Auto", "mpg ~ s(weight) + s(horsepower) + year", method = "REML"),
  reml_weighted = case("Auto", "mpg ~ s(weight) + s(year)", "cylinders", gamma = 2, method = "REML"),
  reml_classes = case("Auto", "thrifty ~ s(acceleration) + s(year)", gamma = 1.2, method = "REML")
)
jsonlite::write_json(answers, "answers.json", digits = I(14), auto_unbox = TRUE, null = "null")
