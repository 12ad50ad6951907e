# Records R's answers. From the project's root: Rscript tests/engines/classifiers/r/record.R
# Needs broom, MASS, nnet, naivebayes and jsonlite. record_klar.R does klaR.
source("tests/engines/classifiers/r/data.R")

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

record("answers.json", list(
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
