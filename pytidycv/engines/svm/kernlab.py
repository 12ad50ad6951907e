"""Support vector machines with the coding, scaling, random draws and defaults of R's kernlab."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import Matrix, Part, check_dummies, width_of
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import list_items
from pytidycv.engines.arguments import flag, number, positive, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import (
    check_class_count,
    check_finite,
    check_moderate,
    find_classes,
    one_hot,
    predictors_of,
    spreads_of,
    stream_of,
)
from pytidycv.engines.outputs import describe_fit
from pytidycv.engines.svm.kernels import KernelFunction
from pytidycv.formula.contrasts import factor_part

if TYPE_CHECKING:
    from pytidycv.engines.svm.solver import DualSolver, KernelMachine

_CALIBRATION_FOLDS = 3
# The slope that puts faint scores in order without making their probabilities differ visibly.
_FAINT_SLOPE = 0.01
_BLOCK_CELLS = 2**22


@frozen(eq=False)
class _KernlabCoding:
    """Numbers are standardised. The first factor gets a column per level, others contrasts."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, x: Floats, design: Design, *, scaled: bool, centred: bool) -> "_KernlabCoding":
        spreads = spreads_of(x)
        factors = [*design.levels, *design.booleans]
        numeric: Bools = np.isin(np.arange(len(spreads)), factors, invert=True)
        if (constant := numeric & scaled & (spreads == 0)).any():
            names = list_items(design.names[column] for column in np.flatnonzero(constant))
            warn(f"Left out of the fit, because all training rows have the same value: {names}.")
        scale = np.where(numeric & scaled, np.where(constant, np.inf, spreads), 1.0)
        return cls(np.where(numeric & centred, x.mean(axis=0), 0.0), scale)

    def convert(self, design: Design) -> Floats:
        x = (check_finite(design.x.dense(), design) - self.centre) / self.scale
        parts: list[Part] = list(x.T)
        factors = dict.fromkeys(design.booleans, ("FALSE", "TRUE")) | dict(design.levels)
        for column, levels in factors.items():
            codes, first = x[:, column].astype(np.intp), column == min(factors)
            ordered = column in design.ordered
            parts[column] = factor_part(codes, levels, ordered=ordered, full=first)[0]
        dummies = sum(width_of(parts[column]) for column in factors)
        check_dummies(len(x), dummies, "Remove any column of text that is an identifier.")
        return np.ascontiguousarray(Matrix(tuple((part,) for part in parts), len(x)).dense())


