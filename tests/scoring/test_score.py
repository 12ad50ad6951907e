from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytidycv import scoring
from pytidycv.core.arrays import bounds_of
from pytidycv.core.column import Column
from pytidycv.core.outcome import Predictions
from pytidycv.scoring import Metric, accuracy, mae, metric_tweak, mse, rmse, rsq, rsq_trad, sens
from pytidycv.scoring.score import pooled_std_err, score

EVERY = [each for each in map(vars(scoring).get, scoring.__all__) if isinstance(each, Metric)]
NUMERIC = [each for each in EVERY if each.needs == "numeric"]
CLASSIFYING = [each for each in EVERY if each.needs != "numeric"]


def random_case(rng, n_rows, n_classes, n_candidates=1):
    if not n_classes:
        truth = Column("double", rng.normal(5, size=n_rows))
        return NUMERIC, truth, rng.normal(5, size=(n_candidates, n_rows))
    truth = Column("category", rng.integers(n_classes, size=n_rows), tuple("abc"[:n_classes]))
    return CLASSIFYING, truth, rng.dirichlet(np.ones(n_classes), (n_candidates, n_rows))


@given(
    seed=st.integers(0, 1000),
    sizes=st.lists(st.integers(0, 12), min_size=1, max_size=5),
    n_classes=st.sampled_from([0, 2, 3]),
    missing=st.sampled_from([0, 0.2]),
    weighted=st.booleans(),
    cells=st.sampled_from([1, 30, 10_000]),
)
def test_one_call_equals_a_call_for_each_part(seed, sizes, n_classes, missing, weighted, cells):
    rng, bounds = np.random.default_rng(seed), bounds_of(sizes)
    metrics, truth, values = random_case(rng, bounds[-1], n_classes, 3)
    values[rng.random(values.shape[:2]) < missing] = np.nan
    truth.values[rng.random(len(truth)) < missing] = -1 if n_classes else np.nan
    weights = rng.choice([0, 0.3, 1, 4], len(truth)) if weighted else None
    with patch("pytidycv.scoring.batch._BATCH_CELLS", cells):
        together = score(metrics, truth, Predictions(values), bounds, weights=weights, unused=())
    notes = []
    for segment, (start, stop) in enumerate(pairwise(bounds)):
        for candidate, predicted in enumerate(values):
            rows = np.arange(start, stop)
            rows = rows[~np.isnan(predicted[rows, 0] if n_classes else predicted[rows])]
            alone = score(
                metrics,
                truth.take(rows),
                Predictions(predicted[None, rows]),
                bounds_of([len(rows)]),
                weights=weights[rows] if weighted else None,
                unused=(),
            )
            np.testing.assert_allclose(
                together.values[:, candidate, segment], alone.values[:, 0, 0], 1e-9, 1e-12
            )
            notes += [(segment, candidate, message) for *_, message in alone.notes]
    assert sorted(together.notes) == sorted(notes)


@given(seed=st.integers(0, 1000), n_classes=st.sampled_from([0, 2, 3]))
def test_weights_act_as_repeated_rows_at_any_scale(seed, n_classes):
    rng = np.random.default_rng(seed)
    metrics, truth, values = random_case(rng, 15, n_classes)
    changed = {"ccc": {"bias": True}, "roc_auc": {"estimator": "macro"}}
    metrics = [each.with_settings(**changed.get(each.name, {})) for each in metrics]
    counts = rng.integers(1, 4, 15)
    rows = np.arange(15).repeat(counts)
    repeated = score(
        metrics, truth.take(rows), Predictions(values[:, rows]), bounds_of([len(rows)])
    )
    for scale in (1.0, 1e-3 / 7, 1000.0):
        found = score(metrics, truth, Predictions(values), bounds_of([15]), weights=counts * scale)
        np.testing.assert_allclose(found.values, repeated.values, 1e-9, 1e-12)


def test_notes_say_where_and_why():
    truth = Column("double", np.array([1.0, 2, 3, 4, 5]))
    values = np.array([[1, 2, 4, 4, 5], [0.1, 0.1, 0.1, 4, 6]])
    scores = score([rmse, rsq], truth, Predictions(values), bounds_of([3, 0, 2]))
    assert scores.estimators == ("standard", "standard")
    assert [note[:2] for note in scores.notes] == [(0, 1), (1, 0), (1, 1)]
    assert "`rsq` is undefined" in scores.notes[0][2]
    assert "No row" in scores.notes[1][2]


def test_given_classes_and_a_tweaked_event_are_used():
    truth = Column("category", np.array([0, 0, 1, 1]), ("a", "b"))
    predictions = Predictions(np.full((1, 4, 2), 0.5), np.array([[0, 1, 1, 1]]))
    metrics = [sens, metric_tweak("of_b", sens, event_level="b")]
    assert score(metrics, truth, predictions, bounds_of([4])).values.ravel().tolist() == [0.5, 1]
    assert score([sens], truth, predictions, bounds_of([4]), event=1).values.item() == 1


def test_r_squared_keeps_its_digits_at_a_large_offset():
    truth, estimate = np.array([1.0, 2, 4, 7]), np.array([[2.0, 1, 5, 6]])
    plain, shifted = (
        score(
            [rsq, rsq_trad],
            Column("double", truth + at),
            Predictions(estimate + at),
            bounds_of([4]),
        )
        for at in (0, 1e12)
    )
    np.testing.assert_allclose(shifted.values, plain.values, 1e-13)


def test_pooled_standard_errors():
    _, truth, values = random_case(np.random.default_rng(1), 30, 0, 2)
    values[1, :4] = np.nan
    errors, predictions = truth.values - values, Predictions(values)

    def of_mean(losses):
        return np.nanstd(losses, axis=1, ddof=1) / np.sqrt([30, 26])

    np.testing.assert_allclose(pooled_std_err(mae, truth, predictions), of_mean(abs(errors)))
    np.testing.assert_allclose(
        pooled_std_err(mse, truth, predictions, weights=np.full(30, 3.0)), of_mean(errors**2)
    )
    np.testing.assert_allclose(
        pooled_std_err(rmse, truth, predictions),
        of_mean(errors**2) / (2 * np.sqrt(np.nanmean(errors**2, axis=1))),
    )
    assert np.isnan(pooled_std_err(rsq, truth, predictions)).tolist() == [True, True]


def test_pooled_standard_error_of_accuracy():
    truth = Column("category", np.array([0, 0, 1, 1]), ("a", "b"))
    predictions = Predictions(np.eye(2)[None, [0, 1, 1, 1]])
    assert pooled_std_err(accuracy, truth, predictions) == pytest.approx([0.25])
