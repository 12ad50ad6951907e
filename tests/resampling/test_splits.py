import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from pytidycv.core.errors import DataError, PytidycvWarning
from pytidycv.datasets import load_dataset
from pytidycv.resampling import (
    analysis,
    assessment,
    bootstraps,
    group_vfold_cv,
    initial_split,
    initial_validation_split,
    loo_cv,
    make_splits,
    manual_rset,
    nested_cv,
    testing,
    training,
    validation_set,
    vfold_cv,
)


@pytest.fixture
def auto():
    return load_dataset("Auto")


def test_no_later_change_reaches_the_resamples(auto):
    folds = vfold_cv(auto, seed=1)
    split, original = folds.splits[0], auto.copy()
    for frame in (auto, folds.data, split.data, analysis(split), assessment(split)):
        frame.iloc[:, 0] = -1.0
    pd.testing.assert_frame_equal(folds.data, original)
    for rows in (split.in_id, split.out_id):
        with pytest.raises(ValueError, match="read-only"):
            rows[0] = 1


def test_parts_keep_their_labels_and_types(auto):
    auto.index = ["same"] * 391 + ["last"]
    split = initial_split(auto, seed=1)
    pd.testing.assert_frame_equal(training(split), auto.iloc[split.in_id])
    pd.testing.assert_frame_equal(split.testing(), auto.iloc[split.out_id])
    assert testing(split).equals(assessment(split))


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype({"origin": "category", "year": str}),
    ],
)
def test_column_types_do_not_change_the_rows(auto, convert):
    for scheme in (
        lambda d: vfold_cv(d, strata="mpg", seed=1),
        lambda d: vfold_cv(d, strata="origin", seed=1),
        lambda d: group_vfold_cv(d, "year", 4, seed=1),
    ):
        assert (scheme(convert(auto)).folds.labels == scheme(auto).folds.labels).all()


def test_large_identifiers_stay_distinct_groups():
    assert len(group_vfold_cv(pd.DataFrame({"id": 2**60 + np.arange(12) // 2}), "id")) == 6


def test_ids_act_as_a_list(auto):
    folds = vfold_cv(auto, v=2, repeats=2)
    assert folds.id == ["Repeat1", "Repeat1", "Repeat2", "Repeat2"]
    assert folds.id != ["Repeat1"]
    assert (folds.id2[-1], folds.id2[:2], folds.id2.index("Fold2")) == (
        "Fold2",
        ["Fold1", "Fold2"],
        1,
    )
    assert pd.DataFrame({"id": folds.id2})["id"].tolist() == list(folds.id2)
    columns = folds.id_columns(np.array([3, 0, 3]))
    assert {name: ids.tolist() for name, ids in columns.items()} == {
        "id": ["Repeat2", "Repeat1", "Repeat2"],
        "id2": ["Fold2", "Fold1", "Fold2"],
    }
    assert vfold_cv(auto).id2 is None
    with pytest.raises(IndexError, match="from 0 to 3"):
        folds.splits[4]


@pytest.mark.parametrize("n", [127, 128, 129, 392])
def test_as_many_folds_as_rows_is_leave_one_out(auto, n):
    folds, loo = vfold_cv(auto[:n], v=n, seed=1), loo_cv(auto[:n], seed=1)
    assert folds.folds.leave_one_out
    assert [each.out_id.item() for each in folds] == [each.out_id.item() for each in loo]
    assert sorted(each.out_id.item() for each in folds) == list(range(n))


def test_printing(auto):
    assert repr(vfold_cv(auto, v=2, repeats=2)).splitlines()[:3] == [
        "# 2-fold cross-validation repeated 2 times",
        "splits             id       id2",
        "<split [196/196]>  Repeat1  Fold1",
    ]
    assert repr(loo_cv(auto)).endswith("<split [391/1]>  Resample10\n# … and 382 more")
    assert repr(nested_cv(auto, lambda d: vfold_cv(d, 2), bootstraps)).splitlines()[:5] == [
        "# Nested resampling:",
        "#  outer: 2-fold cross-validation",
        "#  inner: Bootstrap sampling",
        "splits             id     inner_resamples",
        "<split [196/196]>  Fold1  <bootstraps [25]>",
    ]
    splits = validation_set(initial_validation_split(auto)).splits
    assert repr(splits) == "[<Training/Validation/Total> <235/78/313>]"
    assert "&lt;b&gt;" in manual_rset([initial_split(auto)], ["<b>"])._repr_html_()


def test_scikit_learn_takes_resamples_as_cv(auto):
    x, y, model = auto[["weight"]], auto["mpg"], LinearRegression()
    samples = bootstraps(auto, times=3, apparent=True, seed=1)
    expected = [
        model.fit(x.iloc[each.in_id], y.iloc[each.in_id]).score(
            x.iloc[each.out_id], y.iloc[each.out_id]
        )
        for each in samples.splits[:3]
    ]
    assert cross_val_score(model, x, y, cv=samples).tolist() == pytest.approx(expected)
    search = GridSearchCV(model, {"fit_intercept": [True, False]}, cv=samples).fit(x, y)
    assert search.best_score_ == pytest.approx(np.mean(expected))
    with pytest.raises(DataError, match="divide 392 rows, but `X` has 100"):
        cross_val_score(model, x[:100], y[:100], cv=samples)


def test_manual_resamples_share_their_splits_data(auto):
    halves = [{"analysis": [0, 2], "assessment": [1]}, {"analysis": [1], "assessment": [2, 0]}]
    splits = [make_splits(half, auto) for half in halves]
    resamples = manual_rset(splits, ["a", "b"])
    assert resamples.frame is splits[0].frame
    assert resamples.table is splits[0].table
    assert [each.out_id.tolist() for each in resamples] == [[1], [2, 0]]


def test_splits_of_different_tables_keep_their_own_rows(auto):
    splits = [make_splits(auto[:5], auto[5:8]), make_splits(auto[20:24], assessment=auto[:2])]
    for before, after in zip(splits, manual_rset(splits, ["a", "b"]), strict=True):
        pd.testing.assert_frame_equal(analysis(after), analysis(before))
        pd.testing.assert_frame_equal(assessment(after), assessment(before))


def test_two_tables_keep_their_categories():
    first = pd.DataFrame({"g": pd.Categorical(["z", "a"], ["z", "a"])})
    split = make_splits(first, pd.DataFrame({"g": pd.Categorical(["m"])}))
    assert assessment(split)["g"].tolist() == ["m"]
    assert split.data["g"].cat.categories.tolist() == ["z", "a", "m"]


def test_a_row_on_both_sides_is_reported(auto):
    with pytest.warns(PytidycvWarning, match="also has 1 row"):
        make_splits({"analysis": [0, 1], "assessment": [1, 2]}, auto)
