import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pytidycv as tm
from pytidycv.engines.subsets.leaps import Leaps

HITTERS = tm.load_dataset("Hitters").dropna()
SCHEMES = {
    "vfold": lambda data: tm.vfold_cv(data, v=3, repeats=2, seed=1),
    "bootstrap": lambda data: tm.bootstraps(data, times=3, seed=1),
    "rolling": lambda data: tm.rolling_origin(data, initial=6, assess=4, skip=9),
}
MESSES = {
    "clean": lambda d: d,
    "missing": lambda d: d.assign(a=d.a.mask(d.index % 9 == 0), y=d.y.mask(d.index % 11 == 0)),
    "collinear": lambda d: d.assign(c=d.a - d.b),
    "nearly collinear": lambda d: d.assign(c=d.a + 1e-5 * d.c),
    "rare": lambda d: d.assign(c=(d.index == 3) * 1.0),
    "far from zero": lambda d: d.assign(a=d.a + 1e7, b=d.b * 1e-9),
    "constant up to rounding": lambda d: d.assign(c=np.where(d.c > 0, 0.3, 0.1 + 0.2)),
    "perfect": lambda d: d.assign(y=d.a - d.b),
}


def held_out(workflow, folds):
    control = tm.control_grid(save_pred=True)
    results = workflow.tune_grid(folds, grid={"nvmax": [2, 3, 9]}, metrics=tm.rmse, control=control)
    return results.collect_predictions()[".pred"]


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@settings(max_examples=20)
@given(
    st.integers(0, 999),
    st.sampled_from(list(SCHEMES)),
    st.sampled_from(list(MESSES)),
    st.sampled_from([{}, {"method": "forward"}, {"method": "backward"}, {"force_in": "b"}]),
    st.sampled_from(["formula", "offset", "weights", "recipe"]),
)
def test_shared_fits_are_plain_refits(seed, scheme, mess, options, preprocessor):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(40, 5)), columns=list("abcdy"))
    groups, weights = pd.Categorical(rng.choice(list("pqr"), 40)), rng.integers(0, 4, 40)
    data = MESSES[mess](data.assign(y=data.y + data.a + data.d / 2, g=groups, w=weights))
    formula = "y ~ a + b + c + d + g" + " + offset(w)" * (preprocessor == "offset")
    if preprocessor == "recipe":
        formula = tm.recipe(formula, data).step_dummy("g").step_normalize("a", "b")
    workflow = tm.workflow(formula, tm.linear_reg().set_engine("leaps", nvmax=tm.tune(), **options))
    if preprocessor == "weights":
        workflow = workflow.add_case_weights(tm.importance_weights("w"))
    folds = SCHEMES[scheme](data)
    shared = held_out(workflow, folds)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Leaps, "shares_from", None)
        np.testing.assert_allclose(shared, held_out(workflow, folds), rtol=1e-7, atol=1e-8)


def test_the_search_runs_inside_each_fold_without_a_plain_fit(monkeypatch):
    folds = tm.vfold_cv(HITTERS, v=3, seed=1)
    by_hand = []
    for split in folds:
        fit = tm.regsubsets("Salary ~ .", split.analysis(), nvmax=9)
        by_hand += [x for size in (2, 3, 9) for x in fit.predict(split.assessment(), size)]
    monkeypatch.setattr(Leaps, "fit", None)
    workflow = tm.workflow("Salary ~ .", tm.linear_reg().set_engine("leaps", nvmax=tm.tune()))
    np.testing.assert_allclose(np.sort(held_out(workflow, folds)), np.sort(by_hand))


def test_a_fitted_workflow_is_the_subset_of_its_size():
    fit = tm.workflow("Salary ~ .", tm.linear_reg().set_engine("leaps", nvmax=2)).fit(HITTERS)
    plain = tm.lm("Salary ~ Hits + CRBI", HITTERS)
    pd.testing.assert_frame_equal(fit.tidy(), plain.tidy()[["term", "estimate"]])
    np.testing.assert_allclose(fit.coef(), plain.coef())
    np.testing.assert_allclose(fit.predict(HITTERS)[".pred"], plain.predict(HITTERS))
    assert fit.glance()["adj.r.squared"][0] == pytest.approx(plain.glance()["adj.r.squared"][0])
    assert fit.extract_fit_engine().summary().which["CRBI"].all()
    with pytest.raises(tm.PytidycvError, match="too narrow"):
        fit.tidy(conf_int=True)
