import pickle

import joblib
import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

AUTO = tm.load_dataset("Auto")
SCORED = pd.DataFrame({"y": [1.0, 2, 3], "p": [1.0, 3, 5], "w": [1, 1, 2]})


def make_power_loss():
    @tm.define_metric("numeric", "minimize", over_rows="mean")
    def power_loss(batch, *, power=1):
        return abs(batch.errors) ** power

    return power_loss


def test_it_takes_options_and_weights_and_prints_as_the_built_in_ones_do():
    loss = make_power_loss()
    assert loss(SCORED, "y", "p", power=2, case_weights="w")[".estimate"].item() == 9 / 4
    assert repr(loss) == "power_loss(), a numeric metric | direction: minimize"
    with pytest.raises(tm.PytidycvError, match="Did you mean `power`"):
        loss(SCORED, "y", "p", powr=2)


@pytest.mark.parametrize("scheme", [tm.loo_cv, tm.vfold_cv])
def test_it_gives_the_estimate_and_error_of_the_built_in_metric_that_it_equals(scheme):
    metrics = tm.metric_set(tm.mae, make_power_loss())
    results = tm.linear_reg().fit_resamples("mpg ~ weight", scheme(AUTO, seed=1), metrics=metrics)
    np.testing.assert_allclose(*results.collect_metrics()[["mean", "std_err"]].to_numpy())


def test_it_survives_the_journey_to_a_worker():
    sent = pickle.loads(pickle.dumps(joblib.wrap_non_picklable_objects(make_power_loss(), False)))
    assert sent(SCORED, "y", "p")[".estimate"].item() == 1


def test_a_result_of_the_wrong_shape_is_explained():
    wrong = tm.define_metric("numeric", "minimize", name="wrong")(lambda batch: batch.errors)
    with pytest.raises(tm.PytidycvError, match=r"each candidate and segment.*\(1, 1\)"):
        wrong(SCORED, "y", "p")


def test_completion_offers_only_what_a_user_should_read():
    assert dir(tm.rmse) == ["direction", "name", "needs"]
