"""Schedule, held-out predictions, scores and results."""
