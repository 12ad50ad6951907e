# Records klaR's answers. From the project's root: Rscript tests/engines/classifiers/r/record_klar.R
source("tests/engines/classifiers/r/data.R")

record("klar.json", bayes_cases(function(x, y, new, usekernel, laplace, adjust) {
  model <- klaR::NaiveBayes(x, y, usekernel = usekernel, fL = laplace, adjust = adjust)
  predict(model, new)$posterior
}))
