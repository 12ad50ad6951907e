import json
from pathlib import Path

import pandas as pd
import pytest

import pytidycv as tm

R = json.loads((Path(__file__).parent / "r" / "windows_and_intervals.json").read_text())
DATA = pd.DataFrame({"x": range(6)})


def test_tidy_gives_the_table_of_r_with_positions_from_zero():
    tm.set_seed(6)
    found = [
        tm.tidy(tm.vfold_cv(DATA, 2, 2)),
        tm.tidy(tm.bootstraps(DATA, 2), unique_ind=False),
        tm.tidy(tm.bootstraps(DATA, 2)),
        tm.tidy(tm.initial_split(DATA)),
    ]
    assert [each.assign(Row=each["Row"] + 1).to_dict("list") for each in found] == R["tidied"]


def test_a_plain_table_takes_new_columns():
    folds = tm.vfold_cv(DATA, 2, 2, seed=1)
    table = folds.to_frame()
    table["total"] = table["splits"].map(lambda split: tm.assessment(split)["x"].sum())
    assert table.groupby("id")["total"].sum().to_dict() == {"Repeat1": 15, "Repeat2": 15}
    with pytest.raises(tm.PytidycvError, match="to_frame"):
        folds["total"] = 1


def test_nested_resamples_keep_their_inner_ones_in_the_table():
    nested = tm.nested_cv(DATA, tm.vfold_cv(DATA, 2), lambda rows: tm.vfold_cv(rows, 3))
    assert nested.to_frame()["inner_resamples"].map(len).tolist() == [3, 3]
    assert str(nested.to_frame()["inner_resamples"][0]) == "<vfold_cv [3]>"


def test_what_is_handed_out_is_a_copy():
    folds = tm.vfold_cv(DATA, 2)
    for frame in (folds.data, folds[0].data, folds[0].analysis()):
        frame.iloc[:, 0] = -1
    assert folds.data.equals(DATA)


def test_products_of_sizes_are_refused_before_they_are_made():
    tall = pd.DataFrame({"x": range(20_000)})
    for verb in ("tidy", "to_frame"):
        with pytest.raises(tm.PytidycvError, match="limit is 100,000,000"):
            getattr(tm.loo_cv(tall), verb)()
    with pytest.raises(tm.PytidycvError, match="Make fewer in `outside` or `inside`"):
        tm.nested_cv(tall, tm.loo_cv, lambda rows: tm.bootstraps(rows, 5))


def test_completion_offers_only_what_a_user_should_call():
    offered = [name for name in dir(tm.vfold_cv(DATA, 2)) if not name.startswith("_")]
    assert "to_frame" in offered
    assert not {"folds", "frame", "table", "id_columns"} & set(offered)
