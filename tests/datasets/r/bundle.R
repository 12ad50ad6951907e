# Writes the compressed data sets, R's column types and the sums that the tests check.
# From the project's root: Rscript tests/datasets/r/bundle.R FOLDER_OF_THE_ISLP_WHEELS_CSV_FILES
islp <- commandArgs(TRUE)[1]
folder <- "pytidycv/datasets/data"
from <- function(package, names) sapply(names, getExportedValue, ns = package, simplify = FALSE)

plain <- c(
  from("ISLR", c("Auto", "Carseats", "Default", "Hitters", "Portfolio", "Wage")),
  list(iris = iris, penguins = modeldata::penguins)
)
plain$Auto$name <- as.character(plain$Auto$name)
book <- c(
  from("ISLR2", c("Boston", "Smarket", "Weekly", "College", "OJ", "Caravan", "Bikeshare")),
  from("ISLR", "Credit")
)
others <- c(
  from("modeldata", c(
    "ames", "cells", "concrete", "credit_data", "Sacramento", "Chicago", "crickets", "hpc_data",
    "attrition", "meats", "two_class_dat", "two_class_example"
  )),
  list(mtcars = mtcars)
)

compress <- function(lines, name) {
  file <- xzfile(file.path(folder, paste0(name, ".csv.xz")), "wb", compression = 6)
  writeLines(lines, file)
  close(file)
}
as_text <- function(x) {
  text <- as.character(x)
  if (is.numeric(x)) text <- ifelse(as.numeric(text) == x, text, sprintf("%.17g", as.double(x)))
  ifelse(is.na(x), "", text)
}
for (name in names(book)) compress(readLines(file.path(islp, paste0(name, ".csv"))), name)
for (name in names(others)) {
  columns <- lapply(others[[name]], as_text)
  if (name == "mtcars") columns <- c(list(row.names = rownames(mtcars)), columns)
  header <- paste(names(columns), collapse = ",")
  compress(c(header, do.call(paste, c(unname(columns), sep = ","))), name)
}

# Columns that are not listed are doubles.
type_of <- function(x) {
  if (is.factor(x)) list(categories = I(levels(x)), ordered = is.ordered(x))
  else if (is.integer(x)) (if (anyNA(x)) "Int64" else "int64")
  else if (inherits(x, "Date")) "date"
  else if (is.character(x)) "str"
}
write_lines <- function(items, path) {
  text <- sapply(items, jsonlite::toJSON, auto_unbox = TRUE, digits = NA)
  writeLines(c("{", paste0('"', names(items), '": ', text, collapse = ",\n"), "}"), path)
}
every <- c(plain, book, others)
write_lines(
  lapply(every, function(d) Filter(Negate(is.null), lapply(d, type_of))),
  file.path(folder, "column_types.json")
)
weighted_sum <- function(x) {
  sum(seq_along(x) * if (is.character(x)) nchar(x) else as.numeric(x), na.rm = TRUE)
}
write_lines(lapply(every, function(d) list(
  classes = paste(substr(sapply(d, function(x) class(x)[1]), 1, 1), collapse = ""),
  missing = sum(is.na(d)),
  sums = unname(sapply(d, weighted_sum))
)), "tests/datasets/r/sums.json")
