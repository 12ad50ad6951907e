# Records R's answers. From the project's root: Rscript tests/engines/linear/r/record.R
# Needs broom, parsnip and jsonlite.
shown_rows <- c(1, 2, 3, 50, 51, 71, 84, 107, 120, 134, 150)

dataset <- function(name) {
  read.csv(file.path("pytidycv/datasets/data", paste0(name, ".csv")), stringsAsFactors = TRUE)
}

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

carseats <- dataset("Carseats")
logistic <- parsnip::fit(parsnip::logistic_reg(), US ~ Advertising + Price, carseats)

answers <- list(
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
  conf_int = as.list(predict(logistic, carseats[shown_rows, ], type = "conf_int", level = 0.9))
)
jsonlite::write_json(
  answers, "tests/engines/linear/r/answers.json",
  digits = I(12), auto_unbox = TRUE, null = "null", na = "null"
)
