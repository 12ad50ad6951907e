"""What a formula hands to the layers above it."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pytidycv import PytidycvError, PytidycvWarning
from pytidycv.core.design import CaseWeights, Encoding, Invariance, Preprocessor
from pytidycv.core.table import Table
from pytidycv.formula.formula import as_formula
from pytidycv.formula.syntax import Call
from pytidycv.formula.terms import expand_terms, is_dot

DATA = pd.DataFrame(
    {
        "y": [2.0, 3, 7, 6, 11, np.nan],
        "x": [1.0, 2, 3, 4, 5, 6],
        "t": ["b", "a", "b", "a", "b", "c"],
        "g": pd.Categorical(list("uvuvuv"), ["v", "spare", "u"]),
        "o": pd.Categorical(list("lmhlmh"), list("lmh"), ordered=True),
        "l": [True, True, False, False, True, False],
    }
)
TABLE = Table.of(DATA)
FOUR_ROWS = pd.DataFrame(
    {"y": [1, 4, 2, 8.0], "x": [1, 2, 4, 9], "z": [3, 3, 3, 3], "g": [*"abab"]}
)
LM, WORKFLOW = Encoding(), Encoding(keep_unused_levels=True)


def learn(text, encoding=LM, table=TABLE):
    formula = as_formula(text)
    return formula.learn(table.select(formula.check(table, encoding)), encoding)


def test_a_formula_prints_as_in_r_and_pickles():
    formula = as_formula("log( `my y` )~x+I(x**2)")
    assert isinstance(formula, Preprocessor)
    assert str(formula) == formula.outline() == "log(`my y`) ~ x + I(x^2)"
    assert (formula.outcome_columns, formula.outcome_name) == (("my y",), "log(`my y`)")
    assert as_formula("`my y` ~ x").outcome_name == "my y"
    assert pickle.loads(pickle.dumps(formula)) == formula


def test_lm_drops_levels_without_a_complete_row_and_a_workflow_keeps_them():
    assert learn("y ~ t + g")[1].names == ("tb", "gu")
    assert learn("y ~ t + g", WORKFLOW)[1].names == ("tb", "tc", "gspare", "gu")
    assert learn("y ~ factor(g)", WORKFLOW)[1].names == ("factor(g)u",)


def test_a_declared_level_that_training_lacked_is_predicted_with_a_warning():
    learned, _ = learn("y ~ g", WORKFLOW)
    with pytest.warns(PytidycvWarning, match='`g`.*"spare".*without an effect'):
        design = learned.replay(Table.of(pd.DataFrame({"g": ["spare", "u"]})), outcome=False)
    assert design.unseen is None
    assert design.x.dense().tolist() == [[1, 0], [0, 1]]


def test_only_levels_that_depend_on_the_rows_are_listed_as_learned():
    design = learn("y ~ t + g + l + factor(x > 2) + cut(x, c(0, 3, 9))", WORKFLOW)[1]
    assert [each.levels for each in design.learned_levels] == [("a", "b", "c"), ("FALSE", "TRUE")]


def test_one_hot_coding_is_that_of_hardhat():
    names = learn("y ~ t + l + o", Encoding("one_hot", True))[1].names
    assert names == ("ta", "tb", "tc", "lTRUE", "o.L", "o.Q")


def test_trees_get_one_column_of_codes_for_each_factor():
    design = learn("y ~ poly(x, 2) + t * o + l:x", Encoding("none", True))[1]
    assert design.names[:4] == ("poly(x, 2)1", "poly(x, 2)2", "t", "o")
    assert design.names[4:] == ("tb:o.L", "tc:o.L", "tb:o.Q", "tc:o.Q", "lFALSE:x", "lTRUE:x")
    assert design.levels == {2: ("a", "b", "c"), 3: ("l", "m", "h")}
    assert design.ordered == {3}
    assert design.x.dense()[:, 2].tolist() == [1, 0, 1, 0, 1, 2]


def test_the_dot_leaves_out_the_weights_and_the_outcome():
    encoding = Encoding(weights=CaseWeights("x", frequency=False))
    assert learn("I(y + l) ~ . - t - o", encoding)[1].names == ("gu",)


def test_a_missing_value_in_a_removed_variable_drops_the_row_in_lm_only():
    assert list(learn("x ~ l + y - y")[1].missing) == ["y"]
    assert not learn("x ~ l + y - y", WORKFLOW)[1].missing


def test_missing_values_are_named_by_variable_and_include_those_that_expressions_make():
    missing = learn("l ~ sqrt(x - 2) + offset(y)")[1].missing
    rows = {name: np.flatnonzero(marks).tolist() for name, marks in missing.items()}
    assert rows == {"sqrt(x - 2)": [0], "offset(y)": [5]}


def test_replay_needs_the_outcome_only_if_asked_and_gives_it_on_the_training_scale():
    learned, _ = learn("scale(x) ~ l")
    assert learned.replay(TABLE.select(["l"]), outcome=False).outcome is None
    last = learned.replay(TABLE.take(np.array([5])), outcome=True).outcome
    assert last.values == pytest.approx([2.5 / 3.5**0.5])


def test_plain_columns_are_not_copied_and_what_is_learned_holds_no_rows():
    rows = np.random.default_rng(1).normal(size=(20_000, 2))
    table = Table.of(pd.DataFrame(rows, columns=["y", "x"]))
    learned, design = learn("y ~ x + bs(x) + ns(x, 2) + poly(x, 2) + cut(x, 2)", table=table)
    assert design.x.terms[0][0] is table["x"].values
    assert len(pickle.dumps(learned)) < 10_000


@pytest.mark.parametrize(
    ("text", "invariance"),
    [
        ("log(y) ~ x * t + factor(x) + cut(x, c(0, 9)) + poly(x, 2, raw = T)", Invariance.ROWS),
        ("y ~ scale(log(x)) + t", Invariance.SCALE),
        ("y ~ scale(x) + poly(x, 2)", Invariance.SPAN),
        ("y ~ scale(x) - 1", Invariance.NONE),
        ("y ~ scale(x) * t", Invariance.NONE),
        ("y ~ I(scale(x)^2)", Invariance.NONE),
        ("y ~ poly(abs(x - mean(x)), 2)", Invariance.NONE),
        ("y ~ bs(x)", Invariance.NONE),
        ("y ~ cut(x, 2)", Invariance.NONE),
        ("y ~ as.numeric(factor(t))", Invariance.NONE),
        ("scale(y) ~ x", Invariance.NONE),
        ("y ~ x + offset(x - mean(x))", Invariance.NONE),
    ],
)
def test_invariance(text, invariance):
    assert as_formula(text).invariance(TABLE, WORKFLOW) is invariance


def test_terms_can_be_expanded_with_other_atoms():
    names = ["y", "z", "a1", "a2", "x"]

    def resolve(atom):
        if isinstance(atom, Call):
            (prefix,), _ = atom.literal_arguments()
            return [name for name in names if name.startswith(prefix)]
        return names if is_dot(atom) else [atom.name]

    expanded = expand_terms("y + z ~ . - a2", resolve)
    assert (expanded.outcomes, expanded.terms) == (("y", "z"), (("a1",), ("x",)))
    assert expand_terms('~ x:starts_with("a")', resolve).terms == (("x", "a1"), ("x", "a2"))


def test_an_engine_that_takes_codes_gets_interactions_as_products():
    design = learn("y ~ x * g + x:z", Encoding(indicators="none"), Table.of(FOUR_ROWS))[1]
    assert (design.names, design.levels) == (("x", "g", "x:gb", "x:z"), {1: ("a", "b")})
    assert design.x.dense().T[2:].tolist() == [[0, 2, 0, 9], [3, 6, 12, 27]]


@pytest.mark.parametrize("indicators", ["none", "one_hot"])
def test_an_unseen_level_is_a_missing_value_where_the_engine_takes_those(indicators):
    learned, _ = learn(
        "y ~ x + g", Encoding(indicators=indicators, takes_missing=True), Table.of(FOUR_ROWS)
    )
    with pytest.warns(PytidycvWarning, match="treated as a missing value"):
        design = learned.replay(
            Table.of(FOUR_ROWS.assign(g=["a", "new", None, "b"])), outcome=False
        )
    assert design.unseen is None
    assert design.missing["g"].tolist() == [False, True, True, False]
    assert np.isnan(design.x.dense()[:, 1]).tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    "text", ["y ~ log(y + 1)", "log(y) ~ y", "y ~ x:y", "y ~ x + offset(y)", "I(y - x) ~ x + y"]
)
def test_the_outcome_is_no_predictor(text):
    with pytest.raises(PytidycvError, match="used on the right"):
        learn(text, table=Table.of(FOUR_ROWS))


def test_a_change_may_be_predicted_from_its_baseline():
    assert learn("I(y - x) ~ x", table=Table.of(FOUR_ROWS))[1].names == ("x",)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("s(x, 4)", "one variable"),
        ("s(x, k = z)", "must be a constant"),
        ("s(x, by = g)", "no argument `by`"),
        ("s(g)", "one column of numbers"),
        ("s(x):g", "interaction"),
        ("log(s(x))", "term of its own"),
        ("s(x) + s(x, k = 3)", "twice"),
    ],
)
def test_smooths_that_cannot_be_fitted(term, message):
    with pytest.raises(PytidycvError, match=message):
        learn(f"y ~ {term}", Encoding(takes_smooths=True), Table.of(FOUR_ROWS))


def test_too_many_dummies_are_refused_before_they_are_made():
    data = pd.DataFrame({"y": 1.0, "g": pd.Categorical(np.arange(12_000) // 2)})
    with pytest.raises(PytidycvError, match=r"5,999 dummy columns.*`g` has 6,000 levels"):
        learn("y ~ g", table=Table.of(data))
    assert learn("y ~ g", Encoding("none"), Table.of(data))[1].names == ("g",)
