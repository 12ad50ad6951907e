# Records R's draws. Run from the repository's root: Rscript tests/core/r/record.R
cases <- list()
add <- function(n, size, replace = FALSE, weights = "none", kinds = c("Rejection", "Rounding")) {
  for (kind in kinds) {
    seed <- (length(cases) * 7919) %% 100003 - 500
    suppressWarnings(set.seed(seed, sample.kind = kind))
    prob <- switch(weights, none = NULL, tied = seq_len(n) %% 4, equal = rep(1, n), steep = seq_len(n)^2)
    drawn <- suppressWarnings(sample.int(n, size, replace, prob)) - 1
    cases[[length(cases) + 1]] <<- list(
      seed = seed, kind = kind, n = n, size = size, replace = replace, weights = weights,
      digest = sum((drawn %% 9973) * (seq_along(drawn) %% 9967)), next_uniform = runif(1)
    )
  }
}
for (n in c(1, 2, 3, 16, 17, 392, 512, 513, 2048, 2049, 5000, 32768, 32769, 65536, 65537, 300000)) {
  for (size in unique(c(0, 1, floor(0.7 * n), n))) add(n, size)
  add(n, 70000, replace = TRUE)
}
for (n in c(1e7, 1e7 + 1, 2^31 - 1, 2^31, 2^32 + 5, 4e15)) {
  add(n, 20000)
  add(n, 50, replace = TRUE)
}
for (n in c(2, 7, 200, 201, 1000)) for (weights in c("tied", "equal", "steep")) {
  add(n, 500, TRUE, weights)
  add(n, 1, FALSE, weights, "Rejection")
  add(n, n %/% 2, FALSE, weights, "Rejection")
}
lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(17))
writeLines(c("[", paste0(lines, collapse = ",\n"), "]"), "tests/core/r/sample.json")
