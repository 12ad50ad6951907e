# Writes the files that test_r_files.py reads. Run it from this folder.
table <- tibble::tibble(
  size = factor(c("small", NA, "large"), c("small", "medium", "large")),
  rank = ordered(c("b", "a", "b"), c("b", "a")),
  extra = addNA(factor(c("x", NA, "x"))),
  count = c(1L, NA, 3L),
  row = 1:3,
  flag = c(TRUE, NA, FALSE),
  number = c(1.5, NA, Inf),
  text = c("caf\u00e9", NA, iconv("na\u00efve", "UTF-8", "latin1")),
  day = as.Date(c("1969-12-31", NA, "2024-02-29")),
  time = as.POSIXct(c("2024-07-01 09:30:00.25", NA, "1950-01-01 00:00:00"), "America/Chicago"),
  span = as.difftime(c(1.5, NA, 2), units = "hours"),
  scaled = scale(1:3),
  both = cbind(a = 1:3, b = 4:6),
  items = list(1:2, NULL, "z")
)
saveRDS(dplyr::group_by(table, rank), "table.rds")
saveRDS(unname(data.frame(.POSIXct(0, "CDT"))), "odd.rds")
fit <- lm(mpg ~ wt, mtcars[1:4, ])
saveRDS(fit, "fit.rds", compress = "xz")
cars <- mtcars[1:2, 1:2]
none <- iris[0, 4:5]
named <- c(a = 1, b = 2)
double <- function(x) 2 * x
save(cars, none, named, fit, double, file = "several.RData", compress = "bzip2", version = 2)
save(named, double, file = "no_table.RData")
