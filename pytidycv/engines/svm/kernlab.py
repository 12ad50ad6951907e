"""Support vector machines with the coding, scaling and defaults of R's kernlab."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from attrs import asdict, evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import warn
from pytidycv.core.matrix import Matrix, Part, check_size, width_of
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import listed
from pytidycv.engines.arguments import flag, number, positive, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import check_finite, check_moderate, one_hot, predictors_of, spreads_of
from pytidycv.engines.outputs import among_all_classes, mode_text, passed_warnings, size_text
from pytidycv.engines.svm.kernels import Kernel, Machine
from pytidycv.engines.svm.platt import couple, fit_sigmoid, sigmoid
from pytidycv.formula.contrasts import factor_part

# Up to this many rows the whole kernel matrix is made at once (200 MB, libsvm's own cache size).
_MOST_GRAM_ROWS = 5000
_CALIBRATION_FOLDS = 3
_SIGMA_PAIRS = 5000


@frozen(eq=False)
class _Coding:
    """Numbers are standardised. The first factor gets a column per level, others contrasts."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, x: Floats, design: Design, *, scaled: bool) -> "_Coding":
        spreads = spreads_of(x)
        numeric: Bools = np.isin(np.arange(len(spreads)), list(design.levels), invert=True) & scaled
        if (constant := numeric & (spreads == 0)).any():
            names = listed(design.names[column] for column in np.flatnonzero(constant))
            warn(f"{names} cannot be scaled, having one value in every training row.")
        scale = np.where(numeric & ~constant, spreads, 1.0)
        return cls(np.where(numeric, x.mean(axis=0), 0.0), scale)

    def convert(self, design: Design) -> Floats:
        x = (check_finite(design.x.dense(), design) - self.centre) / self.scale
        parts: list[Part] = list(x.T)
        for column, levels in design.levels.items():
            codes, first = x[:, column].astype(np.intp), column == min(design.levels)
            ordered = column in design.ordered
            parts[column] = factor_part(codes, levels, ordered=ordered, full=first)[0]
        check_size(len(x), sum(map(width_of, parts)), "Is a column of text an identifier?")
        return np.ascontiguousarray(Matrix(tuple((part,) for part in parts), len(x)).dense())


@frozen(eq=False)
class SupportVectors(Model):
    coding: _Coding
    kernel: Kernel
    machine: Machine
    # The coded training rows.
    x: Floats
    description: str
    # In regression, the outcome's mean and standard deviation.
    outcome_scale: tuple[float, float] = (0.0, 1.0)
    # In classification, the classes that had rows, among how many; each pair's Platt line.
    present: Ints | None = None
    n_classes: int = 0
    lines: tuple[Floats, ...] = ()

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        scores = self.machine.scores(self.kernel, self.coding.convert(design), self.x)
        if self.present is None:
            return Predictions(scores.T * self.outcome_scale[1] + self.outcome_scale[0])
        size = len(self.present)
        first, second = (one_hot(side, size) for side in np.triu_indices(size, 1))
        classes = self.present[((scores > 0) @ first + (scores <= 0) @ second).argmax(axis=1)]
        if not self.lines:
            return Predictions(one_hot(classes, self.n_classes)[None])
        pairwise = np.column_stack(list(map(sigmoid, scores.T, self.lines)))
        values = among_all_classes(couple(pairwise, size), self.present, self.n_classes)
        return Predictions(values[None], classes[None])

    def describe(self) -> str:
        return f"{self.description}\nSupport vectors: {len(self.machine.support):,}"


class _Solver:
    """Fits machines to all of the training rows, or to some."""

    def __init__(self, estimator: Any, kernel: Kernel, x: Floats, y: Any) -> None:
        self.kernel, self.x, self.y = kernel, x, y
        self.gram = kernel.apply(x, x) if len(x) <= _MOST_GRAM_ROWS else None
        settings = asdict(kernel) if self.gram is None else {"kernel": "precomputed"}
        self.estimator = estimator.set_params(**settings)

    def fit(self, rows: Ints) -> Machine:
        from sklearn import config_context

        inputs = self.x[rows] if self.gram is None else self.gram
        if self.gram is not None and len(rows) < len(self.x):
            inputs = self.kernel.apply(self.x[rows], self.x[rows])
        with passed_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
            return Machine.of(self.estimator.fit(inputs, self.y[rows]), rows)

    def platt_lines(self, machine: Machine, seed: int) -> tuple[Floats, ...]:
        """Turn each pair's scores into probabilities, judging by rows that were held out."""
        x, y = self.x, self.y
        present, sizes = np.unique(y, return_counts=True)
        shuffled = np.random.default_rng(seed).permutation(len(y))
        folds = np.empty(len(y), dtype=np.intp)
        folds[shuffled[y[shuffled].argsort(kind="stable")]] = np.arange(len(y)) % _CALIBRATION_FOLDS
        # The only row of a class cannot be held out.
        folds[np.isin(y, present[sizes == 1])] = -1
        scores = np.empty((len(y), len(machine.intercepts)))
        for fold in np.unique(folds):
            judge = machine if fold < 0 else self.fit(np.flatnonzero(folds != fold))
            scores[folds == fold] = judge.scores(self.kernel, x[folds == fold], x)
        lines = []
        for column, i, j in zip(scores.T, *np.triu_indices(len(present), 1), strict=True):
            rows = (y == present[i]) | (y == present[j])
            lines.append(fit_sigmoid(column[rows], y[rows] == present[i]))
        return tuple(lines)


