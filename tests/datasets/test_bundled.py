import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv.core.errors import ArgumentError
from pytidycv.datasets import glimpse, list_datasets, load_dataset

IN_R = json.loads((Path(__file__).parent / "r" / "sums.json").read_text())
# The first letter of R's class, by the kind of dtype.
LETTERS = {"f": "n", "i": "i", "M": "D", "O": "c"}


def as_in_r(column):
    if column.dtype == "category":
        return "o" if column.cat.ordered else "f", column.cat.codes + 1
    letter = LETTERS[column.dtype.kind]
    if letter == "D":
        return letter, (column - pd.Timestamp(0)).dt.days
    return letter, column.str.len() if letter == "c" else column.fillna(0)


@pytest.mark.parametrize(
    "entry", list(list_datasets().query("bundled").itertuples()), ids=lambda x: x.name
)
def test_sizes_types_levels_and_values_are_rs(entry):
    data, in_r = load_dataset(entry.name), IN_R[entry.name]
    assert data.shape == (entry.rows, entry.columns)
    assert entry.outcome in [*data, ""]
    letters, numbers = zip(*(as_in_r(column) for _, column in data.items()), strict=True)
    assert ("".join(letters), data.isna().sum().sum()) == (in_r["classes"], in_r["missing"])
    sums = np.arange(1, len(data) + 1) @ np.array(numbers, float).T
    np.testing.assert_allclose(sums, in_r["sums"], rtol=1e-11)


def test_only_integers_with_missing_values_are_nullable():
    assert load_dataset("credit_data").dtypes[["Age", "Income"]].tolist() == ["int64", "Int64"]


def test_mtcars_keeps_its_row_names():
    assert load_dataset("mtcars").loc["Valiant", "mpg"] == 18.1


def test_levels_and_missing_values_are_rs():
    assert list(load_dataset("Carseats")["ShelveLoc"].cat.categories) == ["Bad", "Good", "Medium"]
    regions = load_dataset("Wage")["region"].value_counts(sort=False)
    assert regions.tolist() == [0, 3000, 0, 0, 0, 0, 0, 0, 0]
    assert load_dataset("Hitters")["Salary"].isna().sum() == 59
    assert load_dataset("penguins").isna().sum().tolist() == [0, 0, 2, 2, 2, 2, 11]


def test_each_load_is_a_fresh_table():
    changed = load_dataset("Auto")
    changed["mpg"] = 0.0
    assert load_dataset("Auto")["mpg"][0] == 18


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(ArgumentError, match="Did you mean `Auto`"):
        load_dataset("auto")


def test_glimpse_cuts_lines_as_r_does(capsys):
    glimpse(load_dataset("Default")[["student", "balance", "income"]], width=80)
    assert capsys.readouterr().out.splitlines() == [
        "Rows: 10,000",
        "Columns: 3",
        "$ student <fct> No, Yes, No, No, No, Yes, No, Yes, No, No, Yes, Yes, No, No, N…",
        "$ balance <dbl> 729.5265, 817.1804, 1073.5492, 529.2506, 785.6559, 919.5885, 8…",
        "$ income  <dbl> 44361.625, 12106.135, 31767.139, 35704.494, 38463.496, 7491.55…",
    ]


def test_glimpse_writes_each_type_as_r_does(capsys):
    columns = {
        "a": [1.5, np.nan, 1e5],
        "c": ["x", None, 'q"'],
        "d": pd.Categorical(["a,b", "c", None]),
        "e f": [True, None, False],
        "g": pd.date_range("2020-01-01", periods=3),
        "i": [1234.5678, 0.00012, np.inf],
        "j": pd.Categorical([1, 2, 3], ordered=True),
        "k": pd.date_range("2020-01-01 10:00", periods=3, freq="s"),
        "n": pd.array([1, None, 3], "Int64"),
    }
    glimpse(pd.DataFrame(columns), width=80)
    assert capsys.readouterr().out.splitlines()[2:] == [
        "$ a     <dbl> 1.5e+00, NA, 1.0e+05",
        '$ c     <chr> "x", NA, "q\\""',
        '$ d     <fct> "a,b", "c", NA',
        "$ `e f` <lgl> TRUE, NA, FALSE",
        "$ g     <date> 2020-01-01, 2020-01-02, 2020-01-03",
        "$ i     <dbl> 1234.56780, 0.00012, Inf",
        "$ j     <ord> 1, 2, 3",
        "$ k     <dttm> 2020-01-01 10:00:00, 2020-01-01 10:00:01, 2020-01-01 10:00:02",
        "$ n     <int> 1, NA, 3",
    ]


def test_glimpse_takes_a_table_with_no_rows(capsys):
    glimpse(load_dataset("Portfolio")[:0])
    assert capsys.readouterr().out == "Rows: 0\nColumns: 2\n$ X <dbl> \n$ Y <dbl> \n"
