"""R's formulas and expressions: from text to a design matrix, without evaluating the text."""

from pytidycv.formula.model_matrix import model_matrix

__all__ = ["model_matrix"]
