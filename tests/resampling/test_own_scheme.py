from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.model_selection import KFold

import pytidycv as tm

AUTO = tm.load_dataset("Auto")


def test_own_rows_score_as_the_same_rows_of_a_built_in_scheme():
    folds = tm.vfold_cv(AUTO, 3, seed=1)
    own = tm.new_rset(AUTO, ((each.in_id, None) for each in folds), "Part", title="Mine")
    scores = [
        tm.linear_reg().fit_resamples("mpg ~ weight", x).collect_metrics() for x in (own, folds)
    ]
    np.testing.assert_allclose(scores[0]["mean"], scores[1]["mean"])
    assert repr(own).startswith("# Mine\n")
    assert set(tm.tidy(own)["Resample"]) == {"Part1", "Part2", "Part3"}


def test_a_splitter_of_scikit_learn_gives_resamples():
    assert tm.new_rset(AUTO, KFold(4).split(AUTO))[1].out_id.tolist() == list(range(98, 196))


def test_the_positions_are_copied():
    rows = np.arange(5, dtype=np.int32)
    own = tm.new_rset(AUTO, [(rows, None)])
    rows += 1
    assert own[0].in_id.tolist() == [0, 1, 2, 3, 4]


def test_rows_on_both_sides_are_counted_in_a_warning():
    with pytest.warns(tm.PytidycvWarning, match="also has 1 row"):
        tm.new_rset(AUTO, [([0, 1], [1, 2])])


def test_a_seed_reaches_the_draws_of_its_own_thread_alone():
    def inner_rows(seed):
        nested = tm.nested_cv(AUTO, tm.vfold_cv, lambda d: tm.vfold_cv(d, 2), seed=seed)
        return nested.inner_resamples[9][0].out_id.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(inner_rows, range(12))) == list(map(inner_rows, range(12)))


@pytest.mark.parametrize(
    ("splits", "ids", "words"),
    [
        ([], "a", "one or more"),
        ([[0, 1, 2]], "a", "pairs of row positions"),
        (tm.vfold_cv(AUTO, 2, seed=1), "a", "manual_rset"),
        ([([392], None)], "a", "from 0 to 391"),
        ([(AUTO["mpg"] > 20, None)], "a", "flatnonzero"),
        ([([0], None)] * 2, ["a"], "2 strings"),
        ([([0], None)] * 2, ["a", "a"], "all different"),
    ],
    ids=range(7),
)
def test_bad_input_is_named(splits, ids, words):
    with pytest.raises(tm.PytidycvError, match=words):
        tm.new_rset(AUTO, splits, ids)
