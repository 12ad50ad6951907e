"""Linear and quadratic discriminant analysis: the models of R's `MASS::lda` and `MASS::qda`."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.constant import ROUNDING, constant_columns
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import FitError, record_warnings, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun, list_items
from pytidycv.engines.base import Engine, Model, SharedJob, SharedPredictions, Training
from pytidycv.engines.classifiers.scores import PresentClasses, prior_field
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.sharing import training_cross_products
from pytidycv.engines.outputs import concatenate_predictions
from pytidycv.engines.printing import format_matrix, format_named_numbers

# Eigenvalues of a correlation matrix below these count as zero. The first is MASS's figure.
_LDA_TOLERANCE = 1e-8
_QDA_TOLERANCE = 1e-12
# Above this, sums taken in another order give the same predictions.
_WELL_CONDITIONED = 1e-7
# The most numbers in the classes' covariance matrices; for sharing, in those of all resamples.
MAX_COVARIANCE_CELLS = 2**27
_MOST_SHARED_CELLS = 2**24


@frozen(eq=False)
class _Moments:
    """For each class: its count of rows, its means, and its sums of squares about them."""

    classes: PresentClasses
    names: tuple[str, ...]
    counts: Floats
    means: Floats
    scatters: Floats
    # The columns that are not constant; and for each class, those of them that are constant in it.
    used: Bools
    flat: Bools

    @classmethod
    def of(
        cls, classes: PresentClasses, design: Design, shifts: Floats, products: Floats
    ) -> "_Moments":
        """Read the cross-products of each class's `Basis`."""
        counts, sums = products[:, 0, 0], products[:, 0, 1:-1]
        if not np.isfinite(products).all():
            raise FitError("A predictor holds numbers too large to square. Rescale it.")
        offsets = sums / counts[:, None]
        means = shifts + offsets
        scatters = products[:, 1:-1, 1:-1] - offsets[:, :, None] * sums[:, None]
        spreads = np.sqrt(abs(scatters.diagonal(axis1=1, axis2=2)) / counts[:, None])
        flat = spreads <= ROUNDING / 2 * abs(means)
        used = ~(flat.all(axis=0) & constant_columns(means))
        return cls(classes, design.names, counts, means, scatters, used, flat & used)

    def list_names(self, marks: Bools) -> str:
        return list_items(self.names[column] for column in np.flatnonzero(marks))


@frozen(eq=False)
class _Sphering:
    """A map under which a covariance matrix becomes the identity."""

    # Shaped (rank, columns).
    matrix: Floats
    log_determinant: float
    # Whether sums taken in another order would keep the same directions, and as accurately.
    clear_rank: bool
    # The columns that take part in any direction that was dropped.
    collinear: Bools

    @classmethod
    def of(cls, covariance: Floats, used: Bools, tolerance: float) -> "_Sphering":
        covariance = covariance[used][:, used]
        spreads = np.sqrt(covariance.diagonal())
        values, vectors = np.linalg.eigh(covariance / spreads / spreads[:, None])
        kept = values > tolerance
        matrix, collinear = np.zeros((kept.sum(), len(used))), used.copy()
        matrix[:, used] = vectors.T[kept] / np.sqrt(values[kept, None]) / spreads
        collinear[used] = (abs(vectors[:, ~kept]) > 1e-3).any(axis=1)
        log_determinant = np.log(values[kept]).sum() + 2 * np.log(spreads).sum()
        clear = (values > _WELL_CONDITIONED) | (values < _QDA_TOLERANCE / 10)
        return cls(matrix, float(log_determinant), bool(clear.all()), collinear)


@frozen(eq=False)
class _DiscriminantModel(Model):
    classes: PresentClasses
    names: tuple[str, ...]
    priors: Floats
    means: Floats
    # One for all classes, or one for each.
    spherings: tuple[_Sphering, ...]

    @abstractmethod
    def _scores(self, block: Floats) -> Floats:
        """Give each class's log-density, up to a constant, for rows shaped (columns, rows)."""

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        scores = np.empty((len(self.priors), design.n_rows))
        with np.errstate(invalid="ignore", over="ignore"):
            for rows, block in design.x.blocks():
                scores[:, rows] = self._scores(block) + np.log(self.priors)[:, None]
        return self.classes.predictions(scores[None])

    def describe(self) -> str:
        means = format_matrix(self.classes.names, self.names, self.means)
        return f"{self.classes.describe_priors(self.priors)}\n\nGroup means:\n{means}"


