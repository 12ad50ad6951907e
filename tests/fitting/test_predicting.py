import numpy as np
import pytest

import pytidycv as tm


@pytest.mark.parametrize(
    ("wrap", "got"), [(tm.Predictions, r"shape \(392,\)"), (np.array, "an? nd")]
)
def test_a_model_is_told_the_shape_that_its_predictions_need(wrap, got):
    class Flat(tm.Model):
        def predict(self, design, submodels=None):
            return wrap(np.zeros(design.n_rows))

    class FlatEngine(tm.Engine):
        def fit(self, training):
            return Flat()

    auto = tm.load_dataset("Auto")
    fit = tm.linear_reg().set_engine(FlatEngine).fit("mpg ~ weight", auto)
    with pytest.raises(tm.FitError, match=rf"Flat.predict.*\(1, 392\).*got {got}"):
        fit.predict(auto)
