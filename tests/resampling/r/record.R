# Records rsample's rows for random calls of every scheme. Run from the repository's root:
#   Rscript tests/resampling/r/record.R [calls per scheme] [file]
suppressMessages(library(rsample))
arguments <- commandArgs(TRUE)
calls <- if (length(arguments) > 0) as.integer(arguments[1]) else 30
file <- if (length(arguments) > 1) arguments[2] else "tests/resampling/r/schemes.json"

# tests/resampling/test_against_r.py makes the same table.
make_data <- function(n) {
  i <- seq_len(n) - 1
  mixed <- (i * i * 31 + i * 7) %% 101
  group <- (mixed * 3 + i %/% 9) %% (4 + n %/% 12)
  data.frame(
    row = i,
    number = mixed / 7 + i / 1000,
    tied = pmin(mixed %/% 9, 7),
    has_na = ifelse(i %% 11 == 3, NA, mixed / 10),
    few = c(10, 2, -1, 2.5)[mixed %% 4 + 1],
    flag = mixed %% 3 == 0,
    text = c("b", "B", "a", "_z", NA, "a")[mixed %% 6 + 1],
    rare = factor(c("z", "m", "q", "a")[findInterval(mixed, c(0, 50, 56, 60))], c("z", "q", "u", "m", "a")),
    name = paste0("n", i),
    group = group,
    label = ifelse(group == 2, NA, paste0("g", group)),
    arm = c("y", "x", "z")[group %% 3 + 1]
  )
}

pick <- function(...) list(...)[[sample.int(...length(), 1)]]
some_strata <- function() list(
  strata = pick(NULL, NULL, "number", "tied", "has_na", "few", "flag", "text", "rare", "name"),
  breaks = pick(NULL, NULL, 1, 3, 10), pool = pick(NULL, NULL, 0, 0.05, 0.25)
)
some_groups <- function() list(group = pick("group", "label"), strata = pick(NULL, "arm"), pool = pick(NULL, 0))
some_prop <- function() pick(NULL, 0.05, 0.29, 0.5, 2 / 3, 0.9)
schemes <- list(
  vfold_cv = function() c(list(v = pick(NULL, 2, 3, 5, 20), repeats = pick(1, 1, 2, 10)), some_strata()),
  loo_cv = function() list(),
  bootstraps = function() c(list(times = pick(NULL, 1, 9), apparent = pick(TRUE, FALSE)), some_strata()),
  mc_cv = function() c(list(prop = some_prop(), times = pick(NULL, 1, 4)), some_strata()),
  initial_split = function() c(list(prop = some_prop()), some_strata()),
  initial_time_split = function() list(prop = some_prop(), lag = pick(NULL, 2)),
  initial_validation_split = function() c(list(prop = pick(NULL, c(0.7, 0.15), c(0.29, 0.3))), some_strata()),
  validation_set = some_strata,
  group_initial_split = function() c(list(prop = some_prop()), some_groups()),
  group_vfold_cv = function() {
    args <- c(some_groups(), list(v = pick(NULL, 2, 3, 5), repeats = pick(1, 1, 3)))
    # When R balances observations, it leaves the rows of a missing group out of its tally.
    c(args, balance = if (args$group == "group") pick("groups", "observations"))
  },
  rolling_origin = function() list(
    initial = pick(NULL, 1, 20), assess = pick(1, 7), cumulative = pick(TRUE, FALSE),
    skip = pick(0, 6), lag = pick(0, 0, 3)
  ),
  sliding_window = function() list(
    lookback = pick(0, 4, 30, Inf), assess_start = pick(1, 1, 3), assess_stop = pick(1, 3, 9, Inf),
    complete = pick(TRUE, FALSE), step = pick(1, 5), skip = pick(0, 4)
  ),
  nested_cv = function() list(strata = pick(NULL, "number", "text"))
)
call_scheme <- function(scheme, data, args) switch(scheme,
  validation_set = validation_set(do.call(initial_validation_split, c(list(data), args))),
  nested_cv = eval(bquote(nested_cv(data, vfold_cv(v = 3), bootstraps(times = 2, strata = .(args$strata))))),
  do.call(scheme, c(list(data), args))
)

parts <- function(x) {
  if (inherits(x, "three_way_split")) return(list(training(x)$row, validation(x)$row, testing(x)$row))
  if (inherits(x, "rsplit")) return(list(analysis(x)$row, assessment(x)$row))
  do.call(c, lapply(c(x$splits, x[["inner_resamples"]]), parts))
}
digest <- function(runs) {
  values <- unlist(lapply(runs, function(rows) c(rows, 9000)))
  sum(values * (seq_along(values) %% 9973))
}
answer <- function(case) {
  set.seed(case$seed)
  x <- suppressWarnings(call_scheme(case$scheme, make_data(case$n), case$args))
  found <- list(digest = digest(parts(x)), next_draw = sample(1e6, 1) - 1)
  if (!is.data.frame(x)) return(found)
  if (nrow(x) == 0) stop("R gives no resamples")
  ends <- function(ids) paste(ids[c(1, length(ids))], collapse = " ")
  title <- trimws(gsub("(\\S) +", "\\1 ", paste(pretty(x), collapse = "\n")))
  # R's title counts the folds that were asked for, even where small strata filled fewer.
  if (case$scheme == "vfold_cv") title <- sub("^\\d+", nrow(x) / case$args$repeats, title)
  c(found, title = title, ids = trimws(paste(ends(x$id), ends(x[["id2"]]))))
}

set.seed(1)
cases <- lapply(rep(names(schemes), each = calls), function(scheme) list(
  scheme = scheme, n = pick(7, 25, 41, 64, 100, 161, 333, if (scheme %in% c("loo_cv", "rolling_origin", "sliding_window")) 10 else 2600),
  seed = sample.int(1e5, 1), args = Filter(Negate(is.null), schemes[[scheme]]())
))
lines <- sapply(cases, function(case) {
  found <- tryCatch(answer(case), error = function(e) list(error = substr(conditionMessage(e), 1, 60)))
  jsonlite::toJSON(c(case, found), auto_unbox = TRUE, digits = I(16))
})
writeLines(c("[", paste0(lines, collapse = ",\n"), "]"), file)
