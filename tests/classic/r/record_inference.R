# Records R's answers for test_inference.py. Run it from this folder; it needs ISLR, ISLR2 and car.
data <- list(Auto = ISLR::Auto, Carseats = ISLR::Carseats, Boston = ISLR2::Boston)

case <- function(formula, smaller, data, family = NULL, link = NULL, weights = NULL) as.list(environment())
cases <- list(
  case("Sales ~ Price + ShelveLoc * US", ". ~ . - ShelveLoc:US", "Carseats"),
  case("mpg ~ poly(weight, 2) + year + offset(cylinders)", ". ~ . - year", "Auto", weights = "acceleration"),
  case("mpg ~ 0 + weight + year", ". ~ . - year", "Auto"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "gaussian", "identity", "cylinders"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "gaussian", "log"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "gaussian", "inverse"),
  case("US ~ Advertising + ShelveLoc + Price", ". ~ . - Price", "Carseats", "binomial", "logit"),
  case("US ~ Advertising + Price", ". ~ . - Price", "Carseats", "binomial", "probit"),
  case("Urban ~ Price + Age", ". ~ . - Age", "Carseats", "binomial", "cloglog"),
  case("Urban ~ Price + Age", ". ~ . - Age", "Carseats", "binomial", "cauchit"),
  case("Urban ~ Price + Age", ". ~ . - Age", "Carseats", "binomial", "log"),
  case("I(Age / 100) ~ Price + Income", ". ~ . - Income", "Carseats", "quasibinomial", "logit"),
  case("cylinders ~ mpg + year + offset(log(weight))", ". ~ . - year", "Auto", "poisson", "log"),
  case("cylinders ~ weight + year", ". ~ . - year", "Auto", "poisson", "sqrt"),
  case("cylinders ~ weight + year", ". ~ . - year", "Auto", "poisson", "identity"),
  case("Advertising ~ US + Population", ". ~ . - Population", "Carseats", "quasipoisson", "log"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "Gamma", "inverse"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "Gamma", "log", "cylinders"),
  case("mpg ~ weight + year", ". ~ . - year", "Auto", "Gamma", "identity")
)

first <- function(x) unname(head(x, 3))
answer <- function(case) {
  d <- data[[case$data]]
  arguments <- list(as.formula(case$formula), data = quote(d))
  if (!is.null(case$weights)) arguments$weights <- as.name(case$weights)
  if (!is.null(case$family)) arguments$family <- call(case$family, link = case$link)
  fit <- do.call(if (is.null(case$family)) "lm" else "glm", arguments)
  smaller <- update(fit, as.formula(case$smaller))
  predicted <- predict(fit, head(d, 3), se.fit = TRUE, type = "response")
  c(case, list(answers = lapply(list(
    coefficients = coef(summary(fit)),
    confint = suppressMessages(confint(fit, level = 0.9)),
    vcov = vcov(fit),
    measures = c(AIC(fit), BIC(fit), logLik(fit), deviance(fit), nobs(fit)),
    influence = cbind(first(hatvalues(fit)), first(rstandard(fit)), first(rstudent(fit)), first(cooks.distance(fit))),
    residuals = sapply(c("deviance", "pearson", "working", "response"), \(x) first(residuals(fit, x))),
    predictions = cbind(predicted$fit, predicted$se.fit),
    terms = as.matrix(anova(fit)),
    models = as.matrix(anova(smaller, fit)),
    vif = suppressMessages(suppressWarnings(car::vif(fit)))
  ), unname)))
}

# R's printouts, without the call.
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
after_call <- function(x) sub("(?s).*?\n\n(?=Residuals|Coefficients)", "", printed(x), perl = TRUE)
line <- lm(medv ~ lstat, data$Boston)
curve <- lm(medv ~ lstat + I(lstat^2), data$Boston)
logistic <- glm(US ~ Advertising + Price, binomial, data$Carseats)
printouts <- list(
  line = after_call(summary(line)),
  all = after_call(summary(lm(medv ~ ., data$Boston))),
  seats = after_call(summary(lm(Sales ~ . + Income:Advertising + Price:Age, data$Carseats))),
  logistic = after_call(summary(logistic)),
  quasi = after_call(summary(glm(cylinders ~ weight, quasipoisson, data$Auto))),
  terms = printed(anova(curve)),
  models = printed(anova(line, curve)),
  deviance = printed(anova(logistic))
)
jsonlite::write_json(
  list(cases = lapply(cases, answer), printouts = printouts), "inference.json",
  auto_unbox = TRUE, digits = 12, na = "null", null = "null"
)
