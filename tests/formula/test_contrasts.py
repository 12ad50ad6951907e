"""The columns that code a factor."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm


@pytest.mark.parametrize("count", [3, 4, 5, 12])
def test_mirrored_levels_of_an_ordered_factor_share_their_size_exactly(count):
    data = pd.DataFrame({"g": pd.Categorical(range(count), ordered=True)})
    coded = tm.recipe("~ g", data).step_dummy("g").prep().juice().to_numpy()
    np.testing.assert_array_equal(abs(coded), abs(coded[::-1]))
    np.testing.assert_allclose(coded.T @ coded, np.eye(count - 1), atol=1e-14)
