"""A worse model never gets a better score, and a metric that fails costs only itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import pytidycv as tm
from pytidycv.core.arrays import bounds_of
from pytidycv.core.column import Column
from pytidycv.core.outcome import Predictions
from pytidycv.scoring.score import score

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.core.errors.PytidycvWarning")

RATES = ["sens", "spec", "precision", "f_meas", "bal_accuracy", "j_index", "ppv", "npv"]
AVERAGES = ["macro", "macro_weighted", "micro"]


def classes(codes, count):
    return pd.Categorical.from_codes(codes, list("abcde")[:count])


def draw(seed, n_predicted=3):
    rng = np.random.default_rng(seed)
    return np.r_[0, 1, 2, rng.integers(3, size=6)], rng.integers(n_predicted, size=9)


def test_pr_auc_of_constant_scores_is_the_prevalence():
    assert tm.pr_auc_vec([1] + [0] * 99, [0.5] * 100) == pytest.approx(0.01)
    assert tm.pr_auc_vec([1, 0, 1, 0], [0.9, 0.9, 0.5, 0.1]) == pytest.approx(1 / 4 + 7 / 24)


def test_f_of_an_event_that_is_never_predicted_is_zero():
    assert tm.f_meas_vec([1, 0, 0], [0, 0, 0]) == 0
    assert tm.f_meas_vec(list("aabbcc"), list("aabbbb")) == pytest.approx(5 / 9)


@given(seed=st.integers(0, 999), count=st.integers(1, 3))
def test_f_of_a_class_that_is_never_predicted_counts_as_in_scikit_learn(seed, count):
    truth, guess = draw(seed, count)
    expected = sk.precision_recall_fscore_support(truth, guess, average="macro", zero_division=0)
    assert tm.f_meas_vec(classes(truth, 3), classes(guess, 3)) == pytest.approx(expected[2])


@pytest.mark.parametrize("estimator", AVERAGES)
@pytest.mark.parametrize("name", [*RATES, "detection_prevalence"])
def test_an_unused_level_changes_no_average(name, estimator):
    truth, guess = draw(1)
    metric = getattr(tm, f"{name}_vec")
    found = [metric(classes(truth, k), classes(guess, k), estimator=estimator) for k in (3, 5)]
    assert found[1] == pytest.approx(found[0])


@pytest.mark.parametrize("metric", [tm.roc_auc_vec, tm.pr_auc_vec])
def test_an_unused_level_changes_no_area(metric):
    truth, chances = draw(2)[0], np.random.default_rng(0).dirichlet(np.ones(3), 9)
    padded = metric(classes(truth, 4), np.c_[chances, np.zeros(9)], estimator="macro")
    assert padded == pytest.approx(metric(classes(truth, 3), chances, estimator="macro"))


@given(seed=st.integers(0, 999), wrong=st.integers(1, 3), estimator=st.sampled_from(AVERAGES))
def test_spoiling_a_right_prediction_never_raises_a_score(seed, wrong, estimator):
    truth, guess = draw(seed)
    metrics = [getattr(tm, name).with_settings(estimator) for name in RATES]
    both = np.array([[0, *guess[1:]], [wrong, *guess[1:]]])
    predictions = Predictions(np.eye(4)[both])
    found = score(metrics, Column("category", truth, tuple("abcd")), predictions, bounds_of([9]))
    assert not (found.values[:, 1] > found.values[:, 0] + 1e-12).any()


def test_predictions_that_differ_only_by_rounding_explain_nothing():
    assert np.isnan(tm.rsq_vec([1, 2, 1, 2], [0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2]))


def test_a_failing_metric_loses_only_the_values_where_it_fails():
    flaky = tm.new_numeric_metric(lambda y, p: 1 / int(p[0]), "minimize", "flaky")
    truth, values = Column("double", np.ones(4)), np.array([[1.0, 1, 2, 2], [4, 4, 0, 0]])
    found = score([flaky, tm.mae], truth, Predictions(values), bounds_of([2, 0, 2]))
    np.testing.assert_equal(found.values[..., ::2], [[[1, 0.5], [0.25, np.nan]], [[0, 1], [3, 1]]])
    note = "The metric `flaky` failed. ZeroDivisionError: division by zero"
    assert [each for each in found.notes if each[0] != 1] == [(2, 1, note)]
    with pytest.raises(ZeroDivisionError):
        flaky(pd.DataFrame({"y": [1.0], "p": [0.0]}), "y", "p")
