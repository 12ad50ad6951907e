"""R's tidymodels for Python: the same code, the same seed, the same numbers."""
