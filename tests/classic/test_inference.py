import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pytidycv as tm
from pytidycv.core.errors import record_warnings

R = json.loads((Path(__file__).parent / "r" / "inference.json").read_text())
DATA = {name: tm.load_dataset(name) for name in ("Auto", "Carseats", "Boston")}
AUTO, SEATS, BOSTON = DATA.values()


@pytest.mark.parametrize("case", R["cases"], ids=lambda x: f"{x['family']}-{x['link']}")
def test_the_answers_are_rs(case):
    data = DATA[case["data"]]
    if case["family"] is None:
        fit = tm.lm(case["formula"], data, weights=case["weights"])
    else:
        family = getattr(tm, case["family"])(link=case["link"])
        fit = tm.glm(case["formula"], family, data, weights=case["weights"])
    influence = (tm.hatvalues, tm.rstandard, tm.rstudent, tm.cooks_distance)
    kinds = ("deviance", "pearson", "working", "response")
    with record_warnings():
        inflation = tm.vif(fit)
    found = {
        "coefficients": tm.coef(tm.summary(fit)),
        "confint": tm.confint(fit, level=0.9),
        "vcov": tm.vcov(fit),
        "measures": [verb(fit) for verb in (tm.AIC, tm.BIC, tm.logLik, tm.deviance, tm.nobs)],
        "influence": np.column_stack([verb(fit).iloc[:3] for verb in influence]),
        "residuals": np.column_stack([tm.residuals(fit, kind).iloc[:3] for kind in kinds]),
        "predictions": tm.predict(fit, data.head(3), type="response", se_fit=True),
        "terms": tm.anova(fit).table,
        "models": tm.anova(tm.update(fit, case["smaller"]), fit).table,
        "vif": inflation,
    }
    for name, expected in case["answers"].items():
        assert_allclose(found[name], np.array(expected, dtype=float), rtol=1e-6, err_msg=name)


def test_printouts_are_rs():
    line, curve = tm.lm("medv ~ lstat", BOSTON), tm.lm("medv ~ lstat + I(lstat^2)", BOSTON)
    logistic = tm.glm("US ~ Advertising + Price", tm.binomial, SEATS)
    summaries = {
        "line": line,
        "all": tm.lm("medv ~ .", BOSTON),
        "seats": tm.lm("Sales ~ . + Income:Advertising + Price:Age", SEATS),
        "logistic": logistic,
        "quasi": tm.glm("cylinders ~ weight", "quasipoisson", AUTO),
    }
    found = {name: str(fit.summary()).split("\n\n", 1)[1] for name, fit in summaries.items()}
    found |= {"terms": tm.anova(curve), "models": tm.anova(line, curve)}
    found["deviance"] = tm.anova(logistic)
    for name, expected in R["printouts"].items():
        straight = expected.replace("\u2018", "'").replace("\u2019", "'")
        assert str(found[name]).split() == straight.split()


def test_anova_is_tidied_under_brooms_names():
    small, large = tm.lm("mpg ~ year", AUTO), tm.lm("mpg ~ year + weight", AUTO)
    by_term, by_model = tm.tidy(tm.anova(large)), tm.tidy(tm.anova(small, large))
    assert list(by_term) == ["term", "df", "sumsq", "meansq", "statistic", "p.value"]
    assert by_term["term"].tolist() == ["year", "weight", "Residuals"]
    assert by_model["term"].tolist() == ["mpg ~ year", "mpg ~ year + weight"]
    assert by_model["statistic"][1] == pytest.approx(by_term["statistic"][1])


def test_anova_with_an_aliased_term_or_none():
    with record_warnings():
        fit = tm.lm("mpg ~ year + I(2 * year) + weight", AUTO)
    assert tm.anova(fit).table.equals(tm.anova(fit).table.loc[["year", "weight", "Residuals"]])
    assert tm.anova(tm.lm("mpg ~ 1", AUTO)).table["Df"].tolist() == [391]
    assert tm.anova(tm.glm("US ~ 1", "binomial", SEATS)).table["Resid. Df"].tolist() == [399]


def test_several_criteria_make_a_table():
    small, large = tm.lm("mpg ~ year", AUTO), tm.lm("mpg ~ year + weight", AUTO)
    assert tm.AIC(small, large).to_numpy().tolist() == [[3, tm.AIC(small)], [4, tm.AIC(large)]]
    assert tm.AIC(small, k=np.log(392)) == pytest.approx(tm.BIC(small))
    with pytest.warns(tm.PytidycvWarning, match="different numbers of rows"):
        tm.BIC(small, small.update(subset=range(99)))


def test_a_family_reaches_a_spec_and_a_workflow():
    family = tm.Gamma(link="log")
    flow = tm.workflow("mpg ~ weight", tm.linear_reg().set_engine("glm", family=family)).fit(AUTO)
    direct = tm.glm("mpg ~ weight", family, AUTO)
    assert_allclose(flow.predict(AUTO)[".pred"], direct.predict(type="response"))
    assert_allclose(tm.confint(flow, "weight"), direct.confint().iloc[1:])
    spec = tm.logistic_reg().set_engine("glm", family=tm.binomial(link="cloglog"))
    direct = tm.glm("Urban ~ Price", tm.binomial("cloglog"), SEATS)
    assert_allclose(spec.fit("Urban ~ Price", SEATS).coef(), direct.coef())


def test_bounds_of_the_mean_rise_under_a_falling_link():
    bounds = tm.glm("mpg ~ weight", "Gamma", AUTO).predict(AUTO, type="conf_int")
    assert (bounds[".pred_lower"] < bounds[".pred_upper"]).all()


def year(**arguments):
    return tm.lm("mpg ~ year", AUTO, **arguments)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: tm.anova(year(), year(subset=range(99))), "fitted to 392 and another to 99"),
        (lambda: tm.anova(year(), tm.lm("log(mpg) ~ year", AUTO)), "same outcome"),
        (lambda: tm.anova(year(), tm.glm("mpg ~ year", "Gamma", AUTO)), "one family"),
        (lambda: tm.confint(year(), "yeer"), "Did you mean `year`"),
        (lambda: tm.vif(year()), "two terms or more"),
        (lambda: tm.vcov(tm.null_model("regression").fit("mpg ~ year", AUTO)), '"lm" or "glm"'),
        (lambda: tm.hatvalues(tm.linear_reg()), "Call fit"),
        (lambda: tm.binomial(link="probbit"), "Did you mean `probit`"),
        (lambda: tm.glm("mpg ~ year", "gamma", AUTO), "Did you mean `Gamma`"),
        (lambda: tm.glm("I(mpg - 20) ~ year", "Gamma", AUTO), "above 0"),
        (lambda: tm.glm("US ~ Advertising", tm.binomial("log"), SEATS), "cannot have"),
        (lambda: tm.logistic_reg().set_engine("glm", family=tm.poisson()), "binomial or quasi"),
    ],
)
def test_the_error_names_the_cause(job, message):
    with pytest.raises(tm.PytidycvError, match=message):
        job()
