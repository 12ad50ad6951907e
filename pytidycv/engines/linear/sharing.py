"""The two passes over the data that linear models share between resamples."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Floats, Ints, row_blocks
from pytidycv.core.folds import Partition, WindowFolds
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Engine, SharedJob, SharedPredictions
from pytidycv.engines.linear.basis import Basis, blocks_by_fold

# The most numbers that one stack of cross-products holds.
_STACK_CELLS = 2**24
# A larger basis is written anew for each resample: with many dummies it dwarfs the data.
_HELD_CELLS = 2**27
# Windows share their sums once the average row is in this many of them.
_OVERLAP = 16
# With fewer products than this for each resample, a call for each costs more than the products.
_FEW_PRODUCTS = 1000


@frozen(eq=False)
class LinearPredictions(SharedPredictions):
    """What `lm` and `glm` share. With the coefficients, `cv_glm` predicts other rows too."""

    # Gives, for each resample, those of a column of ones and of the predictors less `shift`.
    coefficients: Callable[[], Floats] = field(kw_only=True)
    shift: Floats = field(kw_only=True)


def add_refits(
    shared: SharedPredictions | None, engine: Engine, job: SharedJob
) -> SharedPredictions | None:
    """Make each resample's model, when it is asked for, by fitting its rows of the design."""
    if shared is None:
        return None
    return evolve(shared, make_model=lambda at: engine.fit(job.training_of(shared.resamples[at])))


