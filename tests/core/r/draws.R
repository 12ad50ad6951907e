# Records R's draws. Run from the repository's root: Rscript tests/core/r/draws.R
calls <- list(
  list("runif", 1000), list("runif", 7, c(1, 2, 3), c(3, 5)), list("runif", 4, 2, 2),
  list("rnorm", 70000), list("rnorm", 9, c(0, 5), c(1, 0, 2)), list("rnorm", c(8, 8, 8)),
  list("rnorm", 2, 1:5), list("rnorm", 0), list("rnorm", 2.9),
  list("rexp", 70000), list("rexp", 5, c(0.1, 7)), list("rexp", 1),
  list("rbinom", 1000, 1, seq(0, 1, 0.05)), list("rbinom", 5000, c(0, 5, 59, 60, 61), 0.5),
  list("rbinom", 50000, 200, 0.4), list("rbinom", 50000, 1000, 0.93),
  list("rbinom", 50000, c(100, 1e4, 1e6, 3e7), c(0.3, 0.001, 0.999)),
  list("rbinom", 1000, 2e9, 1e-8), list("rbinom", 40, 10, 1)
)
cases <- lapply(seq_along(calls), function(seed) {
  set.seed(seed)
  drawn <- do.call(calls[[seed]][[1]], calls[[seed]][-1])
  list(
    seed = seed, call = calls[[seed]], count = length(drawn),
    digest = sum(drawn * (seq_along(drawn) %% 7 + 1)), next_uniform = runif(1)
  )
})
jsonlite::write_json(cases, "tests/core/r/draws.json", auto_unbox = TRUE, digits = I(17))
