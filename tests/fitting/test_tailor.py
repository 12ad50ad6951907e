"""A class threshold as part of a workflow."""

import pandas as pd
import pytest

import pytidycv as tm

seats = tm.load_dataset("Carseats")
folds = tm.vfold_cv(seats, v=3, seed=1)
OPEN = tm.tailor().adjust_probability_threshold(tm.tune())


@pytest.mark.parametrize(("outcome", "event"), [("US", "No"), ("flag", True)])
def test_the_event_is_predicted_from_the_threshold_up(outcome, event):
    data = seats.assign(flag=seats["US"] == "Yes")
    flow = tm.workflow(f"{outcome} ~ Advertising", tm.logistic_reg(), OPEN)
    flow = flow.finalize_workflow({"threshold": 0.2})
    for rows in flow.fit(data).augment(data), flow.last_fit(tm.initial_split(data)).augment():
        assert ((rows[".pred_class"] == event) == (rows[f".pred_{event}"] >= 0.2)).all()


def test_thresholds_need_no_refit_and_score_as_they_do_alone(monkeypatch):
    spec = tm.nearest_neighbor("classification", neighbors=tm.tune())
    flow, engine, fits = (
        tm.workflow("US ~ Advertising + Price", spec, OPEN),
        spec.engine_class(),
        [],
    )
    fit = engine.fit
    monkeypatch.setattr(engine, "fit", lambda self, rows: fits.append(1) or fit(self, rows))
    grid = {"neighbors": [5, 15], "threshold": [0.2, 0.7]}
    table = flow.tune_grid(folds, grid=grid, metrics=tm.sens).collect_metrics()
    assert len(fits) <= len(folds)
    assert table[".config"].tolist()[:2] == ["pre0_mod1_post1", "pre0_mod1_post2"]
    for _, row in table.iterrows():
        alone = flow.finalize_workflow(row).fit_resamples(folds, metrics=tm.sens)
        assert alone.collect_metrics()["mean"].item() == pytest.approx(row["mean"])


@pytest.mark.parametrize(
    ("formula", "spec", "message"),
    [
        ("Sales ~ Price", tm.linear_reg(), "classification model"),
        ("ShelveLoc ~ Price", tm.discrim_linear(), "two classes"),
    ],
)
def test_a_threshold_needs_two_classes(formula, spec, message):
    flow = tm.workflow(formula, spec).add_tailor(tm.tailor().adjust_probability_threshold(0.3))
    with pytest.raises(tm.PytidycvError, match=message):
        flow.fit_resamples(folds)


def test_a_fitted_workflow_can_be_changed_and_fitted_again():
    flow = tm.workflow().add_variables("US", ["Price", "Age"]).add_tailor(OPEN)
    flow = flow.add_model(tm.logistic_reg(), formula="US ~ log(Price)")
    flow = flow.finalize_workflow({"threshold": 0.37})
    again = flow.fit(seats.head(50)).update_variables("US", "Price").fit(seats)
    pd.testing.assert_frame_equal(again.predict(seats), flow.fit(seats).predict(seats))
    assert "at least 0.37" in repr(again)
