from unittest import mock

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pytidycv import (
    control_resamples,
    discrim_linear,
    discrim_quad,
    linear_reg,
    logistic_reg,
    multinom_reg,
    poisson_reg,
    vfold_cv,
)
from pytidycv.core.design import Design
from pytidycv.core.errors import record_warnings
from pytidycv.core.folds import ListedFolds, Partition, WindowFolds
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import SharedJob, Training
from pytidycv.engines.linear import sharing

SPECS = [logistic_reg(), poisson_reg(), multinom_reg(), discrim_linear(), discrim_quad()]
SCHEMES = ["vfold", "loo", "bootstrap"]
QUIRKS = ["steep", "rare", "aliased", "constant", "offset", "weights", "missing"]


def make_folds(scheme, n, random):
    if scheme == "bootstrap":
        return ListedFolds(n, tuple(random.integers(n, size=(8, n))), (None,) * 8)
    v, repeats = (n, 1) if scheme == "loo" else (4, 2)
    return Partition(np.array([random.permutation(n) % v for _ in range(repeats)]), v)


def make_job(spec, scheme, n, seed, quirks=()):
    random, engine = np.random.default_rng(seed), spec.build_engine()
    x = random.normal(size=(2, n))
    scores = np.array([0 * x[0], x[0], x[1] - x[0]]) * (4 if "steep" in quirks else 0.5)
    classes = {"poisson_reg": (), "logistic_reg": ("a", "b")}.get(spec.name, ("a", "b", "c"))
    if classes:
        y = (scores + random.gumbel(size=(3, n)))[: len(classes)].argmax(axis=0)
        y[: 2 * len(classes)] = np.tile(np.arange(len(classes)), 2)
    else:
        y = random.poisson(np.exp(scores[1] / 2)).astype(float)
    columns = [x[0] * 1e4 + 1e8, x[1]]
    columns += [(np.arange(n) < 6).astype(float)] * ("rare" in quirks)
    columns += [2 * x[1]] * ("aliased" in quirks)
    columns += [np.full(n, 0.1)] * ("constant" in quirks)
    offset = random.normal(size=n) / 3 if "offset" in quirks and engine.takes_offset else None
    weights = random.uniform(0.5, 3, n) if "weights" in quirks and engine.takes_weights else None
    design = Design(Matrix.of_columns(columns, n), tuple("pqrst"[: len(columns)]), offset=offset)
    training = Training(design, y, classes, weights)
    rows = np.arange(n - 3) if "missing" in quirks else None
    kept = training if rows is None else training.take(rows)
    return engine, SharedJob(kept, rows, design, make_folds(scheme, n, random), None)


def assert_same_model(found, expected):
    for verb in "coefficient_columns", "likelihood_measures":
        values = (list(getattr(model, verb)().values()) for model in (found, expected))
        assert_allclose(*values, rtol=1e-6, atol=1e-9)
    assert found.iterations == expected.iterations


def vouched_share(engine, job):
    """Check each shared resample against its plain fit, warnings included."""
    with record_warnings() as shared_notes:
        shared = engine.share(job)
    if shared is None:
        return 0
    bounds = job.folds.held_out(shared.resamples)[1]
    for position, resample in enumerate(shared.resamples):
        rows, held = job.folds.in_id(resample), job.folds.out_id(resample)
        with record_warnings() as notes:
            model = engine.fit(job.training.take(rows[rows < len(job.training.y)]))
        assert notes == shared_notes
        found = shared.predictions.values[:, bounds[position] : bounds[position + 1]]
        assert_allclose(found, model.predict(job.design.take(held)).values, rtol=1e-6, atol=1e-7)
        if shared.make_model and position < 8:
            with record_warnings():
                assert_same_model(shared.make_model(position), model)
    return len(shared.resamples) / len(job.folds)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_ordinary_resamples_are_all_shared(spec, scheme):
    assert vouched_share(*make_job(spec, scheme, 70, 1, {"offset", "weights", "missing"})) == 1


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_rows_that_span_several_blocks(spec):
    assert vouched_share(*make_job(spec, "vfold", 12_000, 2)) == 1


@settings(max_examples=120)
@given(
    st.sampled_from(SPECS),
    st.sampled_from(SCHEMES),
    st.integers(15, 50),
    st.integers(0, 10_000),
    st.sets(st.sampled_from(QUIRKS)),
)
def test_what_is_shared_equals_plain_fits(spec, scheme, n, seed, quirks):
    vouched_share(*make_job(spec, scheme, n, seed, quirks))


@settings(max_examples=20)
@given(
    st.integers(0, 10_000),
    st.sampled_from([40, 9000]),
    st.sampled_from([(), ("missing", "weights")]),
)
def test_windows_in_any_order_equal_plain_fits(seed, n, quirks):
    _, job = make_job(poisson_reg(), "vfold", n, seed, quirks)
    random = np.random.default_rng(seed)
    starts = random.integers(n - 20, size=6)
    stops = random.integers(starts + 15, n - 3)
    folds = WindowFolds(n, np.column_stack([starts, stops, stops, stops + 2]))
    with mock.patch.object(sharing, "_OVERLAP", 0):
        assert vouched_share(linear_reg(engine="glm").build_engine(), evolve(job, folds=folds)) == 1


def test_a_resample_that_is_separated_is_declined():
    data = pd.DataFrame({"x": np.arange(8.0), "y": [0, 0, 0, 1, 0, 1, 1, 1]})
    design = Design(Matrix.of_columns([data["x"].to_numpy()], 8), ("x",))
    training = Training(design, data["y"].to_numpy(), ("a", "b"))
    job = SharedJob(training, None, design, Partition(np.arange(8)[None], 8), None)
    for spec in (logistic_reg(), multinom_reg()):
        assert spec.build_engine().share(job).resamples.tolist() == [0, 1, 2, 5, 6, 7]


@pytest.mark.parametrize(
    "spec", [logistic_reg().set_engine("glm", maxit=2), multinom_reg(penalty=1)]
)
def test_a_fit_that_is_not_the_plain_optimum_is_not_shared(spec):
    engine, job = make_job(spec, "vfold", 70, 1)
    assert engine.share(job) is None


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("formula", ["y ~ g", "y ~ g + x + h"])
@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_messy_data_gives_the_same_tables_either_way(spec, formula):
    """With one factor, a level whose classes are balanced in some fold gives an exact tie."""
    random, n = np.random.default_rng(3), 90
    y = random.integers(2 if spec.name == "logistic_reg" else 3, size=n)
    data = pd.DataFrame(
        {
            "y": y if spec.mode == "regression" else pd.Categorical(y, [9, *np.unique(y)]),
            "g": random.choice(list("pqr"), n),
            "x": np.where(np.arange(n) % 9, random.normal(size=n), np.nan),
            "h": np.where(np.arange(n) == 4, "rare", random.choice(list("uv"), n)),
        }
    )
    if spec.name == "discrim_quad":
        formula = formula.removesuffix(" + h")
    folds = vfold_cv(data, 3, repeats=6, seed=1)
    shared, plain = (
        spec.fit_resamples(
            formula, folds, control=control_resamples(share_work=share, save_pred=True)
        ).collect_predictions()
        for share in (True, False)
    )
    pd.testing.assert_frame_equal(shared, plain, rtol=1e-6, atol=1e-7)
