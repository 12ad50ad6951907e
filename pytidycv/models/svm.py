"""Support vector machines."""

from pytidycv import dials
from pytidycv.core.checks import public
from pytidycv.engines.svm.kernlab import Kernlab, KernlabPoly, KernlabRbf
from pytidycv.engines.svm.liblinear import Liblinear
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

SVM_LINEAR = ModelKind(
    "svm_linear",
    "Linear Support Vector Machine",
    BOTH_MODES,
    {"LiblineaR": Liblinear, "kernlab": Kernlab},
    {"margin": dials.svm_margin()},
)
SVM_POLY = ModelKind(
    "svm_poly",
    "Polynomial Support Vector Machine",
    BOTH_MODES,
    {"kernlab": KernlabPoly},
    {"margin": dials.svm_margin(), "degree": dials.degree_int()},
)
SVM_RBF = ModelKind(
    "svm_rbf",
    "Radial Basis Function Support Vector Machine",
    BOTH_MODES,
    {"kernlab": KernlabRbf},
    {"margin": dials.svm_margin()},
)


@public
def svm_linear(
    mode: str = "unknown",
    engine: str = "LiblineaR",
    cost: float | None = None,
    margin: float | None = None,
) -> ModelSpec:
    """Specify a linear support vector machine.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        "LiblineaR" has a squared loss, scales nothing and gives no probabilities. "kernlab" has
        the usual hinge loss and standardises numeric columns.
    cost
        The price of a row on the wrong side of the margin; 1 by default.
    margin
        In regression, the size of error that costs nothing; 0.1 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = svm_linear("classification", "kernlab").fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(SVM_LINEAR, mode, engine, cost=cost, margin=margin)


@public
def svm_poly(
    mode: str = "unknown",
    engine: str = "kernlab",
    cost: float | None = None,
    degree: int | None = None,
    scale_factor: float | None = None,
    margin: float | None = None,
) -> ModelSpec:
    """Specify a support vector machine with a polynomial kernel.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "kernlab", which standardises numeric columns.
    cost
        The price of a row on the wrong side of the margin; 1 by default.
    degree
        1 by default.
    scale_factor
        The kernel is `(scale_factor * x'z + 1) ^ degree`; 1 by default.
    margin
        In regression, the size of error that costs nothing; 0.1 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = svm_poly("classification", degree=2).fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        SVM_POLY, mode, engine, cost=cost, degree=degree, scale_factor=scale_factor, margin=margin
    )


@public
def svm_rbf(
    mode: str = "unknown",
    engine: str = "kernlab",
    cost: float | None = None,
    rbf_sigma: float | None = None,
    margin: float | None = None,
) -> ModelSpec:
    """Specify a support vector machine with a radial kernel.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "kernlab", which standardises numeric columns.
    cost
        The price of a row on the wrong side of the margin; 1 by default.
    rbf_sigma
        The kernel is `exp(-rbf_sigma * distance^2)`; by default it is set from the distances
        between training rows.
    margin
        In regression, the size of error that costs nothing; 0.1 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = svm_rbf("classification").fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(SVM_RBF, mode, engine, cost=cost, rbf_sigma=rbf_sigma, margin=margin)
