import json
from pathlib import Path

import pandas as pd
import pytest

RECORDED = Path(__file__).parent / "r"


@pytest.fixture(scope="session")
def answers():
    return json.loads((RECORDED / "answers.json").read_text())


@pytest.fixture(scope="session")
def mixed():
    """Columns of every kind, under an index that is neither in order nor unique."""
    types = {
        "f": pd.CategoricalDtype(["r", "p", "q", "unused"]),
        "km": "Int64",
        "o": pd.CategoricalDtype(["low", "mid", "high"], ordered=True),
    }
    data = pd.read_csv(RECORDED / "data.csv", dtype=types, parse_dates=["day"])
    return data.set_axis([(7 * row) % 30 for row in range(len(data))])


@pytest.fixture
def train(mixed):
    return mixed.iloc[6:].copy()


@pytest.fixture
def new(mixed):
    rows = mixed.iloc[:6].copy()
    rows.iloc[1, rows.columns.get_loc("g")] = "never"
    return rows
