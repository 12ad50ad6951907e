"""The engine "leaps": least squares on the best subset of at most `nvmax` predictors."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import as_tuple, refuse
from pytidycv.core.design import Invariance
from pytidycv.core.errors import ArgumentError, FitError
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun, list_items, offer_nearest
from pytidycv.engines.arguments import choice, flag, whole
from pytidycv.engines.base import Engine, SharedJob, SharedPredictions, Training
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.least_squares import ROUNDING, qr_triangle
from pytidycv.engines.linear.sharing import held_out_linear, training_cross_products
from pytidycv.engines.subsets.model import SubsetsModel, find_best_rows

if TYPE_CHECKING:
    from pytidycv.engines.subsets.search import FoundSubsets

# Cross-products are shared while no direction of unit-length columns has less variance than this.
_LEAST_VARIANCE = 1e-6


def _list_columns(columns: Any) -> tuple[Any, ...]:
    return () if columns is None else as_tuple(columns)


@frozen
class Leaps(Engine):
    library: ClassVar[str] = "numba"
    codes_categories: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    takes_offset: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "nvmax"
    shares_from: ClassVar[Invariance | None] = Invariance.SCALE

    nvmax: int = whole("nvmax", 8)
    method: str = choice("method", "exhaustive", ("exhaustive", "forward", "backward"))
    nbest: int = whole("nbest", 1, high=10_000)
    force_in: tuple[Any, ...] = field(default=(), converter=_list_columns)
    force_out: tuple[Any, ...] = field(default=(), converter=_list_columns)
    really_big: bool = flag("really_big", False)

    def __attrs_post_init__(self) -> None:
        if self.nbest > 1 and self.method != "exhaustive":
            refuse("nbest", f"1 in a {self.method} search, which follows one path", self.nbest)
        if self.nvmax is not None and self.nvmax <= len(self.force_in):
            rule = f"more than the {count_noun(len(self.force_in), 'column')} of `force_in`"
            refuse("nvmax", rule, self.nvmax)

    def fit(self, training: Training) -> SubsetsModel:
        design, basis = training.design, Basis.of_training(training)
        first, columns = int(design.intercept), self._choose_columns(design.names)
        with np.errstate(over="ignore", invalid="ignore"):
            whole = qr_triangle(basis)
        if not abs(whole).max() < 1e150:
            raise FitError(
                "A column holds numbers too large to compute with. Divide it by a power of 10."
            )
        triangle, means = whole[first:, first:], basis.shift
        if design.intercept:
            means = means + whole[0, 1:] / whole[0, 0]
            # What is left of a constant column is rounding error.
            spreads = np.linalg.norm(triangle, axis=0)
            triangle = triangle * (spreads > ROUNDING * abs(means * whole[0, 0]))
        if self.force_in or self.force_out:
            triangle = np.asarray(np.linalg.qr(triangle[:, [*columns, -1]], mode="r"))
            self._refuse_redundant_forced(triangle)
        found = self._search(triangle)
        if not len(found.rss):
            raise FitError("There is nothing to choose: no predictor varies in the training rows.")
        chosen = np.zeros((len(found.rss), len(design.names)), bool)
        slopes = np.zeros(chosen.shape)
        chosen[:, columns], slopes[:, columns] = found.chosen, found.slopes
        return SubsetsModel(
            design.names,
            design.intercept,
            self.method,
            chosen,
            slopes,
            means,
            found.rss,
            total_squares=float(triangle[:, -1] @ triangle[:, -1]),
            least_rss=found.least_rss,
            rank=found.rank,
            n_searched=len(columns),
            n_rows=design.n_rows,
        )

    def share(self, job: SharedJob) -> SharedPredictions | None:
        design = job.training.design
        if not (design.intercept and 0 < len(design.names) < design.n_rows - 1):
            return None
        basis, columns = Basis.of_training(job.training), self._choose_columns(design.names)
        sizes = job.submodels or [self.nvmax]
        resamples, constants, slopes = [], [], []
        for some, products in training_cross_products(job, basis):
            sound, means, triangles = _factor_soundly(products, np.append(columns, -1), basis.shift)
            for resample, mean, triangle in zip(some[sound], means, triangles, strict=True):
                found = self._search(triangle)
                best = np.zeros((len(sizes), len(design.names)))
                best[:, columns] = found.slopes[find_best_rows(found.chosen, sizes)]
                resamples.append(resample)
                constants.append(basis.shift[-1] + mean[-1] - best @ mean[:-1])
                slopes.append(best)
        if not resamples:
            return None
        vouched, shift = np.array(resamples), basis.shift[:-1]
        values = held_out_linear(job, vouched, np.array(constants), np.array(slopes), shift)
        return SharedPredictions(vouched, Predictions(values))

    def _search(self, triangle: Floats) -> "FoundSubsets":
        from pytidycv.engines.subsets.search import find_subsets

        n_forced = len(self.force_in)
        return find_subsets(
            triangle, self.method, n_forced, self.nvmax, self.nbest, self.really_big
        )

    def _choose_columns(self, names: Sequence[str]) -> Ints:
        """Give the positions of the columns that are forced in, then of the free ones."""
        forced = [_find_column("force_in", each, names) for each in self.force_in]
        settled = [*forced, *(_find_column("force_out", each, names) for each in self.force_out)]
        if twice := sorted({names[each] for each in settled if settled.count(each) > 1}):
            raise ArgumentError(f"`force_in` and `force_out` name {list_items(twice)} twice.")
        if len(settled) == len(names):
            raise FitError("There is nothing to choose: no predictor is free to be in or out.")
        return np.array([*forced, *(each for each in range(len(names)) if each not in settled)])

    def _refuse_redundant_forced(self, triangle: Floats) -> None:
        from pytidycv.engines.subsets.triangle import REDUNDANT

        for position, name in enumerate(self.force_in):
            column = triangle[:, position]
            if np.linalg.norm(column[position:]) <= REDUNDANT * np.linalg.norm(column):
                raise FitError(
                    f"`{name}` is constant, or a combination of the columns before it in "
                    "`force_in`, so it has no coefficient. Take it out of `force_in`."
                )


def _find_column(argument: str, column: Any, names: Sequence[str]) -> int:
    is_position = isinstance(column, Integral) and not isinstance(column, bool)
    if is_position and 0 <= column < len(names):
        return int(column)
    if column not in names:
        rule = "names of the model matrix's columns, or their positions from 0"
        refuse(argument, rule, column, offer_nearest(column, names))
    return names.index(column)


@np.errstate(all="ignore")
def _factor_soundly(products: Floats, columns: Ints, shift: Floats) -> tuple[Bools, Floats, Floats]:
    """Mark the cross-products that keep enough digits, and give their means and centred factors.

    The means are those of all the shifted columns; the factors are of the given ones.
    """
    totals = products[:, :1, 0]
    means = products[:, 0, 1:] / totals
    squares = products[:, 1:, 1:][:, columns[:, None], columns]
    centred = squares - totals[..., None] * means[:, columns, None] * means[:, None, columns]
    # Lengths before centring, so that the digits which centring cancels count as lost.
    lengths = np.sqrt(squares.diagonal(axis1=1, axis2=2))
    scaled = centred / lengths[..., None] / lengths[:, None]
    varies = lengths > ROUNDING / _LEAST_VARIANCE * abs(shift[columns]) * np.sqrt(totals)
    sound = np.asarray(varies.all(axis=1) & np.isfinite(scaled).all(axis=(1, 2)))
    sound[sound] = np.linalg.eigvalsh(scaled[sound])[:, 0] > _LEAST_VARIANCE
    lower = np.asarray(np.linalg.cholesky(centred[sound]), np.float64)
    return sound, means[sound], lower.transpose(0, 2, 1)
