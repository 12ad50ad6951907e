import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytidycv.core.errors import ArgumentError
from pytidycv.core.random import set_seed, stream_for
from pytidycv.core.sampling import sample

CASES = json.loads((Path(__file__).parent / "r" / "sample.json").read_text())
WEIGHTS = {
    "none": lambda n: None,
    "tied": lambda n: np.arange(1, n + 1) % 4,
    "equal": np.ones,
    "steep": lambda n: np.arange(1, n + 1) ** 2,
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(map(str, [*case.values()][1:6])))
def test_draws_as_r_and_leaves_the_stream_where_r_does(case):
    set_seed(case["seed"], case["kind"])
    prob = WEIGHTS[case["weights"]](case["n"])
    drawn = sample(case["n"], case["size"], case["replace"], prob)
    assert len(drawn) == case["size"]
    assert (drawn % 9973) @ (np.arange(1, len(drawn) + 1) % 9967) == case["digest"]
    assert stream_for(None).uniform(1)[0] == case["next_uniform"]


@given(st.integers(1, 9000), st.floats(0, 1), st.integers(-1000, 1000))
def test_array_route_equals_drawing_one_item_at_a_time(n, share, seed):
    size = int(share * n)
    fast, slow = stream_for(seed), stream_for(seed)
    items, expected = list(range(n)), []
    for _ in range(size):
        slot = slow.sample(len(items), 1)[0]
        expected.append(items[slot])
        items[slot] = items[-1]
        items.pop()
    assert fast.sample(n, size).tolist() == expected
    assert fast.uniform(1) == slow.uniform(1)


def test_seed_argument_equals_set_seed_and_leaves_every_stream_alone():
    numpy_state, python_state = np.random.get_state()[1].copy(), random.getstate()
    set_seed(5)
    expected = sample(100).tolist()
    set_seed(5)
    assert sample(100, seed=5).tolist() == expected
    assert sample(100).tolist() == expected
    assert (np.random.get_state()[1] == numpy_state).all()
    assert random.getstate() == python_state


def test_plain_set_seed_goes_back_to_rejection():
    set_seed(1, "Rounding")
    assert sample(10, 3).tolist() == [2, 3, 4]
    set_seed(1)
    assert sample(10, 3).tolist() == [8, 3, 6]


def test_copies_and_pickles_go_on_from_the_same_place():
    stream = stream_for(3)
    stream.sample(50)
    copied, unpickled = stream.copy(), pickle.loads(pickle.dumps(stream))
    expected = stream.sample(900).tolist()
    assert copied.sample(900).tolist() == expected
    assert unpickled.sample(900).tolist() == expected


def test_items_keep_their_type():
    assert sample(range(10, 30, 2), 3, seed=1).tolist() == [26, 16, 22]
    assert sample(tuple("abcdefghij"), 3, seed=1) == ["i", "d", "g"]
    series = pd.Series(range(10), index=list("abcdefghij"))
    assert sample(series, 3, seed=1).to_dict() == {"i": 8, "d": 3, "g": 6}
    assert sample([5], seed=1) == [5]
    assert sample([]) == []


def test_a_fractional_size_is_cut_off():
    assert len(sample(1107, 0.7 * 1107)) == 774


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sample(3, 4), "replace=True"),
        (lambda: sample(3, -1), "`size`"),
        (lambda: sample(10**12), "at most 500,000,000"),
        (lambda: sample(2.5), "`x`"),
        (lambda: sample("abc"), "`x`"),
        (lambda: sample({1, 2}), "`x`"),
        (lambda: sample([], 1, replace=True), "`x`"),
        (lambda: sample(pd.DataFrame({"a": [1]})), "iloc"),
        (lambda: sample(3, replace="yes"), "`replace`"),
        (lambda: sample(3, prob=[1, 2]), "each of the 3"),
        (lambda: sample(2, prob=["a", "b"]), "numbers"),
        (lambda: sample(2, prob=[1, -1]), "not negative"),
        (lambda: sample(2, prob=[1, np.nan]), "finite"),
        (lambda: sample(3, 2, prob=[1, 0, 0]), "at least 2"),
        (lambda: set_seed(2**31), "`seed`"),
        (lambda: set_seed("1"), "`seed`"),
        (lambda: set_seed(1, "rounding"), "Did you mean `Rounding`"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ArgumentError, match=words):
        call()
