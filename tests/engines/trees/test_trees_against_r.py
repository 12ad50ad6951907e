"""Trees and forests against the answers that r/record.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv
from pytidycv import load_dataset, set_seed, workflow

CASES = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())


def cases_of(*engines):
    chosen = {f"{x['engine']}-{at}": x for at, x in enumerate(CASES) if x["engine"] in engines}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


def data_of(name):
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


def fitted_and_new(case, **changes):
    data = data_of(case["data"])
    place = np.arange(1, len(data) + 1)
    spec = getattr(pytidycv, case["model"])(case["mode"], **dict(case["args"]) | changes)
    flow = workflow(case["formula"], spec.set_engine(case["engine"], **dict(case["engine_args"])))
    if case["weighted"]:
        data["w"] = 1 + place % 3
        flow = flow.add_case_weights(pytidycv.importance_weights("w"))
    set_seed(1)
    return flow.fit(data[place % 4 != 0]), data[place % 4 == 0].head(25)


def values_of(case, fitted, new):
    if case["mode"] == "regression":
        return fitted.predict(new)[".pred"].to_numpy()
    return fitted.predict(new, type="prob").to_numpy()


def assert_importance(case, fitted, share):
    ours = fitted.vi().set_index("Variable")["Importance"]
    theirs = pd.Series(case["importance"]).reindex(ours.index, fill_value=0)
    assert set(case["importance"]) <= set(ours.index)
    np.testing.assert_allclose(ours, theirs, atol=share * theirs.max())


@cases_of("rpart")
def test_a_tree_is_rparts(case):
    fitted, new = fitted_and_new(case)
    nodes = fitted.extract_fit_engine().nodes()
    for column, expected in case["nodes"].items():
        np.testing.assert_allclose(nodes[column], expected, atol=1e-8)
    if "classes" in case:
        assert fitted.predict(new)[".pred_class"].tolist() == case["classes"]
    np.testing.assert_allclose(values_of(case, fitted, new), case["values"], atol=1e-9)
    assert_importance(case, fitted, 1e-9)


@cases_of("ranger", "randomForest")
def test_a_forest_agrees_within_sampling_error(case):
    fitted, new = fitted_and_new(case, trees=1000)
    theirs = np.array(case["values"])
    assert np.abs(values_of(case, fitted, new) - theirs).mean() < 0.1 * theirs.std()
    # A rate of misclassification moves in steps of a row.
    rows = 6 / 300 if "classes" in case and case["engine"] == "randomForest" else 0
    assert fitted._model.prediction_error == pytest.approx(case["error"], rel=0.03, abs=rows)
    assert_importance(case, fitted, 0.1)
