"""Generalised additive models: penalised regression splines, as in R's mgcv."""
