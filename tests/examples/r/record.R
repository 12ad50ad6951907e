# Runs every `# R:` line of examples/, and records the table that each cell ends in. From the
# project's root, with PYTIDYCV_DATA naming the folder that holds FuelEconomy.RData:
#   Rscript tests/examples/r/record.R             # all the examples
#   Rscript tests/examples/r/record.R bootstrap   # those named
# It needs tidymodels, ISLR2, boot, glmnet, leaps, ranger, rpart, rpart.plot, vip and jsonlite.

# A script's cells are its paragraphs.
read_cells <- function(path) {
  if (endsWith(path, ".py")) {
    lines <- readLines(path)
    return(unname(split(lines, cumsum(lines == ""))))
  }
  cells <- Filter(\(cell) cell$cell_type == "code", jsonlite::read_json(path)$cells)
  lapply(cells, \(cell) sub("\n$", "", unlist(cell$source)))
}

r_lines <- function(cell) sub("^ *# R: ", "", grep("^ *# R: ", cell, value = TRUE))

as_table <- function(value) {
  if (inherits(value, "conf_mat")) return(as.data.frame.matrix(value$table))
  if (inherits(value, "rset")) {
    return(data.frame(id = value$id, held_out = sapply(value$splits, \(x) sum(complement(x) - 1))))
  }
  if (is.numeric(value)) return(data.frame(value))
  if (is.data.frame(value)) value
}

record_example <- function(path) {
  scope <- new.env()
  # Stands in for the package AppliedPredictiveModeling, of which only this file is needed.
  scope$data <- \(...) load(file.path(Sys.getenv("PYTIDYCV_DATA"), "FuelEconomy.RData"), scope)
  code <- Filter(length, lapply(read_cells(path), r_lines))
  lapply(code, function(lines) {
    last <- withVisible(eval(parse(text = lines), scope))
    if (inherits(last$value, "ggplot")) print(last$value)
    table <- if (last$visible) as_table(last$value)
    # Rows of the fuel economy data may not be stored.
    if (identical(table, head(scope$cars))) table <- NULL
    list(r = I(lines), table = if (!is.null(table)) lapply(table, \(column) I(unname(column))))
  })
}

paths <- list.files("examples", "[.](ipynb|py)$", full.names = TRUE)
names(paths) <- tools::file_path_sans_ext(basename(paths))
wanted <- commandArgs(trailingOnly = TRUE)
if (length(wanted) == 1) {
  pdf(NULL)
  cells <- record_example(paths[[wanted]])
  target <- file.path("tests/examples/r", paste0(wanted, ".json"))
  jsonlite::write_json(cells, target, digits = I(12), null = "null", pretty = TRUE)
} else {
  # Each example gets an R of its own, so that none leans on another's packages or sampler.
  for (name in if (length(wanted)) wanted else names(paths)) {
    stopifnot(system2(file.path(R.home("bin"), "Rscript"), c("tests/examples/r/record.R", name)) == 0)
  }
}
