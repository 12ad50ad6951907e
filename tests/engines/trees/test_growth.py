"""What every model that stands on the tree grower promises."""

import numpy as np
import pandas as pd
import pytest
from engines.learner_helpers import TREES, each, seeded_fit

from pytidycv import load_dataset
from pytidycv.engines.trees import growth

AUTO, CARSEATS = map(load_dataset, ["Auto", "Carseats"])


@each(TREES)
@pytest.mark.parametrize(("offset", "unit"), [(1.7e12, 1), (0, 2.0**-600), (0, 2.0**400)])
def test_offsets_and_units_do_not_matter(spec, offset, unit):
    moved = AUTO.assign(weight=AUTO["weight"] * unit + offset, mpg=AUTO["mpg"] * unit)
    plain, other = (seeded_fit(spec, "mpg ~ weight + year", x).predict(x) for x in (AUTO, moved))
    np.testing.assert_array_equal(plain, other / unit)


@each(TREES)
def test_a_row_does_not_depend_on_its_batch(spec):
    fitted = seeded_fit(spec, "Sales ~ .", CARSEATS)
    new = CARSEATS.assign(Price=CARSEATS["Price"].mask(CARSEATS.index % 7 == 0))
    np.testing.assert_array_equal(fitted.predict(new[7:8]), fitted.predict(new)[7:8])


@each(TREES)
@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
def test_an_unseen_level_is_a_missing_value(spec):
    fitted = seeded_fit(spec, "Sales ~ .", CARSEATS)
    unseen, missing = (
        CARSEATS.assign(ShelveLoc=pd.Series([x] * 400, dtype="string")) for x in ("new", None)
    )
    np.testing.assert_array_equal(fitted.predict(unseen), fitted.predict(missing))
    assert fitted.predict(unseen)[".pred"].notna().all()


@each(TREES)
def test_many_levels_among_many_classes_are_learned(spec):
    level = np.arange(3000) % 150
    data = pd.DataFrame({"g": pd.Categorical(level), "y": pd.Categorical(level * 7 % 150 // 5)})
    fitted = seeded_fit(spec, "y ~ g", data, "classification")
    assert (fitted.predict(data)[".pred_class"] == data["y"]).mean() > 0.99


@each(TREES)
def test_growing_goes_on_where_it_stopped(spec, monkeypatch):
    data = CARSEATS.assign(Price=CARSEATS["Price"].mask(CARSEATS.index % 7 == 0))
    whole = seeded_fit(spec, "ShelveLoc ~ .", data, "classification").augment(data)
    monkeypatch.setattr(growth, "_STEPS_PER_CALL", 500)
    paused = seeded_fit(spec, "ShelveLoc ~ .", data, "classification").augment(data)
    pd.testing.assert_frame_equal(whole, paused, check_exact=True)
