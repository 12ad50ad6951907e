"""Columns as people bring them give the design of clean ones, or a message."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pytidycv import PytidycvError, PytidycvWarning, lm, model_matrix

TIMES = [dt.time(0, 1), dt.time(1), dt.time(0, 0, 2, 500_000)]
SPANS = pd.Series(pd.to_timedelta([1, 2, 4], "min"))
MONTHS = pd.Series(pd.period_range("1970-01", periods=3, freq="M"))
OFFSETS = ["1970-01-01 01:00+01:00", "1970-01-01 03:00+02:00", "1970-01-01 00:01Z"]


def objects(values):
    return pd.Series(list(values), dtype=object)


def design(column, formula="~ x"):
    return model_matrix(formula, pd.DataFrame({"x": column})).iloc[:, 1:]


@pytest.mark.parametrize(
    ("column", "numbers"),
    [
        (objects([Decimal("1.5"), 2, 0.25]), [1.5, 2, 0.25]),
        (objects([Fraction(1, 2), Fraction(3), Fraction(1, 4)]), [0.5, 3, 0.25]),
        (objects([True, 0, 1]), [1, 0, 1]),
        (objects(SPANS), [60, 120, 240]),
        (SPANS.astype("duration[us][pyarrow]"), [60, 120, 240]),
        (objects(MONTHS), [0, 31, 59]),
        (objects(TIMES), [60, 3600, 2.5]),
        (pd.Series(TIMES, dtype=pd.ArrowDtype(pa.time64("us"))), [60, 3600, 2.5]),
        (objects(map(pd.Timestamp, OFFSETS)), [0, 3600, 60]),
    ],
)
def test_quantities_are_one_column_of_numbers(column, numbers):
    assert design(column).to_dict("list") == {"x": numbers}
    with pytest.warns(PytidycvWarning, match="1 row with missing values"):
        assert design(column.reindex(range(4))).to_dict("list") == {"x": numbers}


@pytest.mark.parametrize("dtype", ["interval", object])
def test_intervals_are_in_the_order_of_their_numbers(dtype):
    column = pd.Series(pd.cut([50, 1, 7], [0, 5, 10, 100])).astype(dtype)
    assert list(design(column)) == ["x(5, 10]", "x(10, 100]"]


def test_values_with_one_name_are_one_level():
    numbers = [0.3, 0.1 + 0.2, 1.0]
    assert design(numbers, "~ factor(x)").to_dict("list") == {"factor(x)1": [0, 0, 1]}
    assert design(pd.Categorical([1, "1", "b"])).to_dict("list") == {"xb": [0, 0, 1]}


def test_marks_beyond_ascii_sort_before_digits_as_in_r():
    # R's sort() of these, under ICU.
    marks = "-a \u2013a ¿ \u2019a 'b § °C ±1 <5 ≤5 ≥5 😀 $5 £5 €5"
    levels = f"{marks} 5 a ð e и иб й".split()
    assert list(design(levels[::-1])) == [f"x{level}" for level in levels[1:]]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (objects([pd.Timestamp(OFFSETS[0]), pd.Timestamp("2020")]), "`x` mixes times"),
        (objects([1j, 2j]), "`x` holds Python objects"),
        ([f"\u2212{each}.5" for each in range(12)], "numbers read as text"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(column, cause):
    with pytest.raises(PytidycvError, match=cause):
        design(column)


@pytest.fixture
def hours():
    times = pd.date_range("2020-01-31 21:00", periods=6, freq="h", tz="Asia/Tokyo")
    return pd.DataFrame({"t": times, "y": [1, 1, 1, 5, 5, 5]})


@pytest.mark.parametrize("formula", ['y ~ I(t >= "2020-02-01")', "y ~ factor(t)"])
def test_a_moment_is_predicted_alike_in_any_time_zone(hours, formula):
    fit = lm(formula, pd.concat([hours, hours]))
    elsewhere = hours.assign(t=hours["t"].dt.tz_convert("UTC"))
    np.testing.assert_allclose(fit.predict(elsewhere), hours["y"])


def test_a_time_zone_on_one_side_only_is_refused(hours):
    naive = hours.assign(t=hours["t"].dt.tz_localize(None))
    with pytest.raises(PytidycvError, match="zone Asia/Tokyo in training, but has none"):
        lm("y ~ t", hours).predict(naive)
    with pytest.raises(PytidycvError, match="no time zone in training, but has Asia/Tokyo"):
        lm("y ~ t", naive).predict(hours)
