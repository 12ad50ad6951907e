# Records R's answers. From the project's root: Rscript tests/engines/linear/r/record.R
# Needs broom, parsnip, MASS, nnet, naivebayes and jsonlite. record_klar.R does klaR.
source("tests/engines/linear/r/data.R")

glm_case <- function(formula, data, family, link = NULL, weights = NULL) {
  rows <- dataset(data)
  rows$.w <- if (is.null(weights)) 1 else rows[[weights]]
  distribution <- if (is.null(link)) get(family)() else get(family)(link)
  model <- glm(as.formula(formula), distribution, rows, weights = .w)
  table <- summary(model)$coefficients[match(names(coef(model)), rownames(coef(summary(model)))), , drop = FALSE]
  bounds <- matrix(suppressMessages(confint(model, level = 0.9)), ncol = 2)
  list(
    formula = formula, data = data, family = family, link = link, weights = weights,
    term = I(names(coef(model))), table = unname(table), bounds = bounds,
    glance = as.list(broom::glance(model)), iterations = model$iter,
    fitted = unname(fitted(model)[1:5]), residuals = unname(residuals(model)[1:5]),
    hat = unname(hatvalues(model)[1:5]), cooks = unname(cooks.distance(model)[1:5])
  )
}

multinom_case <- function(formula, data, penalty) {
  rows <- dataset(data)
  model <- nnet::multinom(
    as.formula(formula), rows, decay = penalty, reltol = 1e-16, maxit = 5000, trace = FALSE, Hess = TRUE
  )
  table <- summary(model)
  list(
    formula = formula, data = data, penalty = penalty, glance = as.list(broom::glance(model)),
    estimate = c(t(table$coefficients)), error = c(t(table$standard.errors)),
    probabilities = unname(predict(model, rows[shown_rows, ], type = "probs"))
  )
}

discrim_case <- function(formula, data, method, prior = NULL) {
  rows <- dataset(data)
  arguments <- c(list(as.formula(formula), rows), if (!is.null(prior)) list(prior = prior))
  model <- suppressWarnings(do.call(getExportedValue("MASS", method), arguments))
  list(
    formula = formula, data = data, method = method, prior = prior,
    probabilities = unname(predict(model, rows[shown_rows, ])$posterior)
  )
}

carseats <- dataset("Carseats")
logistic <- parsnip::fit(parsnip::logistic_reg(), US ~ Advertising + Price, carseats)

record("answers.json", list(
  glm = list(
    glm_case("default ~ balance + income + student", "Default", "binomial"),
    glm_case("US ~ Advertising + Price * Urban", "Carseats", "binomial"),
    glm_case("US ~ Advertising + Price", "Carseats", "binomial", link = "probit"),
    glm_case("Urban ~ CompPrice + offset(Advertising/20)", "Carseats", "binomial", weights = "Education"),
    glm_case("Urban ~ Price + I(2 * Price) + Age", "Carseats", "binomial"),
    glm_case("Urban ~ ShelveLoc - 1", "Carseats", "binomial"),
    glm_case("Urban ~ 1", "Carseats", "binomial"),
    glm_case("I(Hits/AtBat) ~ Years + League", "Hitters", "binomial", weights = "AtBat"),
    glm_case("HmRun ~ Years + League + offset(log(AtBat))", "Hitters", "poisson"),
    glm_case("Errors ~ poly(Assists, 2) + Division", "Hitters", "poisson", weights = "Years"),
    glm_case("mpg ~ weight + year", "Auto", "gaussian"),
    glm_case("mpg ~ weight + offset(year/2)", "Auto", "gaussian", weights = "cylinders"),
    glm_case("mpg ~ weight - 1", "Auto", "gaussian")
  ),
  conf_int = as.list(predict(logistic, carseats[shown_rows, ], type = "conf_int", level = 0.9)),
  multinom = list(
    multinom_case("ShelveLoc ~ Sales + I(Price/100) + US", "Carseats", 0),
    multinom_case("Species ~ Sepal.Length", "iris", 0),
    multinom_case("Species ~ Sepal.Length + Petal.Width", "iris", 0.1),
    multinom_case("ShelveLoc ~ Sales + US - 1", "Carseats", 5)
  ),
  discrim = list(
    discrim_case("ShelveLoc ~ .", "Carseats", "lda"),
    discrim_case("ShelveLoc ~ .", "Carseats", "qda"),
    discrim_case("Species ~ Sepal.Length + Sepal.Width", "iris", "lda", c(0.2, 0.2, 0.6)),
    discrim_case("Species ~ Sepal.Length + Sepal.Width", "iris", "qda", c(0.2, 0.2, 0.6)),
    discrim_case("US ~ Sales + Price + I(Sales + Price)", "Carseats", "lda")
  ),
  naivebayes = bayes_cases(function(x, y, new, usekernel, laplace, adjust) {
    model <- naivebayes::naive_bayes(x, y, usekernel = usekernel, laplace = laplace, adjust = adjust)
    predict(model, new, type = "prob")
  })
))
