"""R's `summary` of an `lm` or `glm` fit."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats
from pytidycv.core.display import printable
from pytidycv.core.wording import align_numbers
from pytidycv.engines.printing import (
    format_named_numbers,
    format_p_values,
    format_starred_table,
    round_to_largest,
)

if TYPE_CHECKING:
    from pytidycv.engines.linear.regression import RegressionModel


@frozen(eq=False, repr=False)
class ModelSummary(PublicObject):
    """What `summary` gives for a model. Printing it shows R's table.

    `r_squared`, `adj_r_squared` and `sigma` are NaN for `glm`; `glance` has its measures of fit.
    """

    # By term: Estimate, Std. Error, t (or z) value and its p-value.
    coefficients: pd.DataFrame
    _text: str
    dispersion: float
    r_squared: float
    adj_r_squared: float
    sigma: float

    def coef(self) -> pd.DataFrame:
        """Give the table of coefficients."""
        return self.coefficients.copy()

    def __repr__(self) -> str:
        return printable(self._text)


def summarise_model(model: "RegressionModel", call: str) -> ModelSummary:
    table = tabulate_coefficients(model.coefficient_columns(), model.names, model.test_df)
    measures = model.glance().iloc[0]
    blocks = [f"Call:\n{call}"]
    if "sigma" in measures:
        quartiles = np.quantile(model.residual_values("pearson"), [0, 0.25, 0.5, 0.75, 1])
        title = "Residuals" if model.training.weights is None else "Weighted Residuals"
        names = ["Min", "1Q", "Median", "3Q", "Max"]
        blocks.append(
            f"{title}:\n" + format_named_numbers(names, round_to_largest(quartiles, 5), 1)
        )
    aliased = len(table) - model.rank
    undefined = f" ({aliased} not defined because of singularities)" if aliased else ""
    blocks += [f"Coefficients:{undefined}\n{format_coefficients(table)}", model.footer()]
    return ModelSummary(
        table.iloc[model.solution.kept],
        "\n\n".join(blocks),
        model.dispersion,
        *(float(measures.get(name, np.nan)) for name in ("r.squared", "adj.r.squared", "sigma")),
    )


def tabulate_coefficients(
    columns: Mapping[str, Floats], terms: Sequence[str], df: float
) -> pd.DataFrame:
    """Give `wald_columns` the headers that R's `summary` gives them."""
    letter = "z" if math.isinf(df) else "t"
    headers = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
    return pd.DataFrame(np.column_stack(list(columns.values())), list(terms), headers)


def format_coefficients(table: pd.DataFrame) -> str:
    """Lay out estimates, standard errors, statistics and p-values as R's `summary` does."""
    estimate, error, statistic, p = table.to_numpy().T
    numbers = align_numbers([*estimate, *error])
    cells = [numbers[: len(p)], numbers[len(p) :], align_numbers(statistic.round(3))]
    columns = dict(zip(table.columns, [*cells, format_p_values(p, 3)], strict=True))
    return format_starred_table(list(table.index), columns, p)
