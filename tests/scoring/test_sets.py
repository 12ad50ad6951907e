import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, mean_absolute_error, roc_auc_score

from pytidycv import scoring
from pytidycv.core.errors import ArgumentError
from pytidycv.scoring import (
    accuracy,
    brier_class,
    f_meas,
    mae,
    metric_set,
    metric_tweak,
    mn_log_loss,
    new_class_metric,
    new_numeric_metric,
    new_prob_metric,
    rmse,
    rmse_vec,
    roc_auc,
    rsq,
    sens,
)
from pytidycv.scoring.sets import metrics_for

DATA = pd.DataFrame(
    {
        "y": list("aaabb"),
        "guess": list("abbbb"),
        ".pred_b": [0.2, 0.7, 0.6, 0.65, 0.9],
        "x": [1, 2, 3, 4, np.nan],
        "w": [1, 2, 3, 1, 2],
    }
)


def estimates(result):
    return result[".estimate"].tolist()


def test_metrics_for_a_mode():
    assert metrics_for(None, "regression") == (rmse, rsq)
    assert metrics_for(None, "classification") == (accuracy, roc_auc, brier_class)
    assert metrics_for(mae, "regression") == (mae,)
    assert metrics_for([rsq, mae], "regression") == (rsq, mae)
    mixed = metric_set(roc_auc, sens, brier_class, accuracy)
    assert metrics_for(mixed, "classification") == (sens, accuracy, roc_auc, brier_class)


def test_what_a_tweak_fixes_stays_fixed_in_a_set():
    chosen = metric_set(
        sens, metric_tweak("of_a", sens, event_level="a"), metric_tweak("f2", f_meas, beta=2)
    )
    found = chosen(DATA, "y", estimate="guess", event_level="second")
    assert found[".metric"].tolist() == ["sens", "of_a", "f2"]
    assert estimates(found) == pytest.approx([1, 1 / 3, 5 / 6])


def test_scikit_learn_functions_become_metrics():
    chosen = metric_set(mae, new_numeric_metric(mean_absolute_error, "minimize"))
    ours, theirs = estimates(chosen(DATA, "x", ".pred_b", case_weights="w"))
    assert ours == pytest.approx(theirs)
    for metric, function in ((roc_auc, roc_auc_score), (mn_log_loss, log_loss)):
        chosen = metric_set(metric, new_prob_metric(function, metric.direction))
        for event_level in ("a", "b"):
            ours, theirs = estimates(chosen(DATA, "y", ".pred_b", event_level=event_level))
            assert ours == pytest.approx(theirs)


def test_a_function_sees_labels_and_its_own_options():
    def loss(truth, estimate, price=1):
        return price * np.sum((truth == "a") & (estimate == "b"))

    metric = new_class_metric(loss, "minimize")
    assert metric(DATA, "y", "guess").iloc[0].tolist() == ["loss", "binary", 2]
    assert estimates(metric_tweak("dear", metric, price=5)(DATA, "y", "guess")) == [10]


def test_a_function_cannot_change_the_data():
    with pytest.raises(ValueError, match="read-only"):
        new_numeric_metric(lambda y, p: p.sort(), "zero")(DATA, "w", ".pred_b")


def test_everything_pickles():
    for name in scoring.__all__:
        original = getattr(scoring, name)
        assert pickle.loads(pickle.dumps(original)) == original
    chosen = metric_set(metric_tweak("f2", f_meas, beta=2), new_prob_metric(log_loss, "minimize"))
    assert pickle.loads(pickle.dumps(chosen)) == chosen


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (metric_set, "at least one"),
        (lambda: metrics_for("rmse", "regression"), "without quotes"),
        (lambda: metrics_for(["rmes"], "regression"), "Did you mean `rmse`"),
        (lambda: metrics_for(accuracy, "regression"), "cannot be scored with `accuracy`"),
        (lambda: metrics_for(rmse, "classification"), "cannot be scored with `rmse`"),
        (lambda: metric_set(rmse_vec), "Did you mean `rmse`"),
        (lambda: metric_set(log_loss), "new_prob_metric"),
        (lambda: metric_set(rmse, accuracy), "cannot mix"),
        (lambda: metric_set(rmse, metric_tweak("rmse", mae)), "named `rmse`"),
        (lambda: metric_tweak("f", f_meas, bta=2), "Did you mean `beta`"),
        (lambda: new_numeric_metric(max, "lower"), "`direction` must be"),
        (lambda: new_numeric_metric(lambda data, y, p: 0, "zero"), "two arrays"),
        (lambda: new_numeric_metric(lambda y, p: y, "zero")(DATA, "x", "w"), "one number"),
        (
            lambda: new_numeric_metric(lambda y, p: 0, "zero")(DATA, "x", "x", case_weights="w"),
            "cannot use them",
        ),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_a_wrong_call_names_the_tweaked_metric():
    with pytest.raises(ArgumentError, match=r"^f2\(\) missing"):
        metric_tweak("f2", f_meas, beta=2)(DATA)
