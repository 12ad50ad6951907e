"""Bad formulas get our own error, which says what and where."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import PytidycvError, PytidycvWarning, lm, model_matrix

DATA = pd.DataFrame(
    {
        "y": [2.0, 3, 7, 6, 11, 10, 17, 15],
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "z": [0, -1.5, np.nan, 2, 2, 1e300, 3, 4],
        "g": list("abbaabbq"),
        "o": pd.Categorical(list("lmhlmhlm"), list("lmh"), ordered=True),
        "one": "a",
        "flag": [True, False] * 4,
        "day": pd.date_range("2020-01-01", periods=8),
        "lists": [[1]] * 8,
    }
)


def wide(n_columns):
    names = ["y", *(f"x{number}" for number in range(n_columns))]
    return pd.DataFrame(np.ones((3, n_columns + 1)), columns=names)


@pytest.mark.parametrize(
    ("formula", "words", "marked"),
    [
        ("y ~ x + dya", "Did you mean `day`", "dya"),
        ("y ~ x - dya", "no column `dya`", "dya"),
        ("y ~ poly(x, degree)", "f-string", "degree"),
        ("y ~ lgo(x)", "Did you mean `log`", "lgo(x)"),
        ("y ~ __import__('os')", "not one of the functions", "__import__('os')"),
        ("y ~ log(x", "never closed", "("),
        ("y ~ x z", "Join terms", "z"),
        ("y ~ x ~ z", "one `~`", "~"),
        ("y ~ d$x", "name alone", "$"),
        ("y ~ 'x'", "without quotes", "'x'"),
        ("y ~ 2 * x", "inside I()", "2"),
        ("y ~ x^0.5", "I(x^0.5)", "0.5"),
        ("y ~ x + (1 | g)", "Random effects", "1 | g"),
        ("y ~ I(1 < x < 3)", "chained", "<"),
        ("y ~ I(x == c(1, 2))", "%in%", "x == c(1, 2)"),
        ("y ~ I(g > 1)", "text with numbers", "g > 1"),
        ("y ~ log(g)", "needs numbers", "log(g)"),
        ("y ~ log(poly(x, 2))", "several columns", "poly(x, 2)"),
        ("y ~ poly(x, 8)", "distinct values", "poly(x, 8)"),
        ("y ~ poly(x, degre = 2, rwa = T)", "Did you mean `raw`", "T"),
        ("y ~ bs(x, df = z)", "cannot be a column", "z"),
        ("y ~ ns(x, knots = 9)", "strictly between", "ns(x, knots = 9)"),
        ("y ~ cut(x)", "`breaks`", "cut(x)"),
        ("y ~ relevel(g, 'c')", "one of the levels", "relevel(g, 'c')"),
        ("y ~ x + one", "only the level", "one"),
        ("y ~ lists", "Python objects", "lists"),
        ("y ~ offset(g)", "must be numbers", "offset(g)"),
        ("~ x", "needs an outcome", "~"),
    ],
)
def test_errors_point_at_the_place(formula, words, marked):
    with pytest.raises(PytidycvError) as caught:
        lm(formula, DATA)
    message, line, marks = str(caught.value).splitlines()
    assert words in message
    assert line[marks.index("^") : len(marks)] == marked


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y + x", "`~`"),
        (DATA, "comes before the data"),
        ("y ~ log(x - 1)", r"`log\(x - 1\)` is infinite in 1 row"),
        ("log(x - 1) ~ y", "infinite"),
        ("y ~ offset(1 / (x - 1))", "infinite"),
        ("y ~ poly(z, 2, raw = TRUE)", "infinite"),
    ],
)
def test_other_errors(formula, words):
    with pytest.raises(PytidycvError, match=words):
        lm(formula, DATA)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ .^12", "20,000 terms"),
        ("y ~ . * . * .", "pairs of terms"),
        ("y ~ " + ":".join(f"x{number}" for number in range(60)), "50 variables"),
        ("y ~ " + "(" * 5000 + "x1" + ")" * 5000, "nested"),
        ("y ~ I(" + "-" * 5000 + "x1)", "nested"),
        ("y ~ I(x1" + "^2" * 5000 + ")", "nested"),
        ("y ~ x1" + " " * 500_000, "characters"),
        ("y ~ poly(x1, 1e9)", "degree"),
        ("y ~ cut(x1, 1e9)", "breaks"),
        ("y ~ I(x1 %in% 1:1e12)", "steps"),
    ],
    ids=lambda text: text[:16],
)
def test_limits(formula, words):
    with pytest.raises(PytidycvError, match=words):
        model_matrix(formula, wide(60))


@pytest.mark.parametrize("term", ["id", "factor(id)"])
def test_an_identifier_is_refused(term):
    data = pd.DataFrame({"y": 1.0, "id": [f"row{number}" for number in range(30_000)]})
    with pytest.raises(PytidycvError, match=r"30,000 levels.*identifier"):
        model_matrix(f"y ~ {term}", data)


def test_long_formulas_within_the_limits_work():
    data = wide(2000)
    total = " + ".join(data.columns[1:])
    assert model_matrix(f"y ~ {total}", data).shape == (3, 2001)
    assert model_matrix(f"y ~ 0 + I({total})", data).iloc[0, 0] == 2000
    assert model_matrix("y ~ .^10", wide(10)).shape == (3, 1024)


def test_the_outcome_on_the_right_is_dropped_with_a_warning():
    with pytest.warns(PytidycvWarning, match="also on the right"):
        assert model_matrix("y ~ y + x", DATA).columns.tolist() == ["(Intercept)", "x"]


def test_a_column_name_is_never_read_as_code():
    name = "a` + __import__('os').abort() + `b"
    design = model_matrix("y ~ .^2", pd.DataFrame({"y": [1, 2], name: [3, 4], "1": [5, 6]}))
    assert design.iloc[0].tolist() == [1, 3, 5, 15]


LEAVES = st.sampled_from(
    [*DATA.columns, *[".", "0", "1", "2", "0.5", "1e308", "Inf", "NA", "NULL", "T", "'a'", "c()"]]
)
OPERATORS = st.sampled_from("+ - * / : ^ %in% %% %/% < == & |".split(" "))  # noqa: SIM905
FUNCTIONS = st.sampled_from(
    "I offset log round pmin ifelse is.na c seq mean sd max quantile as.numeric as.character "  # noqa: SIM905
    "as.integer factor ordered as.factor relevel cut scale poly bs ns".split()
)
KEYWORDS = st.sampled_from(["", "", "", "", "knots=", "labels=", "levels=", "raw=", "Boundary="])


def grown(inner):
    arguments = st.lists(st.tuples(KEYWORDS, inner).map("".join), max_size=3).map(", ".join)
    return st.one_of(
        st.builds("{}({})".format, FUNCTIONS, arguments),
        st.builds("{}{}{}".format, inner, OPERATORS, inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "!"]), inner),
    )


EXPRESSIONS = st.recursive(LEAVES, grown, max_leaves=6)


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@settings(max_examples=300)
@given(st.sampled_from(["y", "log(z)"]) | EXPRESSIONS, EXPRESSIONS | st.text(max_size=12))
def test_any_text_gives_a_model_or_our_own_error(left, right):
    try:
        predictions = lm(f"{left} ~ {right}", DATA).predict(DATA)
    except PytidycvError:
        return
    assert len(predictions) == len(DATA)
