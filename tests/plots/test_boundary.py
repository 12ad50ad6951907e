import matplotlib as mpl
import pytest

import pytidycv as tm

mpl.use("Agg")
IRIS = tm.load_dataset("iris").set_axis(["a", "b", "c", "d", "kind"], axis=1)
KNN = tm.nearest_neighbor("classification")


@pytest.mark.parametrize(
    "preprocessor",
    ["kind ~ c + log(d)", tm.recipe("kind ~ c + d", IRIS).step_normalize(tm.all_predictors())],
    ids=["formula", "recipe"],
)
def test_the_regions_are_the_predictions_of_the_fit(preprocessor):
    fit = tm.workflow(preprocessor, KNN).fit(IRIS)
    plot = tm.autoplot(fit, type="boundary", data=IRIS)
    assert (plot.labels.x, plot.labels.y, plot.labels.color) == ("c", "d", "kind")
    assert plot.data["truth"].tolist() == IRIS["kind"].tolist()
    cells = plot.layers[0].geom.data[::97].rename(columns={"x": "c", "y": "d"})
    assert cells["predicted"].tolist() == fit.predict(cells)[".pred_class"].tolist()
    plot.draw()


@pytest.mark.parametrize(
    ("model", "formula", "data", "words"),
    [
        (KNN, "kind ~ .", IRIS, "exactly two numeric columns"),
        (KNN, "kind ~ a + b", None, "data="),
        (KNN, "kind ~ a + b", IRIS.drop(columns="a"), "`a`"),
        (tm.linear_reg(), "c ~ a + b", IRIS, "Only a classifier"),
    ],
    ids=range(4),
)
def test_what_cannot_be_drawn_says_why(model, formula, data, words):
    with pytest.raises(tm.PytidycvError, match=words):
        model.fit(formula, IRIS).autoplot(type="boundary", data=data)