def training_cross_products(job: SharedJob, basis: Basis) -> Iterator[tuple[Ints, Floats]]:
    """Yield resamples, in order, each with the cross-products of its training rows' basis."""
    folds, cells = job.folds, basis.width**2
    if isinstance(folds, Partition) and folds.v * cells <= 4 * _STACK_CELLS:
        for repeat, labels in enumerate(folds.labels):
            trained = labels if job.training_rows is None else labels[job.training_rows]
            yield repeat * folds.v + np.arange(folds.v), _sum_other_folds(basis, trained, folds.v)
        return
    step = max(_STACK_CELLS // cells, 1)
    edges = folds.edges[:, :2] if isinstance(folds, WindowFolds) else None
    if edges is not None and np.diff(edges).sum() > _OVERLAP * folds.n_rows:
        edges = edges if job.training_rows is None else job.training_rows.searchsorted(edges)
        for start in range(0, len(folds), step):
            resamples = np.arange(start, min(start + step, len(folds)))
            yield resamples, _sum_windows(basis, edges[resamples])
        return
    rows_of = _row_source(job, basis)
    for start in range(0, len(folds), step):
        resamples = np.arange(start, min(start + step, len(folds)))
        products = np.zeros((len(resamples), basis.width, basis.width))
        with np.errstate(over="ignore", invalid="ignore"):
            for resample, product in zip(resamples.tolist(), products, strict=True):
                in_id = folds.in_id(resample)
                for run in row_blocks(len(in_id), basis.width):
                    block = rows_of(in_id[run])
                    product += block.T @ block
        yield resamples, products


def _row_source(job: SharedJob, basis: Basis) -> Callable[[Ints], Floats]:
    """Give a function from positions in the data to the basis of those that are trained on."""
    n_rows, trained = job.folds.n_rows, job.training_rows
    if n_rows * basis.width > _HELD_CELLS:
        positions = np.full(n_rows, -1)
        positions[slice(None) if trained is None else trained] = np.arange(len(basis.y))
        return lambda rows: basis.block(positions[rows][positions[rows] >= 0]).T
    # A row that is not trained on is all zeros here.
    every_row = np.zeros((n_rows, basis.width))
    for run, block in basis.blocks():
        every_row[run if trained is None else trained[run]] = block.T
    return lambda rows: every_row.take(rows, axis=0)


@np.errstate(over="ignore", invalid="ignore")
def _sum_windows(basis: Basis, edges: Ints) -> Floats:
    """Sum the rows between each start and stop, in about two passes however the windows overlap.

    Windows that share a row are summed outward from it. Taking old rows from a running total
    would leave their rounding behind.
    """
    order = np.argsort(edges[:, 0], kind="stable")
    starts, stops = edges[order].T
    pivots = np.minimum.accumulate(stops[::-1])[::-1]
    products, first = np.empty((len(edges), basis.width, basis.width)), 0
    while first < len(edges):
        pivot = pivots[first]
        some = slice(first, int(starts.searchsorted(pivot, "right")))
        before = _running_products(
            basis, np.arange(pivot - 1, starts[first] - 1, -1), pivot - starts[some]
        )
        after = _running_products(basis, np.arange(pivot, stops[some].max()), stops[some] - pivot)
        products[order[some]], first = before + after, some.stop
    return products


def _running_products(basis: Basis, rows: Ints, counts: Ints) -> Floats:
    """Give, for each count, the cross-products of that many of the first rows."""
    ends, places = np.unique(counts, return_inverse=True)
    pieces = np.zeros((len(ends), basis.width, basis.width))
    for run in row_blocks(len(rows), basis.width):
        block = basis.block(rows[run])
        stops = (ends - run.start).clip(0, block.shape[1])
        sizes = np.diff(stops, prepend=0)
        # Pieces of one size are multiplied in one call.
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = np.flatnonzero(sizes == size)
            stack = block.T[stops[alike, None] + np.arange(-size, 0)]
            pieces[alike] += stack.transpose(0, 2, 1) @ stack
    return pieces.cumsum(axis=0, out=pieces)[places]


def _sum_other_folds(basis: Basis, labels: Ints, v: int) -> Floats:
    own = np.zeros((v, basis.width, basis.width))
    others = np.zeros_like(own)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, slices in blocks_by_fold(labels, v, basis.width):
            block = basis.block(rows)
            for fold, part in slices:
                own[fold] += block[:, part] @ block[:, part].T
        # Summed from both ends: taking a fold from the total would leave its rounding behind.
        for fold in range(1, v):
            np.add(others[fold - 1], own[fold - 1], out=others[fold])
        for fold in reversed(range(v - 1)):
            others[fold] += own[fold + 1]
            own[fold] += own[fold + 1]
    return others


def split_constants(coefficients: Floats, intercept: bool, shift: Floats) -> tuple[Floats, Floats]:
    """Turn coefficients of a `Basis`, on the last axis, into constants and slopes."""
    return coefficients[..., 0] * intercept + shift[-1], coefficients[..., intercept:]


def share_linear(
    job: SharedJob, resamples: Ints, coefficients: Floats, shift: Floats
) -> LinearPredictions:
    """Give the held-out linear predictors, from each resample's coefficients of a `Basis`."""
    constants, slopes = split_constants(coefficients, job.design.intercept, shift)
    linear = held_out_linear(job, resamples, constants[:, None], slopes[:, None], shift[:-1])
    stacked = partial(np.column_stack, [constants, slopes])
    return LinearPredictions(resamples, Predictions(linear), coefficients=stacked, shift=shift[:-1])


def held_out_linear(
    job: SharedJob, resamples: Ints, constants: Floats, slopes: Floats, shift: Floats
) -> Floats:
    """Give `constants + slopes @ (x - shift) + offset` for each resample's held-out rows.

    `constants` is shaped (resamples, outputs) and `slopes` (resamples, outputs, columns). The
    result is shaped (outputs, rows), with the rows of `folds.held_out(resamples)`.
    """
    x, folds = job.design.x, job.folds
    held, bounds = folds.held_out(resamples)
    result = np.empty((constants.shape[1], len(held)))
    written = bounds[:-1].tolist()

    def shift_rows(rows: Ints) -> Floats:
        block = np.empty((x.n_columns, len(rows)))
        x.write(rows, block)
        block -= shift[:, None]
        return block

    def append(position: int, block: Floats) -> None:
        start, written[position] = written[position], written[position] + block.shape[1]
        result[:, start : written[position]] = (
            slopes[position] @ block + constants[position, :, None]
        )

    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(folds, Partition):
            positions = {resample: position for position, resample in enumerate(resamples.tolist())}
            for repeat in sorted({resample // folds.v for resample in positions}):
                for rows, slices in blocks_by_fold(folds.labels[repeat], folds.v, x.n_columns):
                    block = shift_rows(rows)
                    for fold, part in slices:
                        if (position := positions.get(repeat * folds.v + fold)) is not None:
                            append(position, block[:, part])
        elif len(held) * slopes.shape[1] * x.n_columns < _FEW_PRODUCTS * len(resamples):
            owners = np.arange(len(resamples)).repeat(np.diff(bounds))
            for run in row_blocks(len(held), slopes.shape[1] * x.n_columns):
                products = np.einsum("ioc,ci->oi", slopes[owners[run]], shift_rows(held[run]))
                result[:, run] = products + constants[owners[run]].T
        else:
            for run in row_blocks(len(held), x.n_columns):
                block = shift_rows(held[run])
                edges = (bounds.clip(run.start, run.stop) - run.start).tolist()
                for position in np.flatnonzero(np.diff(edges)).tolist():
                    append(position, block[:, edges[position] : edges[position + 1]])
        if job.design.offset is not None:
            result += job.design.offset[held]
    return result
