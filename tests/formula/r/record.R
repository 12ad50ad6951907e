# Fits random formulas with lm(), and records names, coefficients and predictions.
# Usage: Rscript record.R [count] [seed] [file]
library(splines)
given <- commandArgs(TRUE)
setting <- function(i, default) if (length(given) >= i) given[i] else default
count <- as.integer(setting(1, 120))
set.seed(as.integer(setting(2, 1)))

n <- 128
pick <- function(x) x[[sample.int(length(x), 1)]]
draw <- function(x) sample(rep_len(x, n))
data <- data.frame(
  y = round(rexp(n) + 1, 3), x = round(rnorm(n), 3), z = round(runif(n, 1, 9), 2),
  Sepal.Length = round(runif(n, 0, 2000), 1), `my var` = round(rnorm(n, 5), 2),
  lambda = round(rexp(n) + 0.1, 3), k = draw(1:4), ties = draw(c(0, 0, 0, 1:7)),
  a = draw(c("p", "Q", "r r")), b = factor(draw(c("u", "v")), c("v", "unused", "u")),
  o = ordered(draw(c("low", "mid", "high")), c("low", "mid", "high")), l = draw(c(TRUE, FALSE)),
  has_na = replace(round(rnorm(n), 2), c(3, 50, 125), NA),
  g = replace(draw(c("s", "t")), c(7, 126), NA), check.names = FALSE
)
data$y[11] <- NA
# The new rows reach beyond the range of the training rows.
data$x[121:122] <- c(-4, 4)
data$z[123:124] <- c(0.5, 10)
train <- data[1:120, ]
new <- data[121:n, ]

