"""Model specifications, and what a model of your own is made from."""

from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.models.catalogue import show_engines
from pytidycv.models.classifiers import discrim_linear, discrim_quad, naive_Bayes
from pytidycv.models.gen_additive_mod import gen_additive_mod
from pytidycv.models.kinds import ModelKind
from pytidycv.models.mlp import mlp
from pytidycv.models.nearest_neighbor import nearest_neighbor
from pytidycv.models.null_model import null_model
from pytidycv.models.regressions import linear_reg, logistic_reg, multinom_reg, poisson_reg
from pytidycv.models.sklearn_model import sklearn_model
from pytidycv.models.spec import (
    ModelSpec,
    finalize_model,
    new_model_spec,
    set_args,
    set_engine,
    set_mode,
    translate,
)
from pytidycv.models.svm import svm_linear, svm_poly, svm_rbf
from pytidycv.models.trees import bag_tree, boost_tree, decision_tree, rand_forest

__all__ = [
    "Engine",
    "Model",
    "ModelKind",
    "ModelSpec",
    "Predictions",
    "Training",
    "bag_tree",
    "boost_tree",
    "decision_tree",
    "discrim_linear",
    "discrim_quad",
    "finalize_model",
    "gen_additive_mod",
    "linear_reg",
    "logistic_reg",
    "mlp",
    "multinom_reg",
    "naive_Bayes",
    "nearest_neighbor",
    "new_model_spec",
    "null_model",
    "poisson_reg",
    "rand_forest",
    "set_args",
    "set_engine",
    "set_mode",
    "show_engines",
    "sklearn_model",
    "svm_linear",
    "svm_poly",
    "svm_rbf",
    "translate",
]