@frozen(eq=False)
class LdaModel(_DiscriminantModel):
    def _sphered_means(self) -> Floats:
        return (self.means - self.priors @ self.means) @ self.spherings[0].matrix.T

    def _scores(self, block: Floats) -> Floats:
        centres = self._sphered_means()
        block -= (self.priors @ self.means)[:, None]
        scores: Floats = centres @ self.spherings[0].matrix @ block
        scores -= (centres**2).sum(axis=1, keepdims=True) / 2
        return scores

    def describe(self) -> str:
        between = np.sqrt(self.priors)[:, None] * self._sphered_means()
        _, values, directions = np.linalg.svd(between, full_matrices=False)
        kept = values**2 >= _LDA_TOLERANCE * values[0] ** 2
        # Each direction's sign is arbitrary: here the last class scores above the first.
        rise = np.diff(self._sphered_means()[[0, -1]], axis=0) @ directions[kept].T
        scaling = self.spherings[0].matrix.T @ directions[kept].T * np.where(rise < 0, -1, 1)
        labels = [f"LD{number + 1}" for number in range(kept.sum())]
        blocks = [
            _DiscriminantModel.describe(self),
            f"Coefficients of linear discriminants:\n{format_matrix(self.names, labels, scaling)}",
        ]
        if len(labels) > 1 and values[0] > 0:
            shares = (values[kept] ** 2 / (values[kept] ** 2).sum()).round(4)
            blocks.append(f"Proportion of trace:\n{format_named_numbers(labels, shares)}")
        return "\n\n".join(blocks)


@frozen(eq=False)
class QdaModel(_DiscriminantModel):
    def _scores(self, block: Floats) -> Floats:
        scores = np.empty((len(self.priors), block.shape[1]))
        for score, mean, sphering in zip(scores, self.means, self.spherings, strict=True):
            sphered = sphering.matrix @ (block - mean[:, None])
            score[:] = (np.einsum("ij,ij->j", sphered, sphered) + sphering.log_determinant) / -2
        return scores


@frozen
class _DiscriminantEngine(Engine):
    """Each class's predictors are normal."""

    codes_categories = True
    shares_from = Invariance.SPAN
    model: ClassVar[type[LdaModel] | type[QdaModel]]

    prior: tuple[float, ...] | None = prior_field()

    @abstractmethod
    def _sphere_classes(self, moments: _Moments) -> tuple[_Sphering, ...]: ...

    def _estimate_model(self, moments: _Moments) -> _DiscriminantModel:
        if not moments.used.any():
            raise FitError(
                "Discriminant analysis needs a predictor that varies, but each is constant."
            )
        if not moments.used.all():
            warn(
                "The fit leaves out the predictors that are the same in every row: "
                f"{moments.list_names(~moments.used)}."
            )
        moments.classes.warn_of_empty()
        priors = moments.classes.priors(self.prior, moments.counts)
        spherings = self._sphere_classes(moments)
        return self.model(moments.classes, moments.names, priors, moments.means, spherings)

    def fit(self, training: Training) -> _DiscriminantModel:
        classes, width = PresentClasses.of(training), len(training.design.names)
        if len(classes.present) * width**2 > MAX_COVARIANCE_CELLS:
            raise FitError(
                f"{len(classes.present):,} classes and {width:,} predictors need covariance "
                f"matrices of more than {MAX_COVARIANCE_CELLS:,} numbers, which is the limit."
            )
        shifts, products = [], []
        with np.errstate(over="ignore", invalid="ignore"):
            for _, basis in _class_bases(training, classes):
                shifts.append(basis.shift[:-1])
                products.append(basis.cross_products())
        return self._estimate_model(
            _Moments.of(classes, training.design, np.array(shifts), np.array(products))
        )

    def share(self, job: SharedJob) -> SharedPredictions | None:
        classes, design = PresentClasses.of(job.training), job.training.design
        shape = (len(job.folds), len(classes.present), len(design.names) + 2, len(design.names) + 2)
        if np.prod(shape) > _MOST_SHARED_CELLS:
            return None
        products, shifts = np.empty(shape), np.empty((shape[1], len(design.names)))
        for position, (rows, basis) in enumerate(_class_bases(job.training, classes)):
            own = evolve(
                job, training_rows=rows if job.training_rows is None else job.training_rows[rows]
            )
            shifts[position] = basis.shift[:-1]
            for resamples, stack in training_cross_products(own, basis):
                products[resamples, position] = stack
        try:
            with record_warnings() as common_notes:
                whole = self.fit(job.training)
        except FitError:
            return None
        # A direction may be left out only if no row at all leaves it, whatever its class.
        ranks = [len(each.matrix) for each in whole.spherings]
        if min(ranks) < len(design.names) and not _has_rank(design, min(ranks)):
            return None
        vouched = {}
        for resample in np.flatnonzero(_near_shift(products)).tolist():
            with record_warnings() as notes:
                try:
                    model = self._estimate_model(
                        _Moments.of(classes, design, shifts, products[resample])
                    )
                except FitError:
                    continue
            alike = notes == common_notes and ranks == [len(x.matrix) for x in model.spherings]
            if alike and all(each.clear_rank for each in model.spherings):
                held = job.design.x.take(job.folds.out_id(resample))
                vouched[resample] = model.predict(Design(held, design.names))
        for note in common_notes:
            warn(note)
        return concatenate_predictions(vouched)


