"""Work that candidates share gives what each would get alone."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import (
    PytidycvError,
    all_numeric_predictors,
    control_grid,
    frequency_weights,
    linear_reg,
    recipe,
    tune,
    vfold_cv,
    workflow,
)
from pytidycv.core.design import Encoding
from pytidycv.core.errors import record_warnings
from pytidycv.core.table import Table
from pytidycv.recipes.steps.pca import PrincipalComponents

NUMBERS = all_numeric_predictors()
COUNTS = [0, 1, 3, 11]
# Each adds a step, and gives the values to try for it.
STEPS = {
    "normalize": (lambda r: r.step_normalize(NUMBERS), None),
    "dummy": (lambda r: r.step_dummy("g", "f"), None),
    "naomit": (lambda r: r.step_naomit(NUMBERS, skip=False), None),
    "log": (lambda r: r.step_log("y", skip=True), None),
    "taken": (lambda r: r.step_mutate(PC1="x^2"), None),
    "trim": (lambda r: r.step_impute_mean(NUMBERS, trim=tune()), [0, 0.2]),
    "degree": (lambda r: r.step_poly("x", degree=tune()), [1, 8, 45]),
    "corr": (lambda r: r.step_corr(NUMBERS, threshold=tune("corr")), [0.5, 1]),
    "pca": (lambda r: r.step_pca(NUMBERS, num_comp=tune("pca")), COUNTS),
    "share": (lambda r: r.step_pca(NUMBERS, threshold=tune("share"), prefix="S"), [0.5, 0.9, 1]),
    "pls": (lambda r: r.step_pls(NUMBERS, num_comp=tune("pls"), keep_original_cols=True), COUNTS),
    "some": (lambda r: r.step_pca("x", "z", num_comp=tune("some")), COUNTS),
}


def outcome_of(work):
    with record_warnings() as notes:
        try:
            return work(), notes
        except PytidycvError as error:
            return repr(error), notes


def assert_same_design(ours, plain):
    assert (ours.names, ours.levels, list(ours.missing)) == (
        plain.names,
        plain.levels,
        list(plain.missing),
    )
    np.testing.assert_allclose(ours.x.dense(), plain.x.dense(), rtol=1e-9, atol=1e-9)
    for name in ("rows", "unseen"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(plain, name))
    np.testing.assert_array_equal(ours.outcome.values, plain.outcome.values)


@settings(max_examples=30)
@given(
    columns=st.sets(st.sampled_from(["same", "g + f", "xm"])),
    steps=st.lists(st.sampled_from(list(STEPS)), max_size=3, unique=True),
    last=st.sampled_from(["pca", "pls", "share", "some", "normalize"]),
    indicators=st.sampled_from(["traditional", "none"]),
    seed=st.integers(0, 20),
)
def test_each_candidate_gets_what_it_would_alone(mixed, columns, steps, last, indicators, seed):
    rec, grid = recipe(" + ".join(["y ~ x + z + u + v", *sorted(columns)]), mixed), {}
    for name in dict.fromkeys([*steps, last]):
        rec = STEPS[name][0](rec)
        if STEPS[name][1] and len(grid) < 3:
            grid[name] = STEPS[name][1]
    rec = rec.finalize_marks(
        {name: values[1] for name in {last} - set(grid) if (values := STEPS[name][1])}
    )
    settings = list(itertools.product(*grid.values()))[seed % 3 :: 1 + len(grid) // 2]
    candidates = [rec.finalize_marks(dict(zip(grid, each, strict=True))) for each in settings]
    rows = np.random.default_rng(seed).permutation(len(mixed))
    training, held_out = Table.of(mixed).take(rows[8:]), Table.of(mixed).take(rows[:8])
    encoding = Encoding(indicators=indicators, codes_categories=indicators != "none")

    def alone(candidate):
        fitted, design = candidate.learn(training, encoding)
        return fitted, design, fitted.replay(held_out, outcome=True)

    shared = rec.learn_each(candidates, training, held_out, encoding)
    for candidate, learn in zip(candidates, shared, strict=True):
        (ours, notes), (plain, plain_notes) = (
            outcome_of(learn),
            outcome_of(partial(alone, candidate)),
        )
        assert notes == plain_notes
        if isinstance(plain, str):
            assert ours == plain
            continue
        assert_same_design(ours[1], plain[1])
        assert_same_design(ours[2], plain[2])
        with record_warnings():
            assert_same_design(ours[0].replay(held_out, outcome=True), plain[2])
        assert repr(ours[0]) == repr(plain[0])
        pd.testing.assert_frame_equal(ours[0].tidy(len(rec._steps)), plain[0].tidy(len(rec._steps)))


@pytest.mark.parametrize("is_last", [True, False])
def test_one_decomposition_serves_every_number_of_components(train, monkeypatch, is_last):
    calls, decompose = [], PrincipalComponents.decompose
    monkeypatch.setattr(
        PrincipalComponents, "decompose", lambda *given: calls.append(1) or decompose(*given)
    )
    rec = recipe("y ~ x + z + u + v", train).step_pca(NUMBERS, num_comp=tune())
    rec = rec if is_last else rec.step_scale(NUMBERS)
    candidates = [rec.finalize_marks({"num_comp": count}) for count in (2, 4, 1)]
    table = Table.of(train)
    designs = [learn()[1] for learn in rec.learn_each(candidates, table, table, Encoding())]
    assert [len(design.names) for design in designs] == [2, 4, 1]
    assert len(calls) == 1


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("step", ["pca", "pls", "share", "some"])
@pytest.mark.parametrize(
    "formula", ["y ~ x + z + u + v + k", "y ~ x + z + f + k", "xm ~ x + z + same + k"]
)
@pytest.mark.parametrize("first", ["nothing", "normalize", "weights"])
def test_tuning_components_gives_what_separate_fits_do(mixed, step, formula, first):
    rec = recipe(formula, mixed)
    rec = rec.step_normalize(NUMBERS) if first == "normalize" else rec
    flow = workflow(STEPS[step][0](rec), linear_reg())
    flow = flow.add_case_weights(frequency_weights("k")) if first == "weights" else flow
    grid, folds = {step: STEPS[step][1][-3:]}, vfold_cv(mixed, v=2, seed=1)
    shared, plain = (
        flow.tune_grid(folds, grid=grid, control=control_grid(share_work=x)).collect_metrics()
        for x in (True, False)
    )
    pd.testing.assert_frame_equal(shared, plain, rtol=1e-8)
