import datetime
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pytidycv as tm
from pytidycv.core.table import Table, as_frame, snapshot


def test_a_snapshot_does_not_follow_the_array_behind_a_frame():
    values = np.ones((5, 2), order="F")
    kept = snapshot(pd.DataFrame(values, copy=False))
    values[:] = 0
    assert kept.to_numpy().sum() == 10


def test_polars_columns_keep_their_kinds_and_missing_values():
    moment = datetime.datetime(2020, 1, 2, 3)
    data = pl.DataFrame(
        {
            "integer": pl.Series([2, None], dtype=pl.UInt8),
            "double": pl.Series([2, None]).cast(pl.Decimal(5, 1)),
            "logical": [True, None],
            "text": pl.Series(["b", None], dtype=pl.Categorical),
            "category": pl.Series(["a", None], dtype=pl.Enum(["z", "a"])),
            "date": [moment.date(), None],
            "datetime": pl.Series([moment, None]).dt.replace_time_zone("Asia/Tokyo"),
            "other": [[1, 2], None],
        }
    )
    table = Table.of(as_frame(data))
    for kind in table.names:
        assert (table[kind].kind, table[kind].missing().tolist()) == (kind, [False, True])
    assert (table["category"].levels, table["category"].ordered) == (("z", "a"), False)
    assert table["datetime"].to_array()[0] == pd.Timestamp(moment, tz="Asia/Tokyo")


def test_polars_needs_no_pyarrow():
    code = """
import sys; sys.modules["pyarrow"] = None
import polars as pl, pytidycv as tm
data = pl.DataFrame({"y": [1, 3, 5, 7], "g": ["a", "a", "b", "b"]})
print(tm.tidy(tm.lm("y ~ g", data))["estimate"].round(9).tolist())
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == "[2.0, 4.0]", done.stderr


@pytest.mark.parametrize("as_pandas", [False, True])
def test_arrow_string_views_are_text(as_pandas):
    plain = pd.DataFrame({"y": np.arange(12.0) ** 2, "g": ["b", "a", "c"] * 4})
    data = pa.table({"y": plain["y"], "g": pa.array(plain["g"].tolist(), pa.string_view())})
    data = data.to_pandas(types_mapper=pd.ArrowDtype) if as_pandas else data
    pd.testing.assert_frame_equal(tm.tidy(tm.lm("y ~ g", data)), tm.tidy(tm.lm("y ~ g", plain)))
    assert len(tm.augment(tm.lm("y ~ g", data))) == 12
    assert len(tm.linear_reg().fit("y ~ g", data).augment(data)) == 12
    assert tm.recipe("y ~ g", data).step_dummy("g").prep().bake(data).shape == (12, 3)
    assert tm.accuracy(data, "g", "g").iloc[0, -1] == 1
    ours, expected = (tm.training(tm.initial_split(x, strata="g", seed=1)) for x in (data, plain))
    assert ours["g"].tolist() == expected["g"].tolist()


@pytest.mark.parametrize("extra", [{}, {"g": "a"}, {"id": 2**53 + 1}, {"flag": True}])
@pytest.mark.parametrize("count", [3, 9, 30])
def test_columns_that_are_read_together_are_as_if_read_alone(extra, count):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(5, 30)))
    frame[1], frame[4] = np.arange(5), [1.0, np.nan, np.inf, 1e300, 0.0]
    frame = frame.assign(**extra)
    names, rows = [*extra, *map(str, range(count))], np.array([4, 0, 0])
    together = Table.of(frame).take(rows).read(names)
    assert list(together) == names
    for name, column in together.items():
        alone = Table.of(frame)[name].take(rows)
        assert column.kind == alone.kind
        np.testing.assert_array_equal(column.to_array(), alone.to_array())


def test_what_was_read_is_not_pickled():
    table = Table.of(pd.DataFrame(np.ones((50, 10), dtype=int))).take(np.arange(40))
    before = len(pickle.dumps(table))
    table.read(table.names)
    assert len(pickle.dumps(table)) == before
