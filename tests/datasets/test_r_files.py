from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv.core.errors import PytidycvError
from pytidycv.datasets import read_rdata, read_rds

FOLDER = Path(__file__).parent / "r"


@pytest.mark.filterwarnings("error")
def test_each_type_of_column_is_kept():
    times = pd.DatetimeIndex(["2024-07-01 09:30:00.25", None, "1950-01-01"], tz="America/Chicago")
    expected = {
        "size": pd.Categorical(["small", None, "large"], ["small", "medium", "large"]),
        "rank": pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True),
        "extra": pd.Categorical(["x", None, "x"]),
        "count": pd.array([1, None, 3], "Int64"),
        "row": [1, 2, 3],
        "flag": pd.array([True, None, False], "boolean"),
        "number": [1.5, np.nan, np.inf],
        "text": ["café", None, "naïve"],
        "day": np.array(["1969-12-31", "NaT", "2024-02-29"], "datetime64[s]"),
        "time": times.as_unit("us"),
        "span": pd.to_timedelta(["90min", None, "2h"]).as_unit("us"),
        "scaled": [-1.0, 0, 1],
        "both.a": [1, 2, 3],
        "both.b": [4, 5, 6],
        "items": [[1, 2], None, ["z"]],
    }
    pd.testing.assert_frame_equal(read_rds(FOLDER / "table.rds"), pd.DataFrame(expected))


def test_a_nameless_column_in_an_unknown_zone_is_read():
    assert read_rds(FOLDER / "odd.rds")["V1"].tolist() == [pd.Timestamp(0, tz="UTC")]


@pytest.mark.filterwarnings("error")
def test_tables_and_vectors_are_read_from_among_other_objects():
    held = read_rdata(str(FOLDER / "several.RData"))
    assert list(held) == ["cars", "none", "named"]
    assert held["cars"].loc["Mazda RX4 Wag"].to_dict() == {"mpg": 21, "cyl": 6}
    assert held["none"].shape == (0, 2)
    assert len(held["none"]["Species"].cat.categories) == 3
    assert held["named"].to_dict() == {"a": 1, "b": 2}


@pytest.mark.filterwarnings("ignore:Wrong extension", "ignore:Unknown file type")
@pytest.mark.parametrize(
    ("read", "file", "message"),
    [
        (read_rds, "fit.rds", 'holds an object of class "lm", not a table'),
        (read_rdata, "no_table.RData", r"no table, only `named` \(a vector\), `double`"),
        (read_rds, "several.RData", r"Read it with read_rdata\(\)"),
        (read_rdata, "table.rds", r"Read it with read_rds\(\)"),
        (read_rds, "record.R", "cannot be read as one of R's data files"),
        (read_rds, "absent.rds", "absent.rds cannot be read: No such file"),
    ],
)
def test_a_file_without_a_table_is_explained(read, file, message):
    with pytest.raises(PytidycvError, match=message):
        read(FOLDER / file)
