"""Random formulas against R's `lm`. r/record.R makes the cases, and can make more."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv import lm, tidy

RECORD = json.loads(
    Path(os.environ.get("FORMULA_CASES", Path(__file__).parent / "r" / "random.json")).read_text()
)
DATA = pd.DataFrame(RECORD["data"]).astype(
    {
        "b": pd.CategoricalDtype(["v", "unused", "u"]),
        "o": pd.CategoricalDtype(["low", "mid", "high"], ordered=True),
    }
)


def assert_close(ours, theirs):
    theirs = np.array(theirs, dtype=float)
    size = np.abs(np.nan_to_num(theirs)).max()
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9 * size)


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("case", RECORD["cases"], ids=lambda case: case["formula"])
def test_lm_gives_the_names_coefficients_and_predictions_of_r(case):
    fit = lm(case["formula"], DATA.iloc[:120])
    table = tidy(fit)
    assert table["term"].tolist() == case["names"]
    assert_close(table["estimate"], case["coefficients"])
    assert_close(fit.predict(DATA.iloc[120:]), case["predictions"])
