"""A `formulaic.Formula` means what it means in formulaic, under this package's guarantees."""

import pickle

import numpy as np
import pandas as pd
import pytest
from formulaic import Formula
from formulaic.transforms import stateful_transform

import pytidycv as tm
from pytidycv.core.design import Encoding
from pytidycv.core.table import Table
from pytidycv.formula.formula import as_formula

AUTO = tm.load_dataset("Auto").astype({"origin": int})
AUTO = AUTO.assign(
    g=np.array(["us", "Europe", "japan"])[AUTO["origin"] - 1],
    c=pd.Categorical(AUTO["origin"], [3, 1, 2]),
    heavy=AUTO["weight"] > 3000,
    day=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(392) % 7, unit="D"),
    **{"my var": AUTO["acceleration"]},
)
POWER = 2


def predictions(fit, data):
    return np.ravel(fit.predict(data))


def learn(formula, data, **encoding):
    return as_formula(formula).learn(Table.of(data), Encoding(**encoding))


@pytest.mark.parametrize(
    "right",
    [
        "1",
        "weight * g - 1",
        "cr(weight, df=4, constraints='center') + C(origin, contr.sum)",
        "poly(horsepower, 3):c + bs(year, df=4)",
        "scale(np.log(weight)) + {year / 10} + I(weight**POWER) + heavy",
        "g:c + center(`my var`) + Q('my var'):year + `my var`",
        "C(g, contr.treatment('us')) + C(c, contr.poly) + C(day.dt.day_of_week)",
        "g.str.upper() + weight.clip(2000, 4000) + hashed(g, levels=4)",
        "pd.cut(weight, [0, 2500, 3500, 9000]) + 2:year",
    ],
)
def test_the_columns_are_formulaics_in_training_and_on_new_rows(right):
    formula = Formula(f"np.log(mpg) ~ {right}")
    train, new = AUTO.iloc[::2], AUTO.iloc[[301, 15, 15, 101]]
    y, x = formula.get_model_matrix(train, context=globals())
    learned, design = learn(formula, train)
    names = [name for name in x.columns if name != "Intercept"]
    assert (list(design.names), design.intercept) == (names, "Intercept" in x)
    assert design.x.dense() == pytest.approx(x[names].to_numpy(float))
    assert design.outcome.values == pytest.approx(np.ravel(y))
    expected = x.model_spec.get_model_matrix(new.reset_index(), context=globals())[names]
    replayed = pickle.loads(pickle.dumps(learned)).replay(Table.of(new), outcome=False)
    assert replayed.x.dense() == pytest.approx(expected.to_numpy(float))


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("mpg ~ np.log(weight) + I(year**2)", "mpg ~ log(weight) + I(year^2)"),
        ("mpg ~ bs(weight, df=5) + scale(year) * g", "mpg ~ bs(weight, 5) + scale(year) * g"),
    ],
)
@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
def test_both_dialects_score_alike_with_missing_values(python, r):
    data = AUTO.assign(year=AUTO["year"].mask(AUTO.index % 9 == 0))
    data = data.assign(weight=data["weight"].mask(AUTO.index % 31 == 0)).set_axis([0] * 392)
    folds = tm.vfold_cv(data, 4, seed=1)
    ours, theirs = (
        tm.fit_resamples(tm.linear_reg(), formula, folds).collect_metrics()["mean"].to_numpy()
        for formula in (Formula(python), r)
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("call", ["cr", "cc"])
def test_a_spline_learns_from_the_known_values(call):
    formula = Formula(f"mpg ~ {call}(weight, df=3, constraints='center')")
    data = AUTO.assign(weight=AUTO["weight"].mask(missing := AUTO.index % 9 == 0))
    design, expected = learn(formula, data)[1], learn(formula, data.dropna())[1]
    assert design.x.dense()[~missing] == pytest.approx(expected.x.dense())
    assert np.isnan(design.x.dense()[missing]).all()


def test_a_users_transform_learns_in_each_fold_and_pickles():
    sizes = []

    @stateful_transform
    def above_median(x, _state=None):
        if not _state:
            sizes.append(len(x))
            _state["median"] = x.median()
        return (x - _state["median"]).clip(0)

    flow = tm.workflow(Formula("mpg ~ above_median(weight)"), tm.linear_reg())
    folds = tm.vfold_cv(AUTO, 4, seed=1)
    same = tm.workflow("mpg ~ pmax(weight - median(weight), 0)", tm.linear_reg())
    expected = same.fit_resamples(folds).collect_metrics()["mean"].to_numpy()
    assert flow.fit_resamples(folds).collect_metrics()["mean"].to_numpy() == pytest.approx(expected)
    assert sizes == [294] * 4
    fit = pickle.loads(pickle.dumps(flow.fit(AUTO)))
    assert predictions(fit, AUTO[:3]) == pytest.approx(predictions(same.fit(AUTO), AUTO[:3]))


@pytest.mark.parametrize("term", ["g", "c", "C(origin, contr.sum)", "C(c)", "g.str.upper()"])
def test_a_new_level_is_not_the_reference_and_every_row_is_predicted(term):
    fit = tm.lm(Formula(f"mpg ~ weight + {term}"), AUTO[AUTO["origin"] != 2])
    new = AUTO.iloc[[0, 19, 14, 1]].assign(weight=[3000, 3000, 3000, None]).set_axis([5] * 4)
    with pytest.warns(tm.PytidycvWarning, match="a level that the training rows did not have"):
        got = predictions(fit, new)
    assert np.isnan(got).tolist() == [False, True, False, True]
    assert len(fit.predict(new[:0])) == 0


def test_a_new_level_is_a_missing_value_for_a_model_that_takes_those():
    learned, _ = learn(Formula("mpg ~ weight + g"), AUTO, takes_missing=True)
    with pytest.warns(tm.PytidycvWarning, match="missing value"):
        design = learned.replay(Table.of(AUTO[:1].assign(g="mars")), outcome=False)
    assert np.isnan(design.x.dense()).tolist() == [[False, True, True]]
    assert (design.unseen, list(design.missing)) == (None, ["g"])


def test_classes_and_large_powers():
    python = tm.logistic_reg().fit(Formula("g ~ weight"), AUTO[AUTO["origin"] < 3])
    r = tm.logistic_reg().fit("g ~ weight", AUTO[AUTO["origin"] < 3])
    assert python.predict(AUTO, type="prob").equals(r.predict(AUTO, type="prob"))
    design = tm.model_matrix(Formula("I(k**4) - 1"), pd.DataFrame({"k": [100_000, 2]}))
    assert design.iloc[:, 0].tolist() == [1e20, 16]
    with pytest.warns(tm.PytidycvWarning, match="exclusive or"):
        tm.model_matrix(Formula("I(origin^2)"), AUTO)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ I(weight - weight.mean())", "depends on the rows beside it"),
        ("mpg ~ I(weight > np.median(weight))", "depends on the rows beside it"),
        ("mpg ~ np.log(weight / weight.size)", "depends on the rows beside it"),
        ("mpg ~ lag(weight)", "depends on the rows beside it"),
        ("mpg ~ weight + np.log(mpg)", "outcome `mpg` is used on the right"),
        ("mpg ~ np.log(wieght)", "Did you mean `weight`"),
        ("mpg ~ POWER", "no column `POWER`"),
        ("mpg ~ nothing(weight)", "cannot compute `nothing.*NameError"),
        ("mpg ~ I(weight.sum())", "one value for each"),
        ("mpg + year ~ weight", "one outcome"),
        ("mpg ~ weight | year", "one right side"),
        ("weight", "needs an outcome"),
        ("mpg ~ name:C(weight)", "limit"),
    ],
)
def test_what_cannot_be_right_is_refused(formula, message):
    with pytest.raises(tm.PytidycvError, match=message):
        tm.lm(Formula(formula), AUTO)
