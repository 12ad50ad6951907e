"""Least squares keeps its digits, whatever a column's units or offset."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pytidycv as tm

NIST = {
    "Norris": "y ~ x1",
    "Pontius": "y ~ poly(x1, 2, raw = TRUE)",
    "NoInt1": "y ~ x1 - 1",
    "NoInt2": "y ~ x1 - 1",
    "Longley": "y ~ .",
    **{f"Wampler{number}": "y ~ poly(x1, 5, raw = TRUE)" for number in range(1, 6)},
}


def read_nist(path):
    text = path.read_text()
    certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)\s*$", text, re.M), dtype=float)
    rows = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:])
    names = ["y", *(f"x{number}" for number in range(1, rows.shape[1]))]
    return pd.DataFrame(rows, columns=names), certified


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("name", NIST)
def test_five_digits_on_nists_tables(name, copies, outside_data):
    data, certified = read_nist(outside_data(f"nist/{name}.dat"))
    table = tm.lm(NIST[name], pd.concat([data] * copies)).tidy()
    np.testing.assert_allclose(table["estimate"], certified[:, 0], rtol=1e-5)
    if copies == 1 and certified[0, 1]:
        np.testing.assert_allclose(table["std.error"], certified[:, 1], rtol=1e-5)


def test_filip_is_reported_as_rank_deficient(outside_data):
    data, _ = read_nist(outside_data("nist/Filip.dat"))
    with pytest.warns(tm.PytidycvWarning, match="rank deficiency"):
        tm.lm("y ~ poly(x1, 10, raw = TRUE)", data)


@given(st.integers(-120, 120), st.sampled_from([0, 1e3, 1.7e9]), st.sampled_from([30, 3000]))
def test_units_and_offsets_change_no_prediction(power, offset, n):
    rng = np.random.default_rng(n)
    data = pd.DataFrame({"x": rng.integers(0, 60, n).astype(float), "z": rng.normal(size=n)})
    data["y"] = data["x"] / 9 + data["z"] + rng.normal(size=n)
    moved = data.assign(x=(data["x"] + offset) * 2.0**power)
    np.testing.assert_allclose(
        tm.lm("y ~ .", moved).fitted(), tm.lm("y ~ .", data).fitted(), atol=1e-9
    )
    for scheme in (tm.vfold_cv, tm.loo_cv):
        scores = [
            tm.linear_reg().fit_resamples("y ~ .", scheme(x, seed=1)).collect_metrics()
            for x in (moved, data)
        ]
        pd.testing.assert_frame_equal(*scores, rtol=1e-9)


def test_more_columns_than_rows_keeps_the_first():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(6, 12))).add_prefix("x")
    with pytest.warns(tm.PytidycvWarning, match="No coefficient for `x6`"):
        model = tm.lm("x0 ~ .", data)
    assert model.coef().notna().tolist() == [True] * 6 + [False] * 6
    np.testing.assert_allclose(model.fitted(), data["x0"])


def test_a_column_of_rounding_error_is_aliased():
    data = pd.DataFrame({"x": [0.3, 0.1 + 0.2] * 4, "y": np.arange(8.0)})
    with pytest.warns(tm.PytidycvWarning, match="No coefficient for `x`"):
        assert tm.lm("y ~ x", data).coef().iloc[0] == pytest.approx(3.5)


@pytest.mark.parametrize("intercept", ["", " - 1"])
def test_absent_levels_cost_a_long_fit_nothing(intercept):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {"x": rng.normal(size=3000), "g": rng.choice(list("ade"), 3000), "y": rng.normal(size=3000)}
    )
    declared = data.assign(g=pd.Categorical(data["g"], list("abcdef")))
    flow = tm.workflow("y ~ g + x" + intercept, tm.linear_reg())
    with pytest.warns(tm.PytidycvWarning, match="`gb`, `gc`, `gf`"):
        table = flow.fit(declared).tidy().dropna(ignore_index=True)
    pd.testing.assert_frame_equal(table, flow.fit(data).tidy(), rtol=1e-10)
