import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

R = json.loads((Path(__file__).parent / "r" / "windows_and_intervals.json").read_text())
CARS = tm.load_dataset("mtcars")
CARS["hp"] = CARS["hp"].mask(np.arange(32) == 2)

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.core.errors.PytidycvWarning")


def coefs(split):
    return tm.lm("mpg ~ wt", tm.analysis(split)).tidy()


def with_column():
    table = tm.bootstraps(CARS, 60, apparent=True).to_frame()
    return table.assign(coefs=[coefs(split) for split in table["splits"]])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("t", lambda: tm.int_t(tm.bootstraps(CARS, 60), coefs, 0.1)),
        ("t", lambda: tm.int_t(with_column(), "coefs", 0.1)),
        ("bca", lambda: tm.int_bca(tm.bootstraps(CARS, 60, apparent=True), coefs, 0.1)),
        ("bca", lambda: tm.int_bca(with_column(), "coefs", 0.1, fn=coefs)),
        (
            "lm",
            lambda: tm.reg_intervals("mpg ~ wt + hp + factor(cyl)", CARS, times=60, filter=None),
        ),
        ("rare", lambda: tm.reg_intervals("mpg ~ wt + factor(carb)", CARS, "lm", "percentile", 60)),
        ("poly", lambda: tm.reg_intervals("mpg ~ poly(wt, 2)", CARS, times=60)),
        (
            "glm",
            lambda: tm.reg_intervals("carb ~ wt + am", CARS, "glm", times=60, family="poisson"),
        ),
    ],
)
def test_the_intervals_and_the_stream_are_those_of_r(name, call):
    expected = dict(R["intervals"][name])
    tm.set_seed(5)
    found = call()
    assert tm.runif(1)[0] == pytest.approx(expected.pop("after"))
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected), rtol=1e-7, atol=0)


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp + offset(am)", "mpg ~ wt + I(2 * wt) + am - 1"])
def test_samples_solved_together_equal_plain_fits(formula):
    data = CARS.assign(w=np.arange(32) % 4)
    found = tm.reg_intervals(formula, data, times=9, keep_reps=True, weights="w", seed=1)
    fits = [tm.lm(formula, each.analysis(), weights="w") for each in tm.bootstraps(data, 9, seed=1)]
    plain = pd.concat([fit.tidy() for fit in fits])
    for term, table in zip(found["term"], found[".replicates"], strict=True):
        np.testing.assert_allclose(table, plain.loc[plain["term"] == term, table.columns], 1e-9)


def test_a_sample_without_the_first_level_gives_no_difference_from_it():
    data = pd.DataFrame({"g": list("a" + "bc" * 10), "x": np.sin(np.arange(21))})
    data["y"] = data["g"].map({"a": 0, "b": 100, "c": 101}) + np.cos(np.arange(21))
    found = tm.reg_intervals("y ~ x + g", data, "lm", "percentile", 30, keep_reps=True, seed=1)
    assert found[".lower"][:2].min() > 90
    assert found[".replicates"][2]["estimate"].notna().all()


def test_bca_of_a_statistic_that_no_single_row_moves():
    samples = tm.bootstraps(CARS, 50, seed=1)
    found = tm.int_bca(samples, lambda split: split.analysis()["cyl"].median(), seed=1)
    assert 4 <= found[".lower"].item() <= 6 <= found[".upper"].item() <= 8


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tm.int_t(tm.bootstraps(CARS, 2), lambda split: 1), "`std.error`"),
        (lambda: tm.int_t(with_column()[:-1], "coefs"), "apparent=True"),
        (lambda: tm.int_pctl(tm.bootstraps(CARS, 2).to_frame(), "split"), "Did you mean"),
        (lambda: tm.int_pctl(tm.vfold_cv(CARS).to_frame(), coefs), "bootstrap samples"),
        (lambda: tm.int_pctl(tm.bootstraps(CARS, 2), coefs, alhpa=1), "int_pctl.. has no arg"),
        (lambda: tm.reg_intervals("mpg ~ wt", CARS, family="poisson"), "model_fn"),
        (lambda: tm.reg_intervals("mpg ~ 1", CARS), "None keeps every term"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(tm.PytidycvError, match=words):
        call()
