# Records yardstick's answers on small random tables: Rscript record.R [tables] [file]
suppressMessages(library(yardstick))
given <- commandArgs(trailingOnly = TRUE)
count <- if (length(given)) as.integer(given[1]) else 18
file <- if (length(given) > 1) given[2] else "yardstick.json"
set.seed(2024)

numbers <- function(x) I(ifelse(is.na(x), "nan", sprintf("%.13g", x)))

answer <- function(name, data, columns, options = list()) {
  arguments <- c(list(data, as.name("y")), lapply(columns, as.name), options)
  if ("w" %in% names(data)) arguments$case_weights <- as.name("w")
  result <- tryCatch(suppressWarnings(do.call(name, arguments)), error = function(e) NULL)
  if (is.null(result)) return(NULL)
  # A missing weight makes R's cell missing, where we leave the row out.
  if (name == "conf_mat" && anyNA(result$table)) return(NULL)
  if (name == "conf_mat") return(list(name, options, "", numbers(as.vector(result$table))))
  if (grepl("curve", name)) return(list(name, options, "", numbers(unlist(tail(as.list(result), 3)))))
  list(name, options, result$.estimator, numbers(result$.estimate))
}

messy <- function(data, number) {
  n <- nrow(data)
  if (number %% 3 == 0) data$w <- sample(c(0, 0.5, 1, 2, 7), n, TRUE, c(1, 2, 3, 3, 1))
  if (number %% 4 == 0 && n > 5) for (name in names(data)) data[[name]][sample(n, 1)] <- NA
  data
}

regression <- function(number) {
  n <- sample(c(2, 4, 12, 20), 1)
  y <- if (number %% 7 == 0) rep(3, n) else round(rnorm(n, 2, 3), number %% 2)
  estimate <- if (number %% 5 == 0) rep(1.5, n) else round(y + rnorm(n), 1)
  data <- messy(data.frame(y, estimate), number)
  names <- c("rmse", "mae", "rsq", "rsq_trad", "mape", "smape", "ccc", "huber_loss")
  answers <- c(
    lapply(names, answer, data, "estimate"),
    list(
      # R's weighted form of this depends on the scale of the weights.
      if (!"w" %in% names(data)) answer("ccc", data, "estimate", list(bias = TRUE)),
      answer("huber_loss", data, "estimate", list(delta = 0.4)),
      answer("mae", data, "estimate", list(na_rm = FALSE))
    )
  )
  list(data = data, answers = Filter(length, answers))
}

classification <- function(number) {
  n <- sample(c(3, 6, 12, 20), 1)
  levels <- c("c", "a", "d", "b")[seq_len(c(2, 3, 2, 4, 3)[number %% 5 + 1])]
  draw <- function() factor(sample(levels, n, TRUE, rev(seq_along(levels))^2), levels)
  p <- t(rmultinom(n, 8, rep(1, length(levels)))) / 8
  colnames(p) <- paste0(".pred_", levels)
  data <- messy(data.frame(y = draw(), estimate = draw(), p), number)
  binary <- length(levels) == 2
  settings <- if (binary) {
    list(list(), list(event_level = "second"), list(estimator = "macro"))
  } else {
    list(list(), list(estimator = "macro_weighted"), list(estimator = "micro"))
  }
  rates <- c(
    "sens", "spec", "precision", "recall", "f_meas", "bal_accuracy", "ppv", "npv", "j_index",
    "detection_prevalence"
  )
  answers <- c(
    lapply(c("accuracy", "kap", "mcc", "conf_mat"), answer, data, "estimate"),
    lapply(c("linear", "quadratic"), \(x) answer("kap", data, "estimate", list(weighting = x))),
    lapply(c("ppv", "npv"), answer, data, "estimate", list(prevalence = 0.2)),
    list(answer("f_meas", data, "estimate", list(beta = 2)))
  )
  for (options in settings) answers <- c(answers, lapply(rates, answer, data, "estimate", options))
  columns <- if (binary) colnames(p)[1] else colnames(p)
  scores <- c("roc_auc", "pr_auc", "mn_log_loss", "roc_curve", "pr_curve")
  # R's weighted Brier score depends on the scale of the weights.
  if (!"w" %in% names(data)) scores <- c(scores, "brier_class")
  answers <- c(
    answers, lapply(scores, answer, data, columns),
    list(answer("mn_log_loss", data, columns, list(sum = TRUE)))
  )
  if (!binary) for (estimator in c("macro", "macro_weighted")) {
    answers <- c(answers, lapply(scores[1:2], answer, data, columns, list(estimator = estimator)))
  }
  list(data = data, levels = levels, columns = I(columns), answers = Filter(length, answers))
}

tables <- c(lapply(seq_len(count), regression), lapply(seq_len(count), classification))
lines <- vapply(
  tables, jsonlite::toJSON, "", dataframe = "columns", auto_unbox = TRUE, digits = NA, na = "null"
)
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), file)
