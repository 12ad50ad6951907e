# Records windows in time, tidy tables and intervals: Rscript record_windows_and_intervals.R
suppressMessages(library(rsample))
set.seed(3)
days <- as.Date("2019-11-20") + cumsum(sample(c(0, 1, 2, 9, 40), 40, TRUE, c(1, 4, 3, 2, 1)))
start <- as.POSIXct("2021-03-12 05:00", tz = "America/New_York")
times <- start + cumsum(sample(c(1800, 5000, 30000), 40, TRUE))
d <- data.frame(day = days, time = times, number = cumsum(sample(c(0.5, 1, 3), 40, TRUE)))
window <- function(scheme, index, ...) {
  x <- rlang::inject(get(scheme)(d, !!index, ...))
  edges <- \(rows) if (length(rows)) c(min(rows) - 1, length(rows)) else c(-1, 0)
  found <- lapply(x$splits, \(s) c(edges(s$in_id), edges(s$out_id)))
  list(scheme = scheme, options = lapply(list(index = index, ...), \(x)
    if (is.numeric(x) && is.infinite(x)) "inf" else if (is.object(x)) format(x) else x
  ), found = found)
}
windows <- list(
  window("sliding_index", "day"),
  window("sliding_index", "day", lookback = 14, assess_start = 2, assess_stop = 20, skip = 2, step = 3),
  window("sliding_index", "day", lookback = Inf, assess_stop = Inf),
  window("sliding_index", "number", lookback = 4, assess_stop = 3, complete = FALSE),
  window("sliding_index", "time", lookback = 86400, assess_stop = 40000),
  window("sliding_period", "day", period = "week", lookback = 3, assess_stop = 2),
  window("sliding_period", "day", period = "week", every = 2, origin = as.Date("2020-01-06")),
  window("sliding_period", "day", period = "month", lookback = Inf, assess_stop = Inf),
  window("sliding_period", "day", period = "month", lookback = 2, complete = FALSE, skip = 1),
  window("sliding_period", "day", period = "quarter", origin = as.Date("2020-02-15")),
  window("sliding_period", "day", period = "year"),
  window("sliding_period", "time", period = "day", lookback = 1),
  window("sliding_period", "time", period = "hour", every = 5, lookback = 4, assess_stop = 3)
)
cars <- mtcars[c("mpg", "wt", "cyl", "am", "hp", "carb")]
cars$hp[3] <- NA
drawn <- function(code) { set.seed(5); table <- suppressWarnings(code); c(table, after = runif(1)) }
coefs <- function(split, ...) broom::tidy(lm(mpg ~ wt, analysis(split)))
samples <- function() {
  x <- bootstraps(cars, 60, apparent = TRUE)
  x$coefs <- lapply(x$splits, coefs)
  x
}
intervals <- list(
  t = drawn(int_t(samples(), coefs, alpha = 0.1)),
  bca = drawn(int_bca(samples(), coefs, alpha = 0.1, .fn = coefs)),
  lm = drawn(reg_intervals(mpg ~ wt + hp + factor(cyl), cars, times = 60, filter = NULL)),
  rare = drawn(reg_intervals(mpg ~ wt + factor(carb), cars, type = "percentile", times = 60)),
  poly = drawn(reg_intervals(mpg ~ poly(wt, 2), cars, times = 60)),
  glm = drawn(reg_intervals(carb ~ wt + am, cars, "glm", times = 60, family = poisson))
)
set.seed(6)
six <- head(cars)
tidied <- list(
  tidy(vfold_cv(six, 2, 2)), tidy(bootstraps(six, 2), unique_ind = FALSE), tidy(bootstraps(six, 2)),
  tidy(initial_split(six))
)
d$time <- as.numeric(d$time)
jsonlite::write_json(
  list(data = d, windows = windows, intervals = intervals, tidied = tidied),
  "windows_and_intervals.json", dataframe = "columns", auto_unbox = TRUE, digits = I(14)
)
