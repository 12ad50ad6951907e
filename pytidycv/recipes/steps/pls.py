"""Partial least squares: components chosen to covary with the outcome."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, public, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import Indicators, Matrix, Part
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, options_argument, selection_argument
from pytidycv.recipes.inputs import SHORT_ROWS, read_values
from pytidycv.recipes.selection import Selection, SelectorList
from pytidycv.recipes.selectors import all_outcomes
from pytidycv.recipes.statistics import block_moments, moments
from pytidycv.recipes.step import LearnedStep, TrainingRows, add_built_in, tidy_by_term
from pytidycv.recipes.steps.components import Components, Projection

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_MOST_ROUNDS = 500
_SETTLED = 1e-12
# A covariance this far below the first component's is rounding.
_EXHAUSTED = 1e-12


def _standardise(block: Floats, scale: bool) -> tuple[Floats, Floats]:
    """Centre, and perhaps scale, the rows of an array where they are."""
    if block.shape[1] <= SHORT_ROWS and not np.isnan(block).any():
        centres, sds = block_moments(block)
    else:
        centres, sds = np.array([moments(values[~np.isnan(values)], None) for values in block]).T
    scales = np.where(scale & (sds > 0), sds, 1.0)
    block -= centres[:, None]
    block /= scales[:, None]
    if not sds.all():
        block[sds == 0] *= 0
    return centres, scales


def _find_direction(covariances: Floats, n_kept: int) -> Floats:
    """Return the unit weights, at most `n_kept` of them not zero, that covary most."""
    weights: Floats = covariances[:, 0]
    if covariances.shape[1] > 1:
        weights = np.linalg.svd(covariances, full_matrices=False).U[:, 0]
    else:
        weights = weights / math.sqrt(weights.dot(weights))
    for _ in range(_MOST_ROUNDS if n_kept < len(weights) else 0):
        previous, full = weights, covariances @ (weights @ covariances)
        shrunk = np.sign(full) * np.maximum(abs(full) - np.sort(abs(full))[-n_kept - 1], 0)
        weights = shrunk if shrunk.any() else full
        weights = weights / np.linalg.norm(weights)
        if abs(weights - previous).max() < _SETTLED:
            break
    return weights


def _find_rotations(x: Floats, y: Floats, count: int, n_kept: int) -> Floats:
    """Return what turns the columns into components, shaped (components, columns)."""
    known = ~np.isnan(y)
    is_complete, y = bool(known.all()), np.where(known, y, 0)
    covariances = x @ y.T
    negligible = (_EXHAUSTED * np.linalg.norm(covariances)) ** 2
    rotations, loadings = np.zeros((2, count, len(x)))
    for position in range(count):
        # What the earlier components leave of the columns is worked out, rather than stored.
        earlier, their_loadings = rotations[:position], loadings[:position]
        covariances -= their_loadings.T.dot(earlier.dot(covariances))
        if np.vdot(covariances, covariances) <= negligible:
            break
        weights = _find_direction(covariances, n_kept)
        rotations[position] = rotation = weights - their_loadings.dot(weights).dot(earlier)
        scores = rotation.dot(x)
        loadings[position] = x.dot(scores) / scores.dot(scores)
        if not is_complete:
            y -= known * np.outer(y @ scores / (known @ scores**2), scores)
            covariances = x @ y.T
    return rotations


class PartialLeastSquares(Components):
    name, title = "pls", "PLS feature extraction with"

    predictor_prop: float = argument(check_number, 0, 1, parameter=dials.predictor_prop())
    outcome: SelectorList = selection_argument(all_outcomes())
    options: Mapping[str, Any] = options_argument(scale=check_flag)

    def decompose(
        self, names: tuple[str, ...], block: Floats, data: TrainingRows
    ) -> tuple[Projection, dict[str, Any]]:
        x, y = block, self._read_outcomes(data)
        if (~np.isnan(y)).sum(axis=1).min() < 2:
            raise DataError("At least 2 training rows must have an outcome that is not missing.")
        scale = self.options.get("scale", True)
        centres, scales = _standardise(x, scale)
        _standardise(y, scale)
        n_kept = max(math.ceil(self.predictor_prop * len(names)), 1)
        rotations = _find_rotations(x, y, min(int(self.num_comp), len(names)), n_kept)
        return Projection(centres, scales, rotations), {}

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        if not learned.changes:
            return {}
        rotations = self.projection(learned).loadings
        labels = [f"PLS {number + 1}" for number in range(len(rotations))]
        components = tidy_by_term("component", dict.fromkeys(learned.columns, labels))
        return {**components, "value": rotations.T.ravel()}

    def _read_outcomes(self, data: TrainingRows) -> Floats:
        """Return the outcomes shaped (columns, rows), with a 0/1 column for each class."""
        terms: list[tuple[Part]] = []
        names = self.outcome.pick(data.columns, data.roles)
        for column in read_values(names, data.columns).values():
            if column.is_nominal:
                column = column.keep_observed()
                terms.append((Indicators(column.values, len(column.levels)),))
            else:
                terms.append((column.values,))
        if not terms:
            refuse("outcome", "the name of the outcome's column", None)
        return Matrix(tuple(terms), data.n_rows).dense().T


@public
def step_pls(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    num_comp: int = 2,
    predictor_prop: float = 1,
    outcome: "Selection | None" = None,
    options: Mapping[str, Any] | None = None,
    prefix: str = "PLS",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace columns by the combinations of them that covary most with the outcome.

    Parameters
    ----------
    num_comp
        How many components to keep, at most. With 0 the columns stay as they are.
    predictor_prop
        The largest share of the columns that each component may weigh.
    outcome
        The column to follow, of numbers or classes; by default, the recipe's outcome.
    options
        {"scale": False} centers the columns without scaling them.

    Examples
    --------
    >>> rec = recipe("Species ~ .", load_dataset("iris"))
    >>> list(rec.step_pls(all_predictors(), outcome="Species").prep().juice())
    ['Species', 'PLS1', 'PLS2']
    """
    return add_built_in(PartialLeastSquares, **locals())
