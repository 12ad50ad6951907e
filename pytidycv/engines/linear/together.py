"""Move many resamples together from the fit on all rows to the optimum of each.

This serves likelihoods with a canonical link: logistic, Poisson and multinomial. The log of a
row's curvature changes no faster than its linear predictor. So a Hessian stays good while the
linear predictors stay near, and a tiny step from a good Hessian proves the optimum is finite.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.folds import Partition
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import SharedJob
from pytidycv.engines.likelihoods import Family, MultinomialFamily
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.least_squares import MARGIN
from pytidycv.engines.linear.sharing import training_cross_products

# The error that may be left in any linear predictor.
_TOLERANCE = 2e-8
# A Hessian is computed again once a linear predictor may have moved this far.
_STALE = 0.5
_MOST_STEPS = 25
# The most numbers in a batch's counts of rows or its Hessians, and in a block that is worked on.
_BATCH_CELLS = 2**24
_BLOCK_CELLS = 2**15
_MOST_HESSIAN_CELLS = 2**25

# Its arrays are shaped (..., outputs, rows). Two outputs covary by minus their means' product.
Canonical = Family | MultinomialFamily


@frozen(eq=False)
class WholeFit:
    """The fit on all training rows."""

    family: Canonical
    # Shaped (columns, rows): about orthonormal under the fit's working weights.
    columns: Floats
    # Both shaped (outputs, rows).
    y: Floats
    linear: Floats


def worth_moving(job: SharedJob, unknowns: int) -> bool:
    """Each resample costs a pass over all rows, and holds a Hessian."""
    folds = job.folds
    fits_memory = 0 < len(folds) * unknowns**2 <= _MOST_HESSIAN_CELLS
    return fits_memory and len(folds) > 2 and 10 * len(folds.in_id(0)) > folds.n_rows


def move_together(job: SharedJob, whole: WholeFit) -> tuple[Ints, Floats]:
    """Give the resamples that converged, and their moves shaped (resamples, outputs, columns)."""
    gradients, hessians = _sum_at_whole_fit(job, whole)
    # No linear predictor moves further than this times the length of a step.
    radius = float(np.sqrt(np.einsum("ij,ij->j", whole.columns, whole.columns).max()))
    moves, done = np.zeros_like(gradients), np.zeros(len(gradients), dtype=bool)
    size = max(_BATCH_CELLS // whole.y.shape[1], 1)
    with np.errstate(over="ignore", invalid="ignore"):
        for first in range(0, len(moves), size):
            batch = slice(first, first + size)
            counts = count_rows(job, np.arange(len(moves))[batch])
            sums = _ResampleSums(whole, job.training.weights, counts)
            moves[batch], done[batch] = _converge(sums, gradients[batch], hessians[batch], radius)
    return np.flatnonzero(done), moves[done]


def hessian_sums(family: Canonical, mean: Floats, weights: Floats, columns: Floats) -> Floats:
    """Sum over some rows, giving (resamples, outputs, columns, outputs, columns)."""
    (count, outputs, n_rows), width = mean.shape, len(columns)
    shape = (count, outputs, width, outputs, width)
    weighted = (family.variance(mean) * weights[:, None])[:, :, None] * columns
    own = (weighted.reshape(-1, n_rows) @ columns.T).reshape(count, outputs, width, width)
    if outputs == 1:
        return own.reshape(shape)
    np.multiply((mean * np.sqrt(weights)[:, None])[:, :, None], columns, out=weighted)
    stacked = weighted.reshape(count, -1, n_rows)
    total = -(stacked @ stacked.transpose(0, 2, 1)).reshape(shape)
    for output in range(outputs):
        total[:, output, :, output] = own[:, output]
    return total


def _sum_at_whole_fit(job: SharedJob, whole: WholeFit) -> tuple[Floats, Floats]:
    """All resamples have the same means at first, so their sums can be shared."""
    (width, n_rows), outputs = whole.columns.shape, len(whole.y)
    x, mean = Matrix(((whole.columns,),), n_rows), whole.family.mean(whole.linear)
    weights = 1.0 if job.training.weights is None else job.training.weights
    gradients = np.empty((len(job.folds), outputs, width))
    hessians = np.empty((len(job.folds), outputs, width, outputs, width))
    variance = whole.family.variance(mean)
    for one, other in combinations_with_replacement(range(outputs), 2):
        sign, size = (1, variance[one]) if one == other else (-1, mean[one] * mean[other])
        size = np.maximum(size, 1e-100)
        basis = Basis(x, (whole.y[one] - mean[one]) / size, size * weights, False, np.zeros(0))
        for resamples, products in training_cross_products(job, basis):
            square = sign * products[:, :-1, :-1]
            hessians[resamples, one, :, other] = hessians[resamples, other, :, one] = square
            if one == other:
                gradients[resamples, one] = products[:, :-1, -1]
    return gradients, hessians


def count_rows(job: SharedJob, resamples: Ints) -> Ints | Bools:
    """Count the times that each resample trains on each training row."""
    folds, rows = job.folds, slice(None) if job.training_rows is None else job.training_rows
    if isinstance(folds, Partition):
        held = (resamples % folds.v).astype(folds.labels.dtype)
        marks: Bools = folds.labels[:, rows][resamples // folds.v] != held[:, None]
        return marks
    counts = np.empty((len(resamples), job.training.design.n_rows), dtype=np.int32)
    for count, resample in zip(counts, resamples.tolist(), strict=True):
        count[:] = np.bincount(folds.in_id(resample), minlength=folds.n_rows)[rows]
    return counts


@frozen(eq=False)
class _ResampleSums:
    """Sums over the training rows of a batch of resamples."""

    whole: WholeFit
    weights: Floats | None
    counts: Ints | Bools

    def _blocks(self, which: Ints, moves: Floats) -> Iterator[tuple[slice, slice, Floats, Floats]]:
        """Yield some of `which` and some rows, with their means and weights."""
        (outputs, n_rows), width = self.whole.y.shape, moves.shape[-1]
        tall = min(n_rows, max(_BLOCK_CELLS // (len(which) * outputs), 1024))
        wide = max(_BLOCK_CELLS // (tall * outputs), 8)
        for first in range(0, len(which), wide):
            some = slice(first, first + wide)
            flat = moves[which[some]].reshape(-1, width)
            for top in range(0, n_rows, tall):
                rows = slice(top, top + tall)
                columns = self.whole.columns[:, rows]
                linear = (flat @ columns).reshape(-1, outputs, columns.shape[1])
                linear += self.whole.linear[:, rows]
                weights = self.counts[which[some], rows].astype(float)
                if self.weights is not None:
                    weights *= self.weights[rows]
                yield some, rows, self.whole.family.mean(linear), weights

    def gradients(self, which: Ints, moves: Floats) -> Floats:
        total = np.zeros((len(which), *moves.shape[1:]))
        for some, rows, mean, weights in self._blocks(which, moves):
            mean -= self.whole.y[:, rows]
            mean *= weights[:, None]
            sums = mean.reshape(-1, mean.shape[-1]) @ self.whole.columns[:, rows].T
            total[some] -= sums.reshape(total[some].shape)
        return total

    def hessians(self, which: Ints, moves: Floats) -> Floats:
        total = np.zeros((len(which), *moves.shape[1:], *moves.shape[1:]))
        for some, rows, mean, weights in self._blocks(which, moves):
            total[some] += hessian_sums(
                self.whole.family, mean, weights, self.whole.columns[:, rows]
            )
        return total


def _converge(
    sums: _ResampleSums, gradients: Floats, hessians: Floats, radius: float
) -> tuple[Floats, Bools]:
    """Take Newton steps, keeping each Hessian for as long as it is good."""
    moves, drift = np.zeros_like(gradients), np.zeros(len(gradients))
    done = np.zeros(len(gradients), dtype=bool)
    inverses, alive = _invert_hessians(hessians)
    active = np.flatnonzero(alive)
    gradients = gradients[active]
    for _ in range(_MOST_STEPS):
        steps = inverses[active] @ gradients.reshape(len(active), inverses.shape[1], 1)
        moves[active] += steps.reshape(gradients.shape)
        reach = radius * np.sqrt((steps**2).sum(axis=(1, 2)))
        drift[active] += reach
        done[active] = reach * drift[active] < _TOLERANCE
        alive[active] = np.isfinite(reach) & ~done[active]
        if len(stale := np.flatnonzero(alive & (drift > _STALE))):
            inverses[stale], alive[stale] = _invert_hessians(sums.hessians(stale, moves))
            drift[stale] = 0
        if not len(active := np.flatnonzero(alive)):
            break
        gradients = sums.gradients(active, moves)
    return moves, done


def _invert_hessians(hessians: Floats) -> tuple[Floats, Bools]:
    """Also mark those that know every direction nearly as well as all the rows do."""
    size = hessians.shape[1] * hessians.shape[2]
    squares = hessians.reshape(-1, size, size)
    tame = abs(squares).max(axis=(1, 2), keepdims=True) < MARGIN**2
    inverses = np.asarray(np.linalg.inv(np.where(tame, squares, 0) + 1e-10 * np.eye(size)))
    return inverses, abs(inverses.diagonal(axis1=1, axis2=2)).max(axis=1) < MARGIN**2
