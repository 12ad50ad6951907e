"""Principal components."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_flag, check_number, public
from pytidycv.core.constant import constant_columns
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import MAX_COLUMNS
from pytidycv.core.wording import list_items
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, options_argument
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import LearnedStep, TrainingRows, add_built_in
from pytidycv.recipes.steps.components import Components, Projection

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_VARIANCES = ("variance", "cumulative variance", "percent variance", "cumulative percent variance")


class PrincipalComponents(Components):
    name, title, tidy_types = "pca", "PCA extraction with", ("coef", "variance")

    threshold: float | None = argument(
        check_number, 0, 1, parameter=dials.threshold(), optional=True
    )
    options: Mapping[str, Any] = options_argument(center=check_flag, scale=check_flag)

    @property
    def makes_components(self) -> bool:
        return self.threshold is not None or self.num_comp > 0

    def count_components(self, learned: LearnedStep) -> int:
        if self.threshold is None:
            return int(self.num_comp)
        covered = learned.tidy["variances"].cumsum()
        return int(covered.searchsorted(self.threshold * covered[-1])) + 1

    def widen(self, others: Sequence[Self]) -> Self:
        if any(step.threshold is not None for step in others):
            return self.with_arguments(num_comp=MAX_COLUMNS, threshold=None)
        return super().widen(others)

    def decompose(
        self, names: tuple[str, ...], block: Floats, data: TrainingRows
    ) -> tuple[Projection, dict[str, Any]]:
        if self.options.get("scale") and self.options.get("center"):
            _refuse_constant(names, constant_columns(block, axis=1))
        weights = np.ones(data.n_rows) if data.weights is None else data.weights
        centres, scales = np.zeros(len(names)), np.ones(len(names))
        if self.options.get("center"):
            centres = block @ weights / weights.sum()
            block -= centres[:, None]
        block *= np.sqrt(weights / max(weights.sum() - 1, 1))
        if self.options.get("scale"):
            scales = np.linalg.norm(block, axis=1)
            _refuse_constant(names, scales == 0)
            block /= scales[:, None]
        sizes, loadings = _singular_vectors(block.T)
        return Projection(centres, scales, loadings), {"loadings": loadings, "variances": sizes**2}

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        if not learned.tidy:
            return {}
        variances = learned.tidy["variances"]
        numbers = np.arange(1, len(variances) + 1)
        if type == "coef":
            return {
                "terms": learned.columns * len(numbers),
                "value": learned.tidy["loadings"].ravel(),
                "component": [f"PC{number}" for number in numbers for _ in learned.columns],
            }
        percents = 100 * variances / variances.sum()
        return {
            "terms": np.repeat(_VARIANCES, len(numbers)),
            "value": np.concatenate([variances, variances.cumsum(), percents, percents.cumsum()]),
            "component": np.tile(numbers, len(_VARIANCES)),
        }


def _refuse_constant(names: Sequence[str], constant: Bools) -> None:
    if constant.any():
        raise DataError(
            f"{list_items(np.array(names)[constant])} cannot be scaled: every training row has the "
            "same value. Add step_zv(all_predictors()) before this step."
        )


def _singular_vectors(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the singular values and the right singular vectors, with the signs that R gives."""
    # LAPACK starts on a tall matrix this way too, but goes on to the unwanted left vectors.
    if len(matrix) >= 11 * matrix.shape[1] // 6:
        matrix = np.asarray(np.linalg.qr(matrix, mode="r"))
    _, sizes, vectors = np.linalg.svd(matrix, full_matrices=False)
    return sizes, vectors


@public
def step_pca(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    num_comp: int = 5,
    threshold: float | None = None,
    options: Mapping[str, Any] | None = None,
    prefix: str = "PC",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace columns by their principal components. Put `step_normalize` first.

    Parameters
    ----------
    num_comp
        How many components to keep, at most. With 0 the columns stay as they are.
    threshold
        Instead: keep as many as it takes to cover this share of the variance.
    options
        {"center": True, "scale": True} has the step normalize the columns itself.

    Examples
    --------
    >>> rec = recipe("Species ~ .", load_dataset("iris")).step_normalize(all_predictors())
    >>> list(rec.step_pca(all_predictors(), threshold=0.9).prep().juice())
    ['Species', 'PC1', 'PC2']
    """
    return add_built_in(PrincipalComponents, **locals())
