"""A step that a user writes works wherever a built-in one does."""

import pickle
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    ArgumentError,
    Change,
    LearnedStep,
    PytidycvError,
    Step,
    all_nominal,
    all_predictors,
    linear_reg,
    recipe,
    threshold,
    tune,
    tune_grid,
    vfold_cv,
    workflow,
)


class Cap(Step):
    title, accepts = "Capping", "numbers"
    share: float = Step.argument(default=0.1, parameter=threshold((0, 0.2)))

    def learn(self, names, data):
        caps = data.frame(names).quantile(1 - self.share)
        changes = [Change.of_numbers(x, partial(np.minimum, caps[x])) for x in names]
        return LearnedStep(names, changes, tidy={"cap": caps})


class Apply(Step):
    function: object
    into: str = "made"

    def learn(self, names, data):
        drops = [name for name in names if name not in data.having("outcome")]
        return LearnedStep(names, [Change.of_frame(names, self.into, self.function)], drops=drops)


def test_it_learns_prints_tidies_and_pickles(train, new):
    rec = recipe("y ~ x + z", train).add_step(Cap(all_predictors(), id="mine"))
    assert "Capping: all_predictors()" in repr(rec)
    assert rec.tidy().type.tolist() == ["cap"]
    fit = pickle.loads(pickle.dumps(workflow(rec, linear_reg()).fit(train)))
    trained, caps = fit.extract_recipe(), train[["x", "z"]].quantile(0.9)
    assert trained.tidy(id="mine").to_dict("list") == {
        "terms": ["x", "z"],
        "cap": caps.tolist(),
        "id": ["mine"] * 2,
    }
    assert trained.bake(new.assign(z=99)).z.tolist() == [caps.z] * len(new)


def test_it_is_tuned_on_workers_even_if_no_module_holds_it(train):
    class Floor(Step):
        share: float = Step.argument(parameter=threshold((0, 0.2)))

        def learn(self, names, data):
            low = data.frame(names).quantile(self.share)
            return LearnedStep(
                names, [Change.of_frame(names, names, lambda x: x.clip(low, axis=1))]
            )

    rec = recipe("y ~ x + z", train).add_step(Floor("x", "z", share=tune()))
    run = partial(
        tune_grid, linear_reg(), rec, vfold_cv(train, v=2, seed=1), grid={"share": [0, 0.2]}
    )
    here = run().collect_metrics()
    with joblib.parallel_config("loky", n_jobs=2):
        pd.testing.assert_frame_equal(run().collect_metrics(), here)
    assert here["mean"].nunique() == 4
    assert rec.extract_parameter_set_dials()["share"].range == (0, 0.2)


def test_it_can_make_columns_of_any_type(train):
    rec = recipe("y ~ g + gm", train).add_step(Apply("g", "gm", function=lambda x: x.g + x.gm))
    made = rec.prep().juice()
    assert list(made) == ["y", "made"]
    assert made.made.dropna().tolist() == (train.g + train.gm).dropna().tolist()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda: Cap, "called with its columns"),
        (lambda: Cap("x", shar=1), r"step_cap\(\) has no argument `shar`. Did you mean `share`"),
        (lambda: Apply("x"), "needs a value for `function`"),
        (lambda: Cap("g"), r"step_cap\(\): Column `g` holds text"),
        (lambda: Apply("x", function=lambda x: x.head()), r"shape \(40, 1\) \(got shape \(5, 1\)"),
        (lambda: Apply("x", function=abs, into="y"), "Two columns would be named `y`"),
        (lambda: Apply("x", "y", function=lambda x: x.x * x.y), "`made` from the outcome"),
    ],
)
def test_its_mistakes_are_named(train, step, message):
    with pytest.raises(PytidycvError, match=message):
        workflow(recipe("y ~ x + g", train).add_step(step()), linear_reg()).fit(train)


def test_completion_offers_only_verbs_and_steps(train):
    offered = {x for x in dir(recipe("y ~ x", train)) if not x.startswith(("_", "step_"))}
    assert offered == {
        *("add_step", "update_role", "prep", "bake", "juice", "tidy", "summary"),
        *("finalize_recipe", "extract_parameter_set_dials"),
    }


def test_an_argument_cannot_hide_a_method_of_step():
    with pytest.raises(ArgumentError, match="cannot have an argument `terms`"):

        class Clashing(Step):
            terms: int = 3


def test_it_does_nothing_if_its_selector_picks_no_column(train):
    class Doubled(Step):
        def learn(self, names, data):
            return LearnedStep(names, [Change.of_frame(names, names, lambda rows: 2 * rows)])

    trained = recipe("y ~ x", train).add_step(Doubled(all_nominal())).prep()
    assert trained.bake(train).x.tolist() == train.x.tolist()
    summed = Apply(all_nominal(), function=lambda rows: rows.sum(axis=1))
    assert list(recipe("y ~ x", train).add_step(summed).prep().bake(train)) == ["x", "y"]


def test_one_column_to_drop_needs_no_list(train):
    class Drop(Step):
        def learn(self, names, data):
            return LearnedStep(names, drops=names[0])

    assert list(recipe("y ~ x + xm", train).add_step(Drop("xm")).prep().juice()) == ["x", "y"]


def test_it_can_raise_its_own_kind_of_error():
    class TooLarge(ArgumentError):
        def __init__(self, name, limit):
            super().__init__(f"`{name}` must be at most {limit}.")

    def check_share(name, value):
        raise TooLarge(name, 1)

    class Checked(Cap):
        share: float = Step.argument(check_share)

    with pytest.raises(TooLarge, match=r"^step_checked\(\): `share` must be at most 1.$"):
        Checked("x", share=2)
