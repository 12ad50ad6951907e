import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv import resampling, sample, set_seed
from pytidycv.core.errors import PytidycvError
from pytidycv.resampling import Resamples, Split

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.core.errors.PytidycvWarning")

CASES = json.loads((Path(__file__).parent / "r" / "schemes.json").read_text())


def make_data(n):
    i = np.arange(n)
    mixed = (i * i * 31 + i * 7) % 101
    group = (mixed * 3 + i // 9) % (4 + n // 12)
    rare = np.array(list("zmqa"))[np.digitize(mixed, [50, 56, 60])]
    columns = {
        "row": i,
        "number": mixed / 7 + i / 1000,
        "tied": np.minimum(mixed // 9, 7),
        "has_na": np.where(i % 11 == 3, np.nan, mixed / 10),
        "few": np.array([10, 2, -1, 2.5])[mixed % 4],
        "flag": mixed % 3 == 0,
        "text": np.array(["b", "B", "a", "_z", None, "a"])[mixed % 6],
        "rare": pd.Categorical(rare, list("zquma")),
        "name": [f"n{each}" for each in i],
        "group": group,
        "label": [None if each == 2 else f"g{each}" for each in group],
        "arm": np.array(list("yxz"))[group % 3],
    }
    return pd.DataFrame(columns, index=i[::-1] // 2)


def call_scheme(case):
    data = make_data(case["n"])
    args = {name: math.inf if x == "Inf" else x for name, x in dict(case["args"]).items()}
    set_seed(case["seed"])
    if case["scheme"] == "validation_set":
        return resampling.validation_set(resampling.initial_validation_split(data, **args))
    if case["scheme"] == "nested_cv":
        return resampling.nested_cv(
            data, lambda d: resampling.vfold_cv(d, 3), lambda d: resampling.bootstraps(d, 2, **args)
        )
    return getattr(resampling, case["scheme"])(data, **args)


def parts(x):
    if isinstance(x, Resamples):
        return [rows for each in (*x, *(x.inner_resamples or ())) for rows in parts(each)]
    middle = [] if isinstance(x, Split) else [x.validation_id]
    return [x.table["row"].values[rows] for rows in (x.in_id, *middle, x.out_id)]


def answer(case):
    x = call_scheme(case)
    values = np.concatenate([[*rows, 9000] for rows in parts(x)])
    digest = int(values @ (np.arange(1, len(values) + 1) % 9973))
    found = {"digest": digest, "next_draw": sample(10**6, 1)[0]}
    if isinstance(x, Resamples):
        ends = [ids[end] for ids in (x.id, x.id2) if ids for end in (0, -1)]
        found |= {"title": x.title, "ids": " ".join(ends)}
    return found


def name(case):
    return f"{case['scheme']}-{case['seed']}"


@pytest.mark.parametrize("case", [case for case in CASES if "error" not in case], ids=name)
def test_rows_names_and_stream_are_rs(case):
    found = answer(case)
    assert found == {key: case[key] for key in found}


@pytest.mark.parametrize("case", [case for case in CASES if "error" in case], ids=name)
def test_what_r_refuses_is_refused(case):
    with pytest.raises(PytidycvError):
        call_scheme(case)
