import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    autoplot,
    coef,
    lm,
    load_dataset,
    predict,
    regsubsets,
    summary,
    tidy,
)
from pytidycv.engines.subsets import search

IN_R = json.loads((Path(__file__).parent / "r" / "leaps.json").read_text())
HITTERS, CARS = load_dataset("Hitters").dropna(), load_dataset("mtcars")
CALLS = {
    "exhaustive": ("Salary ~ .", HITTERS, {"nvmax": 19}),
    "forward": ("Salary ~ .", HITTERS, {"nvmax": None, "method": "forward"}),
    "backward": ("Salary ~ .", HITTERS, {"method": "backward"}),
    "several": ("mpg ~ .", CARS, {"nbest": 3, "nvmax": 5, "force_in": "drat"}),
    "weighted": ("mpg ~ .", CARS, {"weights": "carb"}),
    "no_intercept": ("mpg ~ .", CARS, {"intercept": False}),
    "polynomial": ("mpg ~ poly(hp, 6, raw = TRUE) + wt", CARS, {}),
}


@pytest.mark.parametrize("name", CALLS)
def test_criteria_and_coefficients_are_rs(name):
    formula, data, options = CALLS[name]
    fit, in_r = regsubsets(formula, data, **options), dict(IN_R[name])
    assert coef(fit, 3).to_dict() == pytest.approx(in_r.pop("third"))
    for criterion, values in in_r.items():
        np.testing.assert_allclose(getattr(summary(fit), criterion), values, rtol=1e-7)


def by_brute_force(x, y, n_forced, nvmax, nbest):
    x, y, best = x - x.mean(axis=0), y - y.mean(), []
    for size in range(n_forced + 1, nvmax + 1):
        values = []
        for free in itertools.combinations(range(n_forced, x.shape[1]), size - n_forced):
            columns = x[:, [*range(n_forced), *free]]
            slopes, _, rank, _ = np.linalg.lstsq(columns, y, rcond=1e-9)
            values += [((y - columns @ slopes) ** 2).sum()] * int(rank == size)
        best += sorted(values)[:nbest]
    return best


@pytest.mark.filterwarnings("ignore:Of the")
@given(st.integers(0, 999), st.integers(3, 20), st.integers(2, 7), st.integers(1, 3), st.booleans())
def test_exhaustive_search_finds_what_brute_force_finds(seed, n_rows, nvmax, nbest, collinear):
    rng = np.random.default_rng(seed)
    x, n_forced = rng.normal(size=(n_rows, 7)) + 2 * rng.normal(size=(n_rows, 1)), seed % 2
    if collinear:
        x[:, 2], x[:, 4] = x[:, 0] - x[:, 1], 0.1
    y = x @ rng.normal(size=7) + rng.normal(size=n_rows)
    fit = regsubsets(x, y, nvmax=nvmax, nbest=nbest, force_in=range(n_forced))
    rss = summary(fit).rss
    np.testing.assert_allclose(rss, by_brute_force(x, y, n_forced, nvmax, nbest), atol=1e-9)
    assert ((y - predict(fit, x, len(rss))) ** 2).sum() == pytest.approx(rss.iloc[-1], abs=1e-9)


def test_a_search_that_pauses_at_every_step_finds_the_same(monkeypatch):
    monkeypatch.setattr(search, "_WORK_PER_CALL", 0)
    rss = summary(regsubsets("Salary ~ .", HITTERS, nvmax=19)).rss
    np.testing.assert_allclose(rss, IN_R["exhaustive"]["rss"])


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_collinear_columns_give_the_fits_of_lm(method):
    # Here R's `coef` gives the coefficients of other columns than its summary names.
    data = CARS[["mpg", "wt", "hp"]].assign(both=CARS.wt + CARS.hp / 50, one=1.0, am=CARS.am)
    with pytest.warns(PytidycvWarning, match="2 can be computed from the others"):
        fit = regsubsets("mpg ~ .", data, method=method)
    for size, row in summary(fit).which.iloc[:, 1:].iterrows():
        plain = lm("mpg ~ " + " + ".join(row.index[row]), data)
        pd.testing.assert_series_equal(coef(fit, size), coef(plain), check_names=False)
    assert summary(fit).cp[3] == pytest.approx(4)


def test_forcing_a_column_out_is_leaving_it_out():
    forced, without = regsubsets("mpg ~ .", CARS, force_out="wt"), regsubsets("mpg ~ . - wt", CARS)
    pd.testing.assert_frame_equal(tidy(forced).drop(columns="wt"), tidy(without))


def test_a_perfect_fit_ends_the_search():
    x = np.random.default_rng(1).normal(size=(80, 45))
    fit = regsubsets(x, x[:, 7] - x[:, 30], nvmax=None)
    assert coef(fit, 2).to_dict() == pytest.approx({"(Intercept)": 0, "V8": 1, "V31": -1})


def test_a_hopeless_width_is_refused_but_a_stepwise_search_takes_it():
    x = np.random.default_rng(1).normal(size=(30, 200))
    with pytest.raises(PytidycvError, match="`nvmax` of 5 or less"):
        regsubsets(x, x[:, 150])
    with pytest.warns(PytidycvWarning, match="no subset holds more than 29"):
        assert coef(regsubsets(x, x[:, 150], method="forward"), 1).index[1] == "V151"


def test_it_prints_pickles_and_plots():
    fit = pickle.loads(pickle.dumps(regsubsets("mpg ~ wt + hp + qsec", CARS)))
    assert repr(summary(fit)).splitlines()[-2].split() == ["2", "*", "*"]
    assert autoplot(fit, scale="Cp").data.query("place == 0")["predictor"].tolist() == ["wt", "hp"]
    assert autoplot(fit, "criteria").data.query("best")["size"].tolist() == [3, 2, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: coef(regsubsets("mpg ~ .", CARS), 0), "Subsets count from 1"),
        (lambda: coef(regsubsets("mpg ~ .", CARS), 9), "from 1 to 8"),
        (lambda: regsubsets("mpg ~ 1", CARS), "nothing to choose"),
        (lambda: regsubsets("mpg ~ .", CARS, force_in="wtt"), "Did you mean `wt`"),
        (lambda: regsubsets("mpg ~ .", CARS, force_in="wt", force_out="wt"), "`wt` twice"),
        (lambda: regsubsets("mpg ~ wt + I(2 * wt) + hp", CARS, force_in=[0, 1]), "no coefficient"),
        (lambda: regsubsets("mpg ~ .", CARS, nbest=2, method="forward"), "`nbest` must be 1"),
        (lambda: regsubsets(CARS, [1, 2]), "`y` must be a number for each"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(PytidycvError, match=message):
        call()
