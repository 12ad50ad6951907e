import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytidycv import sample, set_seed
from pytidycv.resampling import (
    analysis,
    assessment,
    bootstraps,
    group_initial_split,
    group_vfold_cv,
    initial_split,
    initial_validation_split,
    loo_cv,
    manual_rset,
    mc_cv,
    nested_cv,
    rolling_origin,
    sliding_window,
    validation_set,
    vfold_cv,
)

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.core.errors.PytidycvWarning")

sizes, seeds = st.integers(40, 300), st.integers(0, 10**6)
strata = st.sampled_from([None, "x", "kind"])


def make_data(n):
    rng = np.random.default_rng(n)
    group = rng.permutation(n) % 20
    kind = np.where(group == 0, "rare", np.where(group % 2, "odd", "even"))
    return pd.DataFrame({"x": rng.normal(size=n), "group": group, "kind": kind})


def assert_divides(n, *parts):
    assert np.sort(np.concatenate(parts)).tolist() == list(range(n))


@given(sizes, st.integers(2, 9), st.integers(1, 3), strata, seeds)
def test_each_repeat_of_vfold_holds_out_every_row_once(n, v, repeats, strata, seed):
    splits = vfold_cv(make_data(n), v, repeats, strata, seed=seed).splits
    assert len(splits) == v * repeats
    for split in splits:
        assert_divides(n, split.in_id, split.out_id)
    for start in range(0, len(splits), v):
        assert_divides(n, *(split.out_id for split in splits[start : start + v]))


@given(sizes, st.integers(2, 9), seeds)
def test_stratified_folds_share_each_class_evenly(n, v, seed):
    data = make_data(n)
    folds = vfold_cv(data, v, strata="kind", pool=0, seed=seed)
    for kind in ("rare", "odd", "even"):
        assert np.ptp([(assessment(split)["kind"] == kind).sum() for split in folds]) <= 1


@given(sizes, strata, seeds)
def test_a_bootstrap_holds_out_the_rows_it_never_drew(n, strata, seed):
    for split in bootstraps(make_data(n), 3, strata, seed=seed):
        assert len(split.in_id) == n
        assert_divides(n, np.unique(split.in_id), split.out_id)


@given(sizes, st.floats(0.2, 0.6), strata, seeds)
def test_random_splits_are_disjoint_and_cover(n, prop, strata, seed):
    data = make_data(n)
    for split in mc_cv(data, prop, 3, strata, seed=seed):
        assert_divides(n, split.in_id, split.out_id)
    three = initial_validation_split(data, (prop, 0.25), strata, seed=seed)
    assert_divides(n, three.in_id, three.validation_id, three.out_id)
    assert not set(validation_set(three).data.index) & set(three.testing().index)


@given(sizes, st.sampled_from(["groups", "observations"]), st.sampled_from([None, "kind"]), seeds)
def test_groups_stay_whole_even_in_pooled_strata(n, balance, strata, seed):
    data = make_data(n)
    folds = group_vfold_cv(data, "group", 4, balance=balance, strata=strata, seed=seed)
    assert_divides(n, *(split.out_id for split in folds))
    for split in [*folds, group_initial_split(data, "group", strata=strata, seed=seed)]:
        assert_divides(n, split.in_id, split.out_id)
        assert len(split.out_id)
        assert not set(analysis(split)["group"]) & set(assessment(split)["group"])


@given(sizes, st.integers(1, 20), st.integers(1, 10), st.integers(1, 30))
def test_windows_hold_out_only_later_rows(n, width, ahead, step):
    data = make_data(n)
    rolling = rolling_origin(data, width, ahead, cumulative=False, skip=step - 1)
    sliding = sliding_window(data, lookback=width - 1, assess_stop=ahead, step=step)
    for first, second in zip(rolling, sliding, strict=True):
        assert first.in_id.tolist() == second.in_id.tolist()
        assert first.out_id.tolist() == second.out_id.tolist()
        assert first.in_id.max() + 1 == first.out_id.min()


@given(sizes, st.sampled_from([vfold_cv, bootstraps, mc_cv]), seeds)
def test_inner_splits_divide_the_outer_analysis_rows_and_keep_copies_together(n, scheme, seed):
    data = make_data(n)
    outer = manual_rset(scheme(data, seed=seed).splits[:2], ["a", "b"])
    nested = nested_cv(data, outer, lambda d: vfold_cv(d, 3), seed=seed)
    for split, inner in zip(nested, nested.inner_resamples, strict=True):
        assert inner.frame is nested.frame
        assert inner.table is nested.table
        for each in inner:
            assert not set(each.in_id) & set(each.out_id)
            assert sorted([*each.in_id, *each.out_id]) == sorted(split.in_id)


RANDOM_SCHEMES = {
    "vfold_cv": vfold_cv,
    "loo_cv": loo_cv,
    "bootstraps": bootstraps,
    "mc_cv": mc_cv,
    "group_vfold_cv": lambda d, **seed: group_vfold_cv(d, "group", 3, **seed),
    "initial_split": lambda d, **seed: [initial_split(d, **seed)],
    "initial_validation_split": lambda d, **seed: [initial_validation_split(d, **seed)],
    "group_initial_split": lambda d, **seed: [group_initial_split(d, "group", **seed)],
    "nested_cv": lambda d, **seed: nested_cv(d, vfold_cv, mc_cv, **seed).inner_resamples[-1],
}


def rows_of(splits):
    return [(split.in_id.tolist(), split.out_id.tolist()) for split in splits]


@pytest.mark.parametrize("scheme", RANDOM_SCHEMES.values(), ids=RANDOM_SCHEMES)
def test_seed_is_set_seed_without_moving_the_global_stream(scheme):
    data = make_data(60)
    set_seed(8)
    expected = rows_of(scheme(data))
    set_seed(9)
    assert rows_of(scheme(data, seed=8)) == expected
    assert sample(100).tolist() == sample(100, seed=9).tolist()


@pytest.mark.parametrize("scheme", RANDOM_SCHEMES.values(), ids=RANDOM_SCHEMES)
def test_a_pickle_holds_the_data_once(scheme):
    wide = pd.concat([make_data(60), pd.DataFrame(np.ones((60, 500)))], axis=1)
    made = scheme(wide, seed=1)
    assert next(iter(made)).table["x"].is_numeric
    pickled = pickle.dumps(made)
    assert len(pickled) < 1.2 * len(pickle.dumps(wide))
    restored = pickle.loads(pickled)
    assert rows_of(restored) == rows_of(made)
    assert not next(iter(restored)).in_id.flags.writeable
