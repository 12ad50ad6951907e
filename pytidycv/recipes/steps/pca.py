"""Principal components, and the projection that partial least squares shares with them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_flag, check_keywords, check_number, check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import Matrix
from pytidycv.core.wording import listed, numbered
from pytidycv.recipes.inputs import NUMBERS, as_doubles, complete
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.step import TEXT, Change, Learnt, Replacing, Rule, Training, options_of

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

NUM_COMP = Rule(check_whole, (0,), "num_comp", (1, 4))
_VARIANCES = ("variance", "cumulative variance", "percent variance", "cumulative percent variance")


@frozen(eq=False)
class Projection:
    """Shifts and scales columns, then combines them."""

    centres: Floats
    scales: Floats
    # Shaped (components, columns).
    loadings: Floats

    def __call__(self, *columns: Column) -> list[Column]:
        matrix = Matrix.of_columns([column.values for column in columns], len(columns[0]))
        out = np.empty((len(self.loadings), matrix.n_rows))
        weights = self.loadings / self.scales
        for rows, block in matrix.blocks():
            block -= self.centres[:, None]
            out[:, rows] = weights @ block
        return as_doubles(out)

    def change(self, names: tuple[str, ...], prefix: str) -> Change:
        count = len(self.loadings)
        writes = tuple(numbered(prefix, number + 1, count) for number in range(count))
        return Change(names, writes, self)


def block_of(names: Sequence[str], data: Training) -> Floats:
    """Return a fresh array, shaped (columns, rows), of columns that must have no gaps."""
    return np.array([complete(name, data.columns[name]) for name in names])


@frozen(kw_only=True, eq=False)
class PrincipalComponents(Replacing):
    name, title, accepts = "pca", "PCA extraction with", NUMBERS
    reports = ("value", "component")

    num_comp: int = field(validator=NUM_COMP)
    threshold: float | None = field(
        validator=Rule(check_number, (0, 1), "threshold", optional=True)
    )
    options: Mapping[str, Any] = field(converter=options_of)
    prefix: str = field(validator=TEXT)

    def __attrs_post_init__(self) -> None:
        check_keywords(f"The `options` of {self.call}", self.options, ("center", "scale"))
        for option, value in self.options.items():
            check_flag(option, value)

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        if not names or (self.threshold is None and not self.num_comp):
            return Learnt(names)
        block = block_of(names, data)
        weights = np.ones(data.n_rows) if data.weights is None else data.weights
        centres, scales = np.zeros(len(names)), np.ones(len(names))
        if self.options.get("center"):
            centres = block @ weights / weights.sum()
            block -= centres[:, None]
        block *= np.sqrt(weights / max(weights.sum() - 1, 1))
        if self.options.get("scale"):
            scales = np.linalg.norm(block, axis=1)
            _refuse_constant(names, scales <= 1e-12 * abs(centres))
            block /= scales[:, None]
        sizes, loadings = _decomposed(block.T)
        variances = sizes**2
        count = int(self.num_comp)
        if self.threshold is not None:
            count = int((variances.cumsum() / variances.sum()).searchsorted(self.threshold)) + 1
        change = Projection(centres, scales, loadings[:count]).change(names, self.prefix)
        found = {"loadings": loadings, "variances": variances}
        return Learnt(names, [change], self.dropped(names), found)

    def report(self, learnt: Learnt, type: str) -> dict[str, Any]:
        if not learnt.found:
            return {}
        variances = learnt.found["variances"]
        numbers = np.arange(1, len(variances) + 1)
        if type == "coef":
            return {
                "terms": learnt.columns * len(numbers),
                "value": learnt.found["loadings"].ravel(),
                "component": [f"PC{number}" for number in numbers for _ in learnt.columns],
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
            f"It cannot scale {listed(np.array(names)[constant])}: every training row has the "
            "same value. Add step_zv(all_predictors()) before this step."
        )


def _decomposed(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the singular values and the right singular vectors, with the signs that R gives."""
    # LAPACK starts on a tall matrix this way too, but goes on to the unwanted left vectors.
    if len(matrix) >= 2 * matrix.shape[1]:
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
    return self._with(
        PrincipalComponents(
            selectors=Sequenced.of(*selectors),
            role=role,
            num_comp=num_comp,
            threshold=threshold,
            options=options,
            prefix=prefix,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )
