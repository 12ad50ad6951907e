"""Repeats the fits whose answers learner_cases.R stored, for the tests of each learner."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv
from pytidycv import load_dataset, set_seed, workflow
from pytidycv.core.random import stream_for


def each_case(folder, *engines):
    cases = json.loads((Path(__file__).parent / folder / "r" / "answers.json").read_text())
    chosen = {f"{x['engine']}-{at}": x for at, x in enumerate(cases) if x["engine"] in engines}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


def load_variant(name):
    source, _, variant = name.partition("_")
    data = load_dataset(source)
    if variant == "missing":
        for column, every in (("Price", 7), ("ShelveLoc", 11), ("Age", 5)):
            data[column] = data[column].mask(np.arange(len(data)) % every == 0)
    if variant == "levels":
        data["Education"] = data["Education"].astype("category")
    if variant == "ordered":
        data["Education"] = pd.Categorical(data["Education"] // 3, ordered=True)
    return data


def fit_case(case, **changes):
    """Give the fit, and the held-out rows that R predicted."""
    data = load_variant(case["data"])
    place = np.arange(1, len(data) + 1)
    # R's LiblineaR has to be told to converge.
    own = {name: x for name, x in dict(case["engine_args"]).items() if name != "epsilon"}
    spec = getattr(pytidycv, case["model"])(case["mode"], **dict(case["args"]) | changes)
    flow = workflow(case["formula"], spec.set_engine(case["engine"], **own))
    if case["weighted"]:
        data["w"] = 1 + place % 3
        # R hands xgboost any weights as they are, as we do those that count rows.
        counts = case["engine"] == "xgboost"
        weights = pytidycv.frequency_weights if counts else pytidycv.importance_weights
        flow = flow.add_case_weights(weights("w"))
    set_seed(1)
    return flow.fit(data[place % 4 != 0]), data[place % 4 == 0].head(25)


def predict_values(case, fitted, new):
    if case["mode"] == "regression":
        return fitted.predict(new)[".pred"].to_numpy()
    return fitted.predict(new, type="prob").to_numpy()


def assert_predictions(case, fitted, new, tolerance):
    if case["mode"] == "classification":
        np.testing.assert_equal(fitted.predict(new)[".pred_class"].tolist(), case["classes"])
    if "values" in case:
        values = predict_values(case, fitted, new)
        np.testing.assert_allclose(values, case["values"], atol=tolerance)


def assert_next_draw(case):
    """Check that the fit left the random stream where R's did."""
    np.testing.assert_allclose(stream_for(None).uniform(1), case["next_draw"], rtol=1e-6)


def assert_importance(case, fitted, share):
    ours = fitted.vi().set_index("Variable")["Importance"]
    theirs = pd.Series(case["importance"]).reindex(ours.index, fill_value=0)
    assert set(case["importance"]) <= set(ours.index)
    np.testing.assert_allclose(ours, theirs, atol=share * theirs.max())
