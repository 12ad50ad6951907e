"""Expressions, against the values in r/expressions.json and on rows that they never saw."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv import PytidycvError, model_matrix
from pytidycv.core.table import Table
from pytidycv.formula.expression import parse_expression

RECORD = json.loads((Path(__file__).parent / "r" / "expressions.json").read_text())
DATA = pd.DataFrame(RECORD["data"])


def table(**columns):
    return Table.of(pd.DataFrame(columns))


def as_list(column):
    if column.is_nominal:
        return [column.levels[code] if code >= 0 else None for code in column.values]
    return column.values.tolist()


@pytest.mark.parametrize("case", RECORD["expressions"], ids=lambda case: case["text"])
def test_value_and_label_are_those_of_r(case):
    expression = parse_expression(case["text"])
    _, column = expression.learn(Table.of(DATA))
    assert str(expression) == case["deparsed"]
    assert list(column.levels if column.kind == "category" else []) == case["levels"]
    if column.is_nominal:
        assert as_list(column) == case["values"]
    else:
        # JSON has no infinity.
        ours = np.where(np.isinf(column.values), np.nan, column.values)
        np.testing.assert_allclose(ours, np.array(case["values"], dtype=float), rtol=1e-13)


@pytest.mark.parametrize("text", [case["text"] for case in RECORD["expressions"]])
def test_a_row_replayed_alone_has_its_training_value(text):
    rows = Table.of(DATA)
    learned, column = parse_expression(text).learn(rows)
    learned = pickle.loads(pickle.dumps(learned))
    alone = [as_list(learned.replay(rows.take(np.array([row]))))[0] for row in range(len(DATA))]
    np.testing.assert_equal(alone, as_list(column))


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("case", RECORD["designs"], ids=lambda case: case["formula"])
def test_model_matrix_is_that_of_r(case):
    design = model_matrix(case["formula"], DATA)
    assert design.columns.tolist() == case["names"]
    np.testing.assert_allclose(design.to_numpy().ravel("F"), case["values"], atol=1e-10)


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("w**2", "w^2"),
        ("np.log(w) + np.arctan(w) * np.pi", "log(w) + atan(w) * pi"),
        ("np.where(w > 3, True, False)", "ifelse(w > 3, T, F)"),
        ("np.maximum(w, 3)", "pmax(w, 3)"),
        ("C(ties)", "as.factor(ties)"),
        ("cut(w, [0, 3, 9], labels=None)", "cut(w, c(0, 3, 9))"),
        ("t %in% ('a', 'b')", "t %in% c('a', 'b')"),
    ],
)
def test_python_spellings(python, r):
    ours, theirs = (parse_expression(text).learn(Table.of(DATA))[1] for text in (python, r))
    assert as_list(ours) == as_list(theirs)


@pytest.mark.parametrize(
    ("text", "row_wise"),
    [
        ("log(x) + pi", True),
        ("cut(x, c(1, 2))", True),
        ("factor(x, levels = 1:3)", True),
        ("factor(x)", False),
        ("as.numeric(factor(x))", False),
        ("cut(x, 3)", False),
        ("cut(x, quantile(x))", False),
        ("x - mean(x)", False),
    ],
)
def test_columns_and_whether_it_learns(text, row_wise):
    expression = parse_expression(text)
    assert (expression.columns, expression.row_wise) == (("x",), row_wise)


def test_a_column_hides_a_constant_only_if_training_had_it():
    expression = parse_expression("x * pi")
    assert as_list(expression.learn(table(x=[2], pi=[3]))[1]) == [6]
    learned, _ = expression.learn(table(x=[2]))
    assert as_list(learned.replay(table(x=[1], pi=[3]))) == [np.pi]


def test_a_constant_fills_every_row():
    learned, column = parse_expression("mean(x)").learn(table(x=[1, 3]))
    assert as_list(column) == [2, 2]
    assert as_list(learned.replay(table(x=[7, 8, 9]))) == [2, 2, 2]


def test_codes_of_a_category_follow_the_training_levels():
    learned, _ = parse_expression("as.numeric(g)").learn(table(g=pd.Categorical(["a", "b"])))
    new = table(g=pd.Categorical(["a", "b", "c"], ["c", "b", "a"]))
    np.testing.assert_equal(as_list(learned.replay(new)), [1, 2, np.nan])


def test_learned_intervals_take_in_values_beyond_them_and_given_ones_do_not():
    training, new = table(x=[0, 10]), table(x=[-5, 15])
    assert parse_expression("cut(x, 2)").learn(training)[0].replay(new).values.tolist() == [0, 1]
    given = parse_expression("cut(x, c(0, 5, 10))").learn(training)[0]
    assert as_list(given.replay(new)) == [None, None]


def test_dates_compare_with_text_and_count_days():
    dates = table(d=pd.to_datetime(["2020-01-01", "2020-03-01"]))
    assert as_list(parse_expression("d > '2020-02-01'").learn(dates)[1]) == [0, 1]
    assert as_list(parse_expression("d - min(d)").learn(dates)[1]) == [0, 60]


def test_several_columns_are_refused_where_one_is_needed():
    with pytest.raises(PytidycvError, match="several columns"):
        parse_expression("poly(w, 2)").learn(Table.of(DATA))
