"""Models and engines that a user adds, and what a specification shows of itself."""

from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    Engine,
    Model,
    ModelKind,
    Predictions,
    PytidycvError,
    linear_reg,
    load_dataset,
    logistic_reg,
    new_model_spec,
    penalty,
    show_engines,
    svm_rbf,
    translate,
    tune,
    vfold_cv,
    workflow,
)

IRIS = load_dataset("iris")


def define_model():
    """Define it out of reach of an import, as a notebook does."""

    @dataclass
    class Centres(Model):
        centres: np.ndarray
        width: float

        def predict(self, design, submodels=None):
            distances = ((design.x.dense()[:, None] - self.centres) ** 2).sum(axis=2)
            odds = np.exp(-distances / self.width)
            return Predictions((odds / odds.sum(axis=1, keepdims=True))[None])

        def tidy(self, conf_level, submodel=None):
            return pd.DataFrame(self.centres)

    @dataclass
    class Centroid(Engine):
        width: float = 1.0

        def fit(self, training):
            x = training.design.x.dense()
            centres = [x[training.y == code].mean(axis=0) for code in range(len(training.classes))]
            return Centres(np.array(centres), self.width)

    engines, parameters = {"numpy": Centroid}, {"width": penalty(range=(-1, 1))}
    kind = ModelKind("centroid", "Nearest Centroid", "classification", engines, parameters)

    def centroid(mode="unknown", engine="numpy", width=None):
        return new_model_spec(kind, mode, engine, width=width)

    return centroid, Centroid


centroid, Centroid = define_model()


def test_a_users_model_is_tuned_over_its_range_here_and_on_workers():
    flow, folds = workflow("Species ~ .", centroid(width=tune())), vfold_cv(IRIS, 3, seed=1)
    here = flow.tune_grid(folds, grid=3, seed=1)
    with joblib.parallel_config("loky", n_jobs=2):
        on_workers = flow.tune_grid(folds, grid=3, seed=1)
    pd.testing.assert_frame_equal(here.collect_metrics(), on_workers.collect_metrics())
    assert sorted(set(here.collect_metrics()["width"])) == pytest.approx([0.1, 1, 10], rel=0.1)
    best = here.fit_best(metric="accuracy")
    np.testing.assert_allclose(best.tidy(), IRIS.groupby("Species", observed=True).mean())
    assert "centroid()" in repr(best)


def test_a_users_model_prints_and_lists_its_engines():
    assert repr(centroid()).startswith("Nearest Centroid Model Specification (classification)")
    assert show_engines(centroid).to_numpy().tolist() == [["numpy", "classification", "numpy"]]


def test_an_engine_is_added_to_one_specification_only():
    spec = logistic_reg().set_engine(Centroid, width=2)
    assert spec.fit("Species ~ .", IRIS).tidy().shape == (3, 4)
    assert spec.set_engine("glm").set_engine("Centroid").engine == "Centroid"
    assert show_engines(spec)["engine"].tolist() == ["glm", "glmnet", "Centroid"]
    assert show_engines("logistic_reg")["engine"].tolist() == ["glm", "glmnet"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: logistic_reg().set_engine(Centroid()), "class itself"),
        (lambda: logistic_reg().set_engine(Engine), "`fit` method"),
        (lambda: logistic_reg().set_engine(Centroid, widht=1), "Did you mean `width`"),
        (lambda: ModelKind("a", "A", "clustering", {"b": Centroid}), "`modes`"),
        (lambda: ModelKind("a", "A", "regression", [Centroid]), "a dict of engines"),
        (lambda: ModelKind("a", "A", "regression", {"b": Centroid}, {"c": penalty}), "Call it"),
        (lambda: show_engines("linear_rag"), "Did you mean `linear_reg`"),
        (lambda: translate(linear_reg(penalty=1)), 'set_engine\\("glmnet"\\)'),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(PytidycvError, match=message):
        make()


def test_translate_shows_the_defaults_and_leaves_a_working_specification():
    spec = svm_rbf("regression", cost=2).translate()
    assert repr(spec).endswith("(cost=2, margin=0.1, scaled=True, prob_model=True, tol=0.001)")
    assert "Cost: 2" in repr(spec.fit("Sepal.Width ~ .", IRIS))
    assert translate(linear_reg(penalty=1), engine="glmnet").engine == "glmnet"


def test_completion_offers_no_internals():
    offered = set(dir(linear_reg()))
    assert {"set_engine", "fit", "tune_grid"} <= offered
    assert not {"build_engine", "engine_class", "finalize_marks", "tunables"} & offered
