"""R's `update.formula`."""

import pytest

from pytidycv.formula.formula import as_formula
from pytidycv.formula.updating import update_formula_terms


@pytest.mark.parametrize(
    ("old", "change", "expected"),
    [
        ("y ~ .", "~ . - z", "y ~ x + g"),
        ("y ~ x * g", "log(.) ~ . - x:g + I(x^2)", "log(y) ~ x + g + I(x^2)"),
        ("y ~ x + offset(z) - 1", ". ~ . * g", "y ~ x + g + x:g + offset(z) - 1"),
        ("y ~ x", ". ~ . - x", "y ~ 1"),
    ],
)
def test_a_formula_is_updated_as_in_r(old, change, expected):
    assert str(update_formula_terms(as_formula(old), change, ["y", "x", "z", "g"])) == expected
