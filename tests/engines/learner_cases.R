# What the record.R of each learner sources. learner_cases.py repeats the same fits in Python.
suppressMessages({ library(parsnip); library(workflows) })

read <- function(name) read.csv(file.path("pytidycv/datasets/data", paste0(name, ".csv")), stringsAsFactors = TRUE, na.strings = c("", "NA"))
data_of <- function(name) {
  d <- read(sub("_.*", "", name))
  i <- seq_len(nrow(d)) - 1
  if (name == "Carseats_missing") {
    d$Price[i %% 7 == 0] <- NA; d$ShelveLoc[i %% 11 == 0] <- NA; d$Age[i %% 5 == 0] <- NA
  }
  if (name == "Carseats_levels") d$Education <- factor(d$Education)
  if (name == "Carseats_ordered") d$Education <- ordered(d$Education %/% 3)
  d
}

# Every fourth row is held out, and the first 25 of those are predicted.
# `add(case, fitted, new)` gives the case with whatever else is wanted of its engine.
answer <- function(case, add) {
  d <- data_of(case$data)
  held <- seq_len(nrow(d)) %% 4 == 0
  own <- case$engine_args
  if (case$engine == "ranger") names(own) <- gsub("_", ".", names(own))
  spec <- do.call(case$model, c(list(mode = case$mode), case$args))
  flow <- workflow(as.formula(case$formula), do.call(set_engine, c(list(spec, case$engine), own)))
  if (case$weighted) {
    d$w <- importance_weights(1 + seq_len(nrow(d)) %% 3)
    flow <- add_case_weights(flow, w)
  }
  set.seed(1)
  capture.output(fitted <- fit(flow, d[!held, ]))
  case$next_draw <- runif(1)
  new <- head(d[held, ], 25)
  if (case$mode == "regression") {
    case$values <- predict(fitted, new)$.pred
  } else {
    case$classes <- as.character(predict(fitted, new)$.pred_class)
    if (case$engine != "LiblineaR") case$values <- unname(as.matrix(predict(fitted, new, type = "prob")))
  }
  add(case, fitted, new)
}

# A case whose package is absent keeps its stored answer.
record <- function(folder, cases, add = function(case, ...) case) {
  path <- file.path("tests/engines", folder, "r/answers.json")
  lines <- if (file.exists(path)) sub(",$", "", readLines(path)[1 + seq_along(cases)]) else character()
  for (i in seq_along(cases)) {
    if (requireNamespace(cases[[i]]$engine, quietly = TRUE)) {
      lines[i] <- jsonlite::toJSON(answer(cases[[i]], add), auto_unbox = TRUE, digits = I(12))
    }
  }
  writeLines(c("[", paste(lines, collapse = ",\n"), "]"), path)
}

case <- function(model, engine, task, ..., own = list(), weighted = FALSE) {
  list(model = model, engine = engine, data = task[1], formula = task[2], mode = task[3],
       args = list(...), engine_args = own, weighted = weighted)
}
sales <- c("Carseats", "Sales ~ .", "regression")
us <- c("Carseats", "US ~ .", "classification")
shelf <- c("Carseats", "ShelveLoc ~ .", "classification")
on <- function(task, data) replace(task, 1, data)
