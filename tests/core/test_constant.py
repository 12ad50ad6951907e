import numpy as np
import pytest

from pytidycv.core.constant import constant_columns, is_constant


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1, -1, 1e9, 1e200])
def test_rounding_is_constant_and_timestamps_are_not_in_any_unit(unit):
    columns = np.array([[0.3, 0.1 + 0.2], [0, 0], [1.8e9, 1.8e9 + 0.001], [0, 1e-30], [-1, 1]])
    assert constant_columns(columns.T * unit).tolist() == [True, True, False, False, False]


def test_missing_and_infinite_values():
    columns = np.array([[2, np.nan, 2], [np.nan] * 3, [1, np.inf, 1], [np.inf] * 3])
    assert constant_columns(columns, axis=1).tolist() == [True, False, False, False]
    assert is_constant(5.0, 5.0)
