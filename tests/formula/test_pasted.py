"""Formulas as they come from course material, PDFs and f-strings."""

import numpy as np
import pandas as pd
import pytest

from pytidycv import PytidycvError, model_matrix

DATA = pd.DataFrame({"x": [0, 1, 2, 5], "z": [1, 4, 2, 3], "g": list("abab")})


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("polym(x, z, degree = 2)", "poly(x, z, degree = 2)"),
        ("as.logical(x)", "I(x != 0)"),
        ("droplevels(g)", "g"),
        ("np.power(x, 3) + np.square(z)", "I(x^3) + I(z^2)"),
        (f"cut(x, {[np.int64(-1), np.float64(1.5), 5]})", "cut(x, c(-1, 1.5, 5))"),
        ('factor(g, levels = c("b", "a", NA))', 'relevel(g, "b")'),
        ("factor(z, levels = c(1:4, NA))", "factor(z)"),
    ],
)
def test_other_spellings_give_the_same_design(pasted, plain):
    found, expected = (model_matrix(f"~ {each}", DATA) for each in (pasted, plain))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("z \u223c x", "only looks like `~`"),
        ("z ~ . \u2212 x", "only looks like `-`"),
        ("z ~ I(g == “a”)", 'only looks like `"`'),
        (f"z ~ bs(x, knots = {np.array([1, 2])})", "tolist"),
        ("z ~ cbind(x, x^2)", "each column as a term"),
        ("z ~ s(x)", r"write ns\("),
    ],
)
def test_the_error_says_what_to_write(formula, advice):
    with pytest.raises(PytidycvError, match=advice):
        model_matrix(formula, DATA)