@frozen(eq=False)
class SupportVectors(Model):
    """One score for a regression, or for each pair of classes: positive favours its second."""

    coding: _KernlabCoding
    function: KernelFunction
    # The coded support rows, and their dual coefficients, shaped (rows, scores).
    points: Floats
    duals: Floats
    intercepts: Floats
    description: str
    classes: PresentClasses | None = None
    # Shaped (2, pairs): the slopes and intercepts that turn scores into log-odds.
    sigmoids: Floats | None = None

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        x = self.coding.convert(design)
        if self.classes is None:
            return Predictions(self._scores(x).T)
        blocks = np.array_split(x, len(x) * len(self.intercepts) // _BLOCK_CELLS + 1)
        shares, winners = zip(*(self._vote(self._scores(block)) for block in blocks), strict=True)
        values = self.classes.spread(np.vstack(shares).T)
        return Predictions(values[None], self.classes.present[np.hstack(winners)][None])

    def _scores(self, x: Floats) -> Floats:
        scores = self.function.sum_over_points(x, self.points, self.duals) + self.intercepts
        if not np.isfinite(scores).all():
            raise DataError(
                "The new data holds numbers so far from the training data that the support vector "
                "machine cannot compute with them. Check the units, or remove those rows."
            )
        return scores

    def _vote(self, scores: Floats) -> tuple[Floats, Ints]:
        """Give each row's probabilities, and the class that wins most pairs."""
        from pytidycv.engines.svm.platt import couple_pairs

        assert self.classes is not None
        size = len(self.classes.present)
        first, second = (one_hot(side, size) for side in np.triu_indices(size, 1))
        winners = ((scores <= 0) @ first + (scores > 0) @ second).argmax(axis=1)
        if self.sigmoids is None:
            return one_hot(winners, size), winners
        return couple_pairs(scores * self.sigmoids[0] + self.sigmoids[1], size), winners

    def describe(self) -> str:
        return f"{self.description}\nSupport vectors: {len(self.points):,}"


def _pair_classes(training: Training) -> Iterator[tuple[Ints, Ints]]:
    """Give the rows of the first and the second class, for each pair of classes that have rows."""
    check_class_count(training, lambda count: count * (count - 1) // 2)
    rows = [np.flatnonzero(training.y == code) for code in PresentClasses.of(training).present]
    return combinations(rows, 2)


def _shuffle_pair(stream: Stream, first: Ints, second: Ints) -> Ints:
    return np.append(first[stream.sample(len(first))], second[stream.sample(len(second))])


@frozen
class Kernlab(Engine):
    """With the linear kernel, which the subclasses replace."""

    library = "numba"
    indicators = "none"
    draws = True
    # Whether the kernel depends only on distances. Centring then changes nothing, but keeps digits.
    radial: ClassVar[bool] = False

    cost: float = positive("cost", 1.0)
    margin: float = number("margin", 0.1)
    scaled: bool = flag("scaled", True)
    prob_model: bool = flag("prob_model", True)
    tol: float = number("tol", 0.001, low=1e-12)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    cache: Any = None

    @property
    def gives_probabilities(self) -> bool:
        return self.prob_model

    def advance(self, stream: Stream, training: Training) -> None:
        for pair in _pair_classes(training) if training.classes and self.prob_model else ():
            _shuffle_pair(stream, *pair)

    def classes_only(self) -> "Kernlab":
        """Skip the three fits that calibrate probabilities."""
        return evolve(self, prob_model=False)

    def _choose_kernel(self, x: Floats, stream: Stream) -> KernelFunction:
        return KernelFunction(1)

    def fit(self, training: Training) -> SupportVectors:
        from pytidycv.engines.svm.solver import DualSolver

        check_moderate(training)
        x, centred = predictors_of(training), self.scaled or self.radial
        coding = _KernlabCoding.of(x, training.design, scaled=self.scaled, centred=centred)
        x, y, stream = coding.convert(training.design), training.y, stream_of(training)
        function = self._choose_kernel(x, stream)
        solver = DualSolver(function, x, self.cost, self.tol)
        centre, scale, machines, sigmoids = 0.0, 1.0, [], []
        if training.classes:
            for first, second in _pair_classes(training):
                rows = np.append(first, second)
                machines.append(solver.separate(rows, y[rows] == y[second[0]]))
                if self.prob_model:
                    rows = _shuffle_pair(stream, first, second)
                    is_second = y[rows] == y[second[0]]
                    sigmoids.append(_calibrate(solver, machines[-1], rows, is_second))
        else:
            if self.scaled:
                centre, scale = y.mean(), spreads_of(y[:, None])[0] or 1.0
            machines.append(solver.regress((y - centre) / scale, self.margin))
        support = np.unique(np.concatenate([each.support for each in machines]))
        columns = [
            np.bincount(each.support, each.coefficients, len(x))[support] for each in machines
        ]
        return SupportVectors(
            coding,
            function,
            x[support],
            np.column_stack(columns) * scale,
            np.array([each.intercept for each in machines]) * scale + centre,
            f"{describe_fit('Support vector machine', training)}\n"
            f"Kernel: {function.describe()}\nCost: {self.cost:g}",
            find_classes(training),
            np.column_stack(sigmoids) if sigmoids else None,
        )


def _calibrate(
    solver: "DualSolver", machine: "KernelMachine", rows: Ints, is_second: Bools
) -> Floats:
    """Fit the sigmoid of a pair of classes, to the scores of its rows when they are held out."""
    from pytidycv.engines.svm.platt import fit_sigmoid

    scores, folds = np.empty(len(rows)), np.arange(len(rows)) % _CALIBRATION_FOLDS
    for fold in range(_CALIBRATION_FOLDS):
        held = folds == fold
        # The only row of a class cannot be held out.
        can_refit = 0 < is_second[~held].sum() < (~held).sum()
        judge = solver.separate(rows[~held], is_second[~held]) if can_refit else machine
        scores[held] = solver.score(judge, rows[held])
    sigmoid = fit_sigmoid(scores, is_second)
    # Faint scores say too little for the sign of the slope, which could reverse their order.
    if machine.faint and sigmoid[0] < _FAINT_SLOPE:
        sigmoid += (_FAINT_SLOPE - sigmoid[0]) * np.array([1, -scores.mean()])
    return sigmoid


@frozen
class KernlabPoly(Kernlab):
    degree: int = whole("degree", 1, high=20)
    scale_factor: float = positive("scale_factor", 1.0)

    def _choose_kernel(self, x: Floats, stream: Stream) -> KernelFunction:
        return KernelFunction(self.degree, self.scale_factor, 1.0)


@frozen
class KernlabRbf(Kernlab):
    radial = True

    rbf_sigma: float | None = positive("rbf_sigma")

    def advance(self, stream: Stream, training: Training) -> None:
        if self.rbf_sigma is None:
            _draw_row_pairs(stream, len(training.y))
        Kernlab.advance(self, stream, training)

    def _choose_kernel(self, x: Floats, stream: Stream) -> KernelFunction:
        return KernelFunction(0, self.rbf_sigma or _estimate_sigma(x, stream))


def _draw_row_pairs(stream: Stream, n_rows: int) -> Ints:
    return stream.sample(n_rows, n_rows // 2 * 2, replace=True).reshape(2, -1)


def _estimate_sigma(x: Floats, stream: Stream) -> float:
    """Average the inverses of the first and last deciles of the squared distance between rows."""
    first, second = _draw_row_pairs(stream, len(x))
    distances = ((x[first] - x[second]) ** 2).sum(axis=1)
    # Rows that differ only by rounding are the same row.
    distances = distances[distances > 1e-24 * distances.max(initial=0)]
    return float(np.mean(1 / np.quantile(distances, [0.1, 0.9]))) if len(distances) else 1.0
