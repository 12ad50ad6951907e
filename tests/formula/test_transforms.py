"""The functions of a formula that learn from training rows, and their arguments."""

import pandas as pd
import pytest

import pytidycv as tm

DATA = pd.DataFrame({"y": [1, 4, 2, 8.0], "x": [1, 2, 4, 9], "z": [3, 3, 3, 3]})


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("scale(x, center = 2)", [-0.2357023, 0, 0.4714045, 1.6499158]),
        ("scale(z, center = 2)", [0.75**0.5] * 4),
        ("scale(x * 1e-200, center = 2e-200)", [-0.2357023, 0, 0.4714045, 1.6499158]),
    ],
)
def test_scale_uses_the_centre_that_it_is_given(term, expected):
    assert tm.model_matrix(f"~ {term}", DATA).iloc[:, 1].tolist() == pytest.approx(
        expected, abs=1e-7
    )


def test_rounding_error_is_not_scaled_up():
    with pytest.warns(tm.PytidycvWarning, match="constant"):
        design = tm.model_matrix("~ scale(x)", DATA.assign(x=[0.3, 0.1 + 0.2] * 2))
    assert abs(design["scale(x)"]).max() < 1e-15


def test_arguments_that_conflict_are_not_dropped_in_silence():
    with pytest.warns(tm.PytidycvWarning, match="`df = 5` is not used"):
        tm.lm("y ~ ns(x, df = 5, knots = 3)", DATA)
    with pytest.raises(tm.PytidycvError, match="`by` must be left out"):
        tm.lm("y ~ cut(x, seq(0, 10, by = 5, length.out = 4))", DATA)


def test_an_argument_is_named_as_a_formula_spells_it():
    with pytest.raises(tm.FormulaError, match="`from` must be the same for all rows"):
        tm.lm("y ~ cut(x, seq(x, 10))", DATA)
