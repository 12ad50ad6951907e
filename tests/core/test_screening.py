"""Tables as people bring them: a message that names the cause, and none for ordinary data."""

import io
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pytidycv as tm
from pytidycv.core.screening import screen_columns
from pytidycv.core.table import Table

SEATS = tm.load_dataset("Carseats")[["Sales", "Price", "Age", "US"]].astype({"US": str})
SORTED = SEATS.sort_values("Sales", ignore_index=True)
NUMBERS = SEATS.drop(columns="US")
TOTALLED = pd.concat([NUMBERS, NUMBERS.sum().to_frame().T], ignore_index=True)
DAYS = pd.Series(pd.date_range("2020-01-01", periods=400))
SPELT = [[x, x.upper(), x.lower() + " "][i % 3] for i, x in enumerate(SEATS["US"])]

pytestmark = pytest.mark.filterwarnings("error::pytidycv.PytidycvWarning")


def reread(data, **options):
    return pd.read_csv(io.StringIO(data.to_csv(**options)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (reread(SEATS[::3]), "`Unnamed: 0` holds the row numbers.*index_col=0"),
        (SORTED.assign(store_id=range(1001, 1401)), "`store_id` only numbers the rows"),
        (SORTED.assign(X=range(1, 401)), "`X` only numbers the rows"),
        (SEATS.assign(key=[f"r{i}" for i in range(400)]), "`key`.*identifies rows"),
        (TOTALLED, "position 400 seems to be a row of totals"),
        (TOTALLED.sample(frac=1, random_state=0), "row of totals"),
        (SEATS.assign(day=DAYS.dt.strftime("%d/%m/%Y")), "to_datetime.*format="),
        (SEATS.assign(day=DAYS.dt.strftime("%b %d, %Y")), "to_datetime"),
        (SEATS.assign(Age=["<30", *map(str, range(399))]), 'Correct "<30"'),
        (SEATS.assign(Age=[f"{i} {'kg' if i % 2 else 'g'}" for i in range(400)]), "one unit"),
        (SEATS.assign(note=np.nan), "`note` is missing in every row.*index_col=False"),
        (reread(SEATS, sep=";", index=False), 'sep=";"'),
        (reread(SEATS, sep="\t", index=False), r'sep="\\t"'),
        (SEATS.rename(columns={"Sales": " Sales"}), "str.strip"),
        (pd.read_csv(io.StringIO("Report,,,\n" + SEATS.to_csv(index=False))), "skiprows"),
    ],
)
def test_an_accident_is_refused_by_name(data, message):
    with pytest.raises(tm.PytidycvError, match=message):
        tm.lm("Sales ~ .", data)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"US": SPELT}, "one level in several ways.*YES"),
        ({"day": DAYS[np.arange(400) // 10].astype(str).tolist()}, "to_datetime"),
        ({"Age": ["?", "1", "2", "3"] * 100}, r'because of "\?"'),
        ({"id": range(400)}, "only numbers the rows"),
        ({"customer": range(1, 401)}, "only numbers the rows"),
    ],
)
def test_what_may_be_meant_gets_a_warning(column, message):
    with pytest.warns(tm.PytidycvWarning, match=message):
        tm.lm("Sales ~ .", SEATS.assign(**column))


def test_spellings_of_a_class_and_a_number_as_the_outcome_are_refused():
    with pytest.raises(tm.PytidycvError, match="YES"):
        tm.discrim_linear().fit("US ~ .", SEATS.assign(US=SPELT))
    with pytest.raises(tm.PytidycvError, match="backticks: `0`"):
        tm.lm("0 ~ .", pd.DataFrame(NUMBERS.to_numpy()))


@pytest.mark.parametrize(
    ("right", "column"),
    [
        (". + id", {"id": range(400)}),
        (". - id", {"id": range(400)}),
        (".", {"t": range(400)}),
        (".", {"US": pd.Categorical(SPELT)}),
        (".", {"gene": ["AA", "Aa", "aa", "Aa"] * 100}),
        (".", {"zip": [f"0{2100 + i % 40}" for i in range(400)]}),
        (".", {"band": [f"{i % 20 * 5}-{i % 20 * 5 + 4}" for i in range(400)]}),
        (".", {"shop": [f"S{i % 40}" for i in range(400)]}),
        (".", {"rooms": ["1", "2", "3", "4+"] * 100}),
        (".", {"paid": range(500, 900)}),
    ],
)
def test_ordinary_columns_are_taken_at_their_word(right, column):
    assert len(tm.tidy(tm.lm(f"Sales ~ {right}", SORTED.assign(**column)))) >= 4


def test_the_only_thing_found_in_the_bundled_data_is_a_true_identifier():
    with warnings.catch_warnings(record=True, action="always") as found:
        for name in tm.list_datasets().query("bundled")["name"]:
            table = Table.of(tm.load_dataset(name))
            screen_columns({}, {x: table[x] for x in table.names}, table.names)
    assert [str(each.message).split()[1] for each in found] == ["`ID`"]


def swap_marks(text):
    return text.translate(str.maketrans(",.", ".,"))


FORMS = [
    lambda x: f"{x:,.2f}",
    lambda x: f"${x:,.2f}",
    lambda x: f"¥{x:.2f}",
    lambda x: f"{x:.2f} kg",
    lambda x: f"{x:.2f}%",
    lambda x: swap_marks(f"{x:.2f}"),
    lambda x: swap_marks(f"{x:,.2f} €"),
    lambda x: f"{x:,.2f}".replace(",", "\xa0").replace(".", ","),
    lambda x: f"{x:,.2f}".replace(",", "'").replace("-", "\u2212"),
    lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}",
]


@pytest.mark.parametrize("form", FORMS)
@given(st.lists(st.integers(-(10**9), 10**9), max_size=5), st.sampled_from(["?", "-", "n.a.", "."]))
@settings(max_examples=5, derandomize=True, deadline=None)
def test_following_the_advice_on_numbers_loses_nothing(form, cents, mark):
    numbers = [x / 100 for x in [*cents, *range(-1250, 300_000, 25_025)]]
    data = pd.DataFrame({"x": [*map(form, numbers), mark]}).assign(y=1.0)
    with pytest.raises(tm.PytidycvError, match="numbers read as text") as caught:
        tm.lm("y ~ x", data)
    code = re.search(r"(pd\.to_numeric\(data.*\))\. If they", str(caught.value))[1]
    assert eval(code).tolist() == pytest.approx([*numbers, np.nan], nan_ok=True)
