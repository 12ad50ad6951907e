import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytidycv import core, rbinom, rexp, rnorm, runif, set_seed
from pytidycv.core.errors import ArgumentError

CASES = json.loads((Path(__file__).parent / "r" / "draws.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['call'][0]}-{case['seed']}")
def test_draws_and_the_stream_after_them_are_rs(case):
    name, *arguments = case["call"]
    set_seed(case["seed"])
    drawn = getattr(core, name)(*arguments)
    assert len(drawn) == case["count"]
    digest = drawn @ (np.arange(1, len(drawn) + 1) % 7 + 1)
    assert digest == (case["digest"] if name == "rbinom" else pytest.approx(case["digest"], 1e-12))
    assert runif(1)[0] == case["next_uniform"]


@given(st.integers(0, 1000), st.lists(st.integers(0, 40), max_size=4))
def test_drawing_in_pieces_gives_the_same_numbers(seed, counts):
    for draw, arguments in [(rnorm, ()), (rexp, ()), (rbinom, (500, 0.3))]:
        set_seed(seed)
        pieces = [x for count in counts for x in draw(count, *arguments)]
        assert pieces == draw(sum(counts), *arguments, seed=seed).tolist()


def test_a_series_is_taken_by_position():
    means = pd.Series([1, 2], index=[1, 0], dtype="Int64")
    assert rnorm(2, means, sd=0).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rnorm(-1), "`n` must be a number from 0"),
        (lambda: rnorm(1e12), "`n` must be a number from 0 to 500,000,000"),
        (lambda: rnorm(3, sd=[1, -1]), "`sd` must be 0 or more .* at position 1"),
        (lambda: rnorm(3, [1, np.nan]), "`mean` must be finite and not missing"),
        (lambda: rnorm(3, []), "`mean` must be a number"),
        (lambda: runif(3, [0, 2]), "`max` must be at least `min`"),
        (lambda: rbinom(3, 1.5, 0.5), "`size` must be a whole number"),
        (lambda: rbinom(3, 1, 30), "`prob` must be from 0 to 1"),
        (lambda: rexp(3, 0), "`rate` must be above 0"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_huge_binomials_have_the_right_variance():
    # R's is 16% too large here.
    assert rbinom(100_000, 2e9, 0.5, seed=1).var() == pytest.approx(5e8, rel=0.02)
