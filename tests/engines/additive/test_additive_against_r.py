"""mgcv's answers, recorded by r/record.R."""

import json
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pytidycv as tm
from pytidycv.core.stream import Stream

ANSWERS = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())


@cache
def data_of(name):
    if name == "sim":
        a, b, u = Stream(1).uniform(7500).reshape(3, -1)
        b = -np.log(b)
        y = np.sin(6 * a) + np.log1p(b) + u
        return pd.DataFrame({"a": a, "b": b, "y": y, "time": 1.7e9 + 1000 * a})
    data = tm.load_dataset(name)
    if name == "Auto":
        return data.assign(thrifty=np.where(data["mpg"] > 25, "yes", "no"))
    return data.assign(high=np.where(data["wage"] > 250, "yes", "no"))


@cache
def fitted(name):
    case = ANSWERS[name]
    mode, data = "classification" if case["classes"] else "regression", data_of(case["set"])
    spec = tm.gen_additive_mod(mode, case["select"], case["gamma"])
    flow = tm.workflow(case["formula"], spec.set_engine("mgcv", method=case["method"]))
    if case["weights"]:
        data = data.assign(w=data[case["weights"]])
        flow = flow.add_case_weights(tm.importance_weights("w"))
    separated = pytest.warns(tm.PytidycvWarning, match="separate the classes")
    with separated if name == "lab_separated" else nullcontext():
        return flow.fit(data).extract_fit_parsnip()


@pytest.mark.parametrize("name", ANSWERS)
def test_predictions_inside_and_outside_the_range(name):
    case = ANSWERS[name]
    new = data_of(case["set"]).iloc[[0, 49, 199, 299, 0, 0]].reset_index(drop=True)
    new[case["x"]] = [*new[case["x"]][:4], *case["outside"]]
    mean = fitted(name).predict(new, type="prob" if case["classes"] else "numeric")
    assert_allclose(mean.iloc[:, -1], case["mean"], rtol=1e-4, atol=1e-7)
    if name != "lab_separated":
        upper = fitted(name).predict(new, type="conf_int").iloc[:, -1]
        assert_allclose(upper, case["upper"], rtol=1e-4)


@pytest.mark.parametrize("name", ANSWERS)
def test_scores_and_measures(name):
    case, model = ANSWERS[name], fitted(name)
    assert float(str(model).split()[-1]) == pytest.approx(case["score"], rel=1e-6)
    glance, expected = model.glance().iloc[0], pd.Series(case["glance"])
    assert list(glance.index) == list(expected.index)
    # After REML, R adds degrees of freedom to these for the choice of smoothness.
    names = glance.index.drop(["AIC", "BIC"] if case["method"] == "REML" else [])
    assert_allclose(glance[names], expected[names], rtol=1e-4)


@pytest.mark.parametrize("name", ANSWERS)
def test_tables_of_terms(name):
    case, model = ANSWERS[name], fitted(name)
    table, expected = model.tidy().iloc[:, 1:].to_numpy(), np.array(case["smooths"])
    assert_allclose(table[:, :3], expected[:, :3], rtol=1e-3, atol=1e-6)
    # R's p-values are accurate to about 1e-5.
    assert_allclose(table[:, 3], expected[:, 3], rtol=1e-3, atol=2e-5)
    if name != "lab_separated":
        assert_allclose(model.summary().coefficients, case["parametric"], rtol=1e-3, atol=1e-9)
