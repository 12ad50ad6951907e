"""Square brackets on resamples."""

import pandas as pd
import pytest

from pytidycv import PytidycvError, initial_split, vfold_cv

DATA = pd.DataFrame({"x": range(8)})


def test_brackets_give_a_column_or_a_split():
    folds = vfold_cv(DATA, v=2, seed=1)
    assert folds["id"] == ["Fold1", "Fold2"]
    held_out = folds.splits[1].out_id.tolist()
    assert folds["splits"][1].out_id.tolist() == folds[1].out_id.tolist() == held_out


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda folds: folds["split"], "Did you mean `splits`"),
        (lambda folds: folds["id2"], 'one of "splits", "id" '),
        (lambda folds: folds.splits[[1]], "one position"),
        (lambda folds: folds.splits["Fold1"], "one position"),
        (lambda folds: vfold_cv(initial_split(DATA)), r"training\(split\)"),
    ],
)
def test_the_error_says_what_to_write(call, advice):
    with pytest.raises(PytidycvError, match=advice):
        call(vfold_cv(DATA, v=2, seed=1))