def _has_rank(design: Design, rank: int) -> bool:
    """Whether all the rows together clearly vary in just this many directions."""
    x = design.x.dense()
    total = _Sphering.of(np.atleast_2d(np.cov(x.T)), ~constant_columns(x), _LDA_TOLERANCE)
    return total.clear_rank and len(total.matrix) == rank


def _class_bases(training: Training, classes: PresentClasses) -> Iterator[tuple[Ints, Basis]]:
    for code in classes.present:
        rows = np.flatnonzero(training.y == code)
        yield rows, Basis.of(training.design.x.take(rows), np.zeros(len(rows)), None, True)


def _near_shift(products: Floats) -> Bools:
    """Mark the resamples that have every class, and that lose few digits to centring."""
    counts, sums = products[:, :, :1, 0], products[:, :, 0, 1:]
    squares = products.diagonal(axis1=2, axis2=3)[:, :, 1:]
    with np.errstate(over="ignore", invalid="ignore"):
        near = (counts > 0) & (sums**2 <= (1 - 1e-4) * counts * squares)
    return np.asarray(near.all(axis=(1, 2)))


@frozen
class Lda(_DiscriminantEngine):
    model: ClassVar[type[LdaModel]] = LdaModel

    def _sphere_classes(self, moments: _Moments) -> tuple[_Sphering, ...]:
        if (unvaried := np.logical_and.reduce(moments.flat)).any():
            raise FitError(
                "Discriminant analysis needs predictors that vary within the classes. These do "
                f"not, so remove them: {moments.list_names(unvaried)}."
            )
        pooled = moments.scatters.sum(axis=0) / (moments.counts - 1).sum()
        sphering = _Sphering.of(pooled, moments.used, _LDA_TOLERANCE)
        if len(sphering.matrix) < moments.used.sum():
            warn(
                f"The predictors {moments.list_names(sphering.collinear)} are collinear within "
                "the classes: one is a combination of the others. The fit uses what they say "
                "together, but their own coefficients mean little. Remove one of them."
            )
        return (sphering,)


@frozen
class Qda(_DiscriminantEngine):
    model: ClassVar[type[QdaModel]] = QdaModel

    def _sphere_classes(self, moments: _Moments) -> tuple[_Sphering, ...]:
        def make_error(name: str, fault: str) -> FitError:
            return FitError(
                f'discrim_quad() cannot estimate the covariance matrix of the class "{name}": '
                f"{fault}. Use fewer predictors, or discrim_linear()."
            )

        spherings, used = [], moments.used
        for name, count, scatter, constant in zip(
            moments.classes.names, moments.counts, moments.scatters, moments.flat, strict=True
        ):
            if count <= used.sum():
                sizes = count_noun(int(count), "row"), count_noun(int(used.sum()), "predictor")
                raise make_error(name, f"it has {sizes[0]} for {sizes[1]}")
            if constant.any():
                raise make_error(name, f"there is no variation in {moments.list_names(constant)}")
            spherings.append(sphering := _Sphering.of(scatter / (count - 1), used, _QDA_TOLERANCE))
            if len(sphering.matrix) < used.sum():
                raise make_error(name, f"{moments.list_names(sphering.collinear)} are collinear")
        return tuple(spherings)
