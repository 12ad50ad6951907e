# Records what recipes gives for each step. Run it in this folder. It needs splines2, themis,
# bestNormalize and timeDate. Without mixOmics, the cases of step_pls keep their stored answers.
suppressMessages({library(tidymodels); library(themis); library(bestNormalize); library(timeDate)})

set.seed(11)
n <- 46
base <- rnorm(n)
d <- tibble(
  x = round(rexp(n) + 0.1, 3),
  z = round(base * 3, 3),
  u = round(base + rnorm(n, sd = 0.3), 3),
  v = round(-base + x / 2 + rnorm(n, sd = 0.3), 3),
  k = sample(1:9, n, TRUE),
  same = 2.5,
  rare = c(rep(0L, 9), 1L, rep(0L, n - 10)),
  g = sample(c("a b", "Beta", "1st", "if", "c-d"), n, TRUE, c(8, 6, 4, 2, 1)),
  f = factor(sample(c("p", "q", "r"), n, TRUE), c("r", "p", "q", "unused")),
  o = factor(sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high"), ordered = TRUE),
  l = runif(n) > 0.5,
  day = as.Date("2019-12-29") + sample(0:800, n),
  xm = replace(round(z + rnorm(n), 3), c(2, 5, 9, 20, 33), NA),
  km = replace(sample(10:30, n, TRUE), c(1, 5, 12, 30), NA),
  gm = replace(ifelse(z > 0.5, "up", "down"), c(3, 5, 15, 40), NA),
  y = round(exp(1 + z / 6 + x / 3 + rnorm(n, sd = 0.2)), 3)
)
write.csv(d, "data.csv", row.names = FALSE, na = "")
new <- d[1:6, ]
new$g[2] <- "never"
train <- d[-(1:6), ]
on <- function(formula) recipe(formula, train)
numbers <- on(y ~ x + z + u + v + k)
nominal <- on(y ~ g + f + o + x)
patchy <- on(y ~ xm + km + gm + f + l + same)

cases <- list(
  none = on(y ~ .) |> step_rm(day),
  center = numbers |> step_center(all_numeric(), -all_outcomes(), -u),
  scale = numbers |> step_scale(k, x, factor = 2),
  normalize = patchy |> step_normalize(all_numeric_predictors()),
  range = numbers |> step_range(all_predictors(), min = -1, max = 2),
  range_open = on(y ~ xm + z) |> step_range(xm, z, clipping = FALSE),
  zv = on(y ~ same + rare + gm + l) |> step_zv(all_predictors()),
  zv_group = on(y ~ rare + x + o) |> step_zv(rare, x, group = "o"),
  nzv = on(y ~ same + rare + k + gm) |> step_nzv(all_predictors()),
  nzv_loose = on(y ~ x + k + g + gm) |> step_nzv(all_predictors(), freq_cut = 1.1, unique_cut = 20),
  corr = numbers |> step_corr(all_predictors(), threshold = 0.6),
  corr_missing = on(y ~ xm + z + u + same + km) |> step_corr(all_predictors()),
  corr_ranks = on(y ~ xm + z + u + v) |>
    step_corr(all_predictors(), threshold = 0.85, use = "complete.obs", method = "spearman"),
  rm = numbers |> step_rm(-x, -all_outcomes()),
  log = numbers |> step_log(x, k, base = 2, offset = 1) |> step_log(y, skip = TRUE),
  log_signed = numbers |> step_log(z, signed = TRUE),
  sqrt = numbers |> step_sqrt(x, z),
  yeo_johnson = on(y ~ x + z + xm + rare) |> step_YeoJohnson(all_numeric()),
  poly = numbers |> step_poly(x, z, degree = 3),
  poly_raw = on(y ~ x) |> step_poly(x, options = list(raw = TRUE), keep_original_cols = TRUE),
  ns = on(y ~ x + z) |> step_ns(x, z, deg_free = 4),
  ns_wide = on(y ~ z) |> step_ns(z, deg_free = 10),
  ns_knots = on(y ~ z) |> step_ns(z, options = list(knots = c(-1, 0, 2))),
  bs = on(y ~ x + z) |> step_bs(x) |> step_bs(z, deg_free = 5, degree = 2),
  bs_few = on(y ~ z) |> step_bs(z, deg_free = 2),
  bs_knots = on(y ~ z) |> step_bs(z, options = list(knots = c(-1, 2), Boundary.knots = c(-9, 9))),
  cut = on(y ~ z + k) |> step_cut(z, k, breaks = c(2, 4.5)),
  cut_open = on(y ~ z) |> step_cut(z, breaks = 0, include_outside_range = TRUE),
  dummy = nominal |> step_dummy(all_nominal_predictors()),
  one_hot = on(y ~ gm + o + f) |> step_dummy(all_nominal(), one_hot = TRUE, keep_original_cols = TRUE),
  dummy_sum = on(y ~ g) |> step_dummy(g, contrasts = "contr.sum"),
  dummy_helmert = on(y ~ f + o) |> step_dummy(f, o, contrasts = "contr.helmert"),
  interact = numbers |> step_interact(~ (x + z + u)^2 + k:x:v, sep = "_by_"),
  interact_selectors = nominal |> step_dummy(f, o) |>
    step_interact(~ starts_with("f_"):starts_with("o_") + x:f_p, keep_original_cols = FALSE),
  interact_factors = on(y ~ x + z + f + o + l) |> step_interact(~ x:f + o:l + x:z:f),
  mutate = numbers |> step_mutate(a = x^2 / k, x = log(a), big = ifelse(z > 0, "yes", "no"), one = 1),
  other = nominal |> step_other(g, f, o, threshold = 0.2),
  other_count = nominal |> step_other(g, threshold = 100, other = "rest"),
  novel = nominal |> step_novel(all_nominal_predictors()),
  unknown = on(y ~ gm + g + o) |> step_unknown(all_nominal(), new_level = "?"),
  relevel = on(y ~ f + gm) |> step_relevel(f, ref_level = "q"),
  impute_mean = patchy |> step_impute_mean(xm, km),
  impute_trimmed = patchy |> step_impute_mean(xm, trim = 0.2),
  impute_median = patchy |> step_impute_median(xm, km),
  impute_mode = patchy |> step_impute_mode(gm),
  impute_knn = patchy |> step_impute_knn(xm, km, gm, neighbors = 3),
  impute_knn_with = on(y ~ xm + o + l + x) |> step_impute_knn(xm, impute_with = c(o, l)),
  naomit = patchy |> step_naomit(xm, gm),
  naomit_new = patchy |> step_naomit(all_predictors(), skip = FALSE),
  pca = numbers |> step_normalize(all_predictors()) |> step_pca(all_predictors(), num_comp = 2),
  pca_share = numbers |> step_pca(all_predictors(), threshold = 0.95, prefix = "Z"),
  pca_scaled = numbers |> step_pca(x, z, u, options = list(center = TRUE, scale. = TRUE)),
  pls = numbers |> step_pls(all_predictors(), outcome = "y", num_comp = 3),
  pls_sparse = numbers |> step_pls(all_predictors(), outcome = "y", predictor_prop = 0.5),
  pls_unscaled = numbers |> step_pls(all_predictors(), outcome = "y", options = list(scale = FALSE)),
  pls_missing = on(xm ~ x + z + u + k) |> step_pls(all_predictors(), outcome = "xm"),
  pls_classes = on(o ~ x + z + u + k) |> step_pls(all_predictors(), outcome = "o"),
  date = on(y ~ day) |> step_date(day, keep_original_cols = FALSE),
  date_all = on(y ~ day) |> step_date(
    day, features = c("doy", "mday", "week", "decimal", "quarter", "semester", "dow", "month"),
    abbr = FALSE, ordinal = TRUE, keep_original_cols = FALSE
  ),
  date_numbers = on(y ~ day) |> step_date(day, label = FALSE, keep_original_cols = FALSE),
  ns_ties = on(y ~ x) |> step_mutate(x = pmax(x, 0.8)) |> step_ns(x, deg_free = 5),
  bs_ties = on(y ~ x + z) |> step_mutate(x = pmax(x, 0.8), z = pmin(z, -1)) |> step_bs(x, z, deg_free = 6),
  spline_natural = on(y ~ z + xm) |> step_spline_natural(z, xm),
  spline_natural_one_knot = on(y ~ x + z) |> step_spline_natural(x, z, deg_free = 2),
  spline_natural_complete = on(y ~ z) |> step_spline_natural(z, deg_free = 2, complete_set = TRUE),
  spline_natural_ties = on(y ~ k) |> step_spline_natural(k, deg_free = 12),
  spline_b = on(y ~ x + z) |> step_spline_b(x, z, deg_free = 5),
  spline_b_steps = on(y ~ z) |> step_spline_b(z, deg_free = 3, degree = 0, complete_set = TRUE),
  spline_b_knots = on(y ~ z) |> step_spline_b(z, deg_free = 4, degree = 2, options = list(knots = c(-1, 1))),
  box_cox = on(y ~ x + z + k + rare) |> step_BoxCox(all_numeric()),
  order_norm = on(y ~ x + z + k + rare) |> step_mutate(z = z^3) |> step_orderNorm(all_numeric()),
  discretize = on(y ~ z + xm + k) |> step_discretize(z, xm, k, min_unique = 3),
  discretize_named = on(y ~ z + xm) |>
    step_discretize(z, xm, num_breaks = 3, min_unique = 2, options = list(prefix = NULL, infs = FALSE)),
  num2factor = on(y ~ rare) |>
    step_num2factor(rare, transform = function(x) x + 1, levels = c("no", "yes"), ordered = TRUE),
  spatialsign = on(y ~ x + z + xm) |> step_spatialsign(x, z, xm),
  spatialsign_missing = on(y ~ x + xm) |> step_spatialsign(x, xm, na_rm = FALSE),
  lincomb = on(y ~ o + f + x + z) |> step_mutate(s = x - 2 * z) |>
    step_dummy(o, f, one_hot = TRUE) |> step_lincomb(all_predictors()),
  filter_missing = patchy |> step_filter_missing(all_predictors(), threshold = 0.05),
  indicate_na = patchy |> step_indicate_na(xm, gm, l),
  impute_linear = on(y ~ xm + km + z + o + l) |> step_impute_linear(xm, km, impute_with = c(z, o, l)),
  holiday = on(y ~ day) |> step_holiday(day, keep_original_cols = FALSE),
  downsample = on(o ~ x + g) |> step_downsample(o, seed = 3),
  smote = on(o ~ x + z + k) |> step_smote(o, over_ratio = 1.5, neighbors = 3, seed = 3)
)
stored <- readLines("answers.json")
if (!requireNamespace("mixOmics", quietly = TRUE)) cases <- cases[!startsWith(names(cases), "pls")]

# JSON has no infinity.
plain <- function(x) if (is.factor(x)) as.character(x) else if (is.double(x)) pmax(pmin(unname(x), 1e300), -1e300) else unname(x)
columns <- function(table) lapply(table, function(x) I(plain(x)))
last_step <- function(rec, ...) columns(select(tidy(rec, length(rec$steps), ...), -id, -where(is.list)))
answers <- suppressWarnings(lapply(cases, function(rec) {
  trained <- prep(rec)
  baked <- bake(trained, new)
  list(
    new = columns(baked),
    levels = lapply(Filter(is.factor, baked), function(x) I(levels(x))),
    n_rows = nrow(juice(trained)),
    last_rows = columns(tail(juice(trained), 2)),
    tidy = last_step(trained),
    roles = I(summary(trained)$role)
  )
}))
answers$pca_variance <- last_step(prep(cases$pca), type = "variance")

weighted <- recipe(y ~ x + xm + gm + g + w, mutate(train, w = frequency_weights(k))) |>
  step_impute_median(xm) |> step_impute_mode(gm) |> step_other(g, threshold = 0.25) |>
  step_normalize(x, xm)
answers$weighted <- lapply(1:4, function(number) columns(select(tidy(prep(weighted), number), -id)))

set.seed(1)
drawn <- patchy |> step_impute_mode(gm) |> step_zv(all_predictors())
answers$stream <- list(after_steps = sample(1000, 3), after_prep = {prep(drawn); sample(1000, 3)})

# embed's step_lencode_glm is this model, with the sign turned so that the first level is the event.
answers$effects <- list(
  numbers = I(unname(coef(glm(y ~ 0 + g, data = train)))),
  classes = I(-unname(coef(glm(factor(gm) ~ 0 + g, binomial, train))))
)
holidays <- listHolidays()
answers$holidays <- sapply(holidays, function(x) I(format(holiday(2019:2023, x))), simplify = FALSE)

lines <- paste0('"', names(answers), '": ', sapply(
  answers, jsonlite::toJSON, digits = I(12), na = "null", auto_unbox = TRUE
))
if (is.null(cases$pls)) lines <- c(lines, sub(",$", "", grep('^"pls', stored, value = TRUE)))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "answers.json")
