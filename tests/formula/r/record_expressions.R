# Records the value of expressions, and designs that `lm` cannot show at prediction.
library(splines)
data <- data.frame(
  x = c(-2.5, -1, 0, 0.15, NA, 2.675, 7, 1000), k = c(1L, 2L, 3L, 4L, 5L, NA, 100L, 100000L),
  t = c("b", "A", "a", NA, "10", "9", "b", "_"), l = c(TRUE, FALSE, NA, TRUE, FALSE, NA, TRUE, TRUE),
  ties = c(0, 0, 0, 0, 0, 0, 1, 2), w = c(3, 1, 4, 1.5, 9, 2.6, 5, 8)
)
expressions <- c(
  "-x^2", "2^-x^0", "-2^2 + x", "k^4", "x^3", "x^2+1", "1*k*k", "x - k - 1", "x/k/2", "x %% 2", "-x %/% 2", "x %% -3",
  "2 * x %% 3", "!x > 0", "!l & x > 0", "l | x > 0 & k > 2", "l & NA", "l | NA", "l + l", "x == k",
  "k %in% 2:4", "k %in% c(1, NA)", "t %in% c('a', 'b')", "!t %in% 'b'", "k %in% c('1', '3')", "t == 'b'",
  "t != 'b'", "t < 'b'", "t == 10", "ifelse(l, x, 0)", "ifelse(x > 0, 'up', t)", "ifelse(l, NA, 'no')",
  "ifelse(l, k > 2, FALSE)", "is.na(t)", "is.na(x + k)", "pmin(x, k, 2)", "pmax(x, k, na.rm = TRUE)",
  "round(x)", "round(x, 1)", "round(x, 2)", "round(k, -2)", "log(x)", "log(k, 3)", "floor(log(x, 10))",
  "sqrt(x)", "asin(x)", "atan2(x, k)", "sign(x)", "trunc(x)", "sin(pi * w)", "as.numeric(t)", "as.integer(x)",
  "as.numeric(factor(t))", "as.character(l)", "factor(t)", "factor(x)", "factor(l)",
  "factor(ties, labels = c('a', 'a', 'b'))", "factor(k, levels = 3:1)", "relevel(factor(t), 'b')",
  "(w - mean(w)) / sd(w)", "x - median(x, na.rm = TRUE)", "(w - min(w)) / max(w, 20)", "w / sum(w) + var(w)",
  "x - mean(x, na.rm = FALSE)", "scale(x)", "scale(x, center = FALSE)", "cut(w, 3)", "cut(x, 4)",
  "cut(w, 3, right = FALSE)", "cut(w + 1000, 4)", "cut(w * 0, 2)", "cut(w, 3, dig.lab = 5)",
  "cut(w, quantile(w), include.lowest = TRUE)", "cut(x, c(0, 1, Inf))", "cut(x, c(Inf, 0, -Inf))",
  "cut(w, 2, labels = FALSE)", "1.50 + 100000 + 0.0001 + 123456 + 1e-20 + 0 * x"
)
values <- lapply(expressions, function(text) {
  value <- suppressWarnings(eval(str2lang(text), data))
  list(
    text = text, deparsed = deparse1(str2lang(text)), levels = I(as.character(levels(value))),
    values = I(if (is.factor(value)) as.character(value) else as.vector(value))
  )
})
formulas <- c(
  "~ bs(ties, df = 5)", "~ bs(w, knots = c(0, 4))", "~ bs(w, knots = c(1, 4))", "~ bs(w, knots = c(4, 12))",
  "~ bs(w, df = 2)", "~ bs(w, df = 5, intercept = TRUE)", "~ ns(w, knots = quantile(w, 0.4))",
  "~ ordered(w)", "~ poly(w, 7)", "~ poly(w, ties, degree = 2)", "~ t - 1", "~ 0"
)
designs <- lapply(formulas, function(text) {
  design <- suppressWarnings(model.matrix(as.formula(text), data))
  list(formula = text, names = I(as.character(colnames(design))), values = I(as.vector(design)))
})
jsonlite::write_json(
  list(data = data, expressions = values, designs = designs), "expressions.json",
  dataframe = "columns", auto_unbox = TRUE, digits = NA, na = "null"
)
