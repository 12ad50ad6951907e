"""Trees and forests against the answers that r/record.R stored."""

import numpy as np
import pytest
from engines.learner_cases import (
    assert_importance,
    assert_next_draw,
    assert_predictions,
    each_case,
    fit_case,
    predict_values,
)


@each_case("trees", "rpart")
def test_a_tree_is_rparts(case):
    fitted, new = fit_case(case)
    assert_next_draw(case)
    nodes = fitted.extract_fit_engine().nodes()
    for column, expected in case["nodes"].items():
        np.testing.assert_allclose(nodes[column], expected, atol=1e-8)
    assert_predictions(case, fitted, new, 1e-9)
    assert_importance(case, fitted, 1e-9)


@each_case("trees", "ranger", "randomForest")
def test_a_forest_agrees_within_sampling_error(case):
    fitted, new = fit_case(case, trees=1000)
    theirs = np.array(case["values"])
    assert np.abs(predict_values(case, fitted, new) - theirs).mean() < 0.1 * theirs.std()
    # A rate of misclassification moves in steps of a row.
    rows = 6 / 300 if "classes" in case and case["engine"] == "randomForest" else 0
    assert fitted._model.prediction_error == pytest.approx(case["error"], rel=0.03, abs=rows)
    assert_importance(case, fitted, 0.1)
