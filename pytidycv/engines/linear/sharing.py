"""The two passes over the data that linear models share between resamples."""

from collections.abc import Iterator

import numpy as np

from pytidycv.core.arrays import Floats, Ints, row_blocks
from pytidycv.core.folds import Partition
from pytidycv.engines.base import SharedJob
from pytidycv.engines.linear.basis import Basis, blocks_by_fold

# The most numbers that one stack of cross-products holds.
_STACK_CELLS = 2**24


def training_cross_products(job: SharedJob, basis: Basis) -> Iterator[tuple[Ints, Floats]]:
    """Yield resamples, in order, each with the cross-products of its training rows' basis."""
    folds, cells = job.folds, basis.width**2
    if isinstance(folds, Partition) and folds.v * cells <= 4 * _STACK_CELLS:
        for repeat, labels in enumerate(folds.labels):
            trained = labels if job.training_rows is None else labels[job.training_rows]
            yield repeat * folds.v + np.arange(folds.v), _of_other_folds(basis, trained, folds.v)
        return
    # A row that is not trained on is all zeros here.
    every_row = np.zeros((folds.n_rows, basis.width))
    for rows, block in basis.blocks():
        every_row[rows if job.training_rows is None else job.training_rows[rows]] = block.T
    step = max(_STACK_CELLS // cells, 1)
    for start in range(0, len(folds), step):
        resamples = np.arange(start, min(start + step, len(folds)))
        products = np.zeros((len(resamples), basis.width, basis.width))
        with np.errstate(over="ignore", invalid="ignore"):
            for resample, product in zip(resamples.tolist(), products, strict=True):
                in_id = folds.in_id(resample)
                for run in row_blocks(len(in_id), basis.width):
                    block = every_row.take(in_id[run], axis=0)
                    product += block.T @ block
        yield resamples, products


def _of_other_folds(basis: Basis, labels: Ints, v: int) -> Floats:
    own = np.zeros((v, basis.width, basis.width))
    others = np.zeros_like(own)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, slices in blocks_by_fold(labels, v, basis.width):
            block = basis.block(rows)
            for fold, part in slices:
                own[fold] += block[:, part] @ block[:, part].T
        # Summed from both ends: taking a fold from the total would leave its rounding behind.
        others[1:] = own[:-1].cumsum(axis=0)
        others[:-1] += own[:0:-1].cumsum(axis=0)[::-1]
    return others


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

    def shifted(rows: Ints) -> Floats:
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
                    block = shifted(rows)
                    for fold, part in slices:
                        if (position := positions.get(repeat * folds.v + fold)) is not None:
                            append(position, block[:, part])
        else:
            for run in row_blocks(len(held), x.n_columns):
                block = shifted(held[run])
                edges = (bounds.clip(run.start, run.stop) - run.start).tolist()
                for position in np.flatnonzero(np.diff(edges)).tolist():
                    append(position, block[:, edges[position] : edges[position + 1]])
        if job.design.offset is not None:
            result += job.design.offset[held]
    return result