@frozen
class _Kernlab(Engine):
    library: ClassVar[str] = "scikit-learn"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "none"
    draws: ClassVar[bool] = True

    cost: float = positive("cost", 1.0)
    margin: float = number("margin", 0.1)
    scaled: bool = flag("scaled", True)
    prob_model: bool = flag("prob_model", True)
    tol: float = positive("tol", 0.001)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    cache: Any = None

    @property
    def gives_probabilities(self) -> bool:
        return self.prob_model

    def advance(self, stream: Stream, training: Training) -> None:
        """A regression with a given kernel draws nothing in R; the other fits are not mirrored."""

    def classes_only(self) -> "_Kernlab":
        """Skip the three fits that calibrate probabilities."""
        return evolve(self, prob_model=False)

    @abstractmethod
    def _kernel(self, x: Floats, seed: int) -> tuple[Kernel, str]:
        """Give the kernel, and its description."""

    def fit(self, training: Training) -> SupportVectors:
        from sklearn.svm import SVC, SVR

        check_moderate(training)
        coding = _Coding.of(predictors_of(training), training.design, scaled=self.scaled)
        x, y = coding.convert(training.design), training.y
        kernel, words = self._kernel(x, training.seed)
        title = f"Support vector machine ({mode_text(training)}) on {size_text(training)}"
        description, rows = f"{title}\nKernel: {words}\nCost: {self.cost:g}", np.arange(len(x))
        if training.classes:
            solver = _Solver(SVC(C=self.cost, tol=self.tol, random_state=0), kernel, x, y)
            machine = solver.fit(rows)
            lines = solver.platt_lines(machine, training.seed) if self.prob_model else ()
            classes = np.unique(y), len(training.classes)
            return SupportVectors(coding, kernel, machine, x, description, (0, 1), *classes, lines)
        centre, scale = (y.mean(), spreads_of(y[:, None])[0] or 1.0) if self.scaled else (0.0, 1.0)
        estimator = SVR(C=self.cost, epsilon=self.margin, tol=self.tol)
        machine = _Solver(estimator, kernel, x, (y - centre) / scale).fit(rows)
        return SupportVectors(coding, kernel, machine, x, description, (centre, scale))


@frozen
class KernlabLinear(_Kernlab):
    def _kernel(self, x: Floats, seed: int) -> tuple[Kernel, str]:
        return Kernel("linear"), "linear"


@frozen
class KernlabPoly(_Kernlab):
    degree: int = whole("degree", 1, high=20)
    scale_factor: float = positive("scale_factor", 1.0)

    def _kernel(self, x: Floats, seed: int) -> tuple[Kernel, str]:
        words = f"polynomial of degree {self.degree}, scale {self.scale_factor:g} and offset 1"
        return Kernel("poly", self.scale_factor, self.degree, 1.0), words


@frozen
class KernlabRbf(_Kernlab):
    rbf_sigma: float | None = positive("rbf_sigma")

    def _kernel(self, x: Floats, seed: int) -> tuple[Kernel, str]:
        sigma = self.rbf_sigma or _typical_sigma(x, seed)
        return Kernel("rbf", sigma), f"radial basis with sigma {sigma:.4g}"


def _typical_sigma(x: Floats, seed: int) -> float:
    """Average the inverses of the first and last deciles of the squared distance between rows."""
    first, second = np.random.default_rng(seed).integers(len(x), size=(2, _SIGMA_PAIRS))
    distances = ((x[first] - x[second]) ** 2).sum(axis=1)
    distances = distances[distances > 0]
    return float(np.mean(1 / np.quantile(distances, [0.1, 0.9]))) if len(distances) else 1.0
