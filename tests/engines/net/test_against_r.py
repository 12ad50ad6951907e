"""The answers of R's glmnet, run to convergence at the same penalties."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pytidycv import (
    importance_weights,
    linear_reg,
    load_dataset,
    logistic_reg,
    multinom_reg,
    poisson_reg,
    workflow,
)

R = json.loads((Path(__file__).parent / "r" / "glmnet.json").read_text())
MODELS = {
    "gaussian": linear_reg,
    "binomial": logistic_reg,
    "multinomial": multinom_reg,
    "poisson": poisson_reg,
}


def fitted(case):
    made, family, setting = R["data"][case["shape"]], case["family"], case["setting"]
    data = pd.DataFrame(made["x"]).add_prefix("x")
    formula = "y ~ " + " + ".join(data.columns) + " + offset(o)" * ("offset" in setting)
    data = data.assign(y=made[family], o=made["offset"], w=made["weights"])
    if family.endswith("nomial"):
        data["y"] = data["y"].astype("category")
    spec = MODELS[family](penalty=case["penalties"][0], mixture=setting["mixture"]).set_engine(
        "glmnet",
        standardize=setting.get("standardize"),
        intercept=setting.get("intercept"),
        penalty_factor=[1, 2, 0, 3, np.inf] if "factors" in setting else None,
        nlambda=100,
    )
    flow = workflow(formula, spec)
    return (flow.add_case_weights(importance_weights("w")) if "weights" in setting else flow).fit(
        data
    )


@pytest.mark.parametrize(
    "case", R["cases"], ids=lambda case: f"{case['shape']}-{case['family']}-{case['setting']}"
)
def test_coefficients_null_deviance_and_path(case):
    fit = fitted(case)
    for penalty, expected in zip(case["penalties"], case["estimates"], strict=True):
        estimates = fit.tidy(penalty=penalty)["estimate"]
        assert_allclose(estimates, expected, atol=1e-7)
        assert ((estimates == 0) == (np.array(expected) == 0)).all()
    assert_allclose(fit.glance()["nulldev"], case["nulldev"], rtol=1e-8)
    penalties = fit._model.path.penalties
    assert_allclose(penalties[:3], case["path"], rtol=1e-6)


@pytest.mark.parametrize(("name", "mixture"), [("lasso", 1), ("ridge", 0), ("net", 0.5)])
def test_collinear_hitters(name, mixture):
    spec = linear_reg(penalty=100, mixture=mixture).set_engine("glmnet")
    fit = spec.fit("Salary ~ .", load_dataset("Hitters").dropna())
    for penalty, expected in zip([100, 1, 0.01], R["hitters"][name], strict=True):
        assert_allclose(fit.tidy(penalty=penalty)["estimate"], expected, rtol=1e-7, atol=1e-8)
