"""R expressions, terms and the design matrix."""
