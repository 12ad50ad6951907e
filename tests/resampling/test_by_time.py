import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm
from pytidycv.core.folds import Folds

R = json.loads((Path(__file__).parent / "r" / "windows_and_intervals.json").read_text())
DATA = pd.DataFrame(R["data"]).assign(
    day=lambda d: pd.to_datetime(d["day"]),
    time=lambda d: pd.to_datetime(d["time"], unit="s", utc=True).dt.tz_convert("America/New_York"),
)


def edges(resamples):
    def first_and_count(rows):
        return [rows[0] if len(rows) else -1, len(rows)]

    return [first_and_count(each.in_id) + first_and_count(each.out_id) for each in resamples]


@pytest.mark.parametrize("case", R["windows"], ids=lambda case: str(case["options"]))
def test_the_windows_are_those_of_r(case):
    options = {name: np.inf if x == "inf" else x for name, x in case["options"].items()}
    assert edges(getattr(tm, case["scheme"])(DATA, **options)) == case["found"]


@pytest.mark.parametrize("week", [7, pd.Timedelta(weeks=1), pd.DateOffset(days=7)])
@pytest.mark.parametrize(
    "convert",
    [
        lambda day: day.dt.date,
        lambda day: day.dt.to_period("D"),
        lambda day: day.astype("datetime64[s]").set_axis(day.index[::-1]).to_numpy(),
    ],
)
def test_dates_and_spans_may_come_in_any_form(convert, week):
    expected = edges(tm.sliding_index(DATA, "day", lookback=7, assess_stop=7))
    data = DATA.assign(day=convert(DATA["day"]))
    assert edges(tm.sliding_index(data, "day", lookback=week, assess_stop=week)) == expected


def test_windows_give_in_bulk_what_they_give_one_by_one():
    folds = tm.sliding_index(DATA, "day", lookback=12, assess_stop=5).folds
    some, codes = np.array([7, 0, 3]), np.arange(40) % 4 - 1
    np.testing.assert_equal(folds.held_out(some), Folds.held_out(folds, some))
    np.testing.assert_equal(folds.lacks_a_level(codes, 3), Folds.lacks_a_level(folds, codes, 3))
    batched = [part.edges for _, part in folds.batches(4)]
    np.testing.assert_equal(np.concatenate(batched), folds.edges)


def test_scikit_learn_is_not_given_lagged_training_rows_to_score():
    rolling = tm.rolling_origin(DATA, initial=30, assess=2, lag=3)
    train, test = next(rolling.split())
    assert (train[-1], test.tolist()) == (29, [30, 31])


def test_lag_is_kept_by_splits_and_by_resamples_made_of_them():
    rolling = tm.rolling_origin(DATA, initial=30, lag=2)
    assert tm.manual_rset(rolling.splits[:1], ["a"]).folds.lag == 2
    assert tm.initial_time_split(DATA, lag=3).lag == 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tm.sliding_index(DATA[::-1], "day"), "sort_values"),
        (lambda: tm.sliding_index(DATA.shift(1), "day"), "missing values"),
        (lambda: tm.sliding_index(DATA.astype(str), "day"), "pd.to_datetime"),
        (lambda: tm.sliding_index(DATA, "day", assess_start=0), "must come after"),
        (lambda: tm.sliding_index(DATA, "day", lookback=-pd.Timedelta(days=1)), "not negative"),
        (lambda: tm.sliding_index(DATA, "day", lookback=1e18), "math.inf"),
        (lambda: tm.sliding_index(DATA, "time"), "No window has rows"),
        (lambda: tm.sliding_period(DATA, "number", "day"), "sliding_index"),
        (lambda: tm.sliding_period(DATA, "day", "months"), "Did you mean `month`"),
        (lambda: tm.sliding_period(DATA, "day", "day", origin="soon"), "`origin`"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(tm.PytidycvError, match=words):
        call()