number <- function() pick(c("x", "z", "Sepal.Length", "`my var`", "lambda", "k", "has_na"))
complete <- function() pick(c("x", "z", "Sepal.Length", "`my var`", "lambda"))
positive <- function() pick(c("z", "lambda", "k", "`my var`"))
arithmetic <- function(depth = 2) {
  if (depth == 0) return(if (runif(1) < 0.75) number() else pick(c("2", "0.50", "1e-4", "100000", "3L", "pi")))
  inner <- function() arithmetic(depth - 1)
  switch(sample.int(7, 1),
    paste0(inner(), pick(c("+", " - ", "*", " * ")), inner()),
    paste0("(", inner(), ")", pick(c("^2", " ** 3", "*z", " / z"))),
    paste0("-", number(), "^2 + ", inner()),
    paste0(number(), pick(c("%%2", " %/% 2", " %% -3")), "*", inner()),
    paste0(pick(c("abs", "sin", "cos", "atan", "tanh", "floor", "ceiling", "round")), "(", inner(), ")"),
    paste0(pick(c("pmin", "pmax")), "(", inner(), ",", number(), ")"),
    paste0("ifelse(", test(), ", ", inner(), ", ", number(), ")")
  )
}
test <- function() {
  one <- function() pick(c(
    "x>0", "z <= 5", "k==2", "k != 3", "a=='p'", 'b != "u"', "o >= 'mid'", "l", "!l", "has_na<0",
    "k %in% c(1,3)", "a %in% c('p', 'Q')", "k %in% 2:3", "!is.na(has_na) & x < 1", "!x > 0.5"
  ))
  if (runif(1) < 0.5) one() else paste0(one(), pick(c("&", " | ")), one())
}
call_atom <- function() {
  switch(sample.int(16, 1),
    paste0("I(", arithmetic(), "+x)"),
    paste0("I(", arithmetic(1), "*z)"),
    paste0("I(", test(), ")"),
    paste0(pick(c("log", "log2", "log10", "log1p", "sqrt")), "(", positive(), ")"),
    paste0("log(", positive(), pick(c(",2", ", base=10", ",b=3")), ")"),
    paste0("poly(", complete(), pick(c(",2", ",1", ", degree=3", ",2,raw=TRUE", ", 2, raw = T")), ")"),
    pick(c("poly(x, z, degree=2)", "poly(x, z, degree = 2, raw = TRUE)", "poly(log(z), 2)")),
    paste0("scale(", number(), pick(c("", "", ", scale=FALSE", ", center=FALSE", ", 1, 2")), ")"),
    paste0("bs(", number(), pick(c("", ",df=4", ", 3, degree=1", ", df=4, degree=2")), ")"),
    paste0("ns(", number(), pick(c("", ",2", ", df=3", ", df=3, intercept=TRUE")), ")"),
    pick(c(
      "bs(z, knots=c(3,6))", "ns(z, knots=5, Boundary.knots=c(2,8))", "ns(ties, df=4)", "bs(ties, df=6)",
      "splines::ns(z, 3)", "bs(z, df=5, Boundary.knots=c(2, 8))", "bs(x, knots=0, degree=1)"
    )),
    pick(c(
      "factor(k)", "as.factor(k)", "factor(l)", "factor(b)", "ordered(k)", "factor(k/2)",
      "factor(k, levels=c(3,1,2))", "factor(o, ordered=FALSE)", "factor(k, labels=c('A','B','C','D'))"
    )),
    pick(c("relevel(b, 'u')", "relevel(factor(a), ref='Q')", "relevel(factor(k), ref=\"3\")", "relevel(factor(k), 2)")),
    pick(c(
      "cut(z, c(0,3,6,10))", "cut(x, c(-Inf,0,Inf))", "cut(Sepal.Length, breaks=c(0,1000,1500,2000))",
      "cut(k, 1:4, include.lowest=TRUE)", "cut(k, c(1,2,4), right=FALSE, include.lowest=TRUE)",
      "cut(z, seq(0, 10, by=5), labels=c('lo','hi'))", "cut(z, c(0,4,Inf), labels=FALSE)"
    )),
    pick(c("as.numeric(o)", "as.numeric(l)", "round(z, 1)", "round(Sepal.Length, -2)", "exp(x)", "is.na(has_na)")),
    pick(c("(x>0)", "ifelse(x > 0, 'up', 'down')", "ifelse(l, a, 'none')", "as.integer(z)"))
  )
}
atom <- function() {
  if (runif(1) < 0.35) call_atom() else pick(c(number(), number(), "a", "a", "b", "b", "o", "l", "g"))
}
piece <- function(depth = 2) {
  if (depth == 0 || runif(1) < 0.3) return(atom())
  side <- function() if (runif(1) < 0.25) paste0("(", atom(), " + ", piece(depth - 1), ")") else atom()
  switch(sample.int(4, 1, prob = c(6, 2, 1, 1)),
    paste0(side(), pick(c(":", ":", "*", " * ", "/", " %in% ")), side()),
    paste0(side(), pick(c(":", "*", "/")), piece(depth - 1)),
    paste0("(", atom(), "+", atom(), "+", piece(depth - 1), ")^", pick(2:3)),
    paste0("(", atom(), "*", atom(), " - ", atom(), ")")
  )
}
formula_text <- function() {
  right <- if (runif(1) < 0.06) pick(c(".", ". - g", ". - has_na - a", "1")) else piece()
  for (i in seq_len(pick(0:2))) right <- paste(right, pick(c("+", "+", "+", "+", "-")), piece())
  if (runif(1) < 0.1) right <- paste(right, pick(c("+ offset(x)", "+ offset(log(z)) + offset(has_na)")))
  if (runif(1) < 0.25) right <- sprintf(pick(c("%s - 1", "0 + %s", "-1 + %s", "%s + 0", "0 + %s + 1")), right)
  paste(pick(c("y", "y", "y", "log(y)", "I(y^2)", "y/z", "scale(y)", "sqrt(y + k)")), "~", right)
}

cases <- list()
while (length(cases) < count) {
  text <- formula_text()
  case <- try(silent = TRUE, suppressWarnings({
    fit <- lm(as.formula(text), train)
    x <- model.matrix(fit)
    # Left out: fits too wide for these rows, or so near to singular that rounding decides.
    kept <- x[, !is.na(coef(fit)), drop = FALSE]
    stopifnot(ncol(x) %in% 1:30, kappa(scale(kept, FALSE), exact = TRUE) < 1e5)
    list(
      formula = text, names = I(colnames(x)), coefficients = I(unname(coef(fit))),
      predictions = I(as.vector(predict(fit, new)))
    )
  }))
  if (!inherits(case, "try-error")) cases[[length(cases) + 1]] <- case
}
jsonlite::write_json(
  list(data = data, cases = cases), setting(3, "random.json"),
  dataframe = "columns", auto_unbox = TRUE, digits = I(11), na = "null"
)
