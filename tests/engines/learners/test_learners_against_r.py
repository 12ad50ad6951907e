"""Each engine against the answers that r/record.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv
from pytidycv import load_dataset, set_seed, workflow
from pytidycv.core.random import stream_for

CASES = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())
# kernlab stops within 1e-3 of the optimum, and xgboost works in single precision.
TOLERANCES = {"kernlab": 1e-3, "xgboost": 1e-5, "LiblineaR": 1e-6, "nnet": 1e-6}


def cases_of(*engines):
    chosen = {f"{x['engine']}-{at}": x for at, x in enumerate(CASES) if x["engine"] in engines}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


def data_of(name):
    source, _, variant = name.partition("_")
    data = load_dataset(source)
    if variant == "missing":
        for column, every in (("Price", 7), ("ShelveLoc", 11), ("Age", 5)):
            data[column] = data[column].mask(np.arange(len(data)) % every == 0)
    if variant == "ordered":
        data["Education"] = pd.Categorical(data["Education"] // 3, ordered=True)
    return data


def fitted_and_new(case):
    data = data_of(case["data"])
    place = np.arange(1, len(data) + 1)
    # R's LiblineaR has to be told to converge.
    own = {name: x for name, x in dict(case["engine_args"]).items() if name != "epsilon"}
    spec = getattr(pytidycv, case["model"])(case["mode"], **dict(case["args"]))
    flow = workflow(case["formula"], spec.set_engine(case["engine"], **own))
    if case["weighted"]:
        data["w"] = 1 + place % 3
        # R hands xgboost any weights as they are, as we do those that count rows.
        flow = flow.add_case_weights(pytidycv.frequency_weights("w"))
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


@cases_of("kknn", "xgboost", "kernlab", "LiblineaR", "nnet")
def test_predictions(case):
    fitted, new = fitted_and_new(case)
    if "classes" in case:
        assert fitted.predict(new)[".pred_class"].tolist() == case["classes"]
    if "values" in case:
        tolerance = TOLERANCES.get(case["engine"], 1e-9)
        np.testing.assert_allclose(values_of(case, fitted, new), case["values"], atol=tolerance)


@cases_of("kernlab", "nnet")
def test_a_fit_leaves_the_stream_where_r_does(case):
    fitted_and_new(case)
    assert stream_for(None).uniform(1) == pytest.approx(case["next_draw"])


@cases_of("xgboost")
def test_importance(case):
    assert_importance(case, fitted_and_new(case)[0], 1e-5)
