"""Sharing cross-products between resamples gives what plain refits give."""

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pytidycv import (
    PytidycvWarning,
    control_grid,
    linear_reg,
    load_dataset,
    logistic_reg,
    multinom_reg,
    poisson_reg,
    recipe,
    tune,
    vfold_cv,
    workflow,
)
from pytidycv.core.design import Design, Invariance
from pytidycv.core.folds import ListedFolds, Partition
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import SharedJob, Training
from pytidycv.engines.net.glmnet import GaussianNet

N = 60
FIVE_FOLDS = Partition(np.arange(N)[None] % 5, 5)
PENALTIES = [0.1, 0, 2, 1e-10, 0.1]


def job_of(columns, folds=FIVE_FOLDS, weights=None, offset=None):
    names = tuple(map(str, range(len(columns))))
    design = Design(Matrix.of_columns(list(columns), N), names, offset=offset)
    y = columns[0] + np.random.default_rng(1).normal(size=N)
    return SharedJob(Training(design, y, weights=weights), None, design, folds, PENALTIES)


def shared_resamples(engine, job):
    """Check the resamples that the engine vouches for, and list them."""
    shared = engine.share(job)
    plain = [
        engine.fit(job.training.take(job.folds.in_id(each)))
        .predict(job.design.take(job.folds.out_id(each)), job.submodels)
        .values
        for each in shared.resamples
    ]
    assert_allclose(shared.predictions.values, np.hstack(plain), rtol=1e-8, atol=1e-8)
    return shared.resamples.tolist()


@pytest.fixture
def columns():
    return np.random.default_rng(0).normal(size=(4, N))


@given(
    mixture=st.sampled_from([0, 0.4, 1]),
    standardize=st.booleans(),
    intercept=st.booleans(),
    factors=st.sampled_from([None, (0, 1, 2, np.inf)]),
    bootstrap=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_equals_plain_refits(mixture, standardize, intercept, factors, bootstrap, seed):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(4, N)) * [[1], [100], [0.01], [1]] + rng.normal(size=N) + 5
    draws = ListedFolds(N, tuple(rng.integers(N, size=(5, N))), (None,) * 5)
    job = job_of(columns, draws if bootstrap else FIVE_FOLDS, rng.random(N), rng.normal(size=N))
    engine = GaussianNet(1, mixture, standardize, intercept, factors)
    assert shared_resamples(engine, job) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("mixture", [0, 0.5, 1])
def test_columns_that_are_always_constant_or_redundant_are_shared(columns, mixture):
    job = job_of([*columns, np.zeros(N), *np.eye(3)[np.arange(N) % 3].T])
    assert shared_resamples(GaussianNet(1, mixture), job) == [0, 1, 2, 3, 4]


def test_declines_the_fold_in_which_a_column_is_constant(columns):
    job = job_of([*columns, (np.arange(N) == 2) * 1.0])
    assert shared_resamples(GaussianNet(1), job) == [0, 1, 3, 4]


def test_declines_the_fold_in_which_two_columns_are_equal(columns):
    job = job_of([*columns, columns[1] + (np.arange(N) == 3)])
    assert shared_resamples(GaussianNet(1), job) == [0, 1, 2, 4]


def test_declines_where_precision_is_lost(columns):
    assert GaussianNet(1).share(job_of([*columns, columns[0] + 1e-5 * np.sin(range(N))])) is None


def test_needs_the_same_rows_unless_the_fit_standardises_them(columns):
    assert GaussianNet().shares_from == Invariance.SCALE
    assert GaussianNet(standardize=False).shares_from == Invariance.ROWS
    assert GaussianNet(intercept=False).shares_from == Invariance.ROWS
    job = job_of(columns)
    training = evolve(job.training, design=evolve(job.design, intercept=False))
    assert GaussianNet(1).share(evolve(job, training=training)) is None


@pytest.mark.parametrize("standardize", [True, False])
def test_tuning_with_a_recipe_is_the_same_either_way(standardize):
    data = load_dataset("Hitters").dropna()
    steps = recipe("Salary ~ .", data).step_dummy("League", "Division", "NewLeague")
    spec = linear_reg(penalty=tune()).set_engine("glmnet", standardize=standardize)
    flow = workflow(steps.step_normalize("Hits", "Years", "CRuns"), spec)
    folds, grid = vfold_cv(data, 5, seed=1), {"penalty": [1e-10, 0.5, 30]}
    shared, plain = (
        flow.tune_grid(folds, grid=grid, control=control_grid(share_work=share)).collect_metrics()
        for share in (True, False)
    )
    assert_allclose(shared["mean"], plain["mean"], rtol=1e-9)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("model", [linear_reg, logistic_reg, multinom_reg, poisson_reg])
def test_wide_data_with_missing_values_is_the_same_either_way(model, normalize):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(24, 40))).add_prefix("x")
    counts = (data["x0"].rank() % 24 // (12 if model is logistic_reg else 8)).astype(int)
    data["y"] = counts.astype("category") if model in (logistic_reg, multinom_reg) else counts
    data.loc[3, "x1"] = np.nan
    steps = recipe("y ~ .", data)
    steps = steps.step_normalize("x0", "x2") if normalize else steps
    flow = workflow(steps, model(penalty=tune()).set_engine("glmnet"))
    with pytest.warns(PytidycvWarning, match="missing"):
        shared, plain = [
            flow.tune_grid(
                vfold_cv(data, 3, seed=1),
                grid={"penalty": [0.01, 0.1]},
                control=control_grid(share_work=share, save_pred=True),
            ).collect_predictions()
            for share in (True, False)
        ]
    pd.testing.assert_frame_equal(shared, plain, rtol=1e-7)
